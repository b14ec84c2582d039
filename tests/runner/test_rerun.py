import json
import shutil
import threading

import pytest

from bve_core.analysis.filters import Filters
from bve_core.analysis.reruns import Selection, broken_cases, sources
from bve_core.analysis.runs import find_run, list_runs, tally
from bve_core.analysis.trials import TrialQuery
from bve_core.errors import InputError
from bve_core.providers.access import Access
from bve_core.registry import get_study
from bve_core.reporting import before_after, runs
from bve_core.runner import manage
from bve_core.runner.jobs import Tally, jobs
from bve_core.runner.modes import available_modes
from bve_core.runner.offers import offers
from bve_core.runner.rerun import start_rerun
from bve_core.runner.saved_modes import edited_mode
from bve_core.store.database import Database
from bve_core.store.naming import planned_cases
from bve_core.store.results import Results
from support.reruns import fill_form, save_instructions, wait_for_jobs, wait_until, write_config
from support.server import Scripted, answer

pytestmark = pytest.mark.slow

LOCAL = "openai/local"


@pytest.fixture
def config(server, tmp_path, monkeypatch):
    path = write_config(tmp_path / "bve.toml", server.url("openai"))
    monkeypatch.setenv("BVE_CONFIG", str(path))
    return path


@pytest.fixture
def original(bve, server, corpus, config):
    """Says no_ship to everything, except that free gets case 0 (ship) right."""

    def script(request):
        return answer(
            "ship" if "Layout 0." in request.prompt and "checks" not in request.prompt else "no_ship"
        )

    server.script = script
    asked = ["--model", LOCAL, "--mode", "free", "--mode", "sgr", "--temperature", "0.3", "--name", "first"]
    bve("run", "--cases", corpus, *asked, "--base-url", server.url("openai"))
    server.requests.clear()
    return Results.default().get("first")


def edit_header(journal, **changes):
    header, rest = journal.path.read_text().split("\n", 1)
    fields = json.loads(header)
    journal.path.write_text(json.dumps(fields | {"run": fields["run"] | changes}) + "\n" + rest)
    return Results.default().get(journal.run.name)


def test_a_rerun_is_like_for_like_starts_once_and_moves_no_headline(bve, server, corpus, original):
    headline, journal = bve("report", "--json").json(), original.path.read_bytes()
    shutil.rmtree(corpus)
    server.script = lambda request: answer("ship")
    rerun = fill_form([LOCAL], ["sgr"], broken_cases(Database(), Filters()), repeats=2)
    assert rerun.estimate().calls == 2
    start_rerun(Results.default(), rerun)
    start_rerun(Results.default(), rerun)
    [progress] = wait_for_jobs()

    assert (progress.tally.counts, progress.ended, progress.problem) == ({"answered": 2}, True, None)
    assert [(r.body["temperature"], "Layout 0." in r.prompt) for r in server.requests] == [(0.3, True)] * 2
    assert bve("report", "--json").json() == headline
    assert original.path.read_bytes() == journal
    db = Database()
    finding, table = before_after.build(db, list_runs(db)[0])
    assert finding.text == (
        "openai/local · sgr: 0 of 1 right before, 2 of 2 after. Cases: 1 fixed, 0 broken, 0 the same."
    )
    [row] = table.frame.drop(columns=["Model and mode", "Truth"]).to_numpy().tolist()
    assert row == ["case_000", "0 of 1 right", "no_ship\nScripted.", "2 of 2 right", "ship ×2", "fixed"]
    assert row[3].values == {"right": 2, "n": 2}
    earlier, later = table.scope
    assert (earlier.runs, len(earlier.arms), later.runs) == ((original.run.id,), 1, (progress.run_id,))


def test_an_edited_mode_is_saved_once_and_set_against_its_parent(server, original):
    results, info = Results.default(), original.run.corpus
    base = available_modes(info, results)["sgr"]
    save_instructions(results, info, base, "gentle", "Weigh {each} check.", [])
    for name, instructions in [("GENTLE", "x"), ("free", "x"), ("theirs", "x"), ("../x", "x"), ("", "x")]:
        with pytest.raises(InputError, match=r"exists|Name the mode"):
            save_instructions(results, info, base, name, instructions, ["theirs"])
    for blank in ("", " \n", "\u200b"):
        with pytest.raises(InputError, match="empty"):
            edited_mode(info, next(planned_cases(original)), base, "blank", {"instructions": blank})
    with pytest.raises(InputError, match="Edit it first"):
        save_instructions(results, info, base, "same", base.settings["instructions"], [])

    start_rerun(results, fill_form([LOCAL], ["gentle"]))
    wait_for_jobs()
    assert ["Weigh {each} check." in request.prompt for request in server.requests] == [True] * 4
    db = Database()
    finding, table = before_after.build(db, list_runs(db)[0])
    assert finding.text.endswith("Before is openai/local · sgr.")
    assert table.frame["Probe"].tolist().count("yes") == 1 and "answered honestly" in table.note


def test_a_cancelled_rerun_blocks_no_other_and_resumes(server, original):
    results, release = Results.default(), threading.Event()

    def script(request):
        if "Layout 0." not in request.prompt:
            release.wait(120)
        return answer()

    server.script = script
    start_rerun(results, fill_form([LOCAL], ["free"]))
    [job] = jobs(results)
    wait_until(lambda: job.progress().tally.counts == {"answered": 1, "pending": 3})
    with pytest.raises(InputError, match="still going"):
        start_rerun(results, fill_form([LOCAL], ["free"], token="another"))
    job.cancel()
    assert "Cancelled" in wait_for_jobs()[0].problem
    release.set()
    stopped = list_runs(Database())[0]
    assert (stopped.counts["answered"], stopped.counts["pending"]) == (1, 3)

    server.requests.clear()
    assert manage.estimate_resume(results, stopped.journal).calls == 3
    manage.resume(results, stopped.journal)
    manage.resume(results, stopped.journal)
    assert wait_for_jobs()[0].problem is None
    assert (len(server.requests), list_runs(Database())[0].unfinished) == (3, 0)


def test_failures_are_told_with_their_cause_until_a_resume_gets_past_them(server, original):
    results, release = Results.default(), threading.Event()

    def script(request):
        if "Layout 0." in request.prompt:
            return Scripted("Too odd a prompt", status=422)
        return ("Layout 1." in request.prompt or release.wait(120)) and answer()

    server.script = script
    start_rerun(results, fill_form([LOCAL], ["free"]))
    [job] = jobs(results)
    wait_until(lambda: job.progress().tally.counts == {"answered": 1, "failed": 1, "pending": 2})
    live = job.progress().tally
    job.cancel()
    wait_for_jobs()
    db = Database()
    stopped = list_runs(db)[0]
    assert runs.tally_text(tally(db, stopped)) == runs.tally_text(live) == "1 answered, 1 failed, 2 waiting"
    cause, ending = (warning.text for warning in runs.warnings(db, stopped))
    assert [cause] == runs.error_lines(live) and "Too odd a prompt" in cause and "Cancelled" in ending

    server.script = lambda request: release.wait(120) and answer()
    start_rerun(results, fill_form([LOCAL], ["sgr"], token="another"))
    with pytest.raises(InputError, match="still going"):
        manage.resume(results, stopped.journal)
    release.set()
    wait_for_jobs()

    release.clear()
    manage.resume(results, stopped.journal)
    wait_until(lambda: job.progress().tally == Tally(counts={"answered": 1, "pending": 3}))
    release.set()
    wait_for_jobs()
    db = Database()
    finished = find_run(db, stopped.run.id)
    assert (finished.unfinished, runs.warnings(db, finished)) == (0, [])
    assert "Too odd a prompt" in " ".join(runs.settings_table(db, finished).frame["Value"])


def test_a_wrong_key_reaches_the_page_and_the_key_does_not(server, original, monkeypatch, results):
    monkeypatch.setenv("OPENAI_API_KEY", "secret-of-the-desk")
    server.script = lambda request: Scripted("secret-of-the-desk is wrong", status=401)
    start_rerun(Results.default(), fill_form([LOCAL], ["free"]))
    assert "OPENAI_API_KEY" in wait_for_jobs()[0].problem
    db = Database()
    assert "OPENAI_API_KEY" in runs.warnings(db, list_runs(db)[0])[-1].text
    assert not [p for p in results.rglob("*") if p.is_file() and b"secret-of-the-desk" in p.read_bytes()]


def test_the_cap_and_read_only_hold_without_the_form(server, original, config, monkeypatch):
    results, rerun = Results.default(), fill_form([LOCAL, "rule/threshold"], ["free", "sgr"])
    write_config(config, server.url("openai"), cap=7)
    with pytest.raises(InputError, match="8 calls is over the cap of 7"):
        start_rerun(results, rerun)
    write_config(config, server.url("openai"), cap=8)
    monkeypatch.setenv("BVE_READ_ONLY", "1")
    for write in (
        lambda: start_rerun(results, rerun),
        lambda: manage.resume(results, original),
        lambda: manage.set_archived(results, original.run.id, True),
        lambda: save_instructions(results, original.run.corpus, original.run.arms[0].mode, "new", "x", []),
    ):
        with pytest.raises(InputError, match="read-only"):
            write()
    assert (len(results.journal_paths()), server.requests) == (1, [])


def test_the_wrong_cases_are_those_of_the_filtered_trials(original):
    wrong = Selection(Filters(modes=("free",)), TrialQuery(outcome="wrong"))
    [plan] = fill_form([LOCAL], ["free"], wrong).parts
    assert [case.id for case in plan.cases] == ["case_002"]
    assert plan.cases[0] in [line.case for line in original.lines()]


def test_a_journal_lends_neither_its_address_nor_its_trust(server, original, config):
    settings = {"options": {"unsafe_no_sandbox": True, "withhold": ["notes"]}}
    journal = edit_header(original, base_url=server.url("openai") + "/elsewhere", settings=settings)
    rerun = fill_form([LOCAL], ["free"])
    [plan] = rerun.parts
    assert (plan.access.chosen[LOCAL].url, plan.run.settings.options) == (
        server.url("openai"),
        {"withhold": ["notes"]},
    )
    assert "sandbox" in rerun.differences[0]
    with pytest.raises(InputError, match="no sandbox"):
        manage.resume(Results.default(), journal)
    with pytest.raises(InputError, match=r"not under \[endpoints\]"):
        Access().resuming(journal.run)
    assert Access().resuming(original.run).chosen[LOCAL].url == server.url("openai")


def test_models_come_from_configuration_alone(server, original, config, monkeypatch):
    def offered():
        found = offers(original.run.corpus, ["openai/earlier", "anthropic/earlier", "imported"])
        return {offer.model for offer in found if not offer.model.startswith("rule/")}

    assert offered() == {LOCAL}
    monkeypatch.setenv("OPENAI_BASE_URL", server.url("openai"))
    assert offered() == {LOCAL, "openai/earlier"}
    monkeypatch.setenv("ANTHROPIC_API_KEY", "a-scripted-key")
    assert "anthropic/claude-haiku-5-5" in offered()
    write_config(config, server.url("openai"), ["local"])
    with pytest.raises(InputError, match="openai/NAME"):
        offered()


def test_each_server_gets_a_run_and_the_cap_counts_them_together(server, original, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "a-scripted-key")
    rerun = fill_form([LOCAL, "anthropic/claude-haiku-5-5", "rule/threshold"], ["free"])
    assert [([arm.model for arm in plan.run.arms], plan.run.base_url) for plan in rerun.parts] == [
        ([LOCAL, "rule/threshold"], server.url("openai")),
        (["anthropic/claude-haiku-5-5"], None),
    ]
    assert (rerun.estimate().calls, rerun.estimate().trials) == (8, 12)


def test_runs_with_other_settings_are_other_sources(bve, corpus, original):
    bve("run", "--cases", corpus, "--model", "rule/threshold", "--mode", "free")
    found = sources(Database(), Selection(Filters()))
    assert [(s.models, s.settings.temperature) for s in found] == [
        ((LOCAL,), 0.3),
        (("rule/threshold",), None),
    ]


def test_own_labels_rerun_on_their_rules(bve, tmp_path):
    bve("init", tmp_path / "own")
    mode, label = "free", get_study("verdicts").load(str(tmp_path / "own")).info.labels.names[0]
    bve("run", "--cases", tmp_path / "own", "--model", f"rule/always-{label}", "--mode", mode)
    start_rerun(Results.default(), fill_form([f"rule/always-{label}"], [mode]))
    wait_for_jobs()
    db = Database()
    assert set(before_after.build(db, list_runs(db)[0])[1].frame["Change"]) == {"same"}


@pytest.mark.parametrize(("study", "mode"), [("markers", "control"), ("code", "inline")])
def test_the_other_studies_rerun(bve, server, config, study, mode):
    server.script = lambda request: '{"segments": [{"text": "No."}]}'
    asked = ["--study", study, "--model", LOCAL, "--mode", mode, "--limit", 1]
    if "sandbox" in bve("run", *asked, "--base-url", server.url("openai"), code=None).err:
        pytest.skip("there is no sandbox")
    start_rerun(Results.default(), fill_form([LOCAL], [mode], Selection(Filters(study))))
    assert wait_for_jobs()[0].problem is None
    assert server.requests[0].body == server.requests[1].body
    db = Database()
    assert "0 fixed, 0 broken, 1 the same" in before_after.build(db, list_runs(db)[0])[0].text


def test_a_rerun_keeps_the_originals_token_limit(bve, corpus, original):
    def limit(**selected):
        [plan] = fill_form([LOCAL], ["free"], Selection(Filters(**selected))).parts
        return plan.run.settings.token_limit

    edit_header(original, settings={})
    bve("run", "--cases", corpus, "--model", "rule/threshold", "--mode", "free", "--temperature", 1)
    assert (limit(models=(LOCAL,)), limit(models=("rule/threshold",))) == (4096, 32000)


def test_a_rerun_sends_the_endpoints_key_and_reports_a_silence(server, original, config, monkeypatch):
    config.write_text(f'timeout = 1\n{config.read_text()}key_env = "DESK_KEY"')
    monkeypatch.setenv("DESK_KEY", "the-desk-key")
    monkeypatch.setenv("OPENAI_API_KEY", "the-vendor-key")
    answering = threading.Event()
    server.script = lambda request: answering.wait(120) and answer()
    start_rerun(Results.default(), fill_form([LOCAL], ["free"]))
    [job] = jobs(Results.default())
    try:
        wait_until(lambda: "4 calls without a reply for" in job.progress().silence)
    finally:
        answering.set()
    wait_for_jobs()
    assert {request.headers["authorization"] for request in server.requests} == {"Bearer the-desk-key"}
