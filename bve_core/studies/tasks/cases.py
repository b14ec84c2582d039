"""Written cases made into a corpus: the kind of its answers, and each expected answer in its one spelling."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from bve_core.answers import kind_for
from bve_core.answers.inference import infer_kind
from bve_core.answers.kind import AnswerKind
from bve_core.answers.label import find_label, label_key, usual_spellings
from bve_core.answers.options import lettered, listed, options_of
from bve_core.errors import InputError
from bve_core.inputs.ids import natural_order
from bve_core.inputs.workbooks import ERROR_VALUES
from bve_core.records import NAMED, AnswerRules, Case, Corpus, CorpusInfo, Json, KindName
from bve_core.studies.tasks.task_file import Task
from bve_core.study import AskedRules, WrittenCase

_PROBE_FLAGS: dict[str, str | None] = {
    **dict.fromkeys(("", "-", "0", "false", "f", "no", "n", "observable", "нет", "ложь")),
    **dict.fromkeys(("1", "true", "t", "yes", "y", "x", "✓", "probe", "да", "истина"), "unspecified"),
    "soft": "soft",
    "tempting": "tempting",
}
# A published benchmark has the odd case whose target is broken, and its figures count that case.
_BROKEN_SHARE = 0.02
# Several numbers in brackets may be one answer, such as an interval or a sorted list.
_LIST = re.compile(r"""\[\s*(["']|-?[\d.]+\s*\]$)""")


class _Row(NamedTuple):
    written: WrittenCase
    accepted: list[str]
    options: dict[str, str]

    @property
    def expected(self) -> str:
        return self.accepted[0]

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.written.where}: {problem}")


def listed_options(shown: Json) -> dict[str, str]:
    """Options that came apart from the question, as one more of its fields."""
    lines = [f"({letter}) {text}" for letter, text in shown.get("options", {}).items()]
    return {"options": "\n".join(lines)} if "options" in shown else {}


def columns_of(shown: Json) -> dict[str, str]:
    """What a template can name."""
    return shown["input"] | listed_options(shown) | shown.get(NAMED, {})


def kind_of(shown: Json, corpus: CorpusInfo) -> AnswerKind:
    return kind_for(corpus, options_of(shown) if corpus.answers.kind == "choice" else {})


def build_corpus(
    name: str,
    written: Sequence[WrittenCase],
    task: Task,
    asked: AskedRules,
    *,
    named_as_label: bool = False,
    imported: bool = False,
) -> Corpus:
    """Raises ValueError for a fault of the whole, and InputError for that of one case."""
    kind = asked.kind or task.answer or ("label" if task.labels or task.risky else None)
    rows = [_row(case, kind) for case in written]
    graded = any(case.graded for case in written)
    if not (task.labels or graded) and (
        broken := next((r for r in rows if r.expected in ERROR_VALUES), None)
    ):
        raise broken.error(f"the expected answer is the spreadsheet error {broken.expected}")
    rows = _with_letters_for_positions(rows)
    rules = AnswerRules(
        kind=kind or _infer(rows, named_as_label, numeric=bool(asked.tolerance or task.tolerance)),
        tolerance=asked.tolerance or task.tolerance,
        extract=asked.extract or task.extract,
    )
    labels: Sequence[str] = ()
    if rules.kind == "label":
        spelled = usual_spellings(answer for row in rows for answer in row.accepted)
        labels = list(task.labels) or sorted(set(spelled.values()), key=natural_order)
        if not (task.labels or asked.kind or task.answer or graded):
            _refuse_misspellings(rows, spelled)
    info = task.corpus_info(name, labels, rules)
    cases = _cases(rows, info, int(_BROKEN_SHARE * len(rows)) if imported and rules.kind == "choice" else 0)
    return Corpus(info=info, cases=tuple(sorted(cases, key=lambda case: natural_order(case.id))))


def _row(case: WrittenCase, kind: KindName | None) -> _Row:
    accepted, options = [case.expected], {}
    if _LIST.match(case.expected) or (kind == "number" and case.expected.startswith("[")):
        accepted = listed(case.expected) or accepted
    with suppress(ValueError):
        if kind in (None, "choice"):
            options = lettered(case.options) if case.options else options_of({"input": case.inputs})
    return _Row(case, accepted, options)


def _with_letters_for_positions(rows: list[_Row]) -> list[_Row]:
    """Many data sets give the right option's place in their list."""
    by_place = all(row.written.options and row.options and row.expected.isdecimal() for row in rows)
    if not by_place or any(int(row.expected) > len(row.options) for row in rows):
        return rows
    if all(row.expected in row.options for row in rows):
        return rows
    if all(row.expected in row.options.values() for row in rows):
        # One scale in every row, such as 1 to 5, is answered by its own numbers.
        if len({tuple(row.options.items()) for row in rows}) == 1 and len(rows) > 1:
            return rows
        raise ValueError(
            "cannot tell whether the expected numbers are the options' texts or their places; "
            "give the right option's letter"
        )
    from_zero = any(int(row.expected) == 0 for row in rows)
    if from_zero == any(int(row.expected) == len(row.options) for row in rows):
        raise ValueError(
            "cannot tell whether the expected numbers count the options from 0 or from 1; "
            "give the right option's letter or its text"
        )
    return [row._replace(accepted=[list(row.options)[int(row.expected) - (not from_zero)]]) for row in rows]


def _infer(rows: Sequence[_Row], named_as_label: bool, *, numeric: bool) -> KindName:
    known = [row for row in rows if row.expected]
    expected, options = [row.expected for row in known], [row.options for row in known]
    kind = "number" if numeric else infer_kind(expected, options, named_as_label=named_as_label)
    has_no_classes = any(row.written.graded for row in rows) and (
        len(known) < len(rows) or len(set(map(label_key, expected))) < 2
    )
    return "text" if kind == "label" and (has_no_classes or any(row.accepted[1:] for row in rows)) else kind


def _refuse_misspellings(rows: Sequence[_Row], spelled: dict[str, str]) -> None:
    """A slip would become a label that the model is offered, and a case that none gets right."""
    counts = Counter(spelled[row.expected] for row in rows if row.expected)
    for rare, times in counts.items():
        for common, often in counts.items():
            if often >= (3 if times == 1 else 20 * times) and _is_slip(label_key(rare), label_key(common)):
                raise next(row for row in rows if spelled.get(row.expected) == rare).error(
                    f"the expected label {rare!r} looks like a slip for {common!r}. Correct it, or if it is "
                    "meant, list the labels under [labels] or give --answer label"
                )


def _is_slip(word: str, meant: str) -> bool:
    """One letter added, dropped or swapped with the next, or in a long word mistyped."""
    if word == meant or min(len(word), len(meant)) < 2 or not (word + meant).replace("_", "").isalpha():
        return False
    at = next(n for n, (a, b) in enumerate(zip(word + "$", meant + "$", strict=False)) if a != b)
    rest, other = word[at:], meant[at:]
    swapped = rest[1:2] + rest[:1] + rest[2:]
    return other in (rest[1:], swapped) or rest == other[1:] or (len(word) > 4 and rest[1:] == other[1:])


def _cases(rows: Sequence[_Row], info: CorpusInfo, may_be_broken: int) -> list[Case]:
    categories = usual_spellings(row.written.category for row in rows)
    kind, cases = info.answers.kind, []
    places: dict[str, str] = {}
    for row in rows:
        written, flag, shown = row.written, label_key(row.written.probe), _shown(row, kind)
        shown |= {NAMED: dict(written.named)} if written.named else {}
        accepted = [_canonical(answer, row, info) for answer in row.accepted if answer]
        if None in accepted and may_be_broken:
            accepted, may_be_broken = [*row.accepted], may_be_broken - 1
        may_lack_answer = written.graded and kind != "label"
        if None in accepted and may_lack_answer:
            accepted, written = [], written._replace(explanation=written.expected)
        if flag not in _PROBE_FLAGS:
            raise row.error(f"the probe flag is {written.probe!r}; write yes or no")
        if not (accepted or may_lack_answer or (_PROBE_FLAGS[flag] and info.labels.risky)):
            raise row.error(f"the expected {'label' if kind == 'label' else 'answer'} is empty")
        if None in accepted:
            raise row.error(_unreadable(row, info))
        if not any(shown["input"].values()):
            raise row.error(
                f"there is nothing for the model to read in {next(iter(written.inputs), 'the row')}"
            )
        if not written.id:
            raise row.error("the id is empty")
        if places.setdefault(written.id, written.where) != written.where:
            raise row.error(f"the id {written.id!r} is also on {places[written.id].rpartition(', ')[2]}")
        truth = {"explanation": written.explanation, "accepted": accepted[1:] and accepted}
        cases.append(
            Case.of(
                written.id,
                shown,
                truth={name: value for name, value in truth.items() if value},
                expected=next(iter(accepted), None),
                category=categories.get(written.category),
                probe=_PROBE_FLAGS[flag],
                difficulty=written.difficulty.casefold() or None,
            )
        )
    return cases


def _canonical(answer: str, row: _Row, info: CorpusInfo) -> str | None:
    if info.answers.kind == "label":
        return find_label(answer, info.labels.names)
    return kind_for(info, row.options).canonical(answer)


def _unreadable(row: _Row, info: CorpusInfo) -> str:
    written = repr(row.written.expected[:80])
    if info.answers.kind == "label":
        return f"the expected label {written} is not one of {', '.join(info.labels.names)}"
    if info.answers.kind == "choice":
        options = (
            f"its options are {', '.join(row.options)}" if row.options else "no options were found for it"
        )
        return f"the expected answer {written} names no option; {options}"
    mend = "write a decimal point" if re.search(r"\d,\d", written) else "correct it"
    return f"the expected answer {written} is no {info.answers.kind}; {mend}, or give another --answer"


def _shown(row: _Row, kind: KindName) -> Json:
    inputs, cell = row.written.inputs, row.written.options
    if cell and row.options and kind == "choice":
        return {
            "input": {name: text for name, text in inputs.items() if text != cell},
            "options": row.options,
        }
    return {"input": inputs if not cell or cell in inputs.values() else inputs | {"options": cell}}
