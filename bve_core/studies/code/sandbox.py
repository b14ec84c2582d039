"""Finding a sandbox that works, and running jobs in it."""

import asyncio
import json
import os
import subprocess
import tempfile
from contextlib import suppress

from bve_core.errors import InputError
from bve_core.records import Reply, Request
from bve_core.studies.code.backends import IMAGE, NO_SANDBOX, Backend, Launch, Limits, installed
from bve_core.studies.code.jobs import Job, Report

_START_SECONDS = 60
_SELF_CHECK = """
import bisect, calendar, csv, heapq, math, os, time, unicodedata
started = 0
try:
    while started < {most}:
        if os.fork() == 0:
            time.sleep(60)
            os._exit(0)
        started += 1
    print("processes are not limited")
except BlockingIOError:
    print("ready")
"""


class Sandbox:
    """The instrument that answers the role `sandbox`. Its own failures raise InputError."""

    def __init__(self, backend: Backend, limits: Limits) -> None:
        self.backend = backend
        self.limits = limits
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self._slots = asyncio.Semaphore(cores or 1)

    async def __call__(self, request: Request) -> Reply:
        job = Job.model_validate(json.loads(request.text))
        async with self._slots:
            with _Started(self, job) as started:
                report = await asyncio.to_thread(started.report)
        return Reply(text=report.model_dump_json())

    def run(self, job: Job) -> Report:
        with _Started(self, job) as started:
            return started.report()

    def check(self) -> None:
        """Some engines accept a limit that they cannot enforce, so try it."""
        code = (
            _SELF_CHECK.format(most=self.limits.processes * 2) if self.backend.isolated else "print('ready')"
        )
        said = self.run(Job(code=code)).executions[0]
        if said.output.strip() != "ready":
            raise _broken(self.backend, said.output or said.ending)


def find_sandbox(*, allow_unsafe: bool = False, limits: Limits | None = None) -> Sandbox:
    """The first that passes its check. The unsafe flag matters only when none does."""
    problems = []
    for backend in [*installed(), *[NO_SANDBOX] * allow_unsafe]:
        sandbox = Sandbox(backend, limits or Limits())
        try:
            sandbox.check()
        except InputError as error:
            problems.append(str(error))
        else:
            return sandbox
    advice = (
        "The code study runs code that a model wrote, and found no working sandbox. Install bubblewrap "
        f"(`sudo apt install bubblewrap`), or install Docker or Podman and pull {IMAGE}."
    )
    if not allow_unsafe:
        advice += " To run that code with access to your files and network, pass --unsafe-no-sandbox."
    raise InputError("\n".join([advice, *problems]))


def _broken(backend: Backend, said: str) -> InputError:
    last_lines = " ".join(said.strip().splitlines()[-3:])[-400:]
    return InputError(f"The sandbox ({backend.name}) failed: {last_lines or 'it stopped without a report'}")


class _Started:
    """One harness process, which is gone when the block ends, also after Ctrl-C."""

    def __init__(self, sandbox: Sandbox, job: Job) -> None:
        self.backend, self.limits, self.job = sandbox.backend, sandbox.limits, job
        self.launch: Launch = self.backend.launch(self.limits)

    def __enter__(self) -> "_Started":
        self.folder = tempfile.TemporaryDirectory(prefix="bve-", ignore_cleanup_errors=True)
        try:
            self.process = subprocess.Popen(
                self.launch.command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=self.launch.environment,
                cwd=self.folder.name,
                # Ctrl-C must reach us alone, or it would look like a broken sandbox.
                start_new_session=True,
            )
        except OSError as error:
            self.folder.cleanup()
            raise _broken(self.backend, str(error)) from None
        return self

    def __exit__(self, *_: object) -> None:
        if self.process.poll() is None:
            self.process.kill()
            if self.launch.stop:
                with suppress(OSError, subprocess.TimeoutExpired):
                    subprocess.run(self.launch.stop, capture_output=True, timeout=10)
            self.process.wait()
        self.folder.cleanup()

    def report(self) -> Report:
        orders = self.job.model_dump() | {
            "isolated": self.backend.isolated,
            "user": self.launch.user,
            "rlimits": self.launch.rlimits,
            "seconds": self.limits.wall_seconds,
        }
        patience = _START_SECONDS + self.limits.wall_seconds * len(self.job.calls)
        try:
            output, errors = self.process.communicate(json.dumps(orders).encode(), patience)
        except subprocess.TimeoutExpired:
            raise _broken(self.backend, f"no report after {patience:.0f} s") from None
        with suppress(ValueError):
            report = Report(sandbox=self.backend.name, executions=json.loads(output))
            if len(report.executions) == len(self.job.calls):
                return report
        raise _broken(self.backend, errors.decode(errors="replace"))
