"""A generated corpus whose cases a test can name by role, and scripted answers to it."""

from dataclasses import replace
from urllib.parse import parse_qsl

from bve_core.analysis.filters import Filters
from bve_core.analysis.trials import count_trials
from bve_core.studies.ab.factory import generate, write_cases
from bve_core.studies.tasks.report import TaskQuery
from support.corpus import write_lines


class Twinned:
    """Three srm pairs, and with them two tempting probes, their twins and two soft probes."""

    def __init__(self, bve, folder):
        self.bve, self.folder, self.files = bve, folder / "twinned", 0
        cases = generate(6, 1, types=["srm"]) + generate(6, 2, types=["missing_evidence"])
        write_cases(cases, self.folder)
        self.truths = {case.id: case.truth for case in cases}
        self.traps = self._ids("role", "trap")
        self.twins = [self.truths[case]["twin_of"] for case in self.traps]
        self.soft, self.tempting = self._ids("probe", "soft"), self._ids("probe", "tempting")
        self.probe_twins = [self.truths[case]["twin_of"] for case in self.tempting]

    def _ids(self, key, value):
        return [case for case, truth in self.truths.items() if truth[key] == value]

    def answer(self, *answers, model="scripted"):
        """Imports one run. An answer is a case id, a verdict and perhaps a dict of other fields."""
        lines = [
            {"case_id": case, "model": model, "mode": "free", "verdict": verdict, **(more[0] if more else {})}
            for case, verdict, *more in answers
        ]
        self.files += 1
        path = write_lines(self.folder.parent / f"answers-{self.files}.jsonl", lines)
        self.bve("import", path, "--cases", self.folder)


def opened(db, link):
    """How many trials a link lists, and how many of them are right."""
    given = dict(parse_qsl(link.partition("?")[2]))
    filters = Filters(
        categories=(given["trap"],) if "trap" in given else (),
        difficulties=(given["difficulty"],) if "difficulty" in given else (),
    )
    query = TaskQuery.of(given)
    return count_trials(db, filters, query), count_trials(db, filters, replace(query, outcome="right"))


def assert_marks_open_their_trials(db, chart):
    links = [mark[0] for trace in chart.figure.data if trace.type == "scatter" for mark in trace.customdata]
    drawn = sorted(zip(chart.data["n"], chart.data["successes"], strict=True))
    assert drawn
    assert sorted(opened(db, link) for link in links) == drawn
