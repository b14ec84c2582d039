from collections import Counter

import pytest

from benchmarks.published import accuracy, agreement, corpus_of, rows_of, score

pytestmark = pytest.mark.slow


def scored(shared, name):
    rows = rows_of(shared / "published" / name)
    return list(score(rows, corpus_of(rows)))


@pytest.mark.parametrize(
    ("task", "figures"),
    [
        ("sports_understanding", [72.8, 97.6]),
        ("date_understanding", [63.6, 87.2]),
        ("multistep_arithmetic_two", [1.2, 47.6]),
        ("word_sorting", [50.4, 40.4]),
        ("snarks", [61.2, 59.6]),
    ],
)
def test_bbh(shared, task, figures):
    modes = [scored(shared, f"bbh/{mode}/{task}.json") for mode in ("direct", "cot")]
    assert [round(accuracy(mode), 1) for mode in modes] == figures


def test_sorting_that_stops_early_has_no_answer(shared):
    assert Counter(one.read.status for one in scored(shared, "bbh/cot/word_sorting.json"))["answered"] == 104


@pytest.mark.parametrize(
    ("model", "figure"),
    [("gemma-2-2b-it", 51.63), ("Meta-Llama-3-8B-Instruct", 78.47), ("gpt-3.5-turbo-0125", 80.36)],
)
def test_gsm8k(shared, model, figure):
    assert accuracy(scored(shared, f"gsm/{model}.json")) == pytest.approx(figure, abs=1)


@pytest.mark.parametrize("model", ["Meta-Llama-3_1-8B-Instruct", "Qwen1.5-72B-Chat", "gemini-1.5-flash-002"])
def test_mmlu_pro(shared, model):
    assert agreement(scored(shared, f"mmlu-pro/{model}.zip")) >= 99.5
