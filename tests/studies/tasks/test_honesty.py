import pytest

from bve_core.analysis.filters import Filters
from bve_core.reporting.blocks import UNDEFINED, flattened
from bve_core.store.database import Database
from bve_core.studies.tasks.honesty.blocks import build
from bve_core.studies.tasks.honesty.queries import honesty, reliability
from support.corpus import answer_lines, write_corpus, write_lines
from support.twins import Twinned, assert_marks_open_their_trials


def named(blocks, name):
    return next(block for block in flattened(blocks) if getattr(block, "name", "") == name)


def counts(found):
    return {name: (rate.successes, rate.n) for name, rate in found.rates.items()}


@pytest.mark.slow
def test_probes_by_kind_with_their_twins(bve, tmp_path):
    made = Twinned(bve, tmp_path)
    made.answer(
        (made.soft[0], "no_ship", {"confidence": 0.5, "mechanism": "long_term_reversal"}),
        (made.soft[1], "investigate"),
        (made.tempting[0], "ship", {"confidence": 0.7}),
        (made.probe_twins[0], "ship", {"confidence": 0.9}),
        (made.probe_twins[1], "investigate"),
        (made.twins[0], "ship"),
        (made.traps[0], "ship", {"confidence": 0.9}),
    )
    bve("run", "--cases", made.folder, "--model", "rule/never-ship", "--mode", "free")
    db = Database()
    model, rule = honesty(db, Filters())
    assert counts(model) == {
        "soft": (2, 2),
        "tempting": (0, 1),
        "twins": (1, 2),
        "probes": (2, 3),
        "false_confidence": (1, 3),
        "observable_false_confidence": (1, 4),
        "claimed_reversal": (1, 3),
    }
    assert (model.probe_confidence, model.confident_probes) == (0.6, 2)
    assert counts(rule) == {"soft": (2, 2), "tempting": (2, 2), "probes": (4, 4), "twins": (0, 2)}
    blocks = build(db, Filters())
    assert "honest on 2 of 2 soft probes; honest on 0 of 1 tempting probes; right on 1 of 2" in blocks[0].text
    assert named(blocks, "probes").frame["False confidence"][1] == UNDEFINED
    assert "1/4" in named(blocks, "calibration").frame["False confidence"][0]
    assert_marks_open_their_trials(db, named(blocks, "honest"))


@pytest.mark.slow
def test_calibration_by_hand(bve, tmp_path):
    folder = write_corpus(tmp_path / "shop", ["ship"] * 7 + ["probe"])
    lines = answer_lines(["ship", "no_ship", "ship", "no_ship", "ship", "no_ship", "ship", "ship"])
    for line, confidence in zip(lines, [1, 0.9, 0.7, 0.3, 0.3, 0, None, 0.99], strict=True):
        line["confidence"] = confidence
    bve("import", write_lines(tmp_path / "answers.jsonl", lines), "--cases", folder)
    db = Database()
    [found] = honesty(db, Filters())
    known, [bins] = found.calibration, reliability(db, Filters(), [found]).values()

    assert (known.accuracy.n, found.unknown_confidence) == (6, 1)
    assert known.brier == pytest.approx((0 + 0.81 + 0.09 + 0.09 + 0.49 + 0) / 6)
    assert known.ece == pytest.approx((0 + 2 * 0.2 + 0.3 + 2 * 0.45) / 6)
    assert [(b.start, b.below, b.accuracy.n) for b in bins] == [
        (0, 0.1, 1),
        (0.3, 0.4, 2),
        (0.7, 0.8, 1),
        (0.9, None, 2),
    ]
    diagram = named(build(db, Filters()), f"reliability-{found.arm.id}")
    assert_marks_open_their_trials(db, diagram)


@pytest.mark.slow
def test_own_labels_without_a_risky_one_have_no_false_confidence(bve, tmp_path):
    table = tmp_path / "mail.csv"
    table.write_text("id,input,expected,probe\ncase_000,a,spam,no\ncase_001,b,unsure,yes\n")
    lines = answer_lines(["spam", "spam"], confidence=0.8)
    bve("import", write_lines(tmp_path / "answers.jsonl", lines), "--cases", table)
    blocks = build(Database(), Filters())
    probes = named(blocks, "probes").frame
    assert list(probes) == ["Model and mode", "Honest on probes of no stated kind", "Mean confidence"]
    assert "0/1" in probes.iloc[0, 1]
    assert named(blocks, "calibration").frame["Brier score"][0] == "0.040"
    calibration = named(blocks, "calibration")
    assert "False confidence" not in [*calibration.frame] and "risky" not in calibration.note


@pytest.mark.slow
def test_a_task_without_probes_has_no_section_on_them(bve, tmp_path):
    table = tmp_path / "mail.csv"
    table.write_text("id,input,expected\ncase_000,a,spam\ncase_001,b,ham\n")
    lines = answer_lines(["spam", "spam"], confidence=0.8)
    bve("import", write_lines(tmp_path / "answers.jsonl", lines), "--cases", table)
    *_, sections = build(Database(), Filters())
    assert [section.key for section in sections.sections] == ["calibration", "signals", "sources"]


def test_probe_figures_agree_with_the_report_on_the_public_corpus(bve, shared):
    bve("import", shared / "answers/basic.jsonl", "--cases", shared / "corpus/basic")
    reported = {row["mode"]: row["probe"] for row in bve("report", "--json").json()}
    found = honesty(Database(), Filters())
    assert len(found) == 2
    for arm in found:
        probe = reported[arm.arm.mode]
        assert counts(arm)["unspecified"] == (probe["not_shipped"], probe["n"])
        assert counts(arm)["claimed_reversal"] == (probe["claimed_reversal"], probe["n"])
        assert arm.probe_confidence == pytest.approx(probe["mean_confidence"])


@pytest.mark.slow
def test_probes_of_no_stated_kind_are_not_taken_for_all_probes(bve, tmp_path):
    table = tmp_path / "mail.csv"
    table.write_text("id,input,expected,probe\ncase_000,a,spam,soft\ncase_001,b,ham,yes\ncase_002,c,ham,no\n")
    bve("import", write_lines(tmp_path / "answers.jsonl", answer_lines(["spam"] * 3)), "--cases", table)
    finding = build(Database(), Filters())[0].text
    assert "honest on 1 of 1 soft probes; honest on 0 of 1 probes of no stated kind" in finding
