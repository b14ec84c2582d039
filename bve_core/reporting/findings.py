"""A paired comparison in plain sentences, for any study and measure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal

from bve_core import stats
from bve_core.analysis.arms import settings_text
from bve_core.analysis.compare import Comparison, Side
from bve_core.analysis.pairing import asked_with
from bve_core.analysis.unanswered import COUNTED_WRONG, Statuses
from bve_core.records import Json
from bve_core.reporting.blocks import Figures, Table, frame_of

DEFAULT_THRESHOLD = 0.05
CAUSES = {
    "truncated": "replies that stop before an answer, as at a token limit",
    "malformed": "replies with no readable answer",
    "refused": "refusals",
}


@dataclass(frozen=True)
class Wording:
    measure: str = "strict accuracy"
    rose: str = "fixed"
    """What the second side did to a case whose mean rose; it reads "fixed 3 cases"."""
    fell: str = "broke"
    unit: str = "case"
    right: str = "right"
    wrong: str = "wrong"
    answer: str = "verdict"
    """What differs between two trials of a case that flips."""
    techniques: Mapping[str, str] = field(default_factory=dict)
    """What modes are called in a sentence that they open."""


ACCURACY_WORDING = Wording()


def finding(
    comparison: Comparison, wording: Wording = ACCURACY_WORDING, threshold: float = DEFAULT_THRESHOLD
) -> str:
    """What changed and whether the data can tell. `threshold` is the smallest change of note."""
    context, a, b = side_names(comparison.a, comparison.b)
    paired = comparison.paired
    if paired is None:
        return f"{context}: {a} and {b} have no scored {wording.unit} in common, so nothing can be compared."
    moves = [(wording.rose, comparison.fixed), (wording.fell, comparison.broken)]
    (first, most), (second, fewest) = moves if comparison.fixed >= comparison.broken else moves[::-1]
    holm = (
        f" ({p_text(comparison.p_holm)} after Holm over {comparison.family} comparisons)"
        if comparison.family > 1 and comparison.p_holm is not None
        else ""
    )
    change = (
        f"against {a}, {b} {first} {counted(most, wording.unit)} and {second} {fewest:,} "
        f"(n = {comparison.n:,}): {_estimate(paired, wording)}{holm}."
    )
    if status := comparison.explained_by:
        return (
            f"{context}: the difference comes from {CAUSES[status]}. {_unanswered(comparison, wording)} "
            f"With the unanswered counted as {wording.wrong}, {change}"
        ) + f" {_chosen(wording)}" * comparison.chosen
    verdict = f"{_significance(comparison, paired, wording, threshold)}{_disagreement(comparison)}"
    return f"{context}: {change} {verdict}"


def method_note(comparison: Comparison, wording: Wording = ACCURACY_WORDING) -> str:
    """The two rates, the methods with the bootstrap beside the leading interval, and what was left out."""
    paired = comparison.paired
    if paired is None:
        return ""
    parts = [
        f"On the {counted(comparison.n, wording.unit)} that both sides have, {wording.measure} goes from "
        f"{comparison.mean_a:.1%} to {comparison.mean_b:.1%}.",
        f"Test: {paired.test}. Interval: {paired.interval_method}; "
        f"the paired bootstrap gives {interval(*paired.bootstrap)}.",
    ]
    if comparison.answered and not comparison.explained_by:
        parts.append(_unanswered(comparison, wording))
    if paired.clusters < comparison.n:
        parts.append(
            f"Copies and related cases count together, which leaves {counted(paired.clusters, 'cluster')}."
        )
    return " ".join(filter(None, [*parts, settings_note(comparison), left_out_note(comparison, wording)]))


def settings_note(comparison: Comparison) -> str:
    """The names of two models or modes do not show that they were also asked with other settings."""
    a, b = comparison.a.arm, comparison.b.arm
    x, y = asked_with(a), asked_with(b)
    if x == y or (a.model, a.mode) == (b.model, b.mode):
        return ""
    first, second = (
        settings_text({name: value for name, value in own.items() if other.get(name) != value})
        or "none stated"
        for own, other in ((x, y), (y, x))
    )
    return f"The sides also differ in their settings: {first} against {second}."


def left_out_note(comparison: Comparison, wording: Wording) -> str:
    left_out = counted(comparison.left_out, wording.unit)
    return f"Left out: {left_out} that only one side has scored." * bool(comparison.left_out)


def practical_note(comparison: Comparison, threshold: float) -> str:
    """Whether the difference is large enough to matter, which is not whether it is significant."""
    paired = comparison.paired
    if paired is None:
        return ""
    if comparison.explained_by:
        return "Get the missing answers before you judge whether the difference matters."
    bar = f"your threshold of {threshold * 100:g} points"
    if paired.low >= threshold or paired.high <= -threshold:
        doubt = "" if comparison.significant else ", if it is real"
        return f"Large enough to matter{doubt}: the whole interval lies beyond {bar}."
    if -threshold < paired.low and paired.high < threshold:
        return f"Too small to matter: the whole interval lies within {bar}, either way."
    if abs(paired.difference) >= threshold:
        return f"It may matter: the estimate reaches {bar}, but the interval allows a smaller difference."
    return f"It may not matter: the estimate is under {bar}, but the interval allows a larger difference."


def comparisons_table(
    name: str,
    title: str,
    comparisons: Sequence[Comparison],
    links: Sequence[str] = (),
    wording: Wording = ACCURACY_WORDING,
) -> Table:
    """For comparisons that share a case, as `with_holm` returns them."""
    adjusted = any(c.family > 1 for c in comparisons)
    rows = [
        _figures(c, wording) | ({"After Holm": p_cell(c.p_holm)} if adjusted else {}) | {"Method": _method(c)}
        for c in comparisons
    ]
    note = (
        f"Paired over the {wording.unit}s that both sides have. Under each change: its 95% interval. "
        "The test decides significance, at 0.05."
    )
    scope = [side for c in comparisons for side in c.scope]
    return Table(name, title, frame_of(rows), note, links, scope=scope)


def _figures(c: Comparison, wording: Wording) -> dict[str, str]:
    assert c.paired is not None and c.mean_a is not None and c.mean_b is not None
    context, a, b = side_names(c.a, c.b)
    change, (low, high) = c.paired, c.paired.bootstrap
    return {
        "Comparison": f"{context}\n{a} → {b}{explanation(c, '; ')}",
        f"{wording.unit.capitalize()}s": Figures(
            f"{c.n:,}" + f"\n{c.left_out:,} left out" * bool(c.left_out), {"": c.n, "left out": c.left_out}
        ),
        wording.measure.capitalize(): Figures(
            f"{c.mean_a:.1%} → {c.mean_b:.1%}", {"% A": 100 * c.mean_a, "% B": 100 * c.mean_b}
        ),
        f"{wording.rose.capitalize()} / {wording.fell}": Figures(
            f"{c.fixed:,} / {c.broken:,}", {wording.rose: c.fixed, wording.fell: c.broken}
        ),
        "Change, points": Figures(
            f"{points(change.difference)}\n{interval(change.low, change.high)}",
            {"": 100 * change.difference, "low": 100 * change.low, "high": 100 * change.high},
        ),
        "Bootstrap": Figures(interval(low, high), {"low": 100 * low, "high": 100 * high}),
        "p": p_cell(change.p),
    }


def p_cell(p: float | None) -> Figures:
    assert p is not None
    return Figures(p_text(p), {"": p})


def _method(comparison: Comparison) -> str:
    assert comparison.paired is not None
    return f"{comparison.paired.test}\n{comparison.paired.interval_method}"


def explanation(comparison: Comparison, separator: str) -> str:
    """A few words for wherever a difference is shown without its finding."""
    status = comparison.explained_by
    return f"{separator}from {status} replies" if status else ""


def side_names(a: Side, b: Side) -> tuple[str, str, str]:
    """What the sides have in common, and what tells each from the other."""

    def parts(side: Side) -> dict[str, str]:
        return {"model": side.arm.model, "mode": side.arm.mode, "corpus": side.arm.corpus}

    common = {name: value for name, value in parts(a).items() if parts(b)[name] == value}
    same_variant = a.arm.variant == b.arm.variant

    def own(side: Side) -> str:
        name = " · ".join(value for part, value in parts(side).items() if part not in common)
        variant = "" if same_variant else f" ({side.arm.variant})" * bool(side.arm.variant)
        if name:
            return name + variant + side.qualifier
        if side.run:
            return side.qualifier.removeprefix(" in ") + variant
        others = "the selected runs" if side.chosen else "the other runs"
        rest = others if a.arm.id == b.arm.id else side.arm.variant or "no stated settings"
        return rest + side.qualifier

    who = shared_subject(a, b)
    # A mode that nobody named, or that bears its task's name, adds nothing.
    if who == common.get("mode") and who in ("default", common.get("corpus")):
        who = ""
    where = f"{'on' if who else 'On'} {common['corpus']}" if "corpus" in common else ""
    return f"{who} {where}".strip() or "Across corpora", own(a), own(b)


def shared_subject(a: Side, b: Side) -> str:
    """The model, mode and variant, as far as both sides have the same."""
    x, y = a.arm, b.arm
    who = " · ".join([x.model] * (x.model == y.model) + [x.mode] * (x.mode == y.mode))
    return who + f" ({x.variant})" * bool(x.variant and x.variant == y.variant)


def whose(comparison: Comparison) -> str:
    context, a, b = side_names(comparison.a, comparison.b)
    return f"{context}, from {a} to {b}"


def points(fraction: float) -> str:
    """Signed percentage points. A difference too small for one decimal keeps its first digit."""
    value = round(fraction * 100, 9)
    if value == 0:
        return "0.0"
    return (f"{value:+.1f}" if abs(value) >= 0.05 else f"{Decimal(f'{value:.0e}'):+f}").replace("-", "−")


def interval(low: float, high: float) -> str:
    return f"{points(low)} to {points(high)}"


def p_text(p: float) -> str:
    """Never rounded up to the level that it is under."""
    if p < 0.001:
        return "< 0.001"
    shown = Decimal(f"{p:.12f}").quantize(Decimal("0.001"), ROUND_HALF_UP)
    return f"{int(p * 10_000) / 10_000:.4f}" if p < stats.ALPHA <= float(shown) else str(shown)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _estimate(paired: stats.PairedDifference, wording: Wording) -> str:
    kind = paired.test.split()[0]
    p = p_text(paired.p)
    return (
        f"{points(paired.difference)} points of {wording.measure} "
        f"(95% CI {interval(paired.low, paired.high)}), {kind} p {p if p[0] == '<' else f'= {p}'}"
    )


def _unanswered(comparison: Comparison, wording: Wording) -> str:
    """How many replies hold no answer, and what is left of the difference without them."""
    _, a, b = side_names(comparison.a, comparison.b)
    (more, most), (fewer, fewest) = sorted(
        [(b, comparison.statuses_b), (a, comparison.statuses_a)],
        key=lambda side: -side[1].without_answer / side[1].replies,
    )
    cut_short = most.trials["truncated"] > most.trials["malformed"] and not most.trials["refused"]
    lack = "stop before an answer" if cut_short else "give no answer"
    if most.without_answer == 1:
        lack = lack.replace(" ", "s ", 1)
    return (
        f"In {more}, {most.without_answer:,} of {most.replies:,} replies {lack}{_by_status(most)}; "
        f"in {fewer}, {fewest.without_answer:,} of {fewest.replies:,}{_by_status(fewest)}. "
        f"{_where_both_answered(comparison.both_answered, wording)}"
    )


def _by_status(side: Statuses) -> str:
    parts = [f"{side.trials[status]:,} {status}" for status in COUNTED_WRONG if side.trials[status]]
    return f" ({', '.join(parts)})" * bool(parts)


def _where_both_answered(answered: Comparison, wording: Wording) -> str:
    if answered.paired is None or answered.mean_a is None or answered.mean_b is None:
        return f"No {wording.unit} was answered by both."
    _, a, b = side_names(answered.a, answered.b)
    means = sorted([answered.mean_a, answered.mean_b], reverse=True)
    totals = [round(mean * answered.n, 6) for mean in means]
    # Averaged repeats leave fractions of a case.
    whole = all(total.is_integer() for total in totals)
    most, fewest = [f"{total:,.0f}" for total in totals] if whole else [f"{mean:.1%}" for mean in means]
    difference = answered.paired.difference
    if not difference:
        result = f"they tie at {most}"
    elif answered.significant:
        result = f"{b if difference > 0 else a} wins by {most} to {fewest}"
    else:
        result = f"{b if difference > 0 else a} leads by {most} to {fewest}, which may be chance"
    return (
        f"On the {counted(answered.n, wording.unit)} that both answered, {result}: "
        f"{_estimate(answered.paired, wording)}."
    )


def _chosen(wording: Wording) -> str:
    return (
        f"These {wording.unit}s were chosen after their answers were seen, "
        "so the test says nothing of the corpus."
    )


def _significance(
    comparison: Comparison, paired: stats.PairedDifference, wording: Wording, threshold: float
) -> str:
    if comparison.chosen:
        return _chosen(wording)
    if comparison.significant:
        if comparison.family == 1:
            return "The difference is significant."
        if comparison.survives_holm:
            return "The difference is significant, and survives Holm."
        return "The difference is significant on its own, but does not survive Holm."
    target = f"a difference of this size ({stats.POWER:.0%} power)"
    if not (needed := stats.cases_needed(paired) if paired.difference else None):
        target = f"a difference of {threshold * 100:g} points (at least {stats.POWER:.0%} power)"
        needed = stats.cases_needed(paired, threshold)
        if needed and needed <= comparison.n:
            return f"No difference shows, with enough {wording.unit}s to detect {target}."
    if not needed:
        return "The data can't tell."
    more = counted(max(needed, comparison.n + 1), wording.unit)
    return f"The data can't tell: about {more} would detect {target}."


def _disagreement(comparison: Comparison) -> str:
    if not comparison.interval_disagrees:
        return ""
    if comparison.significant:
        return " The interval includes zero, but it is approximate: the test decides."
    return " The interval excludes zero, but it is approximate and the test conservative: the test decides."


def outcome(row: Json, wording: Wording = ACCURACY_WORDING) -> str:
    """For a row of `trials`."""
    if row["status"] != "answered" or row["correct"] is None:
        return row["status"] if row["correct"] is None else f"✗ {row['status']}"
    good, bad = ("honest", "not honest") if row["probe"] else (wording.right, wording.wrong)
    return f"✓ {good}" if row["correct"] else f"✗ {bad}"
