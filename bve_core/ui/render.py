"""Drawing a view's blocks."""

import streamlit as st

from bve_core.charts.chart import Chart
from bve_core.export.report import Origin
from bve_core.export.tables import cell_text
from bve_core.ui import text, url
from bve_core.ui.export_menus import block_menu
from bve_core.views.blocks import Block, Row, Table, Text

_MOST_TABLE_ROWS = 200


def render(block: Block, origin: Origin, place: int) -> None:
    """`place` is the block's position on the page, which tells its export menu from a namesake's."""
    if isinstance(block, Text):
        _text(block)
    elif isinstance(block, Row):
        for start in range(0, len(block.blocks), block.across):
            for column, inner in zip(
                st.columns(block.across, gap="medium"), block.blocks[start:], strict=False
            ):
                with column:
                    render(inner, origin, place)
    else:
        with st.container(gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                text.show(block.title, "title")
                with st.container(width="content"):
                    block_menu(block, origin, f"{place}-{type(block).__name__}-{block.name}")
            _chart(block) if isinstance(block, Chart) else _table(block)
            if block.note:
                text.show(block.note, "note")


def anchor(content: str, link: str) -> str:
    return f'<a href="{text.safe(url.href(link))}" target="_self">{content}</a>'


def _text(block: Text) -> None:
    if block.link:
        evidence = anchor("See the cases", block.link)
        st.html(f'<div class="bve-{block.kind}">{text.safe(block.text)} {evidence}</div>')
    else:
        text.show(block.text, block.kind)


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
    rows = []
    for position, values in enumerate(table.frame.head(_MOST_TABLE_ROWS).itertuples(index=False)):
        link = table.links[position] if table.links else None
        rows.append([_cell(value, link if column == 0 else None) for column, value in enumerate(values)])
    text.show_html_table(list(table.frame.columns), rows)
    if len(table.frame) > _MOST_TABLE_ROWS:
        text.show(
            f"The first {_MOST_TABLE_ROWS} of {len(table.frame):,} rows. An export holds them all.", "note"
        )


def _cell(value: object, link: str | None) -> str:
    main, _, small = cell_text(value).partition("\n")
    shown = anchor(text.safe(main), link) if link else text.safe(main)
    return shown + (f"<small>{text.safe(small)}</small>" if small else "")
