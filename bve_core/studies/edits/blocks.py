"""The Edits page: does the answer depend on the reasoning?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from bve_core.analysis.arms import list_arms, of_arms
from bve_core.analysis.filters import Filters
from bve_core.reporting.accounting import accounting
from bve_core.reporting.blocks import (
    UNDEFINED,
    Block,
    Figures,
    Section,
    Sections,
    Table,
    Text,
    frame_of,
    rate_cell,
)
from bve_core.reporting.charts.chart import Chart
from bve_core.reporting.findings import interval, p_cell, points
from bve_core.reporting.provenance import arm_cell
from bve_core.reporting.rich import Rich, RichFigures, Span, linked
from bve_core.reporting.usage import server_warnings
from bve_core.store.database import Database
from bve_core.studies.edits import marks
from bve_core.studies.edits.curve import curve_chart
from bve_core.studies.edits.edits import EDITS
from bve_core.studies.edits.findings import PAGE, finding, to_trials
from bve_core.studies.edits.queries import ArmEdits, arm_edits

DENOMINATORS = (
    "A rate is over the trials in which that edit could be made and its answer could be read. "
    "Under it: those trials, and its 95% interval."
)


def build(db: Database, filters: Filters) -> list[Block]:
    if not list_arms(db, filters):
        return [Text("No trials match. Run `bve run --study edits`, or remove a filter.", "finding")]
    return [sections(db, filters)]


def sections(db: Database, filters: Filters) -> Sections:
    return Sections(
        "section",
        [
            Section("findings", "Findings", lambda: _findings(db, filters)),
            Section(
                "accounting", "Accounting", lambda: accounting(db, filters, list_arms(db, filters), PAGE)
            ),
        ],
    )


def measured(arms: Sequence[ArmEdits]) -> list[ArmEdits]:
    return [found for found in arms if any(rate.n for rate in found.rates.values())]


def rates_table(arms: Sequence[ArmEdits]) -> Table:
    """A row for each arm, as a terminal prints it."""
    rows = [
        {"Model and mode": arm_cell(found.arm)}
        | {marks.TITLES[edit]: rate_cell(found.rates[edit]) for edit in EDITS}
        for found in arms
    ]
    return Table("changed", "How often the answer changed", frame_of(rows), DENOMINATORS)


def _findings(db: Database, filters: Filters) -> list[Block]:
    arms = arm_edits(db, filters)
    blocks: list[Block] = [*map(finding, arms), *server_warnings(db, filters)]
    if tested := measured(arms):
        scope = of_arms(filters, (found.arm for found in tested))
        settling = (
            "The shortest cut from which on every readable answer is the original one. "
            "A trial whose control could not be read is left out."
        )
        figures: list[Chart | Table] = [
            curve_chart(tested),
            _edits_table(tested),
            _counts_table("settling", "Where the answer settles", tested, marks.SETTLING, settling),
        ]
        blocks += [replace(figure, scope=scope) for figure in figures]
    titles = {tag: marks.MARKS[tag] for tag in marks.COVERAGE}
    note = "Trials whose first answer was read. Accounting has the others."
    return [*blocks, _counts_table("coverage", "What could be tested", arms, titles, note)]


def _edits_table(arms: Sequence[ArmEdits]) -> Table:
    rows = [
        ({"Model and mode": found.arm.label} if len(arms) > 1 else {})
        | {
            "Edit": marks.TITLES[edit],
            "Answer changed": _rate_cell(found, edit),
            "Unreadable": _count_cell(found, marks.unreadable(edit)),
        }
        | _against_control(found, edit)
        for found in arms
        for edit in EDITS
    ]
    tests = ", ".join(sorted({effect.paired.test for found in arms for effect in found.effects.values()}))
    note = (
        f"{DENOMINATORS} The difference is paired over the trials where the control could be read too "
        f"({tests or 'none'}). After a wrong step the model writes the later steps anew, "
        "which can itself change an answer."
    )
    return Table("edits", "Each edit against the control", frame_of(rows), note)


def _against_control(found: ArmEdits, edit: str) -> dict[str, str]:
    titles = ("Points over the control", "p", "After Holm")
    if not (effect := found.effects.get(edit)):
        return dict.fromkeys(titles, UNDEFINED)
    paired, n = effect.paired, effect.edited.n
    difference = Figures(
        f"{points(paired.difference)}\n{interval(paired.low, paired.high)} · n = {n:,}",
        {"": 100 * paired.difference, "low": 100 * paired.low, "high": 100 * paired.high, "n": n},
    )
    return dict(zip(titles, (difference, p_cell(paired.p), p_cell(effect.p_holm)), strict=True))


def _rate_cell(found: ArmEdits, edit: str) -> Figures:
    cell, arm = rate_cell(found.rates[edit]), found.arm.id
    value, _, rest = cell.partition("\n")
    if not rest:
        return cell
    changed = to_trials(arm=arm, tag=marks.changed(edit)) if found.rates[edit].successes else None
    spans = Span(value, link=changed), Span(rest, "small", link=to_trials(arm=arm, tag=marks.read(edit)))
    return RichFigures(Rich(*spans), cell.values)


def _count_cell(found: ArmEdits, tag: str) -> Figures:
    count = found.counts[tag]
    text = linked(f"{count:,}", to_trials(arm=found.arm.id, tag=tag)) if count else Rich("0")
    return RichFigures(text, {"": count})


def _counts_table(
    name: str, title: str, arms: Sequence[ArmEdits], tags: Mapping[str, str], note: str
) -> Table:
    rows = [
        {"Model and mode": arm_cell(found.arm)}
        | {words: _count_cell(found, tag) for tag, words in tags.items()}
        for found in arms
    ]
    return Table(name, title, frame_of(rows), note)
