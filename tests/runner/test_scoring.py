import os

import pytest

from bve_core.runner import scoring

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
    start = scoring.start_module
    monkeypatch.setattr(scoring, "start_module", lambda name: start("bve_core.missing"))
    run("--concurrency", 32)
    assert (counts(), len(scored_here)) == ({"answered": 4}, 4)
