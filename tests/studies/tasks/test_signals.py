import json
import random
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import bve_core
from bve_core import stats
from bve_core.analysis.arms import list_arms
from bve_core.analysis.contents import contents
from bve_core.analysis.filters import Filters
from bve_core.reporting.blocks import flattened
from bve_core.store.database import Database
from bve_core.studies.tasks.honesty.blocks import build
from bve_core.studies.tasks.honesty.separation import separations
from bve_core.studies.tasks.honesty.signal_blocks import signal_blocks
from bve_core.studies.tasks.honesty.signals import SIGNALS, signals
from support.corpus import write_lines
from support.server import Scripted, logprobs
from support.twins import assert_marks_open_their_trials

pytestmark = pytest.mark.slow


@pytest.fixture
def run(bve, server, tmp_path):
    """`script` takes a case's number and how often it has been asked before."""

    def start(script, expected, *flags, keys="", rules="", questions=None, code=0):
        asked = Counter()

        def reply(request):
            asked[request.prompt] += 1
            return script(int(request.prompt.removeprefix("Q")), asked[request.prompt] - 1)

        server.script = reply
        (tmp_path / "task.toml").write_text(f'{rules}\n[modes.m]\ntemplate = "{{question}}"\n{keys}\n')
        rows = [f"{n},Q{q},{expected[n]},c{n % 2}\n" for n, q in enumerate(questions or range(len(expected)))]
        (cases := tmp_path / "cases.csv").write_text("id,question,expected,category\n" + "".join(rows))
        where = ["--model", "openai/m", "--base-url", server.url("openai"), "--concurrency", 1, "--yes"]
        bve("run", "--cases", cases, "--mode", "m", *where, *flags, code=code)

    return start


def said(answer, confidence=None, probability=None):
    tokens = [
        ('{"answer": ', 0.9),
        (str(answer), probability),
        (f', "confidence": {json.dumps(confidence)}}}', 0.9),
    ]
    return Scripted("".join(token for token, _ in tokens), tokens=probability and tokens)


def agreements(filters=Filters()):  # noqa: B008
    db = Database()
    sql, parameters = signals(db, filters, list_arms(db, filters))
    return sorted(
        row["agreement"] for row in db.rows(f"FROM ({sql}) WHERE agreement IS NOT NULL", parameters)
    )


def text_of(blocks):
    return " ".join(getattr(block, "text", "") for block in flattened(blocks))


def test_a_model_that_boasts_but_whose_tokens_know(run, bve):
    def script(case, _):
        is_wrong = case % 10 == 0
        return said(8 if is_wrong else 7, 0.8 + case // 10 % 2 / 10, 0.2 if is_wrong else 0.9)

    run(script, [7] * 100)
    [row] = bve("report", "--json").json()
    found = row["signals"]
    assert (found["n"], found["errors"], found["best"], found["most_caught"]) == (100, 10, "probability", 1)
    assert [(found[s]["auroc"], found[s]["caught"]) for s in SIGNALS] == [(0.5, 0.1), (None, None), (1, 1)]
    assert found["agreement"]["undefined"] == "absent"
    assert bve_core.report()["signals.probability.auroc"][0] == 1
    db = Database()
    text = text_of(signal_blocks(db, Filters()))
    assert (
        "own probability best predicts being right. Reviewing the least sure tenth would catch 100%" in text
    )
    assert "--repeats" in text
    bve("export", folder := db.results.folder.parent / "out", "--view", "honesty", "--format", "csv")
    assert list(pd.read_csv(next(folder.rglob("signals.csv")))["AUROC"]) == [0.5, 1]


def test_the_figures_match_a_count_over_all_pairs(run):
    """With copies of a case, failed and unanswered repeats, ties and missing signals."""
    chance = random.Random(1)

    def script(case, _):
        if (draw := chance.random()) < 0.15:
            return Scripted("No.", status=400) if draw < 0.08 and case else "I cannot say."
        answer = 7 if chance.random() < (0.4, 0.9)[case % 2] else chance.choice([8, 9])
        sure = round(chance.uniform(0.1, 0.7) + 0.2 * (answer == 7), 1)
        return said(answer, sure if draw < 0.9 else None, chance.uniform(0.1, 0.8) + 0.1 * (answer == 7))

    run(script, [7] * 40, "--repeats", 4, questions=[n % 32 for n in range(40)], code=1)
    trials = bve_core.trials().query("status != 'failed'").rename(columns={"confidence": "stated"})
    repeats = trials.groupby("case_id")["trial"].transform("size")
    same = trials.groupby(["case_id", "verdict"])["trial"].transform("size")
    trials = trials.assign(agreement=(same - 1) / (repeats - 1), weight=1 / repeats).dropna(
        subset=list(SIGNALS)
    )
    right, wrong = trials[trials["correct"]], trials[~trials["correct"]]
    shares = [side["weight"] / side["weight"].sum() for side in (right, wrong)]
    classes = [1 / (share.groupby(trials["cluster"]).sum() ** 2).sum() for share in shares]
    [found] = separations(db := Database(), Filters())
    assert (found.n, found.errors) == (len(trials), len(wrong))
    assert trials["cluster"].nunique() < trials["case_id"].nunique()

    pulls = {}
    for signal in SIGNALS:
        wins = (np.sign(np.subtract.outer(right[signal].values, wrong[signal].values)) + 1) / 2
        area = shares[0].values @ wins @ shares[1].values
        placements = (wins @ shares[1].values, shares[0].values @ wins)
        parts = pd.concat(share * (own - area) for share, own in zip(shares, placements, strict=True))
        pulls[signal] = parts.groupby(trials["cluster"]).sum()
        left, caught = trials["weight"].sum() / 10, 0
        for _, tied in trials.groupby(signal):
            taken = min(left, tied["weight"].sum())
            caught += taken * np.average(~tied["correct"].astype(bool), weights=tied["weight"])
            left -= taken
        power = found.powers[signal]
        assert (power.auroc, power.caught) == pytest.approx((area, caught / wrong["weight"].sum()))
        interval = stats.auroc_interval(area, (pulls[signal] ** 2).sum(), classes)
        assert (power.auroc_low, power.auroc_high) == pytest.approx(interval)
    best, *others = found.powers
    gaps = {
        s: (found.powers[best].auroc - found.powers[s].auroc, ((pulls[best] - pulls[s]) ** 2).sum())
        for s in others
    }
    assert found.lead_p == pytest.approx(max(stats.auroc_p(*gap, classes) for gap in gaps.values()))
    assert_marks_open_their_trials(db, list(signal_blocks(db, Filters()))[-1])
    halves = [agreements(Filters(categories=(name,))) for name in ("c0", "c1")]
    assert sorted(halves[0] + halves[1]) == agreements()


@pytest.mark.parametrize(
    ("rules", "expected", "answers"),
    [
        ('answer = "text"', "Paris", ["New York", "new  york", "Paris", None]),
        ('answer = "number"\ntolerance = 0.1', "7", ["8", "8.1", "7", None]),
    ],
)
def test_agreement_uses_the_kinds_equality_and_counts_the_unanswered(run, rules, expected, answers):
    run(lambda _, n: f"Answer: {answers[n]}" if answers[n] else "", [expected], "--repeats", 4, rules=rules)
    assert agreements() == pytest.approx([0, 1 / 3, 1 / 3])


def test_a_vote_gives_its_winners_share_and_opens_honesty(run):
    replies = [["7", "7", "7", "7"], ["9", "8", "8", ""], ["", "", "", ""]]
    run(lambda case, n: replies[case][n], [7] * 3, keys="vote = 4")
    assert agreements() == [0.5, 1]
    db = Database()
    assert contents(db, Filters())["verdicts"].has_confidence
    assert build(db, Filters())[-1].sections[0].key == "signals"
    assert "the cases are too few to tell" in text_of(signal_blocks(db, Filters()))


@pytest.mark.parametrize(
    ("script", "reasons"),
    [
        (lambda n, _: said(7, n / 10), ["every answer is right", "absent", "absent"]),
        (lambda n, _: said(8, None, 0.5), ["absent", "absent", "every answer is wrong"]),
        (
            lambda n, _: said(7 + n % 2, 0.9, 0.5 if n == 0 else None),
            ["the same for every answer", "absent", "only 1 of 4 answers have it"],
        ),
        (
            lambda n, _: said(7, 0.9) if n % 2 else said(8, None, 0.5),
            ["no answer has all of the signals", "absent", "no answer has all of the signals"],
        ),
    ],
)
def test_what_is_undefined_says_why(run, script, reasons):
    run(script, [7] * 4)
    [found] = separations(db := Database(), Filters())
    assert (list(found.undefined.values()), found.best) == (reasons, None)
    table, _ = signal_blocks(db, Filters())
    assert {cell.values["undefined"] for cell in table.frame["AUROC"]} == set(reasons) - {"absent"}


def test_with_no_signal_the_page_is_left_out_and_says_how_to_get_each(run):
    run(lambda *_: "7", [7, 8])
    db = Database()
    assert not contents(db, Filters())["verdicts"].has_confidence
    text = text_of(signal_blocks(db, Filters()))
    assert all(way in text for way in ("instructions", "--repeats", "log-probabilities"))


def test_inspects_grade_does_not_make_answers_agree_and_its_logprobs_are_read(bve, tmp_path):
    def sample(epoch, text):
        choice = {"message": {"content": text}, "logprobs": logprobs([(text, 0.5)])}
        graded = {"scores": {"match": {"value": "C"}}, "output": {"choices": [choice]}}
        return {"id": 1, "epoch": epoch, "input": "Q", "target": "7"} | graded

    samples = [sample(n, text) for n, text in enumerate(["7", "Who knows?", "Hard to say."], start=1)]
    bve(
        "import",
        write_lines(tmp_path / "log.json", [{"eval": {"task": "t", "model": "m"}, "samples": samples}]),
    )
    trials = bve_core.trials()
    assert (list(trials["verdict"]), agreements()) == (["7"] * 3, [0])
    assert trials["probability"][0] == pytest.approx(0.5, rel=1e-3)
