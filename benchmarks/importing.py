"""Times the whole of `bve import`, from the start of the process to the last row in DuckDB."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

STEP = "We take the {} boxes and add the {} that arrive on the next day, which leaves the rest in the store. "


def rows(cases: int, models: int) -> Iterator[dict[str, object]]:
    """Sums, each with a worked reply of about 500 characters."""
    draw = random.Random(1)
    for model in range(models):
        for case in range(cases):
            first, second = divmod(case, 300)
            question = f"A store holds {first} boxes, and {second} more arrive. How many does it hold now?"
            given = first + second + (draw.random() < 0.2)
            working = "".join(STEP.format(draw.randrange(999), draw.randrange(999)) for _ in range(5))
            reply = f"{working}So the answer is {given}."
            yield {"id": case, "question": question, "target": first + second, "model": model, "reply": reply}


def measure(cases: int, models: int) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "answers.jsonl"
        with path.open("w") as file:
            file.writelines(f"{json.dumps(row)}\n" for row in rows(cases, models))
        command = [sys.executable, "-m", "bve_core.cli", "import", str(path)]
        with subprocess.Popen(command, env=os.environ | {"BVE_RESULTS": f"{scratch}/results"}) as process:
            _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("The import failed.")
    seconds = usage.ru_utime + usage.ru_stime
    speed = f"{seconds:.1f} s of CPU, {cases * models / seconds:,.0f} replies a second"
    return f"{cases:,} cases × {models} models: {speed}, {usage.ru_maxrss * 1024 / 1e6:.0f} MB at the peak"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", type=int, nargs="?", default=100_000)
    trials = parser.parse_args().trials
    for models in (10, 1):
        print(measure(trials // models, models), flush=True)
