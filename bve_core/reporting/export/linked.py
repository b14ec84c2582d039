"""Which arms and runs a block draws on, read from the links that lead to its trials."""

from collections.abc import Iterator
from urllib.parse import parse_qs, urlsplit

from bve_core.reporting.blocks import Table
from bve_core.reporting.charts.chart import Chart


def linked_arms(chart: Chart) -> tuple[str, ...]:
    """Empty unless every link names an arm, since a mark without one may pool them all."""
    by_link = [[side.partition(".")[0] for side in _sides(link)] for link in _links(chart)]
    return tuple(sorted({arm for arms in by_link for arm in arms})) if all(by_link) else ()


def linked_runs(block: Chart | Table) -> set[str]:
    """A side of a comparison may be a rerun, which the filters leave out."""
    links = list(_links(block)) if isinstance(block, Chart) else list(filter(None, block.links))
    named = {run for link in links for run in parse_qs(urlsplit(link).query).get("run", ())}
    return (named | {side.partition(".")[2] for link in links for side in _sides(link)}) - {""}


def _links(chart: Chart) -> Iterator[str]:
    for trace in chart.figure.data:
        marks = getattr(trace, "customdata", None)
        yield from (
            str(mark[0]) for mark in (() if marks is None else marks) if mark is not None and len(mark)
        )


def _sides(link: str) -> list[str]:
    """Each is an arm's id, or `arm.run` as in `Side.id`."""
    parameters = parse_qs(urlsplit(link).query)
    return [side for name in ("arm", "a", "b") for side in parameters.get(name, ())]
