import json
import signal
import subprocess
import sys
import threading

import pytest

from bve_core.runner.state import RunState
from bve_core.store.database import Database
from bve_core.store.results import Results
from support.server import Scripted, answer

pytestmark = pytest.mark.slow


def start(arguments, **options):
    return subprocess.Popen(
        [sys.executable, "-m", "bve_core.cli", *arguments], stderr=subprocess.PIPE, text=True, **options
    )


@pytest.fixture
def stall(server):
    """After five replies the server goes quiet. Yields the event of that moment."""
    stalled, released = threading.Event(), threading.Event()

    def script(request):
        if len(server.requests) == 6:
            stalled.set()
            released.wait(120)
        return answer()

    server.script = script
    yield stalled
    released.set()


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_run_keeps_its_trials_and_repeats_only_the_call_in_flight(
    run, run_arguments, server, counts, stall, stop, code
):
    flags = ("--repeats", 3, "--concurrency", 1, "--name", "a")
    with start(
        run_arguments(*flags), preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        try:
            assert stall.wait(120)
            assert counts() == {"answered": 5, "pending": 7}, "results can be read while the run writes"
            assert "in use" in run(*flags, "--resume", code=2).err
        finally:
            process.send_signal(stop)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == code
    run(*flags, "--resume")
    assert (counts(), len(server.requests)) == ({"answered": 12}, 13)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_call_in_flight_when_a_run_stops_counts_toward_its_budget(run, run_arguments, server, stall, stop):
    flags = ("--repeats", 3, "--concurrency", 1, "--name", "a")
    with start(
        run_arguments(*flags, "--budget", 0.18),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert stall.wait(120)
        finally:
            process.send_signal(stop)
        assert "Traceback" not in process.communicate()[1]
    assert "may have cost $0.16 more" in run(*flags, "--resume").err
    assert len(server.requests) == 6
    run(*flags, "--resume", "--budget", 1)
    state = RunState.read(Results.default().get("a"))
    assert (state.open_count(), state.unaccounted) == (0, pytest.approx(0.163, abs=0.002))


def test_resuming_replaces_only_failures(run, bve, server, counts):
    server.script = lambda request: Scripted(status=400) if "Layout 0." in request.prompt else "no idea"
    run("--name", "a", code=1)
    assert "--resume" in run("--name", "a", code=2).err
    assert "--base-url" in bve("run", "--name", "a", "--resume", "--yes", code=2).err
    server.script = lambda request: answer()
    bve("run", "--name", "a", "--resume", "--yes", "--base-url", server.url())
    assert (counts(), len(server.requests)) == ({"answered": 1, "malformed": 3}, 5)


def test_resuming_after_the_corpus_changed_is_refused(run, bve, server, corpus):
    run("--name", "a")
    path = corpus / "case_002" / "contract.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"notes": "Edited."}))
    assert "case_002" in run("--name", "a", "--resume", code=2).err
    assert "case_002" in bve("run", "--name", "a", "--resume", "--base-url", server.url(), code=2).err


@pytest.mark.parametrize(("name", "changed"), [("FREE", "Decide."), ("_CASE", "Another layout.")])
def test_resuming_after_the_prompt_changed_is_refused(run, monkeypatch, name, changed):
    run("--name", "a")
    monkeypatch.setattr(f"bve_core.studies.ab.study.{name}", changed)
    assert "the prompt changed" in run("--name", "a", "--resume", code=2).err


def test_resuming_with_other_settings_is_refused(run):
    run("--name", "a")
    assert "settings" in run("--name", "a", "--resume", "--max-tokens", 9, code=2).err
    assert "repeats" in run("--name", "a", "--resume", "--repeats", 2, code=2).err


def test_a_torn_line_loses_nothing_that_was_recorded(run, server, results, counts):
    run("--name", "a", "--concurrency", 1)
    [journal] = results.glob("runs/*.jsonl")
    journal.write_bytes(journal.read_bytes()[:-20])
    assert counts() == {"answered": 3, "pending": 1}
    run("--name", "a", "--resume")
    assert (counts(), len(server.requests)) == ({"answered": 4}, 4)
    assert all(json.loads(line) for line in journal.read_text().splitlines())


def test_a_full_disk_stops_the_run_and_loses_nothing(run, run_arguments, server, counts):
    resource = pytest.importorskip("resource")
    flags = ("--repeats", 20, "--concurrency", 1, "--name", "a")
    process = start(
        run_arguments(*flags), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000,) * 2)
    )
    said = process.communicate()[1]
    assert process.returncode == 2 and "cannot be written" in said and "Traceback" not in said
    assert counts().keys() == {"answered", "pending"}
    run(*flags, "--resume")
    assert counts() == {"answered": 80}
    assert len(server.requests) <= 81


def test_two_runs_at_once(run_arguments, counts):
    processes = [start(run_arguments("--repeats", 10, provider="openai")) for _ in range(2)]
    assert all("40 answered" in process.communicate()[1] for process in processes)
    assert counts() == {"answered": 80}


def test_rescoring_uses_stored_replies_and_appends_only_changes(run, bve, server, results, monkeypatch):
    server.script = lambda request: answer("ship", confidence=0.6)
    run()
    [journal] = results.glob("runs/*.jsonl")
    before = journal.read_bytes()
    assert "0 changed" in bve("rescore").err
    monkeypatch.setattr("bve_core.studies.tasks.scoring.FALSE_CONFIDENCE", 0.5)
    assert "3 changed" in bve("rescore").err
    assert journal.read_bytes().startswith(before) and len(server.requests) == 4
    assert len(Database().rows("SELECT * FROM trials WHERE has_tag(tags, 'false_confidence')")) == 3
