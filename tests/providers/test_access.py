import json
import shlex

import pytest

import bve_core
from bve_core.errors import InputError
from bve_core.providers.access import Access
from bve_core.records import Arm, CorpusInfo, Mode, Run
from bve_core.store.results import Results
from support.server import Scripted, answer

both = pytest.mark.parametrize("provider", ["anthropic", "openai"])
slow = pytest.mark.slow


@pytest.fixture(autouse=True)
def account(results, monkeypatch):
    for name in ("API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        for vendor in ("OPENAI", "ANTHROPIC"):
            monkeypatch.setenv(f"{vendor}_{name}", f"vendors-{name}")
    monkeypatch.setenv("DESK_KEY", "the-desk-key")


@pytest.fixture
def ask(bve, corpus, quick_retries):
    def run(*flags, code=0):
        return bve("run", "--cases", corpus, "--mode", "free", "--limit", 1, "--yes", *flags, code=code)

    return run


def endpoint(name, url, model, key_env=None):
    key = f'key_env = "{key_env}"' if key_env else ""
    return f'[endpoints.{name}]\nbase_url = "{url}"\nmodels = ["{model}"]\n{key}\n'


def keys_sent(server):
    return [request.headers["authorization"].removeprefix("Bearer ") for request in server.requests]


def stored_run(obtained, models=("openai/m",), **fields):
    arms = tuple(Arm(model=model, mode=Mode(name="free")) for model in models)
    corpus = CorpusInfo(name="c", study="verdicts")
    return Run(id="1", name="a", created="", corpus=corpus, arms=arms, planned=1, obtained=obtained, **fields)


@slow
@both
@pytest.mark.parametrize(("flags", "key"), [([], "none"), (["--key-env", "DESK_KEY"], "the-desk-key")])
def test_another_server_gets_only_the_key_named_for_it(run, server, monkeypatch, provider, flags, key):
    headers = "X-Gateway: vendors-token\nAuthorization: Bearer vendors-token"
    monkeypatch.setenv(f"{provider.upper()}_CUSTOM_HEADERS", headers)
    run("--limit", 1, *flags, provider=provider)
    assert keys_sent(server) == [key]
    assert "vendors" not in json.dumps(server.requests[0].headers)


@slow
@both
def test_the_sdks_own_variable_gets_the_vendors_key_and_no_other_address_does(
    ask, server, other_server, monkeypatch, provider
):
    monkeypatch.setenv(f"{provider.upper()}_BASE_URL", server.url(provider) + "/")
    ask("--model", f"{provider}/m", "--name", "a")
    ask("--model", f"{provider}/m", "--base-url", other_server.url(provider))
    assert (keys_sent(server), keys_sent(other_server)) == (["vendors-API_KEY"], ["none"])
    assert Results.default().get("a").run.base_url == server.url(provider)


@pytest.mark.parametrize(
    ("url", "key_name"),
    [
        (None, "OPENAI_API_KEY"),
        ("https://API.openai.com/v1/", "OPENAI_API_KEY"),
        ("https://eu.api.openai.com/v1", "OPENAI_API_KEY"),
        ("http://api.openai.com/v1", None),
        ("https://myapi.openai.com/v1", None),
        ("https://api.openai.com.example/v1", None),
        ("https://api.openai.com@proxy.example/v1", None),
        ("https://api.anthropic.com", None),
    ],
)
def test_which_addresses_are_the_vendors(url, key_name):
    assert Access(base_url=url).server_for("openai/m").key_name == key_name


@slow
def test_endpoints_serve_the_command_line_each_with_its_key(ask, bve, server, other_server, configure):
    here, there = server.url("openai"), other_server.url()
    configure(endpoint("desk", here, "openai/a", "DESK_KEY") + endpoint("lab", there, "anthropic/b"))
    other_server.script = lambda request: Scripted(status=400)
    said = ask("--model", "openai/a", "--model", "anthropic/b", "--name", "a", code=1).err
    assert "--base-url" not in said
    other_server.script = lambda request: answer()
    bve("run", "--name", "a", "--resume", "--yes")
    ask("--model", "openai/unlisted", "--base-url", here)
    assert (keys_sent(server), keys_sent(other_server)) == (["the-desk-key"] * 2, ["none"] * 2)
    stored = Results.default().get("a").run
    assert [stored.server_of(model) for model in stored.called_models] == [here, there]
    ask("--model", "anthropic/b")
    assert [row["planned"] for row in bve("report", "--json", "--model", "anthropic/b").json()] == [2]


@slow
def test_a_model_on_two_endpoints_must_be_chosen(ask, bve, server, other_server, configure):
    urls = {"desk": server.url("openai"), "lab": other_server.url("openai")}
    configure("".join(endpoint(name, url, "openai/a") for name, url in urls.items()))
    assert "desk and lab" in ask("--model", "openai/a", code=2).err
    other_server.script = lambda request: Scripted("Too long.", status=400)
    ask("--model", "openai/a", "--base-url", "lab", "--name", "a", code=1)
    ask("--model", "openai/a", "--name", "a", "--resume", code=1)
    assert (len(server.requests), len(other_server.requests)) == (0, 2)


def test_an_empty_address_is_refused(configure):
    with pytest.raises(InputError, match="not an address"):
        Access(base_url="").server_for("openai/m")
    configure(endpoint("desk", "", "openai/m"))
    with pytest.raises(InputError, match=r"endpoints\.desk\.base_url"):
        Access().server_for("openai/m")


def test_one_named_key_does_not_go_to_two_vendors():
    with pytest.raises(InputError, match="several servers"):
        Access(key_env="DESK_KEY").settled(["openai/a", "anthropic/b"])


@pytest.mark.parametrize(("given", "is_shown"), [("LAB_KEY", True), ("gsk_pastedInPlaceOfAName", False)])
def test_a_missing_key_is_refused_without_showing_a_pasted_one(run, server, given, is_shown):
    assert (given in run("--key-env", given, code=2).err) == is_shown
    assert not server.requests


@slow
def test_a_named_key_is_stored_nowhere(corpus, server, results):
    server.script = lambda request: answer(rationale="You sent the-desk-key on 2024-10-21.")
    url = server.url("openai") + "?api-version=2024-10-21"
    trials = bve_core.run(corpus, model="openai/m", mode="free", base_url=url, key_env="DESK_KEY", limit=1)
    assert (keys_sent(server), list(trials.rationale)) == (
        ["the-desk-key"],
        ["You sent [hidden] on 2024-10-21."],
    )
    assert not any(b"the-desk-key" in path.read_bytes() for path in results.glob("runs/*.jsonl"))


@slow
@pytest.mark.parametrize(("provider", "path"), [("openai", "chat/completions"), ("anthropic", "messages")])
def test_a_query_follows_the_path(ask, server, provider, path):
    ask("--model", f"{provider}/m", "--base-url", server.url(provider) + "?api-version=2&team=a%26b")
    assert server.requests[0].path == f"/v1/{path}?api-version=2&team=a%26b"


@pytest.mark.parametrize("header", [{}, {"base_url": "http://127.0.0.1:1/v1"}])
def test_a_run_begun_elsewhere_never_resumes_at_the_vendor(monkeypatch, header):
    run = stored_run("Live calls to http://127.0.0.1:1/v1.", **header)
    for access in (Access(), Access(base_url="https://api.openai.com/v1")):
        with pytest.raises(InputError, match=r"ran against http://127\.0\.0\.1:1/v1"):
            access.resuming(run)
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:2/v1")
    with pytest.raises(InputError, match="ran against"):
        Access().resuming(run)
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1/")
    assert Access().resuming(run).chosen["openai/m"].key_name == "OPENAI_API_KEY"


def test_a_run_begun_at_the_vendor_stays_there(monkeypatch, configure):
    run = stored_run("Live calls to the openai API.")
    configure(endpoint("desk", "http://127.0.0.1:1/v1", "openai/m"))
    assert Access().resuming(run).chosen["openai/m"].address is None
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")
    with pytest.raises(InputError, match="Unset OPENAI_BASE_URL"):
        Access().resuming(run)


def test_an_early_journal_names_each_providers_server_in_words():
    obtained = "Computed by a fixed rule, with no model. Live calls to the anthropic API. Live calls to http://a.b/v1."
    models = ("rule/threshold", "anthropic/a", "openai/b", "openai/c")
    assert list(map(stored_run(obtained, models).server_of, models)) == [None, None, *["http://a.b/v1"] * 2]


@slow
@pytest.mark.parametrize("by_variable", [True, False])
def test_a_run_resumes_as_printed_with_its_key_and_never_with_another(
    ask, bve, server, monkeypatch, by_variable
):
    where = [] if by_variable else ["--base-url", server.url("openai")]
    if by_variable:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url("openai"))
    server.script = lambda request: Scripted("Too long.", status=400)
    said = ask("--model", "openai/m", "--key-env", "DESK_KEY", "--name", "Bo's run", *where, code=1).err
    server.script = lambda request: answer()
    assert "DESK_KEY" in bve("run", "--name", "Bo's run", "--resume", "--yes", *where, code=2).err
    bve(*shlex.split(said.partition("To go on: bve ")[2].splitlines()[0]))
    assert keys_sent(server) == ["the-desk-key"] * 2


def test_of_two_keys_for_one_address_a_run_keeps_its_own(monkeypatch, configure):
    url = "http://127.0.0.1:1/v1"
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    configure(endpoint("desk", url, "openai/other", "DESK_KEY"))
    for name in ("OPENAI_API_KEY", "DESK_KEY"):
        run = stored_run("", base_url=url, key_envs={"openai/m": name})
        assert Access().resuming(run).chosen["openai/m"].key_name == name


@pytest.mark.parametrize("url", ["http://me:secret@127.0.0.1:1/v1", "http://127.0.0.1:1/v1?key=secret"])
def test_a_printed_command_holds_no_secret(url):
    assert Access(base_url=url).flags() == ["--base-url", "URL"]
