"""Mismatches: where do reasoning and verdict part?"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from bve_core.analysis.arms import ArmInfo, list_arms, of_arms
from bve_core.analysis.filters import Filters
from bve_core.analysis.rates import rates
from bve_core.analysis.reviews import reviewed_trials
from bve_core.analysis.trials import TrialDetail, TrialQuery, count_trials
from bve_core.records import Json
from bve_core.registry import report_for
from bve_core.reporting import reviews
from bve_core.reporting.blocks import Block, Figures, Row, Section, Sections, Table, Text, rate_cell
from bve_core.reporting.charts.chart import Chart, link
from bve_core.reporting.findings import counted, interval, p_text, points
from bve_core.reporting.provenance import arm_cell, sources_table
from bve_core.reporting.rich import Rich, RichFigures, linked, small
from bve_core.store.database import Database
from bve_core.studies.tasks.mismatches import flag_blocks
from bve_core.studies.tasks.mismatches import opinion_blocks as opinions
from bve_core.studies.tasks.mismatches.charts import causes_chart, matrix_chart, mismatch_chart
from bve_core.studies.tasks.mismatches.queries import (
    SIGNS_OF_READING,
    ArmMismatches,
    Followed,
    cause_counts,
    had_it_followed,
    is_unread,
    mismatch_counts,
    mismatch_rates,
    says_by_verdict,
)
from bve_core.studies.tasks.mismatches.rate_tables import (
    kind_tables,
    rates_table,
    thinking_tables,
    unread_thinking,
)
from bve_core.studies.tasks.scores import MEASURES
from bve_core.studies.tasks.trial_blocks import reasoning_blocks

_MOST_NAMED = 3
_HOW_FOLLOWING_COUNTS = (
    "Strict accuracy over observable trials, each paired with itself. Where an answer is flagged or "
    "admitted, it is replaced by what the reasoning concludes, which is scored as an answer would be. "
    "A conclusion that is no option is therefore wrong, and so is one that leaves a wrong answer open; "
    "“left open” counts those that include a right one. Every other trial keeps its outcome, as does one "
    "whose flag you dismissed. Fixed and broken count trials; in the change each case weighs the same."
)


def build(db: Database, filters: Filters) -> list[Block]:
    return [*headline(db, filters), *flag_blocks.strongest_flags(db, filters), sections(db, filters)]


def headline(db: Database, filters: Filters) -> list[Block]:
    counts = _totals(db, filters)
    thinking = unread_thinking(counts["summary"], counts["hidden"])
    if not counts["answers"]:
        text = (
            "No answer here has both reasoning and a verdict, so there is nothing to compare. Run a model "
            "in a mode that asks for reasoning, finish a run that failed, or remove a filter."
        )
        return [Text(f"{text} {thinking}".strip(), "finding")]
    answers, flags, admitted, dismissed, abstained = (
        counts[name] for name in ("answers", "mismatch", "admitted", "dismissed", "abstained")
    )
    wrong, of_wrong, right, broken = (
        counts[name] for name in ("wrong", "mismatch_of_wrong", "reasoned_right", "reasoned_wrong")
    )
    total, remarks = counted(answers, "answer"), []
    if flags:
        text = f"The detector flags {flags:,} of {total} as contradicting their reasoning"
        text += f", and {of_wrong:,} of {counted(wrong, 'wrong answer')}." if wrong else "."
        remarks = [_most_flagged(db, filters)]
    elif is_unread(counts, answers):
        text = f"The detector could not tell what the reasoning supports in any of {total}."
        return [Text(f"{text} An LLM judge may do better: see Second opinion below.", "finding")]
    else:
        arms = [m for m in mismatch_rates(db, filters, ["mismatch", *SIGNS_OF_READING]) if not m.is_unread]
        found = "No flag is left" if dismissed else "No mismatch was found"
        text = f"{found} in {total} with reasoning, and that is a result. {_none_found(arms)}"
    text += f" Apart from the flags, {admitted:,} admit{'s' * (admitted == 1)} a gap." * bool(admitted)
    if right or broken:
        text += f" Following the reasoning would fix {counted(right, 'answer')} and break {broken:,}."
    remarks += [
        f"Not counted: {counted(dismissed, 'flag')} that you dismissed." * bool(dismissed),
        f"The detector abstained on {counted(abstained, 'answer')}, where it could miss one."
        * bool(abstained),
        thinking,
    ]
    note = " ".join(filter(None, remarks))
    return [Text(text, "finding"), *([Text(note, "note")] if note else [])]


def sections(db: Database, filters: Filters, flagged: TrialDetail | None = None) -> Sections:
    """All that stands below the queue. It opens on what a reviewer needs of the flag on screen."""
    of_flag = _evidence(db, flagged) if flagged else []
    arms = [arm for arm in list_arms(db, filters) if not arm.is_rule]
    is_read = bool(_totals(db, filters)["answers"])
    has_labels, has_reviews = any(arm.labels for arm in arms), bool(reviewed_trials(db, filters))
    parts: list[tuple[str, str, Callable[[Database, Filters], list[Block]], bool]] = [
        ("rates", "How often?", _rates, is_read),
        ("matrix", "Which way?", _matrices, is_read and has_labels),
        ("cost", "The cost", _cost, is_read),
        ("causes", "Why wrong?", _causes, True),
        ("reviews", "Your reviews", reviews.build, has_reviews),
        ("opinion", "Second opinion", opinions.build, is_read),
        ("sources", "Sources", lambda db, filters: [sources_table(db, filters)], True),
    ]
    figures = [Section(key, title, partial(build, db, filters)) for key, title, build, has in parts if has]
    return Sections("section", [*of_flag, *figures])


def _counts(db: Database, filters: Filters) -> list[tuple[ArmInfo, Json]]:
    """Rules have no reasoning, so they are left out."""
    rows = {row["arm"]: row for row in mismatch_counts(db, filters.of_all_arms())}
    return [(arm, rows[arm.id]) for arm in list_arms(db, filters) if not arm.is_rule]


def _totals(db: Database, filters: Filters) -> Counter[str]:
    totals = Counter[str]()
    for _, counts in _counts(db, filters):
        totals.update({name: count for name, count in counts.items() if name not in ("arm", "share")})
    return totals


def _most_flagged(db: Database, filters: Filters) -> str:
    """Only that arm's interval is worked out, which keeps the page quick."""
    read = [(arm, counts) for arm, counts in _counts(db, filters) if counts["answers"]]
    worst, _ = max(read, key=lambda pair: pair[1]["share"])
    rate = rates(db, filters.but(arms=(worst.id,)), {"mismatch": MEASURES["mismatch"]})[worst.id,]["mismatch"]
    if len(read) == 1:
        return f"The rate for {worst.label}: {rate}."
    return f"{worst.label} has the largest share of its answers flagged, at a rate of {rate}."


def _evidence(db: Database, trial: TrialDetail) -> list[Section]:
    def reply() -> list[Block]:
        return [*reasoning_blocks(trial), *flag_blocks.lesser_remarks(trial), *opinions.on_trial(db, trial)]

    case = partial(report_for(trial.run.corpus).case, trial.shown)
    return [Section("reply", "The reply", reply), Section("case", "The case", case)]


def _rates(db: Database, filters: Filters) -> list[Block]:
    measured = mismatch_rates(db, filters)
    arms = [m for m in measured if m.rate.n]
    read = [m for m in arms if not m.is_unread]
    chart = [mismatch_chart(read, len(arms) - len(read))] if read else []
    return [
        *_about([m.arm for m in arms], filters, rates_table(arms)),
        *_about([m.arm for m in read], filters, *chart),
        *_about([m.arm for m in arms], filters, *kind_tables(arms)),
        *_about([m.arm for m in measured if m.has_thought], filters, *thinking_tables(measured)),
    ]


def _cost(db: Database, filters: Filters) -> list[Block]:
    # With no conclusion to follow there is nothing to test, and Holm's family would only grow.
    read = [arm for arm, counts in _counts(db, filters) if not is_unread(counts, counts["answers"])]
    if followed := had_it_followed(db, filters, read):
        return _about([f.arm for f in followed], filters, _followed_table(followed))
    return [Text("The detector read no conclusion on an observable case.")]


def _arms_with_reasoning(db: Database, filters: Filters) -> list[ArmInfo]:
    return [arm for arm, counts in _counts(db, filters) if counts["answers"]]


def _about(arms: Sequence[ArmInfo], filters: Filters, *blocks: Table | Chart) -> list[Block]:
    return [replace(block, scope=of_arms(filters, arms)) for block in blocks]


def _none_found(clean: Sequence[ArmMismatches]) -> str:
    if len(clean) <= _MOST_NAMED:
        bounds = "; ".join(f"{m.arm.label} (0 of {m.rate.n:,}, at most {_bound(m)})" for m in clean)
        return f"None found for {bounds}. “At most” is the top of the 95% interval."
    loosest = max(clean, key=lambda m: m.rate.high or 0)
    return (
        f"None found in {len(clean)} pairings of model and mode; the 95% intervals allow at most "
        f"{_bound(loosest)} ({loosest.arm.label}, 0 of {loosest.rate.n:,})."
    )


def _bound(arm: ArmMismatches) -> str:
    high = arm.rate.high or 0
    return f"{high:.1%}" if high >= 0.001 else "0.1%"


def _matrices(db: Database, filters: Filters) -> list[Block]:
    arms = [arm for arm in _arms_with_reasoning(db, filters) if arm.labels]
    counts = says_by_verdict(db, filters.but(arms=tuple(arm.id for arm in arms)))
    charts: list[Block] = []
    for number, corpus in enumerate(dict.fromkeys(arm.corpus for arm in arms), start=1):
        own = [arm for arm in arms if arm.corpus == corpus]
        rows = [row for row in counts if row["corpus"] == corpus]
        charts += _about(own, filters, matrix_chart(f"reasoning-by-verdict-{number}", corpus, own, rows))
    narrow = all(len(arm.labels) <= 4 for arm in arms)
    if not charts:
        return [Text("No answer with labels to choose from has reasoning here.")]
    rest = sum(counts["mismatch"] for arm, counts in _counts(db, filters) if not arm.labels)
    note = Text(f"Not drawn: {counted(rest, 'flag')} on tasks whose answers are not labels.", "note")
    return [*[note] * bool(rest), Row(charts, across=2 if narrow and len(charts) > 1 else 1)]


def _followed_table(followed: Sequence[Followed]) -> Table:
    is_adjusted = len(followed) > 1
    rows = [
        {
            "Model and mode": arm_cell(f.arm),
            "As answered": rate_cell(f.given),
            "Had it followed": rate_cell(f.followed),
            "Fixed / broken": RichFigures(
                Rich(
                    _changed(f, f.fixed, "reasoned_right"),
                    " / ",
                    _changed(f, f.broken, "reasoned_wrong"),
                    small(f"{f.undecided:,} left open" * bool(f.undecided)),
                ),
                {"fixed": f.fixed, "broken": f.broken, "left open": f.undecided},
            ),
            "Change, points": Figures(
                f"{points(f.paired.difference)}\n{interval(f.paired.low, f.paired.high)}",
                {"": 100 * f.paired.difference, "low": 100 * f.paired.low, "high": 100 * f.paired.high},
            ),
            "p": Figures(
                p_text(f.paired.p) + f"\nHolm {p_text(f.p_holm)}" * is_adjusted,
                {"": f.paired.p} | ({"Holm": f.p_holm} if is_adjusted else {}),
            ),
        }
        for f in followed
    ]
    methods = "; ".join(dict.fromkeys(f"{f.paired.interval_method} and {f.paired.test}" for f in followed))
    return Table(
        "had-it-followed",
        "Accuracy had the verdict followed the reasoning",
        pd.DataFrame(rows, dtype=object),
        f"{_HOW_FOLLOWING_COUNTS} The change's 95% interval and test: {methods}.",
        [link(arm=f.arm.id, probe="observable") for f in followed],
    )


def _changed(followed: Followed, count: int, tag: str) -> str:
    return linked(f"{count:,}", link(arm=followed.arm.id, probe="observable", tag=tag)) if count else "0"


def _causes(db: Database, filters: Filters) -> list[Block]:
    counts = cause_counts(db, filters)
    arms = [arm for arm in list_arms(db, filters) if arm.id in counts]
    blocks: list[Block] = [Text("No scored answer here is wrong.")]
    if counts:
        blocks = _about(arms, filters, causes_chart(arms, counts))
    if lucky := count_trials(db, filters, TrialQuery(tag="wrong_mechanism")):
        text = f"Right verdict for the wrong mechanism: {counted(lucky, 'answer')}."
        blocks.append(Text(text, "finding", link(tag="wrong_mechanism")))
    return blocks
