"""Runs that the app hands to a process of their own, so that they outlive the page and the server.

The two sides talk through small files. A job lives while its lock is held, and is cancelled by a file that it
watches, so no process id is ever trusted.
"""

import threading
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import Field, ValidationError

from bve_core.config import is_read_only
from bve_core.errors import InputError
from bve_core.providers.access import Access
from bve_core.records import Record, Status
from bve_core.runner.processes import start_module
from bve_core.runner.state import RunState
from bve_core.store.journal import Journal
from bve_core.store.jsonl import now
from bve_core.store.results import Results

MOST_ERRORS = 3


class Order(Record):
    """What the process is told, on its standard input: an address may hold a password."""

    journal: Path
    results: Path
    access: Access
    budget: float | None = None


class Tally(Record):
    """What has become of a run's trials so far."""

    counts: dict[Status, int] = Field(default_factory=dict)
    """They add up to the plan. A trial that is still to be asked, or asked again, is pending."""
    errors: dict[str, int] = Field(default_factory=dict)
    """How many open trials each error was the last of, the commonest first."""

    @classmethod
    def of(cls, state: RunState) -> "Tally":
        # Another thread may be changing the state.
        statuses, errors, unjudged = state.statuses.copy(), state.errors.copy(), state.waiting.copy()
        counts = Counter(statuses)
        counts.subtract(statuses[trial] for trial in unjudged)
        counts["failed"] = sum(statuses[trial] == "failed" for trial in errors)
        counts["pending"] += len(statuses) - counts.total()
        return cls(counts=+counts, errors=dict(Counter(errors.values()).most_common(MOST_ERRORS)))


class Progress(Record):
    run_id: str
    name: str
    rerun: bool
    planned: int
    started: str = Field(default_factory=now)
    tally: Tally = Tally()
    silence: str = ""
    ended: bool = False
    problem: str | None = None


@dataclass(frozen=True)
class Job:
    stem: Path

    @classmethod
    def of(cls, results: Results, journal: Journal) -> "Job":
        return cls(results.folder / ".jobs" / journal.path.stem)

    def lock(self) -> FileLock:
        return FileLock(self._file("lock"))

    def is_alive(self) -> bool:
        try:
            with self.lock().acquire(timeout=0.02, poll_interval=0.005):
                return False
        except Timeout:
            return True

    def progress(self) -> Progress | None:
        with suppress(OSError, ValidationError):
            return Progress.model_validate_json(self._file("json").read_bytes())
        return None

    def report(self, progress: Progress) -> None:
        self._file("partial").write_text(progress.model_dump_json(), encoding="utf-8")
        self._file("partial").replace(self._file("json"))

    def cancel(self) -> None:
        check_writable()
        self._file("cancel").touch()

    def is_cancelled(self) -> bool:
        return self._file("cancel").exists()

    def dismiss(self) -> None:
        """Forgets a job that has ended. Its journal stays."""
        check_writable()
        if not self.is_alive():
            self._file("json").unlink(missing_ok=True)
            self._file("cancel").unlink(missing_ok=True)

    def _file(self, kind: str) -> Path:
        return self.stem.with_name(f"{self.stem.name}.{kind}")


def check_writable() -> None:
    if is_read_only():
        raise InputError("The app is read-only.")


def jobs(results: Results) -> list[Job]:
    """Those that are going, and those that have ended but were not yet dismissed."""
    return [Job(path.with_suffix("")) for path in sorted((results.folder / ".jobs").glob("*.json"))]


def spawn(results: Results, journal: Journal, access: Access, budget: float | None = None) -> None:
    """Returns once the process holds the job's lock. The caller holds `results.lock("jobs")`."""
    job, run = Job.of(results, journal), journal.run
    job.stem.parent.mkdir(exist_ok=True)
    job.dismiss()
    process = start_module("bve_core.runner.worker")
    assert process.stdin and process.stdout
    order = Order(journal=journal.path, results=results.folder, access=access, budget=budget)
    with suppress(BrokenPipeError), process.stdin:
        process.stdin.write(order.model_dump_json().encode())
    with process.stdout:
        is_ready = process.stdout.readline()
    threading.Thread(target=process.wait, daemon=True).start()
    if not is_ready:
        raise InputError(f"The process for {run.name!r} did not start. Resume the run on the Runs page.")
