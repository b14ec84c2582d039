"""Runs the `sh` and `python` blocks of the manual's pages, in order, against a scripted server."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from support.corpus import write_corpus
from support.server import answer

pytestmark = pytest.mark.slow

TESTS = Path(__file__).parent
BLOCK = re.compile(r"^```(\w+)(?: title=\"(\S+)\")?\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", ["own-task", "python", "importing"])
def test_examples_run(page, tmp_path, monkeypatch, bve, server):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "test-key")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url())
    server.script = lambda request: answer(re.search(r"^- (\w+)", request.prompt, re.MULTILINE)[1])
    write_corpus(tmp_path / "ab-cases", ["ship", "no_ship"])
    shutil.copy(TESTS / "fixtures" / "inspect" / "reviews_match.eval", "plain.eval")
    shutil.copy(TESTS / "fixtures" / "inspect" / "reviews_includes.eval", "reasoned.eval")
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
    rows = json.loads(bve("report", "--json").out)
    assert rows
    assert all(row["answered"] for row in rows)
