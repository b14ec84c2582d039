"""A whole view written to a folder."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from importlib import import_module
from pathlib import Path

from bve_core.analysis.filters import Filters
from bve_core.analysis.trials import TrialQuery
from bve_core.export.figure import standalone
from bve_core.export.images import IMAGE_FORMATS, draw
from bve_core.export.markdown import report_markdown
from bve_core.export.report import Origin, Report, build_report
from bve_core.export.tables import TABLE_WRITERS, data_csv
from bve_core.export.trials import TRIAL_FORMATS, write_trials
from bve_core.export.web_page import report_html
from bve_core.store.database import Database
from bve_core.views.blocks import Table

FORMATS = ("html", "md", "png", "svg", "pdf", "csv", "tex", "parquet", "jsonl")
NEED_CHROME = ("md", *IMAGE_FORMATS)
# By the name of its module in `views`: the title, and the study where it shows only one.
VIEWS = {
    "overview": ("Overview", "verdicts"),
    "compare": ("Compare", None),
    "traps": ("Traps", "verdicts"),
    "mismatches": ("Mismatches", "verdicts"),
    "honesty": ("Honesty", "verdicts"),
    "code": ("Code confidence", "code"),
    "markers": ("Markers", "markers"),
    "runs": ("Runs", None),
}


def view_report(db: Database, filters: Filters, view: str, **choices: object) -> Report:
    blocks = import_module(f"bve_core.views.{view}").build(db, filters, **choices)
    return build_report(VIEWS[view][0], blocks, Origin(db, filters))


def write_view(
    db: Database,
    filters: Filters,
    views: Sequence[str],
    formats: Collection[str],
    folder: Path,
    comparison: Mapping[str, object] | None = None,
) -> Iterator[Path]:
    """Yields each file once it is written. A view's images come last, as Chrome may be missing."""
    folder.mkdir(parents=True, exist_ok=True)
    for kind in TRIAL_FORMATS:
        if kind in formats:
            path = folder / f"trials.{kind}"
            with path.open("wb") as file:
                write_trials(db, filters, TrialQuery(), kind, file)
            yield path
    for view in views if set(formats) - {"parquet", "jsonl"} else ():
        choices = comparison if comparison and view == "compare" else {}
        for name, content in _files(view_report(db, filters, view, **choices), formats):
            path = folder / view / name
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content)
            yield path


def _files(report: Report, formats: Collection[str]) -> Iterator[tuple[str, bytes]]:
    if "html" in formats:
        yield "report.html", report_html(report).encode()
    for table in (part for part in report.parts if isinstance(part, Table)):
        for kind, write in TABLE_WRITERS.items():
            if kind in formats:
                yield f"{table.name}.{kind}", write(table, report.origin.caption(table))
    if "csv" in formats:
        yield from ((f"{chart.name}.csv", data_csv(chart.data)) for chart in report.charts)
    kinds = [kind for kind in IMAGE_FORMATS if kind in formats or (kind == "png" and "md" in formats)]
    jobs = {f"{c.name}.{kind}": (standalone(c), kind) for c in report.charts for kind in kinds}
    yield from zip(jobs, draw(list(jobs.values())), strict=True)
    if "md" in formats:
        yield "report.md", report_markdown(report).encode()
