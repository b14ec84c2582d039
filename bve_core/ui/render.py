"""Drawing a view's blocks."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bve_core.reporting.blocks import Block, Facts, Group, Row, Sections, Table, Text
from bve_core.reporting.charts.chart import Chart, unchecked_figure
from bve_core.reporting.charts.grid import GridChart
from bve_core.reporting.export.report import Origin
from bve_core.reporting.export.tables import cell_text
from bve_core.reporting.rich import Rich, Span, linked, small
from bve_core.ui import shaded_grid, text, url
from bve_core.ui.export_menus import block_menu

_FIRST_TABLE_ROWS, _MOST_TABLE_ROWS = 50, 500
_LONGEST_UNBROKEN = 22


def render(block: Block, origin: Origin, place: str) -> None:
    """`place` is the block's position on the page, which tells its export menu from a namesake's."""
    match block:
        case Text():
            text.show(
                Rich(block.text, " ", linked("See the cases", block.link)) if block.link else block.text,
                block.kind,
            )
        case Facts():
            items = (
                f"<div><small>{text.safe(name)}</small>{text.markup(value)}</div>"
                for name, value in block.values.items()
            )
            st.html(f'<div class="bve-{"columns" if block.in_columns else "facts"}">{"".join(items)}</div>')
        case Group():
            with _frame(block):
                for position, inner in enumerate(block.blocks):
                    render(inner, origin, f"{place}-{position}")
        case Sections(name, sections) if sections:
            render_section(block, url.sections(name, block.titles, sections[0].key), origin, place)
        case Row():
            across = block.across if isinstance(block.across, int) else len(block.across)
            for position, inner in enumerate(block.blocks):
                if position % across == 0:
                    columns = st.columns(block.across, gap="medium")
                with columns[position % across]:
                    render(inner, origin, f"{place}-{position}")
        case Chart() | Table():
            _figure(block, origin, place)


def render_section(view: Sections, key: str, origin: Origin, place: str) -> None:
    for position, block in enumerate(view.sections[[*view.titles].index(key)].build()):
        render(block, origin, f"{place}-{key}-{position}")


def _frame(group: Group) -> DeltaGenerator:
    if group.frame in ("folded", "unfolded"):
        return st.expander(text.literal(group.title), expanded=group.frame == "unfolded")
    gaps: dict[str, Literal["xsmall", "small"] | None] = {"none": "small", "tight": None, "border": "xsmall"}
    container = st.container(border=group.frame == "border", gap=gaps[group.frame])
    if group.title:
        with container:
            text.show(group.title, "title")
    return container


def _figure(block: Chart | Table, origin: Origin, place: str) -> None:
    with st.container(gap="xsmall"):
        if isinstance(block, Chart) or block.style == "titled":
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                text.show(block.title, "title")
                with st.container(width="content"):
                    block_menu(block, origin, f"{place}-{type(block).__name__}-{block.name}")
        if isinstance(block, GridChart):
            shaded_grid.show(block.grid)
        else:
            _chart(block) if isinstance(block, Chart) else _table(block)
        if block.note or block.hint:
            text.show(f"{block.note} {block.hint}".strip(), "note")


def _chart(chart: Chart) -> None:
    spec, address = chart.figure.to_dict(), url.addresses()
    for trace in spec["data"]:
        if "customdata" in trace:
            trace["customdata"] = _with_addresses(trace["customdata"], address)
    # Streamlit would validate a dictionary all over again.
    figure = unchecked_figure(spec["data"], spec["layout"])
    st.plotly_chart(figure, key=f"chart-{chart.name}", config={"displayModeBar": False}, alt=chart.title)


def _with_addresses(marks: Any, address: Callable[[str], str]) -> Any:
    """A mark's link is the first of its data. In a heatmap the marks stand in rows."""
    if marks is None or not len(marks):
        return marks
    if isinstance(marks[0], str):
        return [address(marks[0]), *marks[1:]]
    return [_with_addresses(mark, address) for mark in marks]


def _table(table: Table) -> None:
    names, address = list(table.frame.columns), url.addresses()
    verbatim = [table.style != "titled" and name in table.verbatim for name in names]
    rows, limit = [], _MOST_TABLE_ROWS if st.query_params.get("rows") == "more" else _FIRST_TABLE_ROWS
    for position, values in enumerate(table.frame.head(limit).itertuples(index=False)):
        links = [table.links[position] if table.links else None, *[None] * (len(names) - 1)]
        rows.append(f"<tr>{''.join(map(partial(_cell, address), values, links, verbatim))}</tr>")
    head = "".join(f"<th>{text.safe(name)}</th>" for name in names)
    st.html(
        f'<div class="bve-scroll"><table class="bve-table {table.style}">'
        f"<thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table></div>"
    )
    if len(table.frame) > limit:
        more = linked("Show more", url.here(rows="more")) if limit < _MOST_TABLE_ROWS else ""
        text.show(
            Rich(f"The first {limit} of {len(table.frame):,} rows. An export holds them all. ", more), "note"
        )


def _cell(address: Callable[[str], str], value: object, link: str | None, verbatim: bool) -> str:
    main, _, rest = cell_text(value).partition("\n")
    plain = Rich(Span(cell_text(value), "verbatim")) if verbatim else Rich(Span(main, link=link), small(rest))
    is_short = max(len(main), len(rest)) <= _LONGEST_UNBROKEN
    content = text.markup(value if isinstance(value, Rich) else plain, address)
    return f"<td{' class=short' * is_short}>{content}</td>"
