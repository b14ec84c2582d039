import pytest

from bve_core.analysis import trial_places
from bve_core.analysis.filters import Filters
from bve_core.analysis.trials import STRONGEST_FIRST, TrialQuery, count_trials, list_trials
from bve_core.store.database import Database
from support.corpus import answer_lines, write_lines


def test_a_search_reads_what_the_model_wrote_and_no_keys(bve, corpus, tmp_path):
    lines = answer_lines(["ship"] * 3, mode="sgr", checks={"guardrails": "Fine."})
    lines[1]["checks"] = {"practical": 'The "Guardrails" hold, naïvely.'}
    lines[2]["rationale"] = "No guardrails broke."
    bve("import", write_lines(tmp_path / "answers.jsonl", lines), "--cases", corpus)
    found = {"guardrails": 2, '"guardrails" hold, NAÏVELY': 1, "practical": 0, '":': 0}
    assert {text: count_trials(Database(), Filters(), TrialQuery(search=text)) for text in found} == found


@pytest.mark.slow
@pytest.mark.parametrize("order", [None, STRONGEST_FIRST])
@pytest.mark.parametrize("sheet", [2, 3])
def test_every_trial_finds_its_place_whether_listed_or_not(bve, corpus, tmp_path, monkeypatch, order, sheet):
    lines = [line for model in "abc" for line in answer_lines(["ship"] * 4, model=model)]
    lines[5]["rationale"] = "The gain is too small to matter, so we should not launch this."
    bve("import", write_lines(tmp_path / "answers.jsonl", lines), "--cases", corpus)
    monkeypatch.setattr(trial_places, "PAGE_SIZE", sheet)
    db, kept = Database(), Filters(models=("a", "b"))
    every, listed = (list_trials(db, filters, TrialQuery(), order) for filters in (Filters(), kept))
    for position, row in enumerate(every):
        before = [other for other in every[:position] if other in listed]
        after = [other for other in every[position + 1 :] if other in listed]
        place = trial_places.place_of(db, kept, TrialQuery(), row, order)
        start = min(len(before), len(listed) - 1) // sheet * sheet
        assert (place.total, place.before, place.is_listed) == (8, len(before), row in listed)
        assert (place.previous, place.following) == ([None, *before][-1], [*after, None][0])
        assert place.sheet == listed[start : start + sheet]
        assert place.above_sheet == [None, *listed][start]
        assert place.below_sheet == [*listed[start + sheet :], None][0]
