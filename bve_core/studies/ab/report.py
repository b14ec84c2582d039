"""How an A/B case is shown: its effects, its table and its contract."""

import csv
import io
import json
from collections.abc import Iterator
from typing import Any

from bve_core.records import Json
from bve_core.reporting.blocks import Block, Facts, Group, Table, Text, cells
from bve_core.reporting.study_report import StudyReport
from bve_core.studies.ab.effects_chart import effects_chart
from bve_core.studies.tasks.report import TaskReport

_PHRASE = 60
"""A list of longer texts is one of sentences, which get a line each."""


class AbReport(TaskReport):
    category_title = "Trap type or category"
    page_titles = StudyReport.page_titles

    def case(self, shown: Json, key: str = "case", *, unanswered: bool = False) -> list[Block]:
        contract = shown["contract"]
        blocks: list[Block] = [Text(str(contract.get("title", "Untitled")), "title")]
        if contract.get("notes"):
            blocks.append(Text(str(contract["notes"]), "note"))
        # The models had no chart, and its note would point to what is missing.
        if not unanswered and len((chart := effects_chart(shown, f"effects-{key}")).data):
            blocks.append(chart)
        header, *rows = csv.reader(io.StringIO(shown["table"]))
        table = Table(f"results-{key}", "", cells(header, rows), style="compact", scope=())
        terms = {
            name: "\n".join(_lines(value))
            for name, value in contract.items()
            if name not in ("title", "notes")
        }
        return [
            *blocks,
            Group([table], "Results table", "unfolded" if unanswered else "folded"),
            Group([Facts(terms, in_columns=True)], "Contract", "unfolded" if unanswered else "folded"),
        ]


def _lines(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            if isinstance(inner, list) and any(
                isinstance(item, str) and len(item) > _PHRASE for item in inner
            ):
                yield from (f"{name}:", *(f"{number}. {item}" for number, item in enumerate(inner, 1)))
            else:
                yield f"{name}: {_inline(inner)}"
    elif isinstance(value, list) and any(isinstance(inner, dict) for inner in value):
        yield from map(_inline, value)
    else:
        yield _inline(value)


def _inline(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False).replace('"', "")


REPORT = AbReport()
