"""Every link of Overview, Compare, Traps and Honesty opens exactly what it counts."""

import re
from itertools import cycle
from urllib.parse import parse_qs

import pytest

from bve_core.analysis.filters import Filters
from bve_core.analysis.sides import list_sides, select_sides, side_by_id
from bve_core.analysis.trials import count_trials
from bve_core.reporting import compare
from bve_core.reporting.blocks import Figures, Sections, Table, Text, flattened
from bve_core.reporting.rich import spans_of
from bve_core.store.database import Database
from bve_core.studies.tasks.report import REPORT, TaskQuery
from bve_core.ui.url import FILTER_PARAMETERS
from support.server import Scripted, answer
from support.twins import Twinned

pytestmark = pytest.mark.slow


def opened(db, filters, link):
    """The trials that Trials lists, or the cases that Compare pairs, as the reader's filters go along."""
    page, _, query = link.partition("?")
    given = parse_qs(query)
    filters = filters.but(
        **{field: tuple(given[name]) for name, field in FILTER_PARAMETERS.items() if name in given}
    )
    if page == "Trials":
        return count_trials(db, filters, TaskQuery.of({name: values[0] for name, values in given.items()}))
    a, b = (side_by_id(db, filters, given[name][0]) for name in "ab")
    return select_sides(db, filters, a, b).comparison.n


def number(pattern, text):
    return sum(int(found.replace(",", "")) for found in re.findall(pattern, text))


def counts_of_finding(text):
    patterns = (
        r"\(n = ([\d,]+)\):",
        r"on the ([\d,]+) cases that both have",
        r"(\d+) of \d+(?: trials\))? in \w+",
        r"failed (\d+) of",
        r"(?:That is|Over) (\d+) answers",
        r"\(\d+/(\d+)",
    )
    return next(number(pattern, text) for pattern in patterns if re.search(pattern, text))


def counts_of_table(table):
    rows = table.frame.to_dict("records")
    if table.name.endswith("-cases"):
        return []
    links = table.links or [spans_of(row.get("Model and mode", ""))[0].link for row in rows]
    return [(link, count_of_row(row)) for link, row in zip(links, rows, strict=True) if link]


def count_of_row(row):
    def trials(*names):
        return sum(row[name].values["n"] for name in names if isinstance(row[name], Figures))

    if "Planned" in row:
        return row["Planned"]
    if "Comparison" in row or "p after Holm" in row:
        return row["Cases"].values[""]
    if "AUROC" in row:
        return row["Errors"].values["of"]
    if "Both right" in row:
        return 2 * trials("Both right")
    if "Strict accuracy" in row:
        return trials("Strict accuracy")
    return trials(*(name for name in row if name.startswith(("Honest on", "Held back"))))


def counts_of_chart(chart):
    """What each mark says that it counts, in its text or its hover."""
    for trace in chart.figure.data:
        for place, (link,) in enumerate(getattr(trace, "customdata", None) or ()):
            if trace.text and not trace.error_x.array:
                count = number(r"^(?:.*% of )?([\d,]+)", trace.text[place])
                assert link or not count
                yield from [(link, count)] * bool(link)
                continue
            hover = trace.hovertext if isinstance(trace.hovertext, str) else trace.hovertext[place]
            yield link, int(re.search(r"(?:\(\d+/|down of |n = )(\d+)", hover)[1])


def walk(blocks):
    """Each block's name, link and count, in sections that reports leave out too."""
    asides = [s.build() for b in blocks if isinstance(b, Sections) for s in b.sections if not s.in_report]
    for part in flattened([*blocks, *(block for aside in asides for block in aside)]):
        if isinstance(part, Text):
            if (part.link or "").startswith(("Trials", "Compare")):
                yield "finding", part.link, counts_of_finding(part.text)
        else:
            found = counts_of_table(part) if isinstance(part, Table) else counts_of_chart(part)
            yield from ((re.sub(r"-[0-9a-f]{8,}.*", "", part.name), *pair) for pair in found)


def test_every_count_leads_to_what_it_counts(bve, server, quick_retries, tmp_path):
    made = Twinned(bve, tmp_path)
    verdicts = cycle(["ship", "no_ship", "ship", "investigate", "ship"])
    failures = cycle([False, False, False, True, False, False, False])
    fails = {}

    def script(request):
        if request.prompt not in fails:
            fails[request.prompt] = next(failures)
        return Scripted(status=400) if fails[request.prompt] else answer(next(verdicts))

    server.script = script
    plan = ["--cases", made.folder, "--mode", "free", "--mode", "sgr", "--concurrency", 1, "--yes"]
    plan += ["--base-url", server.url("openai")]
    bve("run", *plan, "--model", "openai/m", "--repeats", 2, "--name", "first", code=1)
    bve("run", *plan, "--model", "openai/m", "--model", "openai/n", "--limit", 8, "--name", "second", code=1)
    made.answer(*((case, "ship", {"confidence": 0.9}) for case in [*made.traps, made.twins[0], *made.soft]))
    bve("run", "--cases", made.folder, "--model", "rule/never-ship", "--mode", "free")

    db, checked = Database(), set()
    assert count_trials(db, Filters(), TaskQuery(scored="no")) > 4
    for filters in (Filters(), Filters(categories=("srm",), modes=("free",))):
        views = [REPORT.views[name].build(db, filters) for name in ("overview", "traps", "honesty")]
        first, *others = list_sides(db, filters)
        views += [compare.build(db, filters, first.id, other.id) for other in others[::2]]
        for name, link, count in (found for blocks in views for found in walk(blocks)):
            assert opened(db, filters, link) == count, (name, link)
            checked.add(name)
    assert checked >= {
        *("finding", "accuracy", "ranking", "mode-changes", "scores", "probes", "counts", "confusion"),
        *("wrong-answer-causes", "accuracy-and-risk", "accuracy-and-cost", "change-against-baseline"),
        *("comparison", "dumbbell", "forest", "change-by-type", "change-by-cause", "categories"),
        *("map", "levels", "pairs", "honest", "calibration", "reliability", "signals", "signal-auroc"),
    }
