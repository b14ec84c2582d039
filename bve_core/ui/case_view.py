"""A case, and what of it the model did not see."""

import csv
import io
import json
from collections.abc import Iterator
from typing import Any

import streamlit as st

from bve_core.analysis.trials import TrialDetail
from bve_core.charts.effects import effects_chart
from bve_core.records import Json
from bve_core.ui import text
from bve_core.ui.frame import Page
from bve_core.views.blocks import humanised


def show_withheld(trial: TrialDetail, whom: str = "the model") -> None:
    fields = trial.shown.get("input") or trial.shown.get("contract", {})
    if withheld := [name for name in trial.run.settings.options.get("withhold", ()) if name in fields]:
        text.show(f"Withheld from {whom}, though shown here: {', '.join(withheld)}.", "warning")


def show_case(
    page: Page, shown: Json, key: str = "case", *, expanded: bool = False, charted: bool = True
) -> None:
    if "input" in shown:
        for name, value in shown["input"].items():
            text.show(humanised(name), "note")
            text.show(value)
        return
    contract = shown["contract"]
    text.show(str(contract.get("title", "Untitled")), "title")
    if contract.get("notes"):
        text.show(str(contract["notes"]), "note")
    chart = effects_chart(shown, f"effects-{key}")
    if charted and len(chart.data):
        page.show([chart])
    with st.expander("Results table", expanded=expanded), st.container(key=f"compact-{key}"):
        header, *rows = csv.reader(io.StringIO(shown["table"]))
        text.show_html_table(header, [list(map(text.safe, row)) for row in rows])
    with st.expander("Contract", expanded=expanded):
        fields = [(name, value) for name, value in contract.items() if name not in ("title", "notes")]
        parts = (
            f"<div><b>{text.safe(name)}</b><br>{'<br>'.join(map(text.safe, _lines(value)))}</div>"
            for name, value in fields
        )
        st.html(f'<div class="bve-contract">{"".join(parts)}</div>')


def _lines(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from (f"{name}: {_inline(inner)}" for name, inner in value.items())
    elif isinstance(value, list) and any(isinstance(inner, dict) for inner in value):
        yield from map(_inline, value)
    else:
        yield _inline(value)


def _inline(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False).replace('"', "")
