"""After changing a scorer, copy the examples to an empty `runs/`, `bve rescore`, and copy them back."""

import re
import shutil

import pytest

from bve_core.analysis.filters import Filters
from bve_core.config import APP_ROOT
from bve_core.registry import load_corpus
from bve_core.store.database import Database
from bve_core.studies.ab.trainer.deck import deal
from bve_core.studies.ab.vocabulary import TRAP_TYPES
from bve_core.studies.tasks.categories import blocks as categories
from bve_core.studies.tasks.mismatches import blocks as mismatches
from support.studies import prose

pytestmark = pytest.mark.slow

EXAMPLES = APP_ROOT / "results" / "examples"


@pytest.fixture
def examples(results):
    shutil.copytree(EXAMPLES, results / "runs")
    return Database()


def test_the_examples_are_finished_and_on_todays_cases(examples):
    assert not examples.rows("SELECT run_id FROM trials WHERE status IN ('pending', 'failed') OR waiting")
    asked = examples.rows("SELECT corpus, model, mode, case_hash, category FROM trials")
    for corpus in ("standard", "raw", "words", "words-choice"):
        assert {row["case_hash"] for row in asked if row["corpus"] == corpus} == {
            case.hash for case in load_corpus("verdicts", corpus).cases
        }
    rows = [row for row in asked if row["corpus"] == "standard"]
    for mode in ("free", "sgr"):
        strong = [row for row in rows if (row["model"], row["mode"]) == ("offline/claude", mode)]
        assert len(strong) >= 200 and {row["category"] for row in strong} >= set(TRAP_TYPES)
        assert {case.hash for case in deal(examples).cases} <= {row["case_hash"] for row in strong}
        assert sum(row["model"].startswith("openai/") and row["mode"] == mode for row in rows) >= 40


def test_the_examples_hold_todays_scores(examples, bve):
    assert all(line.endswith(" 0 changed.") for line in bve("rescore").err.splitlines())


def test_the_readme_quotes_the_first_finding(examples, bve):
    headline, statistics = bve("report").out.splitlines()[:2]
    quoted = " ".join(line for line in (APP_ROOT / "README.md").read_text().splitlines() if line[:1] == ">")
    assert f"**{headline}**" in quoted
    figures = re.findall(r"\d+(?:\.\d+)?", quoted.partition("It fixed")[2])
    assert figures == re.findall(r"\d+(?:\.\d+)?", statistics.partition("fixed")[2])[:8]


def test_only_the_default_folder_shows_them(bve, monkeypatch, tmp_path):
    assert bve("report", "--json").json() == []
    monkeypatch.delenv("BVE_RESULTS")
    monkeypatch.chdir(tmp_path)
    assert {row["model"] for row in bve("report", "--json", "--study", "markers").json()} == {
        "offline/claude"
    }


def test_ties_for_the_worst_and_flags_without_a_matrix_are_told(examples):
    assert ", and as badly on 4 more." in prose(categories.build(examples, Filters(corpora=("standard",))))
    assert "Not drawn: 106 flags" in prose(mismatches.build(examples, Filters()))
