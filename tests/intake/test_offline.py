import pytest

from bve_core.store.database import Database
from support.corpus import answer_lines, write_lines
from support.server import answer

pytestmark = pytest.mark.slow


@pytest.fixture
def take(bve, corpus, tmp_path):
    return lambda lines, *flags, code=0: bve(
        "import", write_lines(tmp_path / "answers.jsonl", lines), "--cases", corpus, *flags, code=code
    )


def test_answers_to_written_prompts_are_scored_like_live_ones(bve, corpus, take, server, run):
    prompts = bve("prompts", "--cases", corpus, "--mode", "free").lines()
    take(
        [
            line | {"model": "offline/scripted", "reply": answer("no_ship", "practically_small")}
            for line in prompts
        ]
    )
    [row] = bve("report", "--json").json()
    assert (row["prompt_recorded"], row["rates"]["mechanism_recall"]["successes"]) == (True, 1)
    run()
    assert {request.prompt for request in server.requests} == {line["prompt"] for line in prompts}


def test_only_the_files_own_lines_are_planned_and_none_is_counted_twice(take, counts):
    take(answer_lines(["ship", "ship"]))
    assert "already stored" in take(answer_lines(["ship", "ship"])[::-1]).err
    assert counts() == {"answered": 2}
    take(answer_lines(["ship", "ship", "ship"]))
    assert counts() == {"answered": 3}


def test_a_second_run_is_kept_whole_even_where_it_repeats_the_first(take, counts):
    take(answer_lines(["ship", "ship", "ship"]))
    assert "as repeats" in take(answer_lines(["ship", "ship", "no_ship"]), "--again").err
    take(answer_lines(["ship", "ship", "no_ship"]))
    assert counts() == {"answered": 6}


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"prompt_hash": "0000"}, "prompt_hash"),
        ({"case_id": "nowhere"}, "no case"),
        ({"mode": "terse", "prompt_hash": "0000"}, "Unknown mode"),
        ({"case_id": "case_000"}, "repeat"),
    ],
)
def test_one_bad_line_is_named_and_nothing_is_imported(take, change, said):
    good, bad = answer_lines(["ship", "no_ship"])
    error = take([good, bad | change], code=2).err
    assert "answers.jsonl, line 2" in error and said in error
    assert not Database().rows("SELECT * FROM trials")


def test_a_model_that_was_not_run_again_is_not_doubled(take, bve):
    for other in ("ship", "no_ship"):
        take(answer_lines(["ship"], model="a") + answer_lines([other], model="b"), "--again")
    assert [row["planned"] for row in bve("report", "--json").json()] == [1, 2]


def test_a_later_answer_replaces_an_imported_failure(take, counts):
    take(answer_lines(["ship", "parse_error"], raw_response=""), code=1)
    for _ in range(2):
        take(answer_lines(["ship", "no_ship"], raw_response=""))
        assert counts() == {"answered": 2}
