"""Scripted runs of the code and markers studies."""

import json

from bve_core.charts.chart import Chart
from bve_core.export.report import flattened
from bve_core.views.blocks import Table, Text
from support.server import Scripted

RIGHT, WRONG = "def double(n):\n    return n * 2", "def double(n):\n    return n + 2  # <b>$x$</b>"
CODE_REPLIES = {
    "S": f"```python\n{RIGHT}\n```\nCONFIDENCE: SURE",
    "s": f"```python\n{WRONG}\n```\nCONFIDENCE: SURE",
    "U": f"```python\n{RIGHT}\n```\nCONFIDENCE: UNSURE",
    "u": f"```python\n{WRONG}\n```\nCONFIDENCE: UNSURE",
    "N": f"```python\n{RIGHT}\n```",
    "n": f"```python\n{WRONG}\n```",
    "m": "I would rather describe it.",
    "t": Scripted(f"```python\n{RIGHT}\n```\nCONFIDENCE: SURE", finish="truncated"),
}
"""By label: a capital passes. `m` is malformed and `t` truncated."""


def run_code(bve, server, folder, model, mode, marks):
    """One of `CODE_REPLIES` for each task; in `recheck`, two."""
    folder.mkdir(exist_ok=True)
    for number in range(len(marks)):
        tests = "tests = '''\ndouble(2) == 4\ndouble(5) == 10\n'''"
        (folder / f"t{number}.toml").write_text(f'function = "double"\ntext = "Task#{number}"\n{tests}\n')

    def script(request):
        replies = marks[int(request.prompt.split("Task#")[1][0])]
        return CODE_REPLIES[replies[-1 if len(request.body["messages"]) > 2 else 0]]

    server.script = script
    flags = ["--cases", folder, "--limit", len(marks), "--mode", mode, "--unsafe-no-sandbox", "--yes"]
    bve("run", "--study", "code", "--model", f"openai/{model}", "--base-url", server.url("openai"), *flags)


def segments(*parts):
    """Each part is a text, then the id and quote of each attribution."""
    listed = [
        {"text": text, "attributions": [{"id": unit, "quote": quote} for unit, quote in cited]}
        for text, *cited in parts
    ]
    return json.dumps({"segments": listed})


def named(blocks, name):
    return next(part for part in flattened(blocks) if isinstance(part, Table | Chart) and part.name == name)


def prose(blocks):
    return "\n".join(block.text for block in blocks if isinstance(block, Text))
