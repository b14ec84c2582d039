import pytest

from bve_core.store.database import Database
from support.server import Scripted, answer, sent_as

pytestmark = pytest.mark.slow


def error(message, **fields):
    return {"error": {"message": message, **fields}}


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
@pytest.mark.parametrize("reason", ["abort", "aborted", "insufficient_system_resource"])
def test_a_reply_that_the_server_broke_off_is_retried_and_never_scored(run, server, counts, provider, reason):
    server.script = lambda request: Scripted('{"verd', reason)
    run("--limit", 1, provider=provider, code=1)
    assert counts() == {"failed": 1}
    assert Database().rows("SELECT sum(output_tokens) AS tokens FROM calls") == [{"tokens": 5 * 50}]


def test_a_stored_reply_that_was_broken_off_is_rescored_and_asked_again(
    run, bve, server, counts, monkeypatch
):
    server.script = lambda request: Scripted('{"verd', "abort") if len(server.requests) == 1 else answer()
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr("bve_core.providers.base.was_broken_off", lambda reason: False)
        run("--name", "a", provider="openai")
    bve("rescore")
    assert counts() == {"answered": 3, "failed": 1}
    run("--name", "a", "--resume", provider="openai")
    assert "0 changed" in bve("rescore").err
    assert (counts(), len(server.requests)) == ({"answered": 4}, 5)


@pytest.mark.parametrize(
    ("provider", "status", "body", "said"),
    [
        ("openai", 429, error("See your plan.", type="insufficient_quota"), "no credit"),
        ("openai", 429, error("Stopped.", code="project_spend_limit_exceeded"), "no credit"),
        ("openai", 200, error("Add credits.", code=402), "no credit"),
        (
            "anthropic",
            429,
            error("No.", details={"error_code": "enforced_spend_limit_reached"}),
            "spend limit",
        ),
        (
            "anthropic",
            400,
            error("You have reached your specified workspace API usage limits."),
            "spend limit",
        ),
        ("anthropic", 400, error("`temperature` is deprecated for this model."), "refuses --temperature"),
        ("openai", 400, error("Unsupported value: 0.", param="temperature"), "refuses --temperature"),
        ("openai", 400, error("This response_format type is unavailable."), "refuses --enforce-schema"),
        ("openai", 400, [error("API key not valid.", status="INVALID_ARGUMENT")], "--key-env"),
    ],
)
def test_what_no_call_can_get_past_stops_the_run(run, server, provider, status, body, said):
    server.script = lambda request: sent_as(body, status)
    flags = ("--temperature", 0, "--enforce-schema", "--concurrency", 1)
    assert said in run(*flags, provider=provider, code=2).err
    assert len(server.requests) == 1


def test_a_quota_for_the_minute_is_only_a_wait(run, server, counts):
    limited = sent_as([error("You exceeded your current quota.", status="RESOURCE_EXHAUSTED")], 429)
    server.script = lambda request: limited if len(server.requests) == 1 else answer()
    run("--limit", 1, provider="openai")
    assert counts() == {"answered": 1}


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (400, [error("The real cause.", code=400)]),
        (400, error("Provider returned error", metadata={"raw": "The real cause."})),
        (200, error("Provider returned error", code=400, metadata={"raw": "The real cause."})),
        (400, {"error": "The real cause."}),
        (422, {"detail": [{"msg": "The real cause."}]}),
        (400, "The real cause."),
    ],
)
def test_the_servers_reason_is_kept_in_any_shape(run, server, status, body):
    server.script = lambda request: sent_as(body, status)
    assert "The real cause." in run("--limit", 1, provider="openai", code=1).err
    [call] = Database().rows("SELECT error FROM calls")
    assert "The real cause." in call["error"]
