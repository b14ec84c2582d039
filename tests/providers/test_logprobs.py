import math

import pytest

import bve_core
from bve_core.answers.number import NumberKind
from bve_core.answers.reading import read_reply
from bve_core.answers.text import TextKind
from bve_core.providers.logprobs import packed, probability_of
from bve_core.records import Reply, Request
from support.server import Scripted, logprobs
from support.tasks import sums

NUMBER, TEXT = NumberKind(None), TextKind()
FOX = "🦊".encode()


def probability(text, tokens, kind=NUMBER, thinking=None):
    """A bare token has the probability 0.9."""
    sent = logprobs([token if isinstance(token, tuple) else (token, 0.9) for token in tokens])
    weights = packed(text, sent, after_thinking=bool(thinking))
    reply = Reply(text=text, thinking=thinking, stop_reason="stop", logprobs=weights)
    return probability_of(reply, read_reply(reply, kind).answer.span)


@pytest.mark.parametrize(
    ("text", "tokens", "expected"),
    [
        ("12 it is. Answer: 12.", ["12", " it is.", " Answer:", (" 1", 0.5), ("2", 0.4), "."], 0.2),
        ("Answer: 12.\n", ["Answer", (": 12.\n", 0.3), "<|im_end|>", ""], 0.3),
        ("3×4 🦊 Answer: 12", ["3×4 ", FOX[:1], FOX[1:], " Answer: ", ("12", 0.3)], 0.3),
        ("🦊 Answer: 12", ["\ufffd", "\ufffd", " Answer: ", ("12", 0.3)], 0.3),
        ("Answer: 12\n🦊", ["Answer: ", ("12", 0.3), "\n", "\ufffd", "\ufffd"], 0.3),
        ('{"why": "é 7", "answer": 7}', ['{"why": "é', " 7", '", "answer":', (" 7", 0.3), "}"], 0.3),
        ("<think>7?</think>7", ["<think>", "7", "?", "</think>", ("7", 0.3)], 0.3),
        ("7", [("\n7", 0.3), "\n"], 0.3),
        ("7", [("7", 0.3), "\n", "Q:"], 0.3),
        ("-" * 600 + "\nAnswer: 7", ["-" * 600, "\nAnswer:", (" 7", 0.3)], 0.3),
        ("Answer: 12", ["Answer: ", "1"], None),
        ("Answer: 12", ["token_id:5", "token_id:6"], None),
    ],
)
def test_the_probability_is_that_of_the_answers_tokens(text, tokens, expected):
    assert probability(text, tokens) == (expected and pytest.approx(expected, rel=1e-3))


def test_thinking_is_not_taken_for_the_answer():
    tokens = ["7", " or 8", "</think>", ("\n7", 0.3)]
    assert probability("7", tokens, thinking="7 or 8") == pytest.approx(0.3, rel=1e-3)
    assert probability("7", tokens[:2], thinking="7 or 8") is None


@pytest.mark.parametrize("parts", [(FOX[:3], FOX[3:]), ("", FOX)])
def test_each_part_of_a_character_counts(parts):
    tokens = ["Answer: ", (parts[0], 0.5), (parts[1], 0.4)]
    assert probability("Answer: 🦊", tokens, TEXT) == pytest.approx(0.2, rel=1e-3)


def test_near_certainties_keep_their_order():
    assert probability("7", [("7", 0.99999)]) < probability("7", [("7", 0.999999)]) < 1


@pytest.mark.parametrize(
    ("logprob", "expected"),
    [(-math.inf, 0), (-1e9, 0), (1e-9, 1), (None, None), (math.nan, None), ("x", None)],
)
def test_odd_values(logprob, expected):
    sent = {"content": [{"token": "7", "bytes": None, "logprob": logprob}]}
    assert (
        probability_of(Reply(text="7", logprobs=packed("7", sent, after_thinking=False)), (0, 1)) == expected
    )


@pytest.mark.parametrize("sent", [None, [], "7", {"content": None}, {"content": [7]}, {"tokens": ["7"]}])
def test_another_shape_is_no_error(sent):
    assert packed("7", sent, after_thinking=False) is None


def test_a_text_that_was_changed_since_has_none():
    weights = packed(
        "secret-key-123 7", logprobs([("secret-key-123", 0.9), (" 7", 0.3)]), after_thinking=False
    )
    assert probability_of(Reply(text="[hidden] 7", logprobs=weights), (9, 10)) is None


def test_a_token_takes_four_characters():
    assert len(packed(" word" * 1000, logprobs([(" word", 0.3)] * 1000), after_thinking=False)) == 4000


def test_asking_changes_no_hash():
    assert Request.of("Go.", wants_logprobs=True).hash == Request.of("Go.").hash


@pytest.fixture
def asked(bve, server, tmp_path, quick_retries):
    """Whether each request of six trials had the field, on a server that may answer it with an error."""

    def run(error=lambda: None, keys="", code=0):
        reply = Scripted("4", tokens=[("4", 0.5)])
        server.script = lambda request: ("logprobs" in request.body and error()) or reply
        where = ["--model", "openai/m", "--base-url", server.url("openai"), "--concurrency", 1]
        bve("run", "--cases", sums(tmp_path, keys), "--mode", "m", "--repeats", 3, *where, code=code)
        return ["logprobs" in request.body for request in server.requests]

    return run


@pytest.mark.slow
def test_they_are_asked_for_and_outlive_rescoring(asked, bve):
    assert asked() == [True] * 6
    bve("rescore")
    assert list(bve_core.trials()["probability"]) == pytest.approx([0.5] * 6, rel=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("status", [400, 403, 500])
def test_a_refusal_by_name_costs_one_request(asked, counts, status):
    assert asked(lambda: Scripted("Logprobs are not allowed.", status=status)) == [True] + [False] * 6
    assert counts() == {"answered": 6}


@pytest.mark.slow
@pytest.mark.parametrize("status", [422, 500])
def test_an_unexplained_refusal_fails_no_trial(asked, counts, status):
    assert sum(asked(lambda: Scripted("Something is wrong.", status=status))) <= 3
    assert counts() == {"answered": 6}


@pytest.mark.slow
def test_a_passing_error_does_not_end_the_asking(asked):
    errors = [Scripted("Restarting.", status=502)]
    assert asked(lambda: errors and errors.pop()) == [True, False, False, True, True, True, True]


@pytest.mark.slow
def test_a_mode_can_forbid_them(asked):
    assert asked(keys="params = { logprobs = false }") == [False] * 6


@pytest.mark.slow
def test_a_mode_can_insist_on_them(asked):
    refusal = Scripted("logprobs is not supported", status=400)
    assert asked(lambda: refusal, "params = { logprobs = true }", code=2) == [True]
