import shutil

import pytest

from bve_core.errors import InputError
from bve_core.studies.markers.corpus import BUILT_IN, load_corpus
from bve_core.studies.markers.outputs import freeze_split
from bve_core.studies.markers.robustness import METRICS, main_metrics


@pytest.fixture
def copies(tmp_path):
    return shutil.copytree(BUILT_IN, tmp_path / "copies")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_the_built_in_split_is_frozen_and_keeps_families_whole():
    assert load_corpus("robustness").info.meta["split"]["hash"] == "97ea5988483eef13"
    parts = [load_corpus(f"robustness:{part}").cases for part in ("development", "held-out")]
    development, held_out = ({case.cluster for case in cases} for cases in parts)
    assert (len(development), len(held_out), development & held_out) == (4, 4, set())
    assert [len(cases) for cases in parts] == [12, 12]


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("robustness/cases.jsonl", "31 MB", "21 MB", "'quota-1' was changed"),
        ("robustness/cases.jsonl", '"polarity": "no"', '"polarity": "yes"', "'quota-1' was changed"),
        ("robustness/cases.jsonl", '"family": "quota"', '"family": "unless"', "'quota-1' was changed"),
        ("robustness/cases.jsonl", "quota-1", "quota-9", "'quota-1' was removed"),
        ("robustness/split.json", "held-out", "development", "changed after freezing"),
        ("robustness/split.json", '"answer-checks",', "", "changed after freezing"),
        ("robustness/cases.jsonl", '"polarity"', '"polarty"', "line 1: checks.polarty"),
        ("robustness/cases.jsonl", '"en"', '"xx"', "line 1: checks.language"),
        ("robustness/cases.jsonl", "quota-2", "quota-1", "line 2: the id 'quota-1' is used twice"),
        ("terse-style/v2.md", "twelve", "ten", r"unit u\w+-02 \('Give at most"),
    ],
)
def test_a_later_change_is_refused(copies, file, old, new, message):
    edit(copies / file, old, new)
    with pytest.raises(InputError, match=message):
        load_corpus(str(copies / "robustness"))


def test_a_split_comes_before_any_run_and_is_drawn_once(copies):
    folder, metrics = copies / "robustness", list(METRICS)
    ran = load_corpus(str(folder))
    with pytest.raises(InputError, match="is frozen"):
        freeze_split(folder, 0.25, metrics, [])
    (folder / "split.json").unlink()
    with pytest.raises(InputError, match="before any run"):
        load_corpus(str(folder))
    with pytest.raises(InputError, match="has been run"):
        freeze_split(folder, 0.25, metrics, [ran.info])
    freeze_split(folder, 0.25, metrics, [])
    assert not {case.hash for case in ran.cases} & {case.hash for case in load_corpus(str(folder)).cases}


def test_repeats_and_paraphrases_are_not_families():
    corpus = load_corpus("robustness:held-out")
    trials = [
        (case.cluster, case.id, ["answer:passed"]) for case in corpus.cases if case.id != "access-1"
    ] * 5
    trials.append(("quota", "quota-1", []))
    rows = {(row["part"], row["metric"]): row for row in main_metrics(corpus.info.meta["split"], trials)}
    row = rows["held-out", "answer-checks"]
    assert (row["passed"], row["families"], row["incomplete"], row["trials"]) == (2, 3, 1, 46)
    assert rows["held-out", "structure"]["passed"] == rows["development", "structure"]["families"] == 0
