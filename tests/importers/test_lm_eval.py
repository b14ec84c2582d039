import json
import math
import shutil
import zipfile
from pathlib import Path

import pytest

import bve_core
from bve_core.errors import InputError
from bve_core.records import READ_OTHERWISE

LOGS = Path(__file__).parents[1] / "fixtures" / "lm_eval"


def samples(task, run="plain"):
    [path] = LOGS.glob(f"{run}/*/samples_{task}_2*.jsonl")
    return path


def lines_of(task, run="plain"):
    return [json.loads(line) for line in samples(task, run).read_text().splitlines()]


def write(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def figures():
    for results in sorted(LOGS.glob("*/*/results_*.json")):
        run = results.parents[1].name
        for task, values in json.loads(results.read_text())["results"].items():
            for scorer, value in values.items():
                if scorer.startswith(("acc", "exact_match", "prompt_acc")) and "stderr" not in scorer:
                    path = results if task == "quiz" else samples(task, run)
                    if run == "shots" or task != "quiz":
                        yield pytest.param(path, scorer, value, id=f"{run}-{task}-{scorer}")


@pytest.mark.parametrize(("path", "scorer", "theirs"), list(figures()))
def test_each_accuracy_is_the_tools_own(imported, path, scorer, theirs):
    stored = imported(path, scorer=scorer)
    assert stored.accuracy() == pytest.approx(theirs)
    assert "results file says" not in stored.news
    if stored.run.corpus.answers.kind == "choice":
        # The option that we work out from the log-likelihoods is right exactly where the tool's was.
        assert stored.tagged(READ_OTHERWISE) == []


def test_one_filter_counts_and_what_it_missed_is_listed(imported):
    strict = imported(samples("sums"))
    assert (strict.run.corpus.name, strict.arms) == ("sums", [("scripted/base", "0-shot")])
    assert [case.expected for case in strict.cases] == ["7", "10", "-7", "1200", "15", "7", "9"]
    assert strict.cases[0].shown == {"input": {"question": "Ada has 3 pears and buys 4. How many has she?"}}
    assert "exact_match,strict-match" in strict.run.obtained
    assert "--scorer can also be exact_match,flexible-extract" in strict.news
    assert strict.tagged(READ_OTHERWISE) == [1, 6]
    flexible = imported(samples("sums"), scorer="flexible-extract")
    assert flexible.arms == [("scripted/base", "0-shot-flexible-extract")]
    assert flexible.tagged(READ_OTHERWISE) == [4]
    assert flexible.scores[4].detail["tool_answer"] == "2"
    assert imported(samples("sums")) is None


@pytest.mark.parametrize("task", ["facts", "facts_lettered"])
def test_a_choice_has_its_options_and_says_that_no_text_was_written(imported, task):
    stored = imported(samples(task))
    assert stored.cases[0].shown == {
        "input": {"question": "Which animal barks?"},
        "options": {"A": "dog", "B": "cat", "C": "carp"},
    }
    assert [case.expected for case in stored.cases] == list("ABCAB")
    assert [score.verdict for score in stored.scores] == list("AACCA")
    assert {(score.confidence, score.mismatch) for score in stored.scores} == {(None, None)}
    assert stored.calls[0].reply.from_fields
    assert "wrote no text" in stored.calls[0].reply.text


def test_a_target_that_is_a_number_may_be_an_options_text(imported, tmp_path):
    lines = lines_of("facts")
    for line in lines:
        line["target"] = line["doc"]["choices"][line["doc"].pop("answer")]
    lines[3] |= {"target": "1", "acc": 0.0}
    lines[3]["arguments"]["gen_args_0"]["arg_1"], lines[3]["arguments"]["gen_args_1"]["arg_1"] = " 1", " 8"
    assert [case.expected for case in imported(write(tmp_path / "a.jsonl", lines)).cases] == list("ABCAB")


def test_options_that_are_contexts_take_their_key_from_the_document(imported):
    stored = imported(samples("pronouns", "shots"))
    assert stored.cases[0].shown["input"]["sentence"] == "The cup fell on the rug, and _ broke."
    assert stored.cases[0].shown["options"] == {"A": "cup", "B": "rug"}
    assert [case.expected for case in stored.cases] == list("ABB")


def test_more_options_than_letters(imported, tmp_path):
    def line(n):
        return {
            "doc_id": n,
            "doc": {"text": f"Query number {n}"},
            "target": n,
            "arguments": [[f"Query number {n}\nIntent:", f" intent {k}x"] for k in range(30)],
            "resps": [[[-1 - (k != 28), False]] for k in range(30)],
            "filtered_resps": [[-1 - (k != 28), False] for k in range(30)],
            "acc": float(n == 28),
        }

    stored = imported(write(tmp_path / "a.jsonl", map(line, (27, 28, 29))))
    assert [score.correct for score in stored.scores] == [False, True, False]
    assert stored.tagged(READ_OTHERWISE) == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (samples("sums"), samples("sums", "chat")),
        (samples("sums"), samples("sums_voted")),
        (samples("facts"), samples("facts", "shots")),
        (samples("facts"), samples("facts_lettered")),
        (samples("pronouns"), samples("pronouns", "shots")),
    ],
)
def test_one_task_asked_in_two_ways_has_the_same_cases(imported, first, second):
    assert imported(first, corpus="c", mode="a").cases == imported(second, corpus="c", mode="b").cases


def test_another_task_of_the_same_look_and_answers_shares_no_case(imported, tmp_path):
    other = samples("facts").read_text().replace("?", " not?")
    (tmp_path / "other.jsonl").write_text(other)
    first = imported(samples("facts"), corpus="c")
    second = imported(tmp_path / "other.jsonl", corpus="c", mode="b")
    assert not {case.id for case in first.cases} & {case.id for case in second.cases}


def test_a_variant_with_as_many_examples_is_a_mode_of_its_own_name(imported):
    imported(samples("sums"))
    assert imported(samples("sums_voted"), corpus="sums").arms == [("scripted/base", "0-shot-sums_voted")]


def test_more_accepted_answers_than_letters(imported, tmp_path):
    lines = lines_of("cities")
    lines[0]["target"] = str([*(f"Name {n}" for n in range(30)), "Moskva"])
    stored = imported(write(tmp_path / "a.jsonl", lines))
    assert (len(stored.cases[0].truth["accepted"]), stored.tagged(READ_OTHERWISE)) == (31, [])


def test_a_chat_is_kept_as_its_turns(imported):
    stored = imported(LOGS / "chat")
    assert stored.arms == [("scripted/chat", "1-shot-chat")]
    assert stored.prompts[0].system == "Be brief."
    assert [message.role for message in stored.prompts[0].messages] == ["user", "assistant", "user"]


def test_a_vote_is_one_trial_that_keeps_each_reply(imported):
    stored = imported(samples("sums_voted"), scorer="maj@3")
    assert len(stored.trials) == 7
    assert stored.scores[2].verdict == "-7"
    assert sorted(json.loads(stored.calls[2].reply.text)["replies"]) == ["#### -7", "#### -7", "#### 7"]


def test_a_group_is_one_corpus_with_its_tasks_as_categories(imported):
    stored = imported(LOGS / "shots")
    assert stored.run.corpus.name == "quiz"
    assert [case.category for case in stored.cases] == ["facts"] * 5 + ["pronouns"] * 3


def test_targets_that_are_several_or_only_a_placeholder(imported):
    assert imported(samples("cities")).cases[0].truth["accepted"] == ["Moscow", "Moskva"]
    assert {case.expected for case in imported(samples("rules")).cases} == {None}
    assert imported(samples("last_words")).cases[0].shown == {"input": {"input": "Salt and"}}


@pytest.mark.parametrize("task", ["sums", "facts"])
def test_the_spelling_before_0_4_3(imported, tmp_path, task):
    """An indented list with no filter's name, and numbers as numbers."""
    lines = lines_of(task)
    for line in lines:
        line["arguments"] = [list(request.values()) for request in line["arguments"].values()]
        if task == "facts":
            line["target"] = int(line["target"])
            line["filtered_resps"] = [[float(score), False] for score, _ in line["filtered_resps"]]
        for key in ("filter", "metrics", "doc_hash", "prompt_hash", "target_hash"):
            del line[key]
    (path := tmp_path / f"pretrained__x_{task}.jsonl").write_text(json.dumps(lines, indent=2))
    results = json.loads(next(LOGS.glob("plain/*/results_*")).read_text())
    results["config"]["model_args"] = "pretrained=org/x,revision=step9,api_key=hunter2"
    (tmp_path / "results.json").write_text(json.dumps(results))
    old, new = imported(path), imported(samples(task))
    assert old.arms == [("org/x@step9", "0-shot")]
    assert (old.cases, old.scores) == (new.cases, new.scores)


def test_without_its_results_file_only_the_tools_own_folder_names_the_model(imported, tmp_path):
    (tmp_path / "org__model").mkdir()
    assert imported(Path(shutil.copy(samples("sums"), tmp_path / "org__model"))).arms == [
        ("org/model", "default")
    ]
    with zipfile.ZipFile(tmp_path / "base.zip", "w") as archive:
        archive.write(samples("facts"), "anything.jsonl")
    stored = imported(tmp_path / "base.zip")
    assert (stored.run.corpus.name, stored.arms) == ("base", [("unnamed-model", "default")])


def test_samples_that_do_not_give_the_tools_figure_are_pointed_out(imported, tmp_path):
    shutil.copy(next(LOGS.glob("plain/*/results_*")), tmp_path)
    stored = imported(write(tmp_path / samples("facts").name, lines_of("facts")[:4]))
    assert "The samples give 50.00%, but the results file says 40.00%" in stored.news


@pytest.mark.parametrize(
    ("path", "scorer", "problem"),
    [
        (
            samples("fluency"),
            None,
            r"a metric that is right or wrong.*word_perplexity is \[-1.0, 3\] on line 1",
        ),
        (samples("rules"), "each_acc", r"each_acc is \[True\] on line 1. --scorer can be prompt_acc"),
        (samples("facts"), "f1", "has no metric or filter 'f1'. --scorer can be acc or acc_norm"),
        (LOGS / "plain", None, "its tasks have no accuracy in common; import each by itself"),
    ],
)
def test_what_has_no_one_accuracy_is_refused(imported, path, scorer, problem):
    with pytest.raises(InputError, match=problem):
        imported(path, scorer=scorer)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"doc_id": 0}, "line 3: doc_id 0 comes again"),
        ({"doc": 4}, "line 3: doc: "),
        ({"arguments": [[]]}, "line 3: its arguments and filtered_resps do not fit"),
        ({"filtered_resps": [["high", "False"]] * 3}, "line 3: its arguments and filtered_resps do not fit"),
        ({"acc": 0.5}, "acc is 0.5 on line 3. --scorer can be acc_norm"),
    ],
)
def test_a_bad_line_is_named(imported, tmp_path, change, problem):
    lines = lines_of("facts")
    lines[2] |= change
    with pytest.raises(InputError, match=problem):
        imported(write(tmp_path / "a.jsonl", lines))


@pytest.mark.slow
def test_a_choices_probability_is_its_share_of_the_likelihood(bve, tmp_path):
    line = {
        "doc_id": 0,
        "doc": {"question": "Q"},
        "target": "1",
        "acc": 1.0,
        "metrics": ["acc"],
        "filter": "none",
    }
    line["arguments"] = {
        f"gen_args_{n}": {"arg_0": "Q", "arg_1": f" {text}"} for n, text in enumerate(["up", "down"])
    }
    line["filtered_resps"] = [[str(math.log(chance) - 900), "False"] for chance in (0.1, 0.3)]
    line["resps"] = [[weighed] for weighed in line["filtered_resps"]]
    bve("import", write(tmp_path / "samples_t_2026-01-01T00-00-00.jsonl", [line]))
    assert list(bve_core.trials()["probability"]) == pytest.approx([0.75])
