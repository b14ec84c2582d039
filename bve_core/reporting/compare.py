"""Compare: is the difference real, and which cases were fixed or broken?"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from bve_core.analysis import changes
from bve_core.analysis.compare import Comparison, Side, compare_by_category, over_tasks
from bve_core.analysis.costs import costs
from bve_core.analysis.filters import Filters
from bve_core.analysis.sides import Selection, default_sides, select_sides, side_by_id
from bve_core.records import NO_VERDICT, Json
from bve_core.registry import report_for
from bve_core.reporting import breakdown
from bve_core.reporting.blocks import (
    Block,
    Figures,
    Row,
    Section,
    Sections,
    Table,
    Text,
    cells,
    humanised,
    rate_cell,
)
from bve_core.reporting.charts import paired
from bve_core.reporting.charts.chart import Chart, link
from bve_core.reporting.costs import NO_USAGE, costs_table, is_recorded
from bve_core.reporting.findings import (
    DEFAULT_THRESHOLD,
    Wording,
    comparisons_table,
    left_out_note,
    method_note,
    practical_note,
    settings_note,
    side_names,
    whose,
)
from bve_core.reporting.headlines import lead
from bve_core.reporting.links import comparison_link
from bve_core.reporting.provenance import sources_table
from bve_core.store.database import Database

NEEDS_TWO = "Comparing takes two models, modes or runs. Remove a filter, or run a second one on these cases."


def build(
    db: Database,
    filters: Filters,
    a: str | None = None,
    b: str | None = None,
    threshold: float = DEFAULT_THRESHOLD,
) -> list[Block]:
    """`a` and `b` are ids of `list_sides`."""
    defaults = ("", "") if a and b else default_sides(db, filters) or ("", "")
    first, second = side_by_id(db, filters, a or defaults[0]), side_by_id(db, filters, b or defaults[1])
    if not (first and second):
        return [Text(NEEDS_TWO, "finding")]
    selection = select_sides(db, filters, first, second)
    changed = changes.changed_cases(db, selection.comparison.a, selection.comparison.b)
    return [*summary(selection, threshold), *evidence(db, selection, changed, threshold)]


def wording_of(comparison: Comparison) -> Wording:
    return report_for(comparison.a.arm.info).wording


def summary(selection: Selection, threshold: float) -> list[Block]:
    comparison = selection.comparison
    sentence = Text(lead(comparison, wording_of(comparison), threshold), "finding")
    if not comparison.paired:
        return [sentence, Text("Choose two sides that have answered the same observable cases.", "note")]
    caveats = f"{settings_note(comparison)} {left_out_note(comparison, wording_of(comparison))}".strip()
    if comparison.chosen:
        caution = "Cases picked for being wrong tend to improve when asked again, whatever was changed."
        return [sentence, Text(f"{caution} {caveats}".strip(), "warning")]
    return [sentence, Text(f"{practical_note(comparison, threshold)} {caveats}".strip())]


def evidence(db: Database, selection: Selection, changed: Sequence[Json], threshold: float) -> list[Block]:
    comparison, family = selection.comparison, selection.family
    if not comparison.paired:
        return [sources_table(db, *comparison.scope)]
    sections = [
        Section("cases", "Changed cases", partial(_changed, comparison, changed, threshold)),
        Section("origins", "Where it comes from", partial(_origins, db, comparison, threshold)),
        Section("size", "Size and noise", partial(_size, db, comparison, threshold)),
        Section("costs", "What it costs", partial(_costs, db, comparison)),
    ]
    names = side_names(comparison.a, comparison.b)[1:]
    tasks = [c for c in over_tasks(family) if side_names(c.a, c.b)[1:] == names]
    if comparison in tasks:
        sections.insert(1, Section("tasks", "Every task", partial(_tasks, tasks, threshold)))
    if len(family) > (len(tasks) if comparison in tasks else 1):
        others = partial(family_blocks, family, "family", "The comparisons that Holm ran over", threshold)
        sections.append(Section("family", "Other comparisons", others, in_report=False))
    sections.append(Section("sources", "Sources", lambda: [sources_table(db, *comparison.scope)]))
    return [Sections("section", sections)]


def family_blocks(
    family: Sequence[Comparison], name: str, title: str, threshold: float | None = None
) -> list[Block]:
    """Comparisons in a table, named `name`, and in charts. Each leads to Compare."""
    names = [side_names(member.a, member.b) for member in family]
    uniform = len({name[1:] for name in names}) == 1
    legend = names[0][1:] if uniform else ("first side", "second side")
    labels = [context.replace(" on ", "\non ", 1) + f"\n{a} → {b}" * (not uniform) for context, a, b in names]
    pairs = list(zip(labels, family, strict=True))
    rows = [paired.PairRow(label, c, comparison_link(c, threshold)) for label, c in pairs]
    dumbbells = [paired.Dumbbell(label, c.n, *c.rates, *_trials(c)) for label, c in pairs]
    wording = wording_of(family[0])
    measure = wording.measure.capitalize()
    sides = paired.dumbbell_chart("dumbbell", f"{measure} on each side", measure, dumbbells, legend)
    change = paired.forest_chart(
        "forest", f"From {legend[0]} to {legend[1]}", rows, wording.measure, threshold
    )
    blocks: list[Block] = [
        comparisons_table(name, title, family, [row.link for row in rows], wording),
        Row([replace(sides, scope=change.scope), change]),
    ]
    if len(family) > 1:
        blocks.append(
            paired.change_against_baseline_chart("change-against-baseline", rows, legend[0], wording.measure)
        )
    return blocks


def case_sets(changed: Sequence[Json]) -> dict[str, list[Json]]:
    return {
        "Broken cases": [row for row in changed if row["change"] < 0],
        "Fixed cases": [row for row in changed if row["change"] > 0],
    }


def _changed(comparison: Comparison, changed: Sequence[Json], threshold: float) -> list[Block]:
    lists = [
        _cases_table(comparison, kind, rows, threshold) for kind, rows in case_sets(changed).items() if rows
    ]
    return [Row(lists, across=len(lists)) if lists else Text("No case was fixed or broken.")]


def _tasks(members: Sequence[Comparison], threshold: float) -> list[Block]:
    found = breakdown.by_task(members, threshold)
    return [Text(found.finding, "finding"), found.table, *filter(None, [found.chart])]


def _origins(db: Database, comparison: Comparison, threshold: float) -> list[Block]:
    parts = compare_by_category(db, comparison.a, comparison.b)
    found = breakdown.by_category(comparison, parts, threshold) if parts else None
    charts = [chart for chart in (found.chart if found else None, _by_cause(db, comparison)) if chart]
    return [
        Row(charts, across=len(charts)) if charts else Text("No category changed, and no cause is known."),
        *([found.table] if found and len(parts) > 1 else []),
    ]


def _costs(db: Database, comparison: Comparison) -> list[Block]:
    found = costs(db, comparison)
    return [costs_table(comparison, found, wording_of(comparison)) if is_recorded(found) else Text(NO_USAGE)]


def _size(db: Database, comparison: Comparison, threshold: float) -> list[Block]:
    alone = " It stands alone: p is not adjusted for other pairs that you try." * (comparison.family == 1)
    return [
        *family_blocks([comparison], "comparison", "The comparison in figures", threshold),
        Text(method_note(comparison, wording_of(comparison)) + alone, "note"),
        *_noise(db, comparison),
    ]


def _cases_table(comparison: Comparison, kind: str, rows: Sequence[Json], threshold: float) -> Table:
    _, a, b = side_names(comparison.a, comparison.b)
    wording = wording_of(comparison)
    repeated = {side: any(row[f"trials_{side}"] > 1 for row in rows) for side in "ab"}

    def answer(row: Json, side: str) -> str:
        right, trials = row[f"right_{side}"], row[f"trials_{side}"]
        flag = "mismatch flag" * row[f"mismatch_{side}"]
        if repeated[side]:
            text = f"{right:,} of {trials:,} {wording.right}\n{flag}".strip()
            return Figures(text, {wording.right: right, "trials": trials})
        said = row[f"verdict_{side}"] if row["expected"] else wording.right if right else wording.wrong
        remarks = ", ".join(filter(None, (humanised(row[f"cause_{side}"] or ""), flag)))
        if said == NO_VERDICT:
            said, remarks = row[f"status_{side}"], ""
        parts = {"": said, wording.right: right, "(detail)": remarks}
        return Figures(f"{'✓' if right else '✗'} {said}\n{remarks}".strip(), parts)

    def truth(row: Json) -> Figures | None:
        return row["expected"] and Figures(row["expected"], {"": row["expected"]})

    frame = cells(
        ["Case", "Truth", f"A: {a}", f"B: {b}"],
        (
            (f"{r['case_id']}\n{r['category'] or ''}".strip(), truth(r), answer(r, "a"), answer(r, "b"))
            for r in rows
        ),
    ).dropna(axis="columns", how="all")
    start = comparison_link(comparison, threshold)
    return Table(
        kind.lower().replace(" ", "-"),
        f"{kind}: {len(rows):,} ({whose(comparison)})",
        frame,
        links=[f"{start}&changed={row['case_hash']}" for row in rows],
        scope=comparison.scope,
        hint="A case opens both reasonings, side by side.",
    )


def _noise(db: Database, comparison: Comparison) -> list[Block]:
    found = changes.flips(db, comparison.a, comparison.b)
    context, a, b = side_names(comparison.a, comparison.b)
    answer = wording_of(comparison).answer
    if not (found.within_a.n or found.within_b.n):
        text = f"Each case was asked once a side. With --repeats 3 this shows how often {answer}s flip."
        return [Text(text, "note")]
    rows = [
        (f"Two repeats of {a}", rate_cell(found.within_a)),
        (f"Two repeats of {b}", rate_cell(found.within_b)),
        (f"One of {a}, one of {b}", rate_cell(found.between)),
    ]
    note = (
        "Under each rate: pairs of answers to one case, and the 95% interval, clustered by case. "
        f"The first two rows are the noise: a {answer} changed though nothing else did. "
        "The test allows for it."
    )
    frame = cells(["Pair of answers", f"{answer.capitalize()}s differ"], rows)
    return [
        Table("flips", f"Noise: how often a {answer} flips ({context})", frame, note, scope=comparison.scope)
    ]


def _by_cause(db: Database, comparison: Comparison) -> Chart | None:
    if not (causes := changes.causes(db, comparison.a, comparison.b)):
        return None
    links = {cause: _trials(comparison, cause) for cause in causes}
    return paired.cause_change_chart(f"Change by cause ({whose(comparison)})", comparison, causes, links)


def _trials(comparison: Comparison, cause: str | None = None) -> tuple[str, str]:
    """Links to what each side brought to the comparison."""

    def of(side: Side, other: Side) -> str:
        shared = ".".join((other.arm.id, *other.filters.runs)) if comparison.left_out else None
        runs = side.filters.runs or None
        return link(
            arm=side.arm.id, run=runs, probe="observable", scored="yes", shared_with=shared, cause=cause
        )

    return of(comparison.a, comparison.b), of(comparison.b, comparison.a)
