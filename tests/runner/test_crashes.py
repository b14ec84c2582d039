import random
import threading
import time

import pytest

from bve_core.store.database import Database
from support.crashes import start_bve
from support.server import Scripted, answer

pytestmark = pytest.mark.slow

KILLS, CONCURRENCY, TRIALS = 50, 4, 1200


def test_fifty_kills_leave_every_trial_exactly_once(run, run_arguments, server, results, counts):
    called = threading.Event()
    server.script = lambda request: called.set() or Scripted(answer(), delay=0.02)
    flags = ("--repeats", TRIALS // 4, "--concurrency", CONCURRENCY, "--name", "a", "--resume")
    chance = random.Random(0)
    for kill in range(KILLS):
        called.clear()
        process = start_bve(run_arguments(*flags), results, fold_first=kill % 3 == 0)
        # Most kills land among the calls; the rest while the journal is created, read or folded.
        if kill % 3:
            assert called.wait(120)
        time.sleep(chance.uniform(0, 0.12 if kill % 3 else 0.4))
        process.kill()
        process.join()
        assert process.exitcode == -9
    run(*flags)

    assert counts() == {"answered": TRIALS}
    for table in ("calls", "scores"):
        sql = f"SELECT count(*) AS lines, count(DISTINCT trial) AS trials FROM {table}"
        assert Database().rows(sql) == [{"lines": TRIALS, "trials": TRIALS}]
    assert TRIALS < len(server.requests) <= TRIALS + KILLS * CONCURRENCY
