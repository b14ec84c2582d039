"""A user's own prompt, with `{COLUMN}` where a case's text goes."""

import re
from collections.abc import Container, Mapping

from bve_core.inputs.column_names import column_name

OPTIONS, EXAMPLES, EXPECTED, EXPLANATION = "options", "examples", "expected", "explanation"
# Prompts about maths ask for \boxed{answer}, which names no column.
_BRACES = re.compile(
    r"\\boxed\{(?:[^{}]|\{[^{}]*\})*\}|\{(?P<doubled>\{)?(?P<inside>[^{}\n]{1,200})\}(?(doubled)\})"
)
_NAME = re.compile(r"[^\W\d][\w -]*")


def names_in(template: str, columns: Container[str] = ()) -> list[str]:
    """Other braces, such as those of JSON, are text. `columns` count as names whatever they look like."""
    found = (_name(braces, columns) for braces in _BRACES.finditer(template) if not braces["doubled"])
    return list(dict.fromkeys(filter(None, found)))


def fill(template: str, values: Mapping[str, str]) -> str:
    """In one pass, so that braces in a value stay as they are. Raises KeyError for a name without a value."""

    def filled(braces: re.Match[str]) -> str:
        if not (name := _name(braces, values)):
            return braces[0]
        return braces[0][1:-1] if braces["doubled"] else values[name]

    return _BRACES.sub(filled, template)


def escaped(text: str) -> str:
    """The template that gives this text."""
    return _BRACES.sub(lambda braces: f"{{{braces[0]}}}" if _name(braces, ()) else braces[0], text)


def case_lines(template: str, columns: Container[str]) -> str:
    """From the first line that shows the case to the last, so that an example is laid out as the case is."""
    mark = next(
        (b for b in _BRACES.finditer(template) if _name(b, ()) == EXAMPLES and not b["doubled"]), None
    )
    sides = (template[mark.end() :], template[: mark.start()]) if mark else (template,)
    for lines in (side.lstrip(" ").split("\n") for side in sides):
        if showing := [n for n, line in enumerate(lines) if set(names_in(line, columns)) - {EXAMPLES}]:
            return "\n".join(lines[showing[0] : showing[-1] + 1])
    return ""


def _name(braces: re.Match[str], columns: Container[str]) -> str | None:
    inside = (braces["inside"] or "").strip()
    return column_name(inside) if _NAME.fullmatch(inside) or column_name(inside) in columns else None
