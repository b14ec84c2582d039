"""Runs the `sh` and `python` blocks of the manual's pages, in order, against a scripted server."""

import json
import re
import shlex
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path

import pytest

from bve_core.registry import STUDIES
from support.corpus import write_corpus
from support.server import answer

pytestmark = pytest.mark.slow

TESTS = Path(__file__).parent
BLOCK = re.compile(r"^```(\w+)(?: title=\"(\S+)\")?\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page",
    [
        "start-outputs",
        "start-cases",
        "own-task",
        "modes",
        "python",
        "importing",
        "other-tools",
        "built-in-cases",
        "hints",
        "edits",
    ],
)
def test_examples_run(page, tmp_path, monkeypatch, bve, server):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "test-key")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url())
    server.script = lambda request: answer([*re.findall(r"^- (\w+)", request.prompt, re.MULTILINE), "7"][0])
    write_corpus(tmp_path / "ab-cases", ["ship", "no_ship"])
    shutil.copy(TESTS / "fixtures" / "inspect" / "reviews_match.eval", "plain.eval")
    shutil.copy(TESTS / "fixtures" / "inspect" / "reviews_includes.eval", "reasoned.eval")
    shutil.copytree(TESTS / "fixtures" / "lm_eval" / "shots", "mmlu-run")
    shutil.copytree(TESTS / "fixtures" / "lm_eval" / "chat", "gsm8k-run")
    shutil.copy(TESTS / "fixtures" / "promptfoo" / "grid.json", "out.json")
    namespace = {}
    for language, title, code in BLOCK.findall((TESTS.parent / "docs" / f"{page}.md").read_text()):
        if title:
            Path(title).write_text(code)
        elif language == "python":
            exec(code, namespace)
        elif language == "sh":
            for line in code.replace("\\\n", "").splitlines():
                command, _, target = line.partition(" > ")
                program, *arguments = shlex.split(command, comments=True)
                assert program == "bve"
                printed = bve(*arguments).out
                if target:
                    Path(target).write_text(printed)
    rows = json.loads(bve("report", "--json", "--study", page if page in STUDIES else "verdicts").out)
    assert rows
    assert all(row["answered"] for row in rows)


def test_the_bbh_page_gives_its_table(tmp_path, bve, shared):
    page = (TESTS.parent / "docs" / "bbh.md").read_text()
    for file in (shared / "published" / "bbh").glob("*/*.json"):
        folder = tmp_path / "BIG-Bench-Hard/code-davinci-002-outputs" / f"code-davinci-002-{file.parent.name}"
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, folder / f"{file.stem}_few_shot_template_0-255000.json")
    _, (_, _, script) = BLOCK.findall(page)
    expanded = subprocess.check_output(["sh", "-c", f'bve() {{ echo "$@"; }}\n{script}'], text=True)
    with chdir(tmp_path):
        for command in expanded.splitlines():
            bve(*command.split())
    rows = bve("compare", "--a", "direct", "--b", "cot", "--json").json()
    assert len(rows) == 5
    for row in rows:
        figures = f"| {row['n']} | {100 * row['mean_a']:.1f} | {100 * row['mean_b']:.1f} |"
        assert re.search(rf"`{row['corpus']}` \| \w+ {re.escape(figures)}", page)
