"""What must hold for every table and chart of every view, on the shipped examples."""

import csv
import io
import json
import re

import pytest

from bve_core.reporting.blocks import Figures
from bve_core.reporting.export.markdown import report_markdown
from bve_core.reporting.export.tables import data_csv, table_csv

pytestmark = pytest.mark.slow

PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?(e-?\d+)?")
# A number that is no part of a name such as v2, case_07, 1.7B or 2026-01-31.
NUMBER = re.compile(r"(?<![\w.:])(?<![\w.]-)\d+([,.]\d+)*(?![\w:-]|\.\w)")
# The columns that hold sentences, names and settings, in which a number is not a figure.
PROSE = re.compile(r"How it was obtained|Text|Quote|Edit|Model and (mode|arm) \(detail\)|label")
SCREEN = re.compile(r"\b(click\w*|hover\w*|opens|sidebar|scroll\w*|of the page)\b", re.I)


def figures_as_text(content, verbatim=()):
    header, *rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig")))) or [[]]
    return {
        name: cell
        for row in rows
        for name, cell in zip(header, row, strict=True)
        if name not in verbatim and not PROSE.fullmatch(name)
        if NUMBER.search(cell) and not PLAIN_NUMBER.fullmatch(cell)
    }


@pytest.mark.parametrize(
    "cell", ["16 / 5", "'+5.3 to +38.2", "50.0%", "1,200", "'-8.2", "< 0.001", "n = 3", "$0.10"]
)
def test_figures_as_text_are_noticed(cell):
    assert figures_as_text(f'Change,Case\r\n"{cell}",case_07\r\n'.encode()) == {"Change": cell}


def test_a_csv_cell_holds_one_number_or_none(example_reports):
    found = {}
    for view, report in example_reports.items():
        found |= {f"{view}/{t.name}": figures_as_text(table_csv(t), t.verbatim) for t in report.tables}
        found |= {f"{view}/{c.name}": figures_as_text(data_csv(c.data)) for c in report.charts}
    assert len(found) > 50
    assert {name: cells for name, cells in found.items() if cells} == {}


def test_no_figure_is_mere_text_that_would_gain_a_comma_when_it_grows(example_reports):
    tables = [table for report in example_reports.values() for table in report.tables]
    assert {
        (table.name, name)
        for table in tables
        for name, cells in table.frame.items()
        if name not in table.verbatim
        for cell in cells
        if isinstance(cell, str) and not isinstance(cell, Figures) and PLAIN_NUMBER.fullmatch(cell)
    } == set()


def test_only_a_family_of_comparisons_has_an_adjusted_p(example_reports):
    def with_holm(view):
        report = example_reports[view]
        frames = {c.name: c.data for c in report.charts} | {t.name: t.frame for t in report.tables}
        assert {"forest", "change-by-type"} <= frames.keys()
        return {name for name, frame in frames.items() if {"p_holm", "After Holm"} & set(frame)}

    assert with_holm("code-compare") == set()
    assert with_holm("verdicts-compare") >= {"forest", "change-by-type"}


def test_the_report_of_a_comparison_describes_its_two_sides_alone(example_reports):
    report = example_reports["verdicts-compare"]
    written = report_markdown(report) + json.dumps(report.figures())
    assert "SmolLM2" in written
    assert not any(other in written for other in ("offline/claude", "rule/", "example-rules"))


def test_no_note_tells_the_reader_of_a_file_what_to_do_on_screen(example_reports):
    notes = {part.note for report in example_reports.values() for part in (*report.tables, *report.charts)}
    assert [note for note in notes if SCREEN.search(note)] == []


def test_a_chart_fits_a_page(example_reports):
    """At the width of A4's or Letter's text, with margins of an inch."""
    layouts = {
        stem: f["layout"] for report in example_reports.values() for stem, f in report.figures().items()
    }
    assert [stem for stem, layout in layouts.items() if layout["height"] / layout["width"] > 9 / 6.5] == []
