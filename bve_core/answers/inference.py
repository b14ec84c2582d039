"""Which kind of answer a table's expected values are."""

import re
from collections.abc import Mapping, Sequence

from bve_core.answers.choice import ChoiceKind
from bve_core.answers.label import MOST_LABELS, label_key
from bve_core.answers.number import NumberKind
from bve_core.records import KindName

_NEARLY_ALL = 0.9


def infer_kind(
    expected: Sequence[str], options: Sequence[Mapping[str, str]], *, named_as_label: bool = False
) -> KindName:
    """One expected value and one set of options for each case."""
    cases = [(value, offered) for value, offered in zip(expected, options, strict=True) if value.strip()]
    chosen = sum(bool(offered and ChoiceKind(offered).canonical(value)) for value, offered in cases)
    if cases and chosen >= _NEARLY_ALL * len(cases):
        return "choice"
    written = {value for value, _ in cases}
    numbers = set(map(NumberKind().canonical, written))
    if None not in numbers:
        few = len(numbers) <= 10 and len(cases) >= 5 * len(numbers)
        return "label" if numbers <= {"0", "1"} or few else "number"
    distinct = set(map(label_key, written))
    if len(distinct) > MOST_LABELS:
        return "text"
    repeats = len(distinct) <= 2 or len(cases) >= 2 * len(distinct)
    return "label" if named_as_label or (repeats and all(re.search(r"\w", w) for w in written)) else "text"
