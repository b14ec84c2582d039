"""Which kind of answer a table's expected values are."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from bve_core.answers.choice import ChoiceKind
from bve_core.answers.label import MOST_LABELS, label_key
from bve_core.answers.number import NumberKind, is_date_or_time
from bve_core.records import KindName

_NEARLY_ALL = 0.9
_MOST_GRADES = 11
_CASES_PER_GRADE, _CASES_PER_CLASS_ID = 4, 20
_WORD = re.compile(r"(?<![\d\\])[^\W\d_]+|(?<=\d)(?![eE][-+]?\d)[^\W\d_]+")
_BRACKETED_LETTER = re.compile(r"\s*\(?[A-Za-z]\)\s*")
_OPTION_LETTER = re.compile(r"\s*\(?[A-Ja-j][.)]?\s*")
# Such a column is one of numbers, and is refused by its line in place of being compared as text.
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d+$)")
_BRACKETS = re.compile(r"[\s()\[\]{}<>]+")


def infer_kind(
    expected: Sequence[str], options: Sequence[Mapping[str, str]], *, named_as_label: bool = False
) -> KindName:
    """One expected value and one set of options for each case."""
    cases = [(value, offered) for value, offered in zip(expected, options, strict=True) if value.strip()]
    chosen = sum(bool(offered and ChoiceKind(offered).canonical(value)) for value, offered in cases)
    if cases and chosen >= _NEARLY_ALL * len(cases):
        return "choice"
    written = Counter(value for value, _ in cases)
    if numbers := _as_numbers(written):
        return "label" if _are_classes(numbers, named_as_label) else "number"
    distinct = set(map(label_key, written))
    if len(distinct) > MOST_LABELS:
        return "text"
    if not named_as_label and 2 * sum(map(is_date_or_time, written)) > len(written):
        return "text"
    if not named_as_label and written and all(map(_BRACKETED_LETTER.fullmatch, written)):
        return "choice"
    is_yes_or_no = len(distinct) <= 4 and (distinct >= {"yes", "no"} or distinct >= {"true", "false"})
    if named_as_label or len(distinct) <= 2 or is_yes_or_no:
        return "label"
    repeats = len(cases) >= 2 * len(distinct) or sum(n for n in written.values() if n > 1) > len(cases) / 2
    if repeats and not any(map(_BRACKETS.fullmatch, written)):
        return "label"
    # Letters that repeat may be grades, which a prompt has to list, so only the others are taken for options.
    return "choice" if all(map(_OPTION_LETTER.fullmatch, written)) else "text"


def _as_numbers(written: Counter[str]) -> Counter[str] | None:
    """None unless all are numbers, or so nearly all that the rest are slips for the user to mend."""
    kind = NumberKind()
    numbers: Counter[str] = Counter()
    units: dict[str, set[str]] = {}
    for text, count in written.items():
        if (number := kind.canonical(text) or kind.canonical(_DECIMAL_COMMA.sub(".", text))) is not None:
            numbers[number] += count
            if unit := " ".join(_WORD.findall(text.rpartition("####")[2].casefold())):
                units.setdefault(number, set()).add(unit)
    # As numbers, "5 March" and "5 April" would be equal, and so would "1a" and "1b".
    if any(len(named) > 1 for named in units.values()) and 2 * len(units) > len(numbers):
        return None
    slips = written.total() - numbers.total()
    return numbers if not slips or slips <= written.total() / 4 else None


def _are_classes(numbers: Counter[str], named_as_label: bool) -> bool:
    """Classes are numbered without gaps from -1, 0 or 1, and each is used again and again."""
    if not all(re.fullmatch(r"-1|\d{1,3}", number) for number in numbers):
        return False
    used = set(map(int, numbers))
    if used <= {0, 1}:
        return True
    per_class = numbers.total() / len(used)
    if named_as_label:
        return per_class >= 2 and len(used) <= MOST_LABELS
    in_sequence = (min(used) <= 1 and max(used) - min(used) < len(used)) or used <= {1, 2, 3, 4, 5}
    if not in_sequence or len(used) > MOST_LABELS:
        return False
    if len(used) <= _MOST_GRADES:
        return per_class >= _CASES_PER_GRADE
    # Counts thin out towards the large ones, where class ids do not.
    return per_class >= _CASES_PER_CLASS_ID and min(numbers.values()) >= per_class / 3
