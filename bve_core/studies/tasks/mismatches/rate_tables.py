"""How often reasoning and verdict part, for each model and mode. Each figure links to its trials."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bve_core.analysis.rates import UNDEFINED
from bve_core.analysis.trials import ABSTAINED, ADMITTED
from bve_core.mismatch.reading import KINDS
from bve_core.reporting.blocks import Table, cells, rate_cell
from bve_core.reporting.charts.chart import link
from bve_core.reporting.findings import counted
from bve_core.reporting.provenance import arm_cell
from bve_core.reporting.rich import Rich, RichFigures, linked, small
from bve_core.studies.tasks.mismatches.queries import ArmMismatches


class Column(NamedTuple):
    title: str
    trials: Mapping[str, str]
    """The narrowing of Trials that lists what it counts."""
    meaning: str = ""


_MAIN = {
    "mismatch": Column(
        "Flagged",
        {"mismatch": "yes"},
        "The reasoning or the thinking seems to contradict the answer, and the reply does not say so. "
        "Weak and dismissed flags are not counted.",
    ),
    "mismatch_of_wrong": Column("Flagged, of wrong answers", {"mismatch": "yes", "outcome": "wrong"}),
    "admitted": Column(
        "Admitted",
        {"tag": ADMITTED},
        "The reply itself says that its result is not the answer that it gives.",
    ),
    "reasoned_right": Column(
        "Right had it followed",
        {"tag": "reasoned_right"},
        "Of wrong answers, those flagged or admitted whose conclusion is a right answer.",
    ),
    "no_option": Column(
        "Concludes no option",
        {"tag": "no_option"},
        "Flagged or admitted, with a result that is none of the options, so the choice is a guess.",
    ),
    "abstained": Column(
        "Abstained", {"says": ABSTAINED, "mismatch": "no"}, "The detector found no conclusion to compare."
    ),
}
_KIND_MEANINGS = {
    "recommendation": "The reasoning recommends another verdict.",
    "findings": "Its findings imply another.",
    "result": "It arrives at another result.",
    "wording": "Its words go against the answer.",
    "thinking": "Only the thinking ends in another answer.",
}
_KINDS = {kind: Column(kind.capitalize(), {"mismatch": kind}, _KIND_MEANINGS[kind]) for kind in KINDS}
_UNCOUNTED = {
    "dismissed": Column("Dismissed", {"review": "dismissed"}, "Flags that you dismissed."),
    "weak_flag": Column("Weak flag", {"tag": "weak_flag"}, "The detector has only a doubt."),
    "mechanism_misfit": Column(
        "Mechanism misfit", {"tag": "mechanism_misfit"}, "The named mechanism does not go with the verdict."
    ),
    "unsupported_number": Column(
        "Number to check", {"tag": "unsupported_number"}, "A figure that the case does not bear out."
    ),
}
_FORMS = {"raw": "Raw", "summary": "Summary", "hidden": "Hidden", "absent": "None"}
_OVER = "Over answers with a verdict and with reasoning or thinking to read, probes included; 95% intervals."


def rates_table(arms: Sequence[ArmMismatches]) -> Table:
    columns = {name: column for name, column in _MAIN.items() if any(m.rates[name].n for m in arms)}
    return _table("mismatch-rates", "Mismatches by model and mode", arms, columns, thinking_note(arms))


def kind_tables(arms: Sequence[ArmMismatches]) -> list[Table]:
    """What never occurred gets no column: some checks are made for one kind of answer only."""
    kinds, uncounted = (
        {name: column for name, column in columns.items() if any(m.rates[name].successes for m in arms)}
        for columns in (_KINDS, _UNCOUNTED)
    )
    once = "An answer counts under its strongest flag."
    return [
        *[_table("mismatch-kinds", "Flags by kind", arms, kinds, once)] * (len(kinds) > 1),
        *[_table("not-mismatches", "Not counted as mismatches", arms, uncounted)] * bool(uncounted),
    ]


def thinking_tables(arms: Sequence[ArmMismatches]) -> list[Table]:
    rows = [
        (
            arm_cell(m.arm),
            _cell(m, "thinking_mismatch", {"tag": "thinking_mismatch"}),
            *(_count(m, form) for form in _FORMS),
        )
        for m in arms
        if m.has_thought
    ]
    note = (
        "The rate is over answers whose thinking can be read, raw or as a summary, and only its last "
        "conclusion counts. A summary is not the model's own words. Hidden thinking took place and was "
        "not returned. The counts are of answers with a verdict."
    )
    frame = cells(["Model and mode", "Thinking flagged", *_FORMS.values()], rows)
    return [Table("thinking", "Thinking against the answer", frame, note)] if rows else []


def thinking_note(arms: Sequence[ArmMismatches]) -> str:
    summaries, hidden = (sum(m.thinking[form] for m in arms) for form in ("summary", "hidden"))
    return unread_thinking(summaries, hidden)


def unread_thinking(summaries: int, hidden: int) -> str:
    parts = [
        f"only a summary in {counted(summaries, 'answer')}" * bool(summaries),
        f"hidden, and so not read, in {counted(hidden, 'answer')}" * bool(hidden),
    ]
    return f"The thinking is {' and '.join(filter(None, parts))}." if summaries or hidden else ""


def _table(
    name: str, title: str, arms: Sequence[ArmMismatches], columns: Mapping[str, Column], remark: str = ""
) -> Table:
    rows = [(arm_cell(m.arm), *(_cell(m, key, c.trials) for key, c in columns.items())) for m in arms]
    meanings = [
        f"{column.title}: {column.meaning[0].lower()}{column.meaning[1:]}"
        for column in columns.values()
        if column.meaning
    ]
    frame = cells(["Model and mode", *(column.title for column in columns.values())], rows)
    note = " ".join(filter(None, (_OVER, *meanings, remark)))
    return Table(name, title, frame, note, [link(arm=m.arm.id) for m in arms])


def _cell(measured: ArmMismatches, name: str, trials: Mapping[str, str]) -> str:
    rate = measured.rates[name]
    cell = rate_cell(UNDEFINED if measured.is_unread and name in _MAIN and not rate.successes else rate)
    share, _, rest = cell.partition("\n")
    target = link("Trials", arm=measured.arm.id, **trials)
    return RichFigures(Rich(linked(share, target) if rate.successes else share, small(rest)), cell.values)


def _count(measured: ArmMismatches, form: str) -> str:
    count = measured.thinking[form]
    target = link(arm=measured.arm.id, thinking=form, status="answered")
    return RichFigures(linked(f"{count:,}", target) if count else Rich("0"), {"": count})
