"""Drawing a view's blocks."""

from typing import Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bve_core.reporting.blocks import Block, Facts, Group, Row, Table, Text
from bve_core.reporting.charts.chart import Chart
from bve_core.reporting.export.report import Origin
from bve_core.reporting.export.tables import cell_text
from bve_core.reporting.rich import Rich, Span, linked, small
from bve_core.ui import text, url
from bve_core.ui.export_menus import block_menu

_MOST_TABLE_ROWS = 200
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
        case Row():
            across = block.across if isinstance(block.across, int) else len(block.across)
            for position, inner in enumerate(block.blocks):
                if position % across == 0:
                    columns = st.columns(block.across, gap="medium")
                with columns[position % across]:
                    render(inner, origin, f"{place}-{position}")
        case _:
            _figure(block, origin, place)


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
        _chart(block) if isinstance(block, Chart) else _table(block)
        if block.note:
            text.show(block.note, "note")


def _chart(chart: Chart) -> None:
    clickable = any(getattr(trace, "customdata", None) is not None for trace in chart.figure.data)
    config = {"displayModeBar": False}
    if not clickable:
        st.plotly_chart(chart.figure, key=f"chart-{chart.name}", config=config, alt=chart.title)
        return
    # A new key forgets the click, which would otherwise be followed again on the next run.
    clicks = st.session_state.get("chart-clicks", 0)
    event = st.plotly_chart(
        chart.figure,
        key=f"chart-{chart.name}-{clicks}",
        on_select="rerun",
        selection_mode="points",
        config=config,
        alt=chart.title,
    )
    for point in event["selection"]["points"]:
        if target := point.get("customdata"):
            st.session_state["chart-clicks"] = clicks + 1
            url.follow(target["0"] if isinstance(target, dict) else target[0])


def _table(table: Table) -> None:
    names = list(table.frame.columns)
    rows = []
    for position, values in enumerate(table.frame.head(_MOST_TABLE_ROWS).itertuples(index=False)):
        links = [table.links[position] if table.links else None, *[None] * (len(names) - 1)]
        verbatim = [table.style != "titled" and name in table.verbatim for name in names]
        rows.append(f"<tr>{''.join(map(_cell, values, links, verbatim))}</tr>")
    head = "".join(f"<th>{text.safe(name)}</th>" for name in names)
    st.html(
        f'<div class="bve-scroll"><table class="bve-table {table.style}">'
        f"<thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table></div>"
    )
    if len(table.frame) > _MOST_TABLE_ROWS:
        text.show(
            f"The first {_MOST_TABLE_ROWS} of {len(table.frame):,} rows. An export holds them all.", "note"
        )


def _cell(value: object, link: str | None, verbatim: bool) -> str:
    main, _, rest = cell_text(value).partition("\n")
    plain = Rich(Span(cell_text(value), "verbatim")) if verbatim else Rich(Span(main, link=link), small(rest))
    is_short = max(len(main), len(rest)) <= _LONGEST_UNBROKEN
    return f"<td{' class=short' * is_short}>{text.markup(value if isinstance(value, Rich) else plain)}</td>"
