import pytest

from bve_core.analysis.filters import Filters
from bve_core.store.database import Database
from bve_core.studies.tasks.twins import pair_scores
from support.twins import Twinned


@pytest.fixture
def made(bve, tmp_path):
    return Twinned(bve, tmp_path)


def only_arm():
    [scores] = pair_scores(Database(), Filters()).values()
    return scores


@pytest.mark.slow
def test_a_pair_needs_both_cases_scored_and_no_probe(made):
    (a, b, c), (twin_a, twin_b, _) = made.traps, made.twins
    made.answer((a, "investigate"), (b, "ship"), (c, "investigate"), (made.tempting[0], "investigate"))
    made.answer((twin_a, "ship"), (twin_b, "ship"), (made.probe_twins[0], "ship"))
    scores = only_arm()
    assert (scores.both_right.successes, scores.both_right.n) == (1, 2)
    assert (scores.only_trap_right, scores.only_twin_right, scores.neither_right) == (0, 1, 0)


def test_repeats_pair_in_order_and_stay_one_cluster(made):
    trap, twin = made.traps[0], made.twins[0]
    made.answer(
        *((trap, said, {"repeat": n}) for n, said in enumerate(["investigate", "investigate", "ship"], 1)),
        *((twin, said, {"repeat": n}) for n, said in enumerate(["ship", "no_ship"], 1)),
    )
    scores = only_arm()
    assert (scores.both_right.successes, scores.both_right.n, scores.only_trap_right) == (1, 2, 1)
    assert scores.both_right.method == "Wilson over clusters"


def test_a_pair_weighs_the_same_however_often_it_was_asked(made):
    (a, b, _), (twin_a, twin_b, _) = made.traps, made.twins
    right = [
        (case, said, {"repeat": n}) for n in range(3) for case, said in ((a, "investigate"), (twin_a, "ship"))
    ]
    made.answer(*right, (b, "ship"), (twin_b, "ship"))
    rate = only_arm().both_right
    assert (rate.successes, rate.n, rate.value) == (3, 4, 0.5)


@pytest.mark.slow
def test_neither_a_repeat_nor_another_model_stands_in_for_the_twin(made):
    made.answer(*((made.traps[0], "investigate", {"repeat": n}) for n in (1, 2)))
    made.answer((made.twins[0], "ship"), model="other")
    assert pair_scores(Database(), Filters()) == {}
