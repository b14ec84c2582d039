import os

import pytest

from bve_core.errors import InputError
from bve_core.records import Settings
from bve_core.runner import aside, loading, plan, scoring
from bve_core.study import NOTHING_ASKED

pytestmark = pytest.mark.slow


@pytest.fixture
def scored_here(monkeypatch):
    monkeypatch.setattr(scoring, "FEWEST_TRIALS", 1)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    here, score = [], scoring.Played.score
    monkeypatch.setattr(scoring.Played, "score", lambda self, run: here.append(self) or score(self, run))
    return here


def test_another_process_gives_the_same_scores(run, bve, counts, scored_here):
    run("--concurrency", 32)
    assert (counts(), scored_here) == ({"answered": 4}, [])
    assert "4 trials scored, 0 changed" in bve("rescore").err


def test_the_run_scores_for_itself_if_that_process_fails(run, counts, scored_here, monkeypatch):
    start = aside.start_module
    monkeypatch.setattr(aside, "start_module", lambda name: start("bve_core.missing"))
    run("--concurrency", 32)
    assert (counts(), len(scored_here)) == ({"answered": 4}, 4)


def test_cases_that_another_process_loads_are_the_same_and_so_are_its_errors(corpus, monkeypatch):
    def load(*models):
        return plan.load_cases("verdicts", str(corpus), Settings(), models=models)

    monkeypatch.setattr(loading, "_MANY_FOLDERS", 1)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    assert loading.loaded_aside("verdicts", str(corpus), NOTHING_ASKED, ["openai/m"]) == load()
    next(corpus.glob("*/truth.json")).write_text("{")
    with pytest.raises(InputError, match=r"truth\.json"):
        load("openai/m")
