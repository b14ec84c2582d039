from urllib.parse import parse_qsl

import pytest

from bve_core.analysis.filters import Filters
from bve_core.analysis.reviews import precision
from bve_core.analysis.trials import STRONGEST_FIRST, TrialQuery, count_trials, list_trials
from bve_core.registry import load_corpus
from bve_core.reporting.blocks import flattened
from bve_core.store.database import Database
from bve_core.studies.tasks.mismatches import blocks as mismatches
from bve_core.studies.tasks.mismatches.queries import had_it_followed, mismatch_rates
from support.corpus import answer_lines, write_lines
from support.readings import ANSWERS, import_answers, import_quiz, quiz_row, review, script_detector

pytestmark = pytest.mark.slow

ALL = Filters()


def blocks(filters=ALL):
    flat = flattened(mismatches.build(Database(), filters))
    return {getattr(block, "name", None) or block.text: block for block in flat}


def headline(filters=ALL):
    return mismatches.headline(Database(), filters)[0].text


def test_rates_by_kind_leave_rules_out(bve, monkeypatch, tmp_path):
    corpus = import_answers(bve, monkeypatch, tmp_path)
    script_detector(monkeypatch, [(*answer[:2], "", None) for answer in ANSWERS])
    bve("run", "--cases", corpus, "--model", "rule/never-ship", "--mode", "free")
    [arm] = mismatch_rates(Database(), ALL)
    counts = {name: rate.successes for name, rate in arm.rates.items() if rate.successes}
    assert counts == {
        "mismatch": 5,
        "recommendation": 4,
        "findings": 1,
        "mismatch_of_wrong": 4,
        "reasoned_right": 3,
        "reasoned_wrong": 1,
        "mechanism_misfit": 1,
        "abstained": 1,
    }
    assert "mechanism_misfit" in blocks()["not-mismatches"].frame["Mechanism misfit"][0].spans[0].link
    assert "5 of 9 answers" in headline() and "would fix 3 answers and break 1" in headline()
    assert "Admitted" not in blocks()["mismatch-rates"].frame
    rules = blocks(Filters(models=("rule/never-ship",)))
    assert "nothing to compare" in next(iter(rules))
    assert "mismatch-rate" not in rules


@pytest.mark.parametrize(("repeats", "test"), [(1, "exact McNemar"), (3, "exact sign-flip")])
def test_following_the_reasoning_fixes_two_and_breaks_one(bve, monkeypatch, tmp_path, repeats, test):
    import_answers(bve, monkeypatch, tmp_path, repeats=repeats)
    db = Database()
    [found] = had_it_followed(db, ALL, [m.arm for m in mismatch_rates(db, ALL)])
    counts = (
        found.given.n,
        found.given.successes,
        found.followed.successes,
        found.fixed,
        found.broken,
        found.undecided,
    )
    assert counts == tuple(count * repeats for count in (8, 4, 5, 2, 1, 1))
    assert (found.paired.difference, found.paired.clusters, found.paired.test) == (1 / 8, 8, test)
    assert found.paired.p == pytest.approx(1)


@pytest.mark.parametrize(("name", "total"), [("reasoning-by-verdict-1", 9), ("wrong-answer-causes", 5)])
def test_every_cell_opens_exactly_the_trials_that_it_counts(bve, monkeypatch, tmp_path, name, total):
    import_answers(bve, monkeypatch, tmp_path)
    marks = blocks()[name].figure.data[1]
    shown = [int(text.split("<br>")[0]) for text in marks.text]
    queries = [TrialQuery.of(dict(parse_qsl(link.partition("?")[2]))) for [link] in marks.customdata if link]
    assert [*filter(None, shown)] == [count_trials(Database(), ALL, query) for query in queries]
    assert sum(shown) == total


def test_none_found_is_a_result_with_its_bound(bve, monkeypatch, tmp_path):
    import_answers(bve, monkeypatch, tmp_path, [("ship", "ship", "ship", None)] * 10)
    # Wilson's upper bound for 0 of n is z² / (n + z²).
    assert "No mismatch was found in 10 answers" in headline()
    assert "0 of 10, at most 27.8%" in headline()
    assert any("bve judge --model" in name for name in blocks())


def test_abstaining_on_everything_is_not_a_result(bve, monkeypatch, tmp_path):
    import_answers(bve, monkeypatch, tmp_path, [("ship", "ship", "", None)] * 3)
    assert "could not tell" in headline()


def test_reviews_survive_a_rescore_and_a_deleted_database(bve, monkeypatch, tmp_path, results):
    import_answers(bve, monkeypatch, tmp_path)
    review("case_001", "dismissed")
    review("case_001", "confirmed", "Plainly says ship.")
    review("case_002", "confirmed")
    review("case_003", "dismissed")
    review("case_004", None, "Unsure.")

    def measured():
        return {name: (rate.successes, rate.n) for name, rate in precision(Database(), ALL).items() if rate.n}

    assert measured() == {"all": (2, 3), "recommendation": (1, 2), "findings": (1, 1)}
    queue = list_trials(
        Database(), ALL, TrialQuery(mismatch="yes", review="unreviewed"), order=STRONGEST_FIRST
    )
    assert [row["case_id"] for row in queue] == ["case_007", "case_004"]

    script_detector(monkeypatch, [*ANSWERS[:3], ("no_ship", "no_ship", "no_ship", None), *ANSWERS[4:]])
    bve("rescore")
    (results / "bve.duckdb").unlink()
    assert measured()["all"] == (2, 2)
    assert list_trials(Database(), ALL, TrialQuery(case="case_001"))[0]["review_note"] == "Plainly says ship."
    assert blocks()["reviews"].frame["Flag"].tolist().count("no longer flagged") == 1


def test_own_labels_fill_the_matrix(bve, tmp_path):
    bve("init", tmp_path / "own")
    prompts = bve("prompts", "--cases", tmp_path / "own", "--mode", "free").lines()
    labels = load_corpus("verdicts", str(tmp_path / "own")).info.labels.names
    [line] = answer_lines([labels[0]], rationale=f"I recommend {labels[1]}.")
    answers = write_lines(tmp_path / "a.jsonl", [line | {"case_id": prompts[0]["case_id"]}])
    bve("import", answers, "--cases", tmp_path / "own")
    matrix = blocks()["reasoning-by-verdict-1"]
    assert matrix.figure.layout.xaxis.ticktext == labels
    assert matrix.data.iloc[0].tolist()[1:] == [labels[1], labels[0], 1, 1]


def test_cells_with_links_keep_their_numbers_for_csv(bve, monkeypatch, tmp_path):
    import_answers(bve, monkeypatch, tmp_path)
    found, [arm] = blocks(), mismatch_rates(Database(), ALL)
    [followed] = had_it_followed(Database(), ALL, [arm.arm])
    flagged, row = found["mismatch-rates"].frame["Flagged"][0], found["had-it-followed"].frame.iloc[0]
    assert flagged.values["count"] == arm.rate.successes and "mismatch=yes" in flagged.spans[0].link
    assert row["Fixed / broken"].values["fixed"] == followed.fixed
    assert row["p"].values == {"": followed.paired.p}


def test_the_most_flagged_row_is_the_one_with_the_highest_rate(bve, monkeypatch, tmp_path):
    flagged, sound = "I get 5.", "I get 4."
    often = [quiz_row(0, 4, flagged, 4, repeat=n) for n in range(8)]
    often += [quiz_row(n, 4, sound, 4, repeat=0) for n in (1, 2, 3)]
    import_quiz(bve, monkeypatch, tmp_path, often, "--answer", "number", model="repeated")
    half = [quiz_row(n, 4, flagged if n < 2 else sound, 4) for n in range(4)]
    import_quiz(bve, monkeypatch, tmp_path, half, "--answer", "number", model="half")
    note = mismatches.headline(Database(), ALL)[1].text
    assert note.startswith("half · cot has the largest share of its answers flagged, at a rate of 50.0%")
    assert "Most often for half · cot: 2 of 4" in " ".join(bve("report").out.split())
    import_quiz(bve, monkeypatch, tmp_path, half[2:], "--answer", "number", model="sound")
    printed = " ".join(bve("report", "--model", "repeated", "--model", "sound").out.split())
    assert "Most often for repeated · cot: 25.0%, averaged by case" in printed


def test_a_row_that_the_detector_could_not_read_is_not_drawn_at_zero(bve, monkeypatch, tmp_path):
    for model, reasoning in (("mute", "It is hard."), ("sound", "I get 4.")):
        import_quiz(bve, monkeypatch, tmp_path, [quiz_row(0, 4, reasoning, 4)], model=model)
    chart = blocks()["mismatch-rate"]
    assert chart.data["label"].tolist() == ["sound · cot"] and "Left out: 1 row" in chart.note
    assert chart.figure.data[0].customdata == (None,), "no flag, so no trials to open"
    assert "mismatch-rate" not in blocks(Filters(models=("mute",)))
    assert [cell.values["%"] for cell in blocks()["mismatch-rates"].frame["Flagged"]] == [None, 0]
    assert len(blocks()["had-it-followed"].frame) == 1 and "mute" not in headline()
    assert "No conclusion could be read in 1." in " ".join(bve("report").out.split())
