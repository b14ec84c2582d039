"""The runner's speed beside a bare SDK loop and Inspect AI, its memory, and how soon `bve --help` answers.

Usage: python benchmarks/throughput.py [--inspect PYTHON] [--memory]
PYTHON is an interpreter that has inspect-ai and anthropic.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

BVE = str(Path(sys.executable).with_name("bve"))
MODEL, CASES, CONCURRENCY = "claude-haiku-4-5", 1000, 64

BARE_LOOP = f"""
import anthropic, asyncio, json
async def main():
    client = anthropic.AsyncAnthropic()
    prompts = iter([json.loads(line)["prompt"] for line in open("prompts.jsonl")] * 3)
    async def work():
        for prompt in prompts:
            messages = [dict(role="user", content=prompt)]
            await client.messages.create(model="{MODEL}", max_tokens=4096, messages=messages)
    await asyncio.gather(*(work() for _ in range({CONCURRENCY})))
asyncio.run(main())
"""
INSPECT = f"""
import json
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.scorer import includes
samples = [Sample(input=json.loads(line)["prompt"], target="no_ship") for line in open("prompts.jsonl")]
task = Task(dataset=samples, scorer=includes(), epochs=3)
[log] = eval(task, model="anthropic/{MODEL}", max_connections={CONCURRENCY}, max_tokens=4096, display="none")
assert log.status == "success" and log.results.completed_samples == 3 * len(samples)
"""


@contextmanager
def loopback(latency: float) -> Iterator[None]:
    command = [sys.executable, str(Path(__file__).with_name("loopback.py")), str(latency)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        os.environ["ANTHROPIC_BASE_URL"] = f"http://127.0.0.1:{int(server.stdout.readline())}"
        os.environ["ANTHROPIC_API_KEY"] = "benchmark"
        try:
            yield
        finally:
            server.kill()


def measure(*command: str) -> tuple[float, float]:
    """Wall seconds and peak megabytes of the whole process."""
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def run_bve(repeats: int) -> tuple[float, float]:
    os.environ["BVE_RESULTS"] = tempfile.mkdtemp(dir=".")
    plan = f"run --cases cases --model anthropic/{MODEL} --mode free --yes --concurrency {CONCURRENCY}"
    figures = measure(BVE, *plan.split(), "--repeats", str(repeats))
    assert json.loads(subprocess.check_output([BVE, "report", "--json"]))[0]["answered"] == CASES * repeats
    return figures


def main(inspect: str | None, memory: bool) -> None:
    print(f"bve --help: {statistics.median(measure(BVE, '--help')[0] for _ in range(9)):.2f} s (target 0.3)")
    subprocess.run([BVE, "generate", "cases", "--count", str(CASES), "--seed", "1"], check=True)
    Path("prompts.jsonl").write_bytes(
        subprocess.check_output([BVE, "prompts", "--cases", "cases", "--mode", "free"])
    )
    with loopback(0.2):
        pairs = [(measure(sys.executable, "-c", BARE_LOOP)[0], run_bve(3)[0]) for _ in range(3)]
        bare, ours = map(statistics.median, zip(*pairs, strict=True))
        print(f"3,000 trials: bve {ours:.1f} s, bare {bare:.1f} s, ratio {ours / bare:.2f} (target 1.15)")
        if inspect:
            theirs = measure(inspect, "-c", INSPECT)[0]
            print(f"Inspect AI {theirs:.1f} s, {theirs / ours:.1f} times as long (target 5)")
    if memory:
        with loopback(0):
            for repeats in (10, 100):
                seconds, megabytes = run_bve(repeats)
                print(f"{CASES * repeats:,} trials: {megabytes:.0f} MB at the peak, {seconds:.0f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inspect")
    parser.add_argument("--memory", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(arguments.inspect, arguments.memory)
