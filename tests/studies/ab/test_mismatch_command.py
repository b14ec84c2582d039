import json

import pytest

from bve_core.errors import InputError
from bve_core.studies.ab.commands import mismatch

GOOD = {"id": 7, "reasoning": "Sales fell 5%. Revert it.", "checks": None, "verdict": "Ship"}


def write(tmp_path, *lines):
    path = tmp_path / "lines.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
    return path


def test_prints_one_line_for_each(tmp_path, capsys):
    mismatch(write(tmp_path, GOOD, GOOD | {"verdict": "do not ship"}, GOOD | {"id": "x", "reasoning": ""}))
    printed = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [[line[key] for key in ("id", "mismatch", "supports", "kind", "quote")] for line in printed] == [
        [7, True, ["no_ship"], "recommendation", "Revert it."],
        [7, False, ["no_ship"], None, "Revert it."],
        ["x", False, [], None, None],
    ]


@pytest.mark.parametrize(
    ("bad", "named"),
    [
        (GOOD | {"verdict": "maybe"}, "maybe"),
        ({"id": 1, "verdict": "ship"}, "reasoning"),
        (GOOD | {"checks": 3}, "checks"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_printed(tmp_path, capsys, bad, named):
    with pytest.raises(InputError, match=f"line 2.*{named}"):
        mismatch(write(tmp_path, GOOD, bad))
    assert capsys.readouterr().out == ""
