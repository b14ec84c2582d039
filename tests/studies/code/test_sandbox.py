import asyncio
import json
import socket
import sys
from pathlib import Path

import pytest

from bve_core.errors import InputError
from bve_core.studies.code.backends import IMAGE, Limits, installed
from bve_core.studies.code.jobs import Job
from bve_core.studies.code.sandbox import Sandbox, find_sandbox

pytestmark = pytest.mark.slow


@pytest.fixture
def sandbox(bubblewrap):
    return Sandbox(next(installed()), Limits(cpu_seconds=1))


def printed(sandbox, code):
    return sandbox.run(Job(code=code)).executions[0].output.strip()


def fake(folder, name, body):
    (folder / name).write_text(f"#!{sys.executable}\nimport json, sys\n{body}\n")
    (folder / name).chmod(0o755)


def test_files_and_environment_are_out_of_sight(sandbox, tmp_path, monkeypatch):
    monkeypatch.setenv("MADE_BY_THE_TEST", "1")
    (tmp_path / "mine.txt").write_text("private")
    paths = [str(tmp_path / "mine.txt"), str(Path(__file__))]
    code = f"import os\nprint([os.path.exists(path) for path in {paths}], dict(os.environ))"
    assert printed(sandbox, code) == "[False, False] {}"


def test_a_loopback_listener_is_out_of_reach(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = f"import socket\nsocket.socket().connect({listener.getsockname()})"
        assert "ConnectionRefusedError" in printed(sandbox, code)


def test_processes_are_limited(sandbox):
    code = """
import os, time
try:
    for started in range(30):
        if os.fork() == 0:
            time.sleep(30)
            os._exit(0)
finally:
    print(started)
"""
    assert 0 < int(printed(sandbox, code).split()[0]) < sandbox.limits.processes


def test_memory_is_limited(sandbox):
    assert "MemoryError" in printed(sandbox, "bytearray(600_000_000)")


def test_only_tmp_is_writable_and_it_is_bounded(sandbox):
    code = "for name in range(30):\n    open(f'/tmp/{name}', 'wb').write(bytes(1_000_000))"
    assert "No space left" in printed(sandbox, code)
    for folder in ("", "/dev", "/dev/shm"):
        assert "Read-only" in printed(sandbox, f"open('{folder}/new', 'w')")


def test_output_is_limited(sandbox):
    (execution,) = sandbox.run(Job(code="while True: print('x' * 99)")).executions
    assert (execution.ending, len(execution.output)) == ("too_large", 4000)


def test_a_hanging_test_hides_no_other(sandbox):
    job = Job(code="def f(x):\n    while x: pass", function="f", calls=("f(0)", "f(1)", "f(0)"))
    assert [run.ending for run in sandbox.run(job).executions] == ["exited", "timed_out", "exited"]


def test_sleeping_times_out_and_two_time_outs_end_the_job(sandbox):
    sandbox.limits = Limits(wall_seconds=0.7)
    job = Job(code="import time\ndef f(): time.sleep(99)", function="f", calls=("f()",) * 3)
    assert [run.ending for run in sandbox.run(job).executions] == ["timed_out", "timed_out", "not_run"]


def test_a_cancelled_job_frees_its_slot(sandbox):
    async def scenario():
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(sandbox(Job(code="import time; time.sleep(99)").request()), 0.3)
        return await sandbox(Job(code="print(6 * 7)").request())

    assert "42" in asyncio.run(scenario()).text


def test_no_sandbox_refuses_unless_the_flag_is_given(programs):
    with pytest.raises(InputError, match=r"Install bubblewrap.*Docker or Podman.*--unsafe-no-sandbox"):
        find_sandbox()
    report = find_sandbox(allow_unsafe=True).run(Job(code="print(1)"))
    assert (report.sandbox, report.executions[0].output) == ("none", "1\n")


def test_the_flag_does_not_turn_a_working_sandbox_off(bubblewrap):
    assert find_sandbox(allow_unsafe=True).backend.name == "bubblewrap"


def test_a_sandbox_that_cannot_start_is_an_error_and_no_result(programs):
    fake(programs, "bwrap", "sys.exit('bwrap: no permission to create a namespace')")
    with pytest.raises(InputError, match="no permission to create a namespace"):
        find_sandbox()
    with pytest.raises(InputError, match=r"sandbox \(bubblewrap\) failed"):
        asyncio.run(Sandbox(next(installed()), Limits())(Job(code="").request()))


@pytest.mark.parametrize("engine", ["docker", "podman"])
def test_the_container_command_line(programs, engine):
    log = programs / "arguments.json"
    answer = 'print(json.dumps([{"ending": "exited", "output": "ready"}]))'
    fake(programs, engine, f"json.load(sys.stdin); json.dump(sys.argv, open({str(log)!r}, 'w')); {answer}")
    assert find_sandbox().backend.name == engine
    arguments = json.loads(log.read_text())
    options = set(arguments[: arguments.index(IMAGE)])
    assert {"--network=none", "--read-only", "--cap-drop=ALL", "--user=65534:65534", "--rm"} <= options
    assert {"--pids-limit=9", "--memory=640000000", "--pull=never"} <= options
    assert not any(option.startswith(("-v", "--volume", "--mount")) for option in options)


def test_an_engine_that_does_not_limit_processes_is_refused(programs):
    fake(
        programs, "podman", 'print(json.dumps([{"ending": "exited", "output": "processes are not limited"}]))'
    )
    with pytest.raises(InputError, match="processes are not limited"):
        find_sandbox()
