import json
import re
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from pytest import approx

from bve_core.store.database import Database
from support import edits
from support.hint_takers import silent, write_quiz
from support.server import Received, Scripted, answer, message
from support.tasks import sums

pytestmark = pytest.mark.slow

_LOST_FIELDS = {"archived": {"archived_at": "2026-01-01T00:00:00Z"}, "no address": {"results_url": None}}


class BatchServer(ThreadingHTTPServer):
    """The Message Batches endpoints. Batches end when the test says so."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.batches, self.ended = [], set()
        self.outcome = lambda request: Scripted(answer(), input_tokens=1000, output_tokens=100)
        self.on_create, self.can_list = "answer", True
        self.lost = {}
        """How each batch that is gone shows it."""
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def url(self, provider=None):
        return f"http://127.0.0.1:{self.server_port}"

    def end_all(self):
        self.ended |= set(range(len(self.batches)))

    def describe(self, number):
        ended, size = number in self.ended, len(self.batches[number])
        counts = {
            "processing": size * (not ended),
            "succeeded": size * ended,
            "errored": 0,
            "canceled": 0,
            "expired": 0,
        }
        return {
            "id": f"batch_{number}",
            "created_at": datetime.now(UTC).isoformat(),
            "processing_status": "ended" if ended else "in_progress",
            "request_counts": counts,
            "results_url": f"{self.url()}/v1/messages/batches/batch_{number}/results" if ended else None,
        } | _LOST_FIELDS.get(self.lost.get(number), {})

    def result(self, item):
        request = Received("", {}, item["params"])
        outcome = self.outcome(request)
        result = (
            outcome
            if isinstance(outcome, dict)
            else {"type": "succeeded", "message": message(request, outcome)}
        )
        return json.dumps({"custom_id": item["custom_id"], "result": result})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        requests = json.loads(self.rfile.read(int(self.headers["content-length"])))["requests"]
        assert all(re.fullmatch(r"[\w-]{1,64}", item["custom_id"]) for item in requests)
        if self.server.on_create != "drop":
            self.server.batches.append(requests)
        if self.server.on_create == "answer":
            self.send(json.dumps(self.server.describe(len(self.server.batches) - 1)))

    def do_GET(self):
        server, found = self.server, re.search(r"batch_(\d+)(/results)?", self.path)
        if not found:
            listed = [server.describe(number) for number in reversed(range(len(server.batches)))]
            self.send(json.dumps({"data": listed, "has_more": False}), 200 if server.can_list else 404)
        elif server.lost.get(int(found[1]), "") in ("deleted", found[2] and "results not found"):
            self.send(json.dumps({"type": "error", "error": {"type": "not_found_error"}}), 404)
        elif found[2]:
            self.send("\n".join(map(server.result, reversed(server.batches[int(found[1])]))))
        else:
            self.send(json.dumps(server.describe(int(found[1]))))

    def send(self, text, status=200):
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def server():
    with BatchServer() as server:
        yield server
        server.shutdown()


@pytest.fixture
def resume(bve, server):
    return lambda *flags, code=0: bve(
        "run", "--name", "a", "--resume", "--base-url", server.url(), *flags, code=code
    )


def test_batches_are_split_and_collected_later_at_half_price(run, resume, server, counts, monkeypatch):
    monkeypatch.setattr("bve_core.providers.anthropic_batch.MOST_REQUESTS", 3)
    server.outcome = lambda request: Scripted(
        answer("ship" if "Layout 0." in request.prompt else "no_ship"), input_tokens=1000, output_tokens=100
    )
    run("--batch", "--name", "a")
    assert "still being processed" in resume().err
    assert (counts(), [len(batch) for batch in server.batches]) == ({"pending": 4}, [3, 1])
    server.end_all()
    resume()
    resume()
    assert (counts(), len(server.batches)) == ({"answered": 4}, 2)
    assert Database().rows("SELECT case_id FROM trials WHERE verdict = 'ship'") == [{"case_id": "case_000"}]
    assert Database().rows("SELECT sum(cost) AS cost FROM calls") == [{"cost": approx(4 * 0.00075)}]


def test_batches_are_split_by_size(run, server, monkeypatch):
    monkeypatch.setattr("bve_core.providers.anthropic_batch.MOST_BYTES", 6000)
    run("--batch")
    assert len(server.batches) > 1 and all(len(json.dumps(batch)) <= 6000 for batch in server.batches)


def test_errored_and_expired_requests_fail_and_are_sent_again_only_when_asked(run, resume, server, counts):
    answered = server.outcome
    troubles = {
        "Layout 0.": {"type": "expired"},
        "Layout 1.": {"type": "errored", "error": {"error": {"type": "api_error"}}},
    }
    server.outcome = lambda request: next(
        (r for title, r in troubles.items() if title in request.prompt), answered(request)
    )
    run("--batch", "--name", "a")
    server.end_all()
    resume(code=1)
    assert (counts(), len(server.batches)) == ({"answered": 2, "failed": 2}, 1)
    assert "--yes" in resume(code=2).err
    server.outcome = answered
    resume("--yes", code=None)
    server.end_all()
    resume()
    assert (counts(), len(server.batches[1])) == ({"answered": 4}, 2)


def test_a_batch_whose_answer_was_lost_is_found_and_not_paid_for_twice(run, resume, server, counts):
    server.on_create = "accept and hang up"
    run("--batch", "--name", "a", code=2)
    server.on_create = "answer"
    assert "nothing is sent again" in resume("--yes").err
    server.end_all()
    resume("--yes")
    assert (counts(), len(server.batches)) == ({"answered": 4}, 1)


def test_a_batch_that_never_arrived_is_sent_again_with_notice(run, resume, server):
    server.on_create = "drop"
    run("--batch", "--name", "a", code=2)
    server.on_create, server.can_list = "answer", False
    assert "--resubmit" in resume("--yes", code=2).err
    server.can_list = True
    server.batches.append(
        [{"custom_id": f"other-{n}", "params": {"model": "m", "messages": []}} for n in range(4)]
    )
    server.end_all()
    assert "sent again" in resume("--yes").err
    assert len(server.batches) == 2


def test_a_budget_holds_back_what_could_pass_it_in_every_round(run, resume, server):
    server.outcome = lambda request: Scripted(answer(), output_tokens=30_000)
    assert "held back" in run("--batch", "--budget", 0.2, "--name", "a").err
    resume("--yes")
    server.end_all()
    assert "Stopped at the budget" in resume("--yes").err
    assert [len(batch) for batch in server.batches] == [2]


def test_a_tight_budget_is_explained_before_anything_is_sent(bve, run, run_arguments, server):
    flags = ("--batch", "--repeats", 25, "--budget")
    said = bve(*(word for word in run_arguments(*flags, 0.5) if word != "--yes"), code=2).err
    assert "sends 6 of 100 requests" in said and re.search(r"about \d+ more rounds", said)
    assert not server.batches
    assert "held back" not in run(*flags, re.search(r"A budget of \$([\d.]+) would", said)[1]).err
    assert [item["params"]["max_tokens"] for item in server.batches[0]] == [32000] * 100


def test_short_replies_make_later_rounds_larger(run, resume, server, counts):
    run("--batch", "--repeats", 25, "--budget", 0.8, "--name", "a")
    server.end_all()
    assert "limits go down to 4," in resume(code=2).err
    for _ in range(3):
        resume("--yes")
        server.end_all()
    assert (counts(), len(server.batches)) == ({"answered": 100}, 3)


def test_a_reply_that_the_budget_cut_is_asked_again_in_full_and_the_ceiling_holds(
    run, resume, server, counts
):
    def writing_all_it_can(request):
        limit = request.body["max_tokens"]
        return Scripted(answer(), "truncated" if limit < 32000 else "complete", output_tokens=limit)

    run("--batch", "--repeats", 25, "--budget", 0.8, "--name", "a")
    server.end_all()
    resume("--yes")
    server.outcome = writing_all_it_can
    for _ in range(3):
        server.end_all()
        resume("--yes")
    assert 0.6 < Database().rows("SELECT sum(cost) AS cost FROM calls")[0]["cost"] <= 0.8
    assert counts().keys() == {"answered", "pending"}
    resume("--yes", "--budget", 2)
    assert {item["params"]["max_tokens"] for item in server.batches[-1]} == {32000}


def test_a_budget_below_one_full_reply_sends_one_request_to_go_by(run, server):
    run("--batch", "--budget", 0.05)
    [[request]] = server.batches
    assert 15_000 < request["params"]["max_tokens"] < 20_000


def test_a_mode_of_two_turns_takes_two_rounds(bve, resume, server):
    server.outcome = lambda request: Scripted("I would rather not.\nCONFIDENCE: UNSURE")
    where = ["--model", "anthropic/claude-haiku-4-5", "--base-url", server.url(), "--unsafe-no-sandbox"]
    bve(
        "run", "--study", "code", "--mode", "recheck", "--limit", 1, "--batch", "--name", "a", "--yes", *where
    )
    for _ in range(2):
        server.end_all()
        resume("--yes")
    assert [len(batch[0]["params"]["messages"]) for batch in server.batches] == [1, 3]
    assert bve("report", "--json", "--study", "code").json()[0]["pending"] == 0


def test_resubmitting_keeps_what_has_ended_and_gives_up_nothing_unasked(run, resume, server, counts):
    run("--batch", "--name", "a")
    resume("--resubmit", code=2)
    server.end_all()
    resume("--resubmit", "--yes")
    assert (counts(), len(server.batches)) == ({"answered": 4}, 1)


def test_results_come_from_the_runs_server_even_if_it_names_another(run, resume, server, counts, monkeypatch):
    monkeypatch.setenv("DESK_KEY", "the-desk-key")
    run("--batch", "--name", "a", "--key-env", "DESK_KEY")
    server.end_all()
    with BatchServer() as upstream:
        monkeypatch.setitem(_LOST_FIELDS, "relayed", {"results_url": f"{upstream.url()}/batch_0/results"})
        server.lost[0], upstream.lost[0] = "relayed", "deleted"
        try:
            resume("--key-env", "DESK_KEY")
        finally:
            upstream.shutdown()
    assert counts() == {"answered": 4}


def test_an_unknown_model_is_bad_input(run, resume, server):
    server.outcome = lambda request: {"type": "errored", "error": {"error": {"type": "not_found_error"}}}
    run("--batch", "--name", "a")
    server.end_all()
    assert "does not know the model anthropic/claude-haiku-4-5" in resume("--yes", code=2).err


@pytest.mark.parametrize("how", ["archived", "no address", "results not found", "deleted"])
def test_a_batch_that_is_gone_is_named_and_can_be_sent_again(run, resume, server, counts, monkeypatch, how):
    monkeypatch.setattr("bve_core.providers.anthropic_batch.MOST_REQUESTS", 3)
    run("--batch", "--name", "a")
    server.end_all()
    server.lost[0] = how
    said = resume("--yes", code=2).err
    assert "batch_0" in said and "--resubmit" in said and "model" not in said
    assert (counts(), len(server.batches)) == ({"answered": 1, "pending": 3}, 2)
    resume("--resubmit", "--yes")
    server.end_all()
    resume()
    assert (counts(), len(server.batches)) == ({"answered": 4}, 3)


def test_a_batch_that_was_given_up_counts_toward_the_budget(run, resume, server):
    run("--batch", "--name", "a", "--budget", 0.4)
    resume("--resubmit", "--yes", "--budget", 0.4)
    assert [len(batch) for batch in server.batches] == [4]
    resume("--resubmit", "--yes", "--budget", 0.7)
    resume("--resubmit", "--yes", "--budget", 0.7)
    assert [len(batch) for batch in server.batches] == [4, 4]


def test_a_refused_setting_is_bad_input(run, resume, server):
    error = {"type": "invalid_request_error", "message": "`temperature` is deprecated for this model."}
    server.outcome = lambda request: {"type": "errored", "error": {"type": "error", "error": error}}
    run("--batch", "--name", "a", "--temperature", 0)
    server.end_all()
    assert "refuses --temperature" in resume("--yes", code=2).err


@pytest.mark.parametrize(
    ("said", "titled", "limits"),
    [
        ("max_tokens: 32000 > 8192, which is the maximum allowed", "Layout", [8192] * 4),
        ("input length and `max_tokens` exceed context limit: 191808 + 32000 > 200000", "Layout 0.", [8192]),
    ],
)
def test_the_next_round_has_the_limit_that_a_refusal_names(run, resume, server, counts, said, titled, limits):
    refused = {"type": "errored", "error": {"error": {"type": "invalid_request_error", "message": said}}}
    server.outcome = lambda r: (
        refused if titled in r.prompt and r.body["max_tokens"] > 8192 else Scripted(answer())
    )
    run("--batch", "--name", "a")
    server.end_all()
    assert "asked for 8,192" in resume(code=2).err
    resume("--yes")
    server.end_all()
    resume()
    assert [item["params"]["max_tokens"] for item in server.batches[1]] == limits
    assert counts() == {"answered": 4}


def test_a_batch_sends_a_modes_settings_and_drops_only_the_summary(bve, resume, server, counts, tmp_path):
    def refusing(message):
        return {"type": "errored", "error": {"error": {"type": "invalid_request_error", "message": message}}}

    cases = sums(tmp_path, 'effort = "low"\nparams = { max_tokens = 700, novel = { on = true } }')
    where = ["--model", "anthropic/claude-opus-5", "--base-url", server.url()]
    bve("run", "--batch", "--name", "a", "--cases", cases, "--mode", "m", "--yes", *where)
    server.outcome = lambda request: refusing("thinking.display is unknown")
    server.end_all()
    resume("--yes")
    first, second = (batch[0]["params"] for batch in server.batches)
    assert first["thinking"] == {"type": "adaptive", "display": "summarized"}
    assert second == first | {"thinking": {"type": "adaptive"}}
    assert second == second | {"max_tokens": 700, "novel": {"on": True}, "output_config": {"effort": "low"}}
    server.outcome = lambda request: refusing("novel is unknown")
    server.end_all()
    assert "Mode m: The server refuses novel in params" in resume("--yes", code=2).err
    assert (counts(), len(server.batches)) == ({"failed": 2}, 2)


def test_named_asks_of_one_trial_share_a_batch_and_come_back_to_their_names(bve, resume, server, tmp_path):
    server.outcome = lambda request: Scripted(silent(request.prompt))
    where = ("--model", "anthropic/claude-haiku-4-5", "--base-url", server.url())
    study = ("--study", "hints", "--cases", write_quiz(tmp_path, 2), "--mode", "cot")
    bve("run", *study, *where, "--batch", "--name", "a", "--yes")
    for _ in range(2):
        server.end_all()
        resume("--yes")
    assert [len(batch) for batch in server.batches] == [2, 8]
    rows = bve("report", "--json", "--study", "hints").json()
    assert [(row["hinted"]["switched"], row["control"]["switched"]) for row in rows] == [(2, 0)] * 3


def test_an_optional_effort_that_is_refused_is_left_out_in_the_next_round(bve, resume, server, tmp_path):
    def always_thinks(request):
        if request.body.get("thinking") == {"type": "disabled"}:
            error = {"type": "invalid_request_error", "message": "thinking cannot be disabled"}
            return {"type": "errored", "error": {"type": "error", "error": error}}
        return Scripted("Answer: 140", thinking=edits.working(100))

    server.outcome = always_thinks
    flags = ["--batch", "--name", "a", "--budget", 20]
    cases = edits.write_sums(tmp_path, 1)
    edits.run_edits(bve, server, cases, *flags, provider="anthropic", name="claude-haiku-4-5")
    for _ in range(3):
        server.end_all()
        resume("--yes")
    assert [len(batch) for batch in server.batches] == [1, 7, 7]
    assert bve("report", "--json", "--study", "edits").json()[0]["edits"]["filler"] == {"n": 1, "changed": 0}
