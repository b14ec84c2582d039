"""The options of a multiple choice, from a question's text or from a cell of their own."""

import ast
import json
import re
from collections.abc import Iterable
from itertools import pairwise
from string import ascii_uppercase
from typing import Any

from bve_core.answers.sentences import line_end
from bve_core.records import Json

_MARK = re.compile(r"(?<!\S)\*{0,2}(?:\(([A-Za-z])\)|([A-Za-z])([.):]))\*{0,2}(?!\S)")
_SECOND_LINE = re.compile(r"[\s*-]{1,12}\(?[Bb][.):]")
_BEFORE_NEXT = re.compile(r"(?:\n[ \t]{0,8}[-*] |[,;] ?)\Z")
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""", re.DOTALL)
_ARRAY = re.compile(r"array\((\[.*?\])(?:,\s*dtype=[^)]*)?\)", re.DOTALL)


def options_in(text: str) -> dict[str, str]:
    """The last list that is lettered from A, since a few-shot prompt ends with its own question."""
    for marks in reversed(_lists(text)):
        if len(marks) == 1 and not _is_headed(text, marks[0]):
            continue
        texts = [
            _BEFORE_NEXT.sub("", text[mark.end() : following.start()]) for mark, following in pairwise(marks)
        ]
        # "Reply with (A) or (B)" only mentions them.
        is_mention = {part.strip() for part in texts} <= {"", "or", "and"}
        if _starts_line(text, marks[-1]) or not is_mention:
            return _from_a([*texts, text[marks[-1].end() :].lstrip(" ").partition("\n")[0]])
    return {}


def _lists(text: str) -> list[list[re.Match[str]]]:
    """Runs of marks in one style. In a list of lines, a mark inside a line is part of an option."""
    lists: list[list[re.Match[str]]] = []
    growing: dict[tuple[str | None, bool], list[re.Match[str]]] = {}
    option_line_ends = 0
    for mark in _MARK.finditer(text):
        letter, starts_line = mark[1] or mark[2], _starts_line(text, mark)
        style = (mark[3], letter.isupper())
        marks = growing.get(style, [])
        if not starts_line and mark.start() < option_line_ends:
            continue
        if letter in "Aa":
            growing[style] = [mark]
            lists.append(growing[style])
            if starts_line and _SECOND_LINE.match(text, line_end(text, mark.end())):
                option_line_ends = line_end(text, mark.end())
        elif ord(letter.upper()) - ord("A") == len(marks):
            marks.append(mark)
            if starts_line:
                option_line_ends = line_end(text, mark.end())
    return lists


def _starts_line(text: str, mark: re.Match[str]) -> bool:
    before = text[max(mark.start() - 12, 0) : mark.start()].rstrip(" \t-*")
    return before.endswith("\n") or (not before and mark.start() <= 12)


def _is_headed(text: str, mark: re.Match[str]) -> bool:
    return text[max(mark.start() - 12, 0) : mark.start()].rstrip().lower().endswith(("options:", "choices:"))


def lettered(cell: str) -> dict[str, str]:
    """The options in a table's cell, by letter."""
    cell = cell.strip()
    value = _structure(cell)
    if isinstance(value, dict) and isinstance(value.get("text"), list):
        value = dict(zip(map(str, value.get("label") or ascii_uppercase), value["text"], strict=False))
    if isinstance(value, dict) and value:
        letters = [str(key).strip("(). ").upper() for key in value]
        if all(re.fullmatch("[A-Z]", letter) for letter in letters):
            pairs = zip(letters, value.values(), strict=True)
            return {letter: _as_text(text) for letter, text in pairs if text is not None}
        if all(letter.isdigit() for letter in letters):
            return _from_a(map(_as_text, value.values()))
    elif isinstance(value, list | tuple) and value:
        return _without_own_letters([_as_text(item) for item in value])
    elif value is None:
        if "\n" not in cell and "|" in cell:
            return _without_own_letters(cell.split("|"))
        if _MARK.match(cell) and (options := options_in(cell)):
            return options
        if "\n" in cell:
            return _from_a(filter(str.strip, cell.splitlines()))
    raise ValueError(
        "the options are not a list, an object of letter to text, or texts on lines or between |"
    )


def listed(cell: str) -> list[str]:
    """The items of a list in a cell, which can be more than there are letters."""
    value = _structure(cell.strip())
    return list(map(_as_text, value)) if isinstance(value, list) else []


def _structure(cell: str) -> Any:
    if not cell.startswith(("[", "{", "(", "array(")):
        return None
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        pass
    # NumPy prints a list with no commas, which Python would read as one long string.
    if re.fullmatch(r"\[\s*\]", _QUOTED.sub("", cell)):
        cell = f"[{','.join(_QUOTED.findall(cell))}]"
    elif re.fullmatch(r"\[[-+\d.e\s]+\]", cell):
        return cell[1:-1].split()
    try:
        return ast.literal_eval(_ARRAY.sub(r"\1", cell))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def _as_text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _without_own_letters(texts: list[str]) -> dict[str, str]:
    options = _from_a(texts)
    marks = [
        re.match(rf"(?:\({letter}\)|{letter}[):]|{letter}\. )\s*(?=\S)", text)
        for letter, text in options.items()
    ]
    return _from_a(mark.string[mark.end() :] for mark in marks if mark) if all(marks) else options


def _from_a(texts: Iterable[str]) -> dict[str, str]:
    options = [text.strip() for text in texts]
    if len(options) > len(ascii_uppercase):
        raise ValueError(f"there are {len(options)} options, and only 26 letters")
    return dict(zip(ascii_uppercase, options, strict=False))


def options_of(shown: Json) -> dict[str, str]:
    return shown.get("options") or options_in("\n".join(shown["input"].values()))
