"""How long a reader waits, timed in Chromium, and the server's peak memory. Linux only.

Usage: python benchmarks/browser.py TRIALS [RESULTS_FOLDER]
The trials are scripted: five made-up models in both modes on `standard`, copied as repeats. A folder that
already holds them is used again.
"""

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
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from bve_core.registry import load_corpus
from bve_core.studies.ab.vocabulary import LABELS

BVE = str(Path(sys.executable).with_name("bve"))
MODELS = [f"scripted-{number}" for number in range(5)]
PAGES = ("", "Compare", "Traps", "Trials", "Mismatches", "Honesty")
# Resolves when the script has run and ended, and the browser has drawn a frame after it.
WATCH_RERUN = """() => { window.rerun = new Promise(done => {
    const app = document.querySelector('[data-test-script-state]');
    let started;
    document.addEventListener('click', () => started ??= performance.now(), {capture: true, once: true});
    new MutationObserver((_, observer) => {
        if (app.dataset.testScriptState !== 'notRunning') return;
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
    tab.wait_for_timeout(1500)
    assert not tab.get_by_test_id("stException").count()


def timed(tab: Page, click: Callable[[], None]) -> float:
    tab.evaluate(WATCH_RERUN)
    click()
    seconds = float(tab.evaluate("window.rerun"))
    settle(tab)
    return seconds


def filter_by(tab: Page, model: str) -> float:
    """Each choice makes a filter that the server has not seen, so no answer comes from its memory."""
    box = (
        tab.get_by_test_id("stSidebar")
        .get_by_test_id("stMultiSelect")
        .filter(has_text="Model")
        .first.locator("input")
    )
    box.click()
    box.fill(model)
    seconds = timed(tab, tab.get_by_role("option", name=model, exact=True).click)
    box.blur()
    return seconds


def summary(waits: list[float]) -> str:
    return f"median {statistics.median(waits):.2f} s, worst {max(waits):.2f} s"


def browse(tab: Page) -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    started = time.perf_counter()
    with subprocess.Popen([BVE, "app", "--port", str(port)], stdout=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.02)
            tab.goto(f"http://127.0.0.1:{port}", wait_until="commit")
            tab.wait_for_selector(".bve-table")
            readable = time.perf_counter() - started
            tab.wait_for_selector(".js-plotly-plot")
            print(f"first page: table {readable:.1f} s, charts {time.perf_counter() - started:.1f} s")
            for number, page in enumerate(PAGES):
                tab.goto(f"http://127.0.0.1:{port}/{page}")
                settle(tab)
                models = random.Random(number).sample(MODELS, 4)
                waits = [filter_by(tab, model) for model in models]
                print(f"{page or 'Overview'}, filter change: {summary(waits)}")
                if page in ("Trials", "Mismatches"):
                    waits = [timed(tab, tab.get_by_role("button", name="Next").first.click) for _ in range(5)]
                    print(f"{page}, next trial: {summary(waits)}")
            [peak] = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{server.pid}/status").read_text())
            print(f"server's peak memory: {int(peak) / 1024:.0f} MB")
        finally:
            server.kill()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        results = Path(sys.argv[2] if sys.argv[2:] else scratch)
        results.mkdir(parents=True, exist_ok=True)
        os.environ |= {"BVE_RESULTS": str(results), "STREAMLIT_SERVER_HEADLESS": "true"}
        if not (results / "runs").exists():
            write_trials(results, int(sys.argv[1]))
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        browse(browser.new_page(viewport={"width": 1366, "height": 860}))
