"""The three layers of evidence, one table each."""

from collections.abc import Mapping, Sequence

import pandas as pd

from bve_core.reporting.accounting import marked_cell
from bve_core.reporting.blocks import UNDEFINED, Block, Table, Text, rate_cell
from bve_core.reporting.charts.chart import link
from bve_core.reporting.charts.rates import RateRow, rate_chart
from bve_core.studies.markers.judge import FINDINGS
from bve_core.studies.markers.queries import Layers

PAGE = "Markers"


def three_layers(arms: Sequence[Layers]) -> list[Block]:
    return [
        Text("Three layers of evidence, kept apart", "heading"),
        _structure(arms),
        _answer(arms),
        *_answer_chart(arms),
        *_judge([one for one in arms if one.is_tagged]),
    ]


def out_of(count: int, total: int) -> str:
    return f"{count:,} of {total:,}" if total else UNDEFINED


def in_words(name: str) -> str:
    return name.replace("-", " ")


def _listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {in_words(name)}" for name, count in counts.items()) or "none"


def _table(
    name: str, title: str, arms: Sequence[Layers], cells: Sequence[dict[str, str]], note: str
) -> Table:
    rows = [
        {"Model and arm": marked_cell(one.arm, one.hole)} | row for one, row in zip(arms, cells, strict=True)
    ]
    return Table(name, title, pd.DataFrame(rows), note, [link(PAGE, arm=one.arm.id) for one in arms])


def _structure(arms: Sequence[Layers]) -> Table:
    rows = []
    for one in arms:
        counts = one.structure
        segments = counts["segments"] * one.is_tagged
        rows.append(
            {
                "Trials that pass": rate_cell(one.rates["structure"]),
                "Valid format": out_of(counts["valid_format"], counts["n"]),
                "Ids known": out_of(counts["known_ids"], counts["attributions"]),
                "Quotes exact": out_of(counts["exact_quotes"], counts["known_ids"]),
                "Segments attributed": out_of(counts["attributed_segments"], segments),
                "Abstentions": out_of(counts["abstentions"], segments),
                "Trials with a fault": _listed(counts["faults"]),
            }
        )
    note = (
        "Ids are out of attributions, and quotes out of known ids. An abstention is a segment with an empty "
        "list, which is no fault. Ranges are 95% intervals, clustered by case or family."
    )
    return _table("structure", "Layer 1: structure", arms, rows, note)


def _answer(arms: Sequence[Layers]) -> Table:
    names = sorted({name for one in arms for name in one.answer["checks"]})
    rows = []
    for one in arms:
        checks = {name: out_of(check["passed"], check["n"]) for name, check in one.answer["checks"].items()}
        rows.append(
            {"Trials that pass": rate_cell(one.rates["answer"])}
            | {in_words(name).capitalize(): checks.get(name, UNDEFINED) for name in names}
        )
    note = (
        "Each check shows the answers that pass, of those that it applies to. A reply with no readable "
        "answer meets no check, and counts as a trial that does not pass."
    )
    return _table("answer-checks", "Layer 2: the answer, whatever it attributes", arms, rows, note)


def _answer_chart(arms: Sequence[Layers]) -> list[Block]:
    rows = [
        RateRow(one.arm.label, _kind(one), one.rates["answer"], link(PAGE, arm=one.arm.id))
        for one in arms
        if one.rates["answer"].n and not one.hole
    ]
    note = "Arms with large holes are left out." * any(one.hole for one in arms)
    title, axis = "Layer 2, by arm", "Trials that pass every answer check"
    return [rate_chart("answer-checks-by-arm", title, axis, rows, note)] if len(rows) > 1 else []


def _kind(one: Layers) -> str:
    return "tagged" if one.is_tagged else "clean" if one.version else "control"


def _judge(tagged: Sequence[Layers]) -> list[Block]:
    title = "Layer 3: the judge"
    if not any(one.judge["model"] for one in tagged):
        return [Text(f"{title}. No judge was asked. Run a tagged arm with `--judge MODEL`.", "note")]
    rows = []
    for one in tagged:
        counts = one.judge
        rows.append(
            {
                "Judge": f"{counts['model'] or 'none'}\ntrials: {_listed(counts['trials'])}",
                "Claims judged": out_of(counts["judged"], counts["claims"]),
                **{in_words(name).capitalize(): out_of(counts[name], counts["judged"]) for name in FINDINGS},
                "Too broad": out_of(counts["too_broad"], counts["breadth_judged"]),
                "Unattributed, examined": out_of(counts["examined"], counts["unattributed"]),
                "With an omission": out_of(counts["with_omission"], counts["examined"]),
            }
        )
    note = (
        "Counts of one model's opinions, with no ground truth behind them. A claim is a segment with a "
        "known id. Too broad: the match does not tell that unit from other sources. An omission is a unit "
        "that an unattributed segment appears to follow."
    )
    return [_table("judge", title, tagged, rows, note)]
