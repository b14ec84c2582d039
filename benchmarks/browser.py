"""How long a reader waits, timed in Chromium beside a bare Streamlit page, and peak memory. Linux only.

Usage: python benchmarks/browser.py TRIALS [RESULTS_FOLDER]
The trials are scripted: five made-up models in both modes on `standard`, copied as repeats. A folder that
already holds them is used again.
"""

import compileall
import json
import os
import random
import re
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from bve_core.config import APP_ROOT
from bve_core.registry import load_corpus
from bve_core.studies.ab.vocabulary import LABELS

BVE = str(Path(sys.executable).with_name("bve"))
MODELS = [f"scripted-{number}" for number in range(5)]
PAGES = ("", "Compare", "Traps", "Trials", "Mismatches", "Honesty", "Runs")
BARE = [sys.executable, "-m", "streamlit", "run", str(Path(__file__).resolve().with_name("bare_page.py"))]
STARTS = 3
# Resolves when the script has run and ended, and the browser has drawn a frame after it. A run can be too
# short for the page to show it as running, and then has no time.
WATCH_RERUN = """() => { window.rerun = new Promise(done => {
    const app = document.querySelector('[data-test-script-state]');
    let started, hasRun;
    setTimeout(() => hasRun || done(null), 3000);
    document.addEventListener('click', () => started ??= performance.now(), {capture: true, once: true});
    new MutationObserver((_, observer) => {
        hasRun = true;
        if (!started || app.dataset.testScriptState !== 'notRunning') return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => done((performance.now() - started) / 1000)));
    }).observe(app, {attributeFilter: ['data-test-script-state']});
}) }"""


def write_trials(folder: Path, trials: int) -> None:
    chance, lines = random.Random(0), []
    for case in load_corpus("verdicts", "standard").cases:
        for model in MODELS:
            for mode in ("free", "sgr"):
                verdict = case.expected if chance.random() < 0.75 else chance.choice(LABELS.names)
                answer = {
                    "verdict": verdict,
                    "confidence": round(chance.uniform(0.5, 1), 2),
                    "rationale": case.truth["explanation"],
                }
                lines.append(json.dumps({"case_id": case.id, "model": model, "mode": mode} | answer))
    (folder / "answers.jsonl").write_text("\n".join(lines))
    subprocess.run([BVE, "import", folder / "answers.jsonl", "--cases", "standard"], check=True)
    header, _, rest = next(folder.glob("runs/*.jsonl")).read_bytes().partition(b"\n")
    for copy in range(1, round(trials / len(lines))):
        first = json.loads(header)
        first["run"] |= {"id": f"copy{copy}", "name": f"copy-{copy}"}
        (folder / "runs" / f"copy-{copy}.jsonl").write_bytes(json.dumps(first).encode() + b"\n" + rest)
    started = time.perf_counter()
    subprocess.run([BVE, "report"], check=True, stdout=subprocess.DEVNULL)
    print(f"folding the copies: {time.perf_counter() - started:.1f} s")


def settle(tab: Page) -> None:
    tab.wait_for_selector("h1")
    tab.wait_for_selector('[data-test-script-state="notRunning"]')
    tab.wait_for_timeout(800)
    assert not tab.get_by_test_id("stException").count()


def timed(tab: Page, click: Callable[[], None]) -> list[float]:
    tab.evaluate(WATCH_RERUN)
    click()
    seconds = tab.evaluate("window.rerun")
    settle(tab)
    return [seconds] if seconds else []


def filter_by(tab: Page, label: str, value: str) -> list[float]:
    """Each choice makes a filter that the server has not seen."""
    box = (
        tab.get_by_test_id("stSidebar")
        .get_by_test_id("stMultiSelect")
        .filter(has_text=label)
        .first.locator("input")
    )
    box.click()
    box.fill(value)
    seconds = timed(tab, tab.get_by_role("option", name=value, exact=True).click)
    box.blur()
    return seconds


@contextmanager
def opened(tab: Page, command: Sequence[str], port_flag: str, table: str) -> Iterator[tuple[str, float, int]]:
    """A server's address, the seconds from starting it to its first table, and its process."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    started = time.perf_counter()
    # Both servers read the app's configuration from this folder.
    with subprocess.Popen(
        [*command, port_flag, str(port)], cwd=APP_ROOT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.02)
            tab.goto(f"http://127.0.0.1:{port}", wait_until="commit")
            tab.wait_for_selector(table)
            yield f"http://127.0.0.1:{port}", time.perf_counter() - started, server.pid
        finally:
            tab.goto("about:blank")
            server.kill()


def filter_waits(tab: Page, address: str, seed: int) -> list[float]:
    tab.goto(address)
    settle(tab)
    models = random.Random(seed).sample(MODELS, len(MODELS))
    if address.endswith("Compare"):
        # A filter without the model that is compared would leave nothing to draw.
        finding = tab.locator(".bve-finding").first.inner_text()
        models.sort(key=lambda model: model not in finding)
    return [wait for model in models[:4] for wait in filter_by(tab, "Model", model)]


def type_waits(tab: Page, address: str, seed: int) -> list[float]:
    """Counts for all models can serve a choice of them, but not a choice of cases."""
    tab.goto(address)
    settle(tab)
    types = sorted({case.category for case in load_corpus("verdicts", "standard").cases if case.category})
    return [
        wait for name in random.Random(seed).sample(types, 4) for wait in filter_by(tab, "Trap type", name)
    ]


def say(what: str, waits: Sequence[float], bare: Sequence[float]) -> None:
    wait = statistics.median(waits)
    print(f"{what}: {wait:.2f} s, {wait / statistics.median(bare):.1f} times the bare page's", flush=True)


def browse(tab: Page) -> None:
    bare_starts, bare_waits, starts = [], [], []
    for seed in range(STARTS):
        with opened(tab, BARE, "--server.port", '[data-testid="stDataFrame"]') as (address, start, _):
            bare_starts.append(start)
            bare_waits += filter_waits(tab, address, seed)
        with opened(tab, [BVE, "app"], "--port", ".bve-table") as (_, start, _):
            starts.append(start)
    print(
        f"bare page: first table {statistics.median(bare_starts):.2f} s, "
        f"filter change {statistics.median(bare_waits):.2f} s ({len(bare_waits)} timed)"
    )
    say("first table", starts, bare_starts)
    with opened(tab, [BVE, "app"], "--port", ".bve-table") as (address, _, server):
        for seed, page in enumerate(PAGES):
            for what, choose in (("type", type_waits), ("model", filter_waits)):
                say(
                    f"{page or 'Overview'}, {what} filter", choose(tab, f"{address}/{page}", seed), bare_waits
                )
            if page in ("Trials", "Mismatches"):
                step = tab.get_by_role("button", name="Next").first
                waits = [wait for _ in range(5) for wait in timed(tab, step.click)]
                say(f"{page}, next trial", waits, bare_waits)
        [peak] = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{server}/status").read_text())
        print(f"server's peak memory: {int(peak) / 1024:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        results = Path(sys.argv[2] if sys.argv[2:] else scratch)
        results.mkdir(parents=True, exist_ok=True)
        # As after an installation, which compiles the libraries of the bare page too.
        compileall.compile_dir(APP_ROOT / "bve_core", quiet=1)
        os.environ |= {"BVE_RESULTS": str(results), "STREAMLIT_SERVER_HEADLESS": "true"}
        if not (results / "runs").exists():
            write_trials(results, int(sys.argv[1]))
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        browse(browser.new_page(viewport={"width": 1366, "height": 860}))
