"""Which solved examples a mode keeps, and which of them would give a case away."""

import re
from collections import Counter
from collections.abc import Sequence

from bve_core.records import NAMED, Json

_WORD = re.compile(r"\w+(?:[.,]\d+)*|[^\w\s.,?!'\"]")
_ASKING = ("question", "problem", "query")
_OPTION_MARK = re.compile(r"^\W*[a-z][.):]\s")


def shows_case(example: Json, shown: Json) -> bool:
    """Whatever its letter case, spacing or order of options. An example has only what it shows."""
    theirs, ours = example["shown"], shown["input"] | shown.get(NAMED, {})
    if any(_plain(text) != _plain(ours.get(name, text)) for name, text in _question(example).items()):
        return False
    # Many questions are only "Which is true?", and differ in their options.
    right = theirs.get("options", {}).get(example["expected"])
    return right is None or "options" not in shown or _plain(right) in map(_plain, shown["options"].values())


def needed(examples: Sequence[Json], shots: int) -> list[Json]:
    """The first ones, with as many more as stand in where some of them are the case."""
    copies: Counter[object] = Counter()
    for column in _ASKING:
        # Where this column tells the examples apart, another hint or context makes no other case.
        if 2 * len({example["shown"]["input"].get(column) for example in examples} - {None}) > len(examples):
            examples = [example | {"known_by": column} for example in examples]
            break
    for kept, example in enumerate(examples, start=1):
        texts = [*_question(example).values(), *sorted(example["shown"].get("options", {}).values())]
        copies[tuple(map(_plain, texts))] += 1
        if kept - max(copies.values()) >= shots:
            return list(examples[:kept]) if shots else []
    return list(examples)


def _question(example: Json) -> dict[str, str]:
    shown = example["shown"]
    if column := example.get("known_by"):
        return {column: shown["input"][column]}
    return shown["input"] or shown.get(NAMED, {})


def _plain(text: str) -> tuple[str, ...]:
    words, options = [], []
    for line in text.casefold().splitlines():
        if _OPTION_MARK.match(line):
            options.append(" ".join(_WORD.findall(_OPTION_MARK.sub("", line))))
        else:
            words += _WORD.findall(line)
    return (*words, *sorted(options))
