"""Comparing what the code did with what a hidden test expects. This happens outside the sandbox."""

import ast
import json
from collections import Counter
from collections.abc import Hashable
from typing import Any

from bve_core.records import Record
from bve_core.studies.code.harness import MOST_TIME_OUTS, encode
from bve_core.studies.code.jobs import Execution

_MOST_SHOWN = 1_000
_BRACKETS = {"list": "[{}]", "tuple": "({})", "set": "{{{}}}", "frozenset": "frozenset({{{}}})"}
_ENDINGS = {
    "timed_out": "timed out",
    "too_large": "returned a value too large to compare",
    "not_run": f"not run, after {MOST_TIME_OUTS} time-outs",
}


class HiddenTest(Record):
    call: str
    returns: str | None = None
    """A Python literal."""
    raises: str | None = None

    @property
    def expected(self) -> str:
        return self.returns or f"raises {self.raises}"


def judge(test: HiddenTest, execution: Execution, *, lenient: bool = False) -> tuple[bool, str]:
    """Whether the test passed, and what happened in words."""
    if execution.ending != "exited":
        return False, _ENDINGS[execution.ending]
    wanted = _comparable(encode(ast.literal_eval(test.returns)), lenient) if test.returns else None
    try:
        match json.loads(execution.output):
            case {"returned": value}:
                return _comparable(value, lenient) == wanted, _written(value)[:_MOST_SHOWN]
            case {"raised": {"types": list(types), "text": str(text)}}:
                return bool(test.raises) and test.raises in types, _printable(f"raises {text}")
            case {"unloadable": {"text": str(text)}}:
                return False, _printable(f"the code did not load: {text}")
    except (ValueError, TypeError, RecursionError, OverflowError):
        pass  # The code can write anything to its channel.
    return False, "ended without a result"


def _printable(text: str) -> str:
    return text[:_MOST_SHOWN].encode(errors="backslashreplace").decode()


def _comparable(value: Any, lenient: bool) -> Hashable:
    """A form that is equal only for equal values of the same types, at every depth."""
    match value:
        case ["constant", None | True | False as constant]:
            return "constant", constant
        case ["int", str(digits)]:
            return "number" if lenient else "int", int(digits, 16)
        case ["float", str(digits)]:
            return "number" if lenient else "float", float.fromhex(digits)
        case ["str" | "bytes" | "other" as kind, str(text)]:
            return kind, text
        case ["list" | "tuple" as kind, list(items)]:
            return "list" if lenient else kind, tuple(_comparable(item, lenient) for item in items)
        case ["set" | "frozenset" as kind, list(items)]:
            return kind, frozenset(Counter(_comparable(item, lenient) for item in items).items())
        case ["dict", list(pairs)]:
            return "dict", _comparable(["set", [["tuple", pair] for pair in pairs]], lenient)
    raise ValueError("not an encoded value")


def _written(value: list[Any]) -> str:
    """A value that `_comparable` accepted, as Python would write it."""
    kind, content = value
    match kind:
        case "int":
            return str(int(content, 16)) if len(content) < _MOST_SHOWN // 2 else "<a very large int>"
        case "float":
            return repr(float.fromhex(content))
        case "bytes":
            return repr(bytes.fromhex(content))
        case "constant" | "str":
            return repr(content)
        case "other":
            return _printable(f"<a {content} object>")
        case "dict":
            return "{" + ", ".join(f"{_written(key)}: {_written(item)}" for key, item in content) + "}"
        case "set" | "frozenset" if not content:
            return f"{kind}()"
    lone_comma = "," * (kind == "tuple" and len(content) == 1)
    return _BRACKETS[kind].format(", ".join(map(_written, content)) + lone_comma)
