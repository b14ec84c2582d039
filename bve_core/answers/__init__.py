"""Finding the answer in a reply, and saying whether two answers are equal."""

import re
from collections.abc import Mapping
from types import MappingProxyType

from bve_core.answers.choice import ChoiceKind
from bve_core.answers.kind import AnswerKind
from bve_core.answers.label import LabelKind
from bve_core.answers.letter_labels import LetterLabelKind, are_letters
from bve_core.answers.number import NumberKind, read_tolerance
from bve_core.answers.text import TextKind
from bve_core.records import AnswerRules, CorpusInfo


def kind_for(corpus: CorpusInfo, options: Mapping[str, str] = MappingProxyType({})) -> AnswerKind:
    """`options` are those of one case, by letter."""
    match corpus.answers.kind:
        case "label":
            return (LetterLabelKind if are_letters(corpus.labels) else LabelKind)(corpus.labels)
        case "choice":
            return ChoiceKind(options)
        case "number":
            return NumberKind(corpus.answers.tolerance)
        case "text":
            return TextKind()


def check_rules(rules: AnswerRules) -> None:
    """Raises ValueError with words for the user."""
    if rules.tolerance is not None and rules.kind != "number":
        raise ValueError(f"a tolerance is for numbers, and these answers are of the kind {rules.kind}")
    read_tolerance(rules.tolerance or "0")
    try:
        re.compile(rules.extract or "")
    except (re.error, OverflowError) as error:
        raise ValueError(f"the pattern {rules.extract} is not a regular expression: {error}") from None
