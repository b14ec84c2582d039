"""A view made ready to leave the app: its blocks in order, then methods, limits and sources."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from bve_core.analysis.coverage import with_runs
from bve_core.analysis.filters import Filters, describe
from bve_core.reporting.blocks import Block, Part, Table, Text, flattened
from bve_core.reporting.charts.chart import Chart
from bve_core.reporting.export.linked import linked_arms, linked_runs
from bve_core.reporting.export.methods import caption, limits, methods
from bve_core.reporting.export.names import file_stem
from bve_core.reporting.provenance import sources_table
from bve_core.store.database import Database


@dataclass(frozen=True)
class Origin:
    """What a page's blocks were drawn from. Nothing is asked of the database before an export."""

    db: Database
    filters: Filters
    opening: Filters | None = None
    """The filters that the page began with, where it then turned to one run, whose are `filters`."""

    def caption(self, block: Chart | Table) -> list[str]:
        """The filters and the source, for a block that must stand alone."""
        filters = self.filters
        if isinstance(block, Chart):
            if block.source:
                return [block.source]
            filters = filters.but(arms=linked_arms(block) or filters.arms)
        return caption(self.db, filters, linked_runs(block))


@dataclass(frozen=True)
class Report:
    title: str
    origin: Origin
    parts: Sequence[Part]
    """Each chart's and table's name is a file stem of its own, and each chart has its `source`."""

    @property
    def charts(self) -> list[Chart]:
        return [part for part in self.parts if isinstance(part, Chart)]


def build_report(title: str, blocks: Iterable[Block], origin: Origin) -> Report:
    db, filters = origin.db, origin.opening or origin.filters
    shown = [
        replace(part, source="\n".join(origin.caption(part))) if isinstance(part, Chart) else part
        for part in flattened(blocks)
    ]
    other_runs = {run for part in shown if not isinstance(part, Text) for run in linked_runs(part)}
    scope = f"Filters: {describe(db, filters)}."
    if origin.opening:
        other_runs |= set(origin.filters.runs)
        scope += f" The run in detail is shown whole, whatever they are ({describe(db, origin.filters)})."
    applying = limits(db, filters, other_runs) or ["None of the limits that are checked for applies."]
    sources = sources_table(db, with_runs(db, filters, other_runs))
    has_sources = any(isinstance(part, Table) and part.name == sources.name for part in shown)
    parts: list[Part] = [
        Text(f"Exported from BVE Explorer on {date.today()}. {scope}", "note"),
        *shown,
        Text("Methods", "heading"),
        Text(methods(db, filters)),
        *([] if has_sources else [sources]),
        Text("Limits", "heading"),
        *map(Text, applying),
    ]
    return Report(title, origin, _with_file_names(parts))


def _with_file_names(parts: Iterable[Part]) -> list[Part]:
    named: list[Part] = []
    taken = {"report", "trials"}
    for part in parts:
        if not isinstance(part, Text):
            part = replace(part, name=file_stem(part.name, taken))
            taken.add(part.name)
        named.append(part)
    return named
