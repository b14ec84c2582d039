"""A page while it is drawn: its data, and what it has shown."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NoReturn

from bve_core.analysis.arms import list_arms
from bve_core.analysis.contents import contents
from bve_core.analysis.filters import Filters, has_both_views, run_names, runs_in_view
from bve_core.analysis.trials import TrialDetail, TrialQuery
from bve_core.registry import STUDIES, get_report
from bve_core.reporting.blocks import Block, Sections
from bve_core.reporting.charts.chart import link
from bve_core.reporting.export.report import Origin
from bve_core.reporting.rich import Rich, linked
from bve_core.store.database import Database
from bve_core.ui import text, upload
from bve_core.ui.render import render, render_section
from bve_core.ui.url import title_of


class PageEnds(Exception):
    """Unlike `st.stop`, it lets the frame finish the sidebar."""


@dataclass
class Page:
    title: str
    db: Database
    filters: Filters
    blocks: list[Block] = field(default_factory=list)
    """What has been shown, for the report."""
    query: TrialQuery = field(default_factory=TrialQuery)
    """How the page narrows its trials beyond the filters."""
    trial: TrialDetail | None = None
    """The trial on screen, which the sidebar offers to rerun."""
    case_sets: dict[str, list[str]] = field(default_factory=dict)
    """Other cases that the sidebar offers to rerun: case hashes by label."""
    case_filters: Filters | None = None
    """The trials that those cases come from, where they are not all of the filtered ones."""
    subject: Filters | None = None
    """The run and arm to credit, where the page shows nothing but one trial."""

    @property
    def origin(self) -> Origin:
        return Origin(self.db, self.filters, self.subject)

    def show(self, blocks: Iterable[Block]) -> None:
        for block in blocks:
            self.blocks.append(block)
            render(block, self.origin, str(len(self.blocks)))

    def show_section(self, view: Sections, key: str) -> None:
        """For a page that offers the choice itself, among sections of its own. The report holds them all."""
        self.blocks.append(view)
        render_section(view, key, self.origin, str(len(self.blocks)))

    def end(self, what_next: str) -> NoReturn:
        text.show(what_next, "finding")
        raise PageEnds

    def need_trials(self) -> None:
        if not run_names(self.db, self.filters.study).keys() & {
            *self.filters.runs,
            *runs_in_view(self.db, self.filters),
        }:
            examples = "\nOr turn on Show the examples, in the sidebar." * has_both_views(self.db)
            pages = [STUDIES[name].page for name in contents(self.db, self.filters) if name in STUDIES]
            elsewhere = [Rich("\nSee the results under ", linked(title_of(p), link(p)), ".") for p in pages]
            upload.show_drop_zone(self.db, explained=True)
            self.end(
                Rich(
                    f"There are no results {'of this study ' * bool(pages)}yet. Drop a file above, or start "
                    f"a run in a terminal:\n{get_report(self.filters.study).first_run}{examples}",
                    *elsewhere,
                )
            )
        if not list_arms(self.db, self.filters):
            self.end(
                "No trials match the filters. Remove one in the sidebar; "
                "reruns and archived runs show only when chosen under Run."
            )
