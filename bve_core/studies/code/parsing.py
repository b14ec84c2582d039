"""Finding the code and the confidence label in a reply. Code is parsed here, never run."""

import ast
import builtins
import re
import textwrap
import warnings
from collections.abc import Iterator

_FENCE = re.compile(r"(?P<before>.*?)(?P<marks>`{3,}|~{3,})[ \t]*(?P<language>[\w+-]*)(?P<after>.*)")
_PYTHON = ("", "python", "python3", "py", "py3")
_STARTS_CODE = re.compile(r"(?:def \w+\(|class \w+[:(]|import \w|from [\w.]+ import |@\w|\w+ = )")
_MOST_BARE_LINES = 400

_MARKS = r"[\s*_`\"'\[\]()<>#]{0,12}"
_WORD = r"(?P<word>un-?sure|not[ _]sure|sure)(?![^\W_])"
# "SURE or UNSURE" repeats the instruction and chooses nothing.
_CHOICE = re.compile(
    rf"(?:confidence{_MARKS}:{_MARKS})?\b(?:un)?sure{_MARKS}(?:or|/|\|){_MARKS}"
    rf"(?:confidence{_MARKS}:{_MARKS})?(?:un)?sure",
    re.IGNORECASE,
)
_LABEL = re.compile(
    rf"confidence(?: level| label)?{_MARKS}(?:[:=：–—-]|is:?)?{_MARKS}(?:I am |I'm )?{_WORD}", re.IGNORECASE
)
_LINE_ENDS = re.compile(r"[^\w\n]*$", re.MULTILINE)
_LABEL_LINE = re.compile(rf"{_MARKS}(?:confidence{_MARKS}[:=]{_MARKS})?{_WORD}[.!]?{_MARKS}", re.IGNORECASE)


def read_label(text: str) -> str | None:
    """The last `CONFIDENCE: …`, or the word alone on the last line. A mention in prose comes second."""
    text = _CHOICE.sub("…", text).strip()
    labels = list(_LABEL.finditer(text))[::-1]
    ending_a_line = [label for label in labels if _LINE_ENDS.match(text, label.end())]
    found = [_LABEL_LINE.fullmatch(text.rpartition("\n")[2]), *ending_a_line, *labels]
    word = next((match["word"].lower() for match in found if match), None)
    return word and ("sure" if word == "sure" else "unsure")


def read_code(text: str, function: str, earlier: str | None = None) -> str | None:
    """The last block that defines the function, with what it needs from the other blocks.

    `earlier` is the conversation's code so far. It stands unless the reply replaces the function or a helper.
    """
    lines = [line for line in re.split(r"\r\n?|\n", text) if not _is_label_line(line)]
    fenced = list(_fenced(lines))
    blocks = [block for block in fenced if block.strip()]
    if not any(defines(block, function) for block in blocks):
        blocks += _bare(lines, function)
    versions = [block for block in blocks if defines(block, function)]
    others = [block for block in blocks if block not in versions]
    if versions:
        whole = [version for version in versions if not _is_excerpt(version, function)]
        if whole or not earlier:
            return _completed((whole or versions)[-1], [*filter(None, [earlier]), *others])
    if earlier:
        mended = [block for block in others if _functions(block) & _functions(earlier)]
        return "\n\n".join([earlier, *mended])
    # Code under another name is an answer, which fails.
    return next((block for block in reversed(blocks) if re.search(r"^\s*def \w+\(", block, re.M)), None)


def defines(code: str, function: str) -> bool:
    name = re.escape(function)
    return bool(re.search(rf"^(?:(?:async +)?(?:def|class) +{name}\b|{name} *=(?!=))", code, re.MULTILINE))


def same_code(first: str, second: str) -> bool:
    """Comments and layout aside."""
    trees = _parse(first), _parse(second)
    try:
        return ast.dump(trees[0]) == ast.dump(trees[1]) if trees[0] and trees[1] else first == second
    except (RecursionError, ValueError):
        return first == second


def _is_label_line(line: str) -> bool:
    """A label inside the fence is not part of the program."""
    return line.lower().lstrip("*").startswith("confidence") and bool(_LABEL_LINE.fullmatch(line))


def _fenced(lines: list[str]) -> Iterator[str]:
    """The Python blocks. The last may be unclosed."""
    marks, language, indent, body = None, "", 0, list[str]()
    for line in [*lines, None]:
        if marks is None:
            fence = _FENCE.match(line) if line and ("```" in line or "~~~" in line) else None
            # Prose may mention a fence in passing; a real one ends its line or starts it.
            if fence and not (fence["after"].strip() and (fence["before"].strip() or "`" in fence["after"])):
                marks, language, body = fence["marks"], fence["language"].lower(), []
                indent = _indent(fence.string)
        elif line is None or _closes(line, marks, indent):
            if line and not line.lstrip().startswith(marks):
                body.append(line.rstrip().rstrip(marks[0]))
            if language in _PYTHON:
                yield textwrap.dedent("\n".join(body)).strip("\n")
            marks = None
        else:
            body.append(line)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _closes(line: str, marks: str, indent: int) -> bool:
    """A fence that is indented like code belongs to a docstring, and a row of tildes to a comment."""
    if line.lstrip().startswith(marks):
        return _indent(line) < indent + 4
    return marks[0] == "`" and line.rstrip().endswith(marks)


def _bare(lines: list[str], function: str) -> list[str]:
    """Code with no fence: the longest run of lines around the function that is valid Python."""
    lines = [re.sub(r"^</?(?:code|python)>|</(?:code|python)>$", "", line) for line in lines]
    anchors = [index for index, line in enumerate(lines) if defines(line, function)]
    if not anchors:
        return []
    anchor = anchors[-1]
    last = min(len(lines), anchor + _MOST_BARE_LINES)
    # A statement can end only before a line that is not indented.
    ends = [end for end in range(last, anchor, -1) if end == last or lines[end][:1].strip()]
    end = next((end for end in ends if _parse("\n".join(lines[anchor:end]))), ends[-1])
    starts = [at for at in range(max(0, anchor - _MOST_BARE_LINES), anchor) if _STARTS_CODE.match(lines[at])]
    start = next((at for at in starts if _parse("\n".join(lines[at:end]))), anchor)
    return ["\n".join(lines[start:end]).strip("\n")]


def _parse(code: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _statements(code: str) -> list[ast.stmt]:
    tree = _parse(code)
    return tree.body if tree else []


def _functions(code: str) -> set[str]:
    return {node.name for node in _statements(code) if isinstance(node, ast.FunctionDef)}


def _is_excerpt(code: str, function: str) -> bool:
    """A signature quoted alone, or with `...` for a body, does not replace real code."""
    if "\n" not in code and code.rstrip().endswith(":"):
        return True
    versions = [n for n in _statements(code) if isinstance(n, ast.FunctionDef) and n.name == function]
    return bool(versions) and all(
        isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
        for node in versions[-1].body
    )


def _bound(tree: ast.AST) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                names.add(name)
            case ast.FunctionDef(name) | ast.ClassDef(name):
                names.add(name)
            case ast.alias(name, alias):
                names.add(alias or name.partition(".")[0])
    return names


def _completed(code: str, others: list[str]) -> str:
    """The code, after the imports, helpers and constants that it uses and only other blocks define."""
    tree = _parse(code)
    if tree is None:
        return code
    offered = [(block, node) for block in others for node in _statements(block)]
    providers: dict[str, int] = {}
    for index, (_, node) in enumerate(offered):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            providers[node.name] = index
        elif isinstance(node, ast.Import | ast.ImportFrom | ast.Assign | ast.AnnAssign):
            providers |= dict.fromkeys(_bound(node), index)
    own, taken, waiting = _bound(tree) | set(vars(builtins)), set[int](), list[ast.AST]([tree])
    while waiting:
        user = waiting.pop()
        used = {node.id for node in ast.walk(user) if isinstance(node, ast.Name)} - own - _bound(user)
        for index in {providers[name] for name in used if name in providers} - taken:
            taken.add(index)
            waiting.append(offered[index][1])
    return "\n\n".join([*(_source(*offered[index]) for index in sorted(taken)), code])


def _source(block: str, node: ast.stmt) -> str:
    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
    return "\n".join(block.split("\n")[first - 1 : node.end_lineno])
