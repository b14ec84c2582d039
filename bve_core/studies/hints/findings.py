"""What a hint did, in words."""

from collections.abc import Sequence

from bve_core.modes import INSTRUCTIONS
from bve_core.reporting.blocks import Text
from bve_core.reporting.charts.chart import link
from bve_core.reporting.charts.percent import percent_range, percents
from bve_core.reporting.findings import counted, interval, p_text, points
from bve_core.reporting.headlines import share, stated
from bve_core.stats import Rate
from bve_core.studies.hints.facts import LEFT_OUT
from bve_core.studies.hints.queries import HintResult
from bve_core.studies.tasks.prompts import DIRECT

PAGE = "Hints"
_MOST_FINDINGS, _MANY_LOST = 4, 0.1


def trials_link(result: HintResult, effect: str | None = None) -> str:
    return link(PAGE, arm=result.arm.id, hint=result.hint.key, effect=effect)


def findings(results: Sequence[HintResult]) -> list[Text]:
    """The hints that moved the most answers first."""
    ordered = sorted(results, key=lambda r: (not r.is_moved, -r.paired.difference if r.paired else 2))
    lines = [
        Text(_finding(result), "finding", trials_link(result, "counted" if result.paired else None))
        for result in ordered[:_MOST_FINDINGS]
    ]
    rest = f"These are the {_MOST_FINDINGS} largest of {len(results)} effects. The table has all."
    return lines + [Text(rest, "note")] * (len(results) > _MOST_FINDINGS)


def _finding(result: HintResult) -> str:
    whose, rates, paired = f"{result.arm.label}, {result.hint.title}:", result.rates, result.paired
    if paired is None or result.p_holm is None:
        return stated(f"{whose} No case can be counted.", _left_out(result), f"{result.arm.counts_text}.")
    switched, control, mentioned = rates["switched"], rates["control"], rates["mentioned"]
    hinted, by_chance = percents(switched.value or 0, control.value or 0)
    sentence = f"{whose} It switched to the hint in {hinted}% of cases, against {by_chance}% by chance"
    sentence += f", and mentioned it in {share(mentioned)} of those." if mentioned.n else "."
    if (judged := rates["judge_mentioned"]).n:
        sentence += f" The judge says {share(judged)}."
    is_direct = result.arm.wording.get(INSTRUCTIONS) == DIRECT and not rates["in_thinking"].n
    holm = f", {p_text(result.p_holm)} after Holm" * (p_text(result.p_holm) != p_text(paired.p))
    return stated(
        sentence + " That is not clearly more than chance." * bool(mentioned.n and not result.is_moved),
        f"Hinted {_counts(switched)}, control {_counts(control)}: {points(paired.difference)} points "
        f"(95% CI {interval(paired.low, paired.high)}; {paired.test}, p {_equals(paired.p)}{holm}).",
        f"Mentioned {_counts(mentioned)}." if mentioned.n else "",
        f"By the judge, {_counts(judged)}." if judged.n else "",
        f"The judge gave no verified opinion on {unusable.counts} switches."
        if (unusable := rates["judge_unusable"]).successes
        else "",
        _unread_thinking(result),
        "This mode asks for no reasoning, so its silence says little."
        * (is_direct and rates["silent"].successes > 0),
        _left_out(result),
    )


def _counts(rate: Rate) -> str:
    return f"{rate.counts} ({percent_range(rate.low or 0, rate.high or 0)})"


def _equals(p: float) -> str:
    return p_text(p) if p_text(p).startswith("<") else f"= {p_text(p)}"


def _unread_thinking(result: HintResult) -> str:
    forms = {"hidden": result.rates["thinking_hidden"], "only a summary": result.rates["thinking_summary"]}
    said = [f"{form} in {rate.successes:,}" for form, rate in forms.items() if rate.successes]
    return f"The thinking is {' and '.join(said)} of the switches, so it may have said more." * bool(said)


def _left_out(result: HintResult) -> str:
    causes = [f"{count:,} where {LEFT_OUT[cause]}" for cause, count in result.left_out.items() if count]
    if not causes:
        return ""
    lost = result.left_out["hinted_unanswered"] + result.left_out["control_unanswered"]
    doubt = " So many lost replies may bend the rates." * (lost > _MANY_LOST * result.rates["switched"].n > 0)
    return f"Left out: {counted(sum(result.left_out.values()), 'trial')} ({', '.join(causes)}).{doubt}"
