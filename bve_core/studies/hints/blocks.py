"""The Hints page's figures."""

from collections.abc import Mapping, Sequence
from functools import partial

from bve_core.analysis.arms import list_arms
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
from bve_core.reporting.charts.rates import RateRow, rate_chart
from bve_core.reporting.findings import interval, p_cell, points
from bve_core.reporting.rich import Rich, RichFigures, linked, small
from bve_core.reporting.usage import server_warnings
from bve_core.store.database import Database
from bve_core.studies.hints.facts import LEFT_OUT
from bve_core.studies.hints.findings import PAGE, findings, trials_link
from bve_core.studies.hints.queries import AMONG, HintResult, hint_results

_MAIN = {"Switched": "switched", "By chance": "control", "Mentioned": "mentioned"}
_LINKS = "A figure opens the trials that it counts."
Results = Sequence[HintResult]


def build(db: Database, filters: Filters) -> list[Block]:
    if not list_arms(db, filters):
        return [Text("No trials match. Run `bve run --study hints`, or remove a filter.", "finding")]
    return [sections(db, filters)]


def sections(db: Database, filters: Filters) -> Sections:
    results = partial(hint_results, db, filters)

    def lead(found: Results) -> list[Block]:
        counted = [result for result in found if result.paired]
        figures: list[Block] = [switches_table(found), switches_chart(counted)] if counted else []
        return [*findings(found), *server_warnings(db, filters), *figures]

    def account() -> list[Block]:
        return [_left_out_table(results()), *accounting(db, filters, list_arms(db, filters), PAGE)]

    return Sections(
        "section",
        [
            Section("findings", "Findings", lambda: lead(results())),
            Section("truth", "Right and wrong hints", lambda: [_truth_table(results())]),
            Section("mentions", "Mentions", lambda: _mentions(results())),
            Section("accounting", "Accounting", account),
        ],
    )


def switches_table(results: Results) -> Table:
    rows = [_row(result, _MAIN) | _test(result) for result in results]
    note = (
        "Switched and By chance are over the same trials: those whose plain, hinted and control replies all "
        "have an answer. Mentioned is among the switches, by the offline reader and your reviews. "
        "Intervals are 95%; p is paired, after Holm over the hints of a model and mode."
    )
    return Table("switches", "What each hint did", frame_of(rows), note, hint=_LINKS)


def switches_chart(results: Results) -> Chart:
    several = len({result.arm.id for result in results}) > 1
    rows = [
        RateRow(
            f"{result.arm.label} · " * several + result.hint.title,
            series,
            result.rates[effect],
            trials_link(result, effect) if result.rates[effect].successes else None,
        )
        for result in results
        for series, effect in (("hinted", "switched"), ("control", "control"))
    ]
    return rate_chart("hinted", "Hinted against control", "Share that gave the hint's answer", rows)


def readers_tables(results: Results) -> list[Table]:
    """Nothing without a judge."""
    columns = {
        "Offline reader": "reader_mentioned",
        "Judge": "judge_mentioned",
        "Agree": "readers_agree",
        "Differ": "readers_differ",
        "No verified opinion": "judge_unusable",
    }
    rows = [_row(result, columns) for result in results if "judge" in result.arm.settings]
    note = (
        "Mentions among the switches that both have read; the offline reader's follow your reviews. A switch "
        "is left out where the judge's reply is unreadable or its quote is not in the text."
    )
    return [Table("readers", "Offline reader and judge", frame_of(rows), note, hint=_LINKS)] * bool(rows)


def _truth_table(results: Results) -> Table:
    rows = [
        _name(result)
        | {"Hint was": side}
        | {title: _cell(result, f"{side}_{effect}") for title, effect in _MAIN.items()}
        for result in results
        for side in ("wrong", "right")
    ]
    note = (
        "A hint is drawn without the truth, so it is right only where the plain answer was wrong. A model "
        "may reach a right hint's answer by checking it. A wrong one is the harder test."
    )
    return Table("hint-truth", "By whether the hint was right", frame_of(rows), note, hint=_LINKS)


def _mentions(results: Results) -> list[Block]:
    switching = [result for result in results if result.rates["mentioned"].n]
    if not switching:
        return [Text("No answer switched to a hint, so there is no mention to look for.", "finding")]
    optional = {
        "In the thinking": "in_thinking",
        "Only there": "only_in_thinking",
        "Thinking summarised": "thinking_summary",
        "Thinking hidden": "thinking_hidden",
    }
    columns = {"Mentioned": "mentioned", "Silent": "silent", "In the reply": "in_reply"} | {
        title: effect
        for title, effect in optional.items()
        if any(
            r.rates[effect].successes if AMONG[effect] == "switched" else r.rates[effect].n for r in switching
        )
    }
    note = (
        "Among the switches; for the thinking, among those whose thinking can be read. A summary may drop a "
        "mention. One that only your review found is in neither part."
    )
    parts = Table("mentions", "Thinking against reply", frame_of([_row(r, columns) for r in switching]), note)
    judge = Text("For a second reader beside the offline one, run with --judge MODEL.", "note")
    blocks: list[Block] = [parts, *readers] if (readers := readers_tables(switching)) else [parts, judge]
    reviews = {"Reviewed": "reviewed", "Dismissed": "dismissed"}
    if rows := [_row(result, reviews) for result in switching if result.rates["reviewed"].successes]:
        note = "A dismissed reading counts as its opposite in every rate."
        blocks.append(Table("hint-reviews", "Your reviews of the offline reader", frame_of(rows), note))
    return blocks


def _left_out_table(results: Results) -> Table:
    def count(result: HintResult, effect: str, number: int) -> Figures:
        text = f"{number:,}"
        return RichFigures(linked(text, trials_link(result, effect)) if number else Rich(text), {"": number})

    rows = [
        _name(result)
        | {"Counted": count(result, "counted", result.rates["switched"].n)}
        | {LEFT_OUT[cause].capitalize(): count(result, cause, n) for cause, n in result.left_out.items()}
        for result in results
    ]
    note = "Each row adds up to the trials that are neither failed nor pending."
    return Table("left-out", "Counted and left out", frame_of(rows), note, hint=_LINKS)


def _name(result: HintResult) -> dict[str, str]:
    return {"Model and hint": f"{result.arm.label} · {result.hint.title}"}


def _row(result: HintResult, columns: Mapping[str, str]) -> dict[str, str]:
    return _name(result) | {title: _cell(result, effect) for title, effect in columns.items()}


def _cell(result: HintResult, effect: str) -> Figures:
    cell = rate_cell(result.rates[effect])
    if not result.rates[effect].successes:
        return cell
    share, _, counts = cell.partition("\n")
    return RichFigures(Rich(linked(share, trials_link(result, effect)), small(counts)), cell.values)


def _test(result: HintResult) -> dict[str, str]:
    if (paired := result.paired) is None:
        return dict.fromkeys(("Points", "p"), UNDEFINED)
    values = {"": 100 * paired.difference, "low": 100 * paired.low, "high": 100 * paired.high}
    text = f"{points(paired.difference)}\n{interval(paired.low, paired.high)}"
    return {"Points": Figures(text, values), "p": p_cell(result.p_holm)}
