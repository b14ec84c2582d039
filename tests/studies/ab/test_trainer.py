from collections import Counter

import pytest

from bve_core.analysis.filters import Filters
from bve_core.store.database import Database
from bve_core.studies.ab.trainer.blocks import final_score
from bve_core.studies.ab.trainer.deck import choose, deal, rival_answers, rivals
from bve_core.studies.ab.trainer.round import new_round, restored
from support.corpus import answer_lines, write_lines
from support.twins import Twinned


def candidate(number, models, **facts):
    usual = {
        "category": f"type {number % 30}",
        "expected": "abc"[number % 3],
        "probe": None,
        "difficulty": None,
    }
    return {"hash": f"{number:04d}", "cluster": number, "models": models, "arms": models} | usual | facts


def test_with_no_results_the_deck_is_varied_and_holds_no_twins():
    deck = deal(Database())
    assert deck.corpus.name == "quick"
    assert len({case.cluster for case in deck.cases}) == len(deck.cases) == 20
    assert len({case.category for case in deck.cases}) >= 18
    assert sorted(Counter(case.expected for case in deck.cases).values()) == [6, 7, 7]
    assert {case.probe for case in deck.cases} == {None, "soft", "tempting"}


def test_cases_that_most_models_answered_come_first_in_any_order():
    candidates = [candidate(number, models=2 if number >= 100 else 1) for number in range(130)]
    chosen = choose(candidates)
    assert len(chosen) == 20
    assert min(chosen) >= "0100"
    assert choose(candidates[::-1]) == chosen


def test_a_model_that_answered_one_type_does_not_fill_the_deck_with_it():
    narrow = [candidate(number, models=2, category="narrow") for number in range(30)]
    chosen = choose(narrow + [candidate(number, models=1) for number in range(100, 160)])
    assert sum(case < "0100" for case in chosen) == 2


@pytest.mark.slow
def test_a_stored_deck_has_one_case_of_each_pair(bve, tmp_path):
    made = Twinned(bve, tmp_path)
    made.answer(*((case, "ship") for case in made.truths))
    ids = {case.id for case in deal(Database()).cases}
    assert len(ids) == 7
    assert not ids & {made.truths[case]["twin_of"] for case in ids}


@pytest.mark.slow
def test_reader_and_models_are_scored_by_one_rule_on_the_same_cases(bve, corpus, tmp_path):
    lines = answer_lines(["ship", "ship", "investigate", "investigate"], "full")
    lines += answer_lines(["ship", "no_ship"], "partial")
    bve("import", write_lines(tmp_path / "answers.jsonl", lines), "--cases", corpus)
    db = Database()
    deck = deal(db)
    mine = {"case_000": "no_ship", "case_001": "no_ship", "case_002": "ship", "case_003": "investigate"}
    finding, table, *_ = final_score(db, Filters(), deck, [mine[case.id] for case in deck.cases])

    assert finding.text.startswith("You got 2 of 4 right. On the same cases, full · free scores 75%")
    assert [cell.split()[1] for cell in table.frame["Score"]] == ["2/4", "3/4", "2/2"]
    assert [cell.split()[1] for cell in table.frame["You, on those cases"][1:]] == ["2/4", "1/2"]

    narrowed = Filters(models=("full",), categories=("underpowered",))
    assert [(rival.arm.model, rival.score.n) for rival in rivals(db, narrowed, deck)] == [("full", 4)]
    first = [case.id for case in deck.cases].index("case_000")
    assert [row["model"] for row in rival_answers(db, narrowed, deck, first)] == ["full"]


@pytest.mark.slow
def test_a_round_outlives_new_results_but_not_a_change_of_corpus(bve, corpus, tmp_path):
    def add(verdicts, model):
        bve(
            "import",
            write_lines(tmp_path / f"{model}.jsonl", answer_lines(verdicts, model)),
            "--cases",
            corpus,
        )

    add(["ship"] * 2, "first")
    begun = new_round(Database(), Filters()).after("ship")
    add(["ship"] * 4, "second")
    db = Database()
    assert len(deal(db).cases) == 4
    assert restored(db, Filters(), begun.saved) == begun
    assert restored(db, Filters(corpora=("shop",)), begun.saved) == begun
    assert restored(db, Filters(corpora=("other",)), begun.saved) is None
    assert restored(db, Filters(), begun.saved.replace(begun.deck.cases[0].hash, "unknown")) is None


@pytest.mark.slow
def test_a_gap_is_called_what_the_paired_test_makes_of_it(bve, tmp_path):
    lines = [{"case_id": c.id, "model": "m", "verdict": c.expected} for c in deal(Database()).cases]
    bve("import", write_lines(tmp_path / "answers.jsonl", lines), "--cases", "quick")
    db = Database()
    deck = deal(db)

    def finding(right):
        wrong = ["no_ship" if case.expected == "ship" else "ship" for case in deck.cases[right:]]
        return final_score(db, Filters(), deck, [case.expected for case in deck.cases[:right]] + wrong)[
            0
        ].text

    assert finding(7).endswith("100% against your 35%. Its lead is more than chance would explain.")
    assert finding(18).endswith("cannot tell that gap from chance.")
    assert finding(20).endswith("You are level.")
