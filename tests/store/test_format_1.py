"""Files that a release wrote. They are never edited, and every later release must open them."""

import shutil
from pathlib import Path

import pytest

from bve_core.store.database import Database
from bve_core.store.reader import recall
from bve_core.store.results import Results
from support.server import answer


@pytest.fixture(autouse=True)
def stored(results):
    shutil.copytree(Path(__file__).parents[1] / "fixtures" / "format-1", results)


def test_the_journals_open_whole(bve):
    outcome = bve("report", "--json")
    [row] = outcome.json()
    assert outcome.err == ""
    assert [row[key] for key in ("planned", "answered", "truncated", "failed", "mismatches")] == [
        4,
        2,
        1,
        1,
        1,
    ]
    assert [row["observable"][key] for key in ("n", "correct", "wrong_ship")] == [3, 1, 1]
    assert Database().rows("SELECT trial, decision, note FROM reviews") == [
        {"trial": 1, "decision": "confirmed", "note": "A scripted note."}
    ]
    assert (
        recall(Results.default()).modes["verdicts", "shop", "brief"].mode.settings["instructions"]
        == "Be brief."
    )


def test_the_run_can_be_rescored_and_resumed(bve, server):
    server.script = lambda request: answer("investigate")
    assert "3 trials scored" in bve("rescore").err
    bve("run", "--name", "scripted", "--resume", "--base-url", server.url())
    assert (len(server.requests), bve("report", "--json").json()[0]["probe"]["not_shipped"]) == (1, 1)
