"""A multiple choice by log-likelihood: its options, the one that the tool picked, and the right ones."""

import math
import re
from collections.abc import Callable, Sequence
from os.path import commonprefix
from string import ascii_uppercase

from bve_core.answers.options import options_in
from bve_core.importers.lm_eval.questions import NAMES_AN_ANSWER, last_paragraph
from bve_core.importers.lm_eval.samples import Sample, Weighed
from bve_core.inputs.tables import cell_text

_RULES = {
    "acc": "the highest log-likelihood",
    "acc_norm": "the highest log-likelihood per character",
    "acc_bytes": "the highest log-likelihood per byte",
    "acc_mutual_info": "the highest log-likelihood, less that of the option with no question",
}
_PLACES = re.compile(r"\[?\d{1,4}(?:, \d{1,4})*\]?")


class Choice:
    def __init__(self, sample: Sample, metric: str, delimiter: str) -> None:
        self.sample, self._delimiter, self._metric = sample, delimiter, metric
        self.rule = _RULES.get(metric, _RULES["acc"])
        half = len(sample.weighed) // 2
        # For mutual information each option is weighed again, with no context.
        twice = bool(sample.prompt.text) and not any(again.context.text for again in sample.weighed[half:])
        self.weighed = sample.weighed[:half] if twice else sample.weighed
        self._alone = sample.weighed[half:] if twice else []
        self._are_contexts = len({option.context.text for option in self.weighed}) > 1
        self.texts = self._texts()
        has_letters = len(self.texts) <= len(ascii_uppercase)
        self.names = list(ascii_uppercase[: len(self.texts)]) if has_letters else self.texts
        self.options = self._options() if has_letters else {}
        scores = [self._score(place, option) for place, option in enumerate(self.weighed)]
        # As NumPy's argmax: the first of equals, and NaN above all.
        self.picked = max(range(len(scores)), key=lambda n: (math.isnan(scores[n]), scores[n]))

    def share(self) -> float | None:
        """The picked option's, of the likelihood of all options, with no allowance for length."""
        values = [option.log_likelihood for option in self.weighed]
        likelihoods = [math.exp(value - max(values)) for value in values]
        share = likelihoods[self.picked] / sum(likelihoods)
        return None if math.isnan(share) else share

    def _texts(self) -> list[str]:
        if not self._are_contexts:
            return [option.text.strip() for option in self.weighed]
        contexts = [option.context.messages[-1].text for option in self.weighed]
        shared = commonprefix(contexts)  # noqa: RUF071
        start = len(shared) - len(shared.rpartition(" ")[2].rpartition("\n")[2])
        return [context[start:].strip() for context in contexts]

    def _options(self) -> dict[str, str]:
        """Where only letters were weighed, the prompt lists their texts."""
        if [text.strip("().") for text in self.texts] == self.names:
            listed = options_in(self.sample.prompt.messages[-1].text)
            if list(listed) == self.names:
                return listed
        return dict(zip(self.names, self.texts, strict=True))

    def _score(self, place: int, option: Weighed) -> float:
        if self._metric == "acc_mutual_info" and self._alone:
            return option.log_likelihood - self._alone[place].log_likelihood
        if self._metric not in ("acc_norm", "acc_bytes"):
            return option.log_likelihood
        text = option.text.removeprefix(self._delimiter)
        if self._are_contexts:
            text = last_paragraph(option.context.messages[-1].text)
        length = len(text if self._metric == "acc_norm" else text.encode())
        return option.log_likelihood / length if length else -math.inf


Spelling = Callable[[str, Choice], list[int]]


class AnswerKey:
    """A target of 1 may be a place or a text, and where the options are contexts only the document has it.

    So the key is the field and the spelling that best account for the tool's own grades.
    """

    def __init__(self, some: Sequence[tuple[Choice, bool]]) -> None:
        fields = [None, *filter(NAMES_AN_ANSWER.search, some[0][0].sample.doc)]
        keys = [(field, spelling) for field in fields for spelling in _SPELLINGS]

        def fit(key: tuple[str | None, Spelling]) -> int:
            found = ((choice.picked, _places(choice, *key), is_right) for choice, is_right in some)
            return sum(bool(places) and (picked in places) == is_right for picked, places, is_right in found)

        self._key = max(keys, key=fit)

    def of(self, choice: Choice) -> list[str]:
        return [choice.names[place] for place in _places(choice, *self._key)]


def _places(choice: Choice, field: str | None, spelling: Spelling) -> list[int]:
    written = choice.sample.target if field is None else cell_text(choice.sample.doc.get(field))
    return [place for place in spelling(written.strip(), choice) if 0 <= place < len(choice.texts)]


def _from_zero(written: str, choice: Choice) -> list[int]:
    written = {"false": "0", "true": "1"}.get(written.lower(), written)
    return list(map(int, re.findall(r"\d+", written))) if _PLACES.fullmatch(written) else []


def _from_one(written: str, choice: Choice) -> list[int]:
    return [place - 1 for place in _from_zero(written, choice)]


def _by_text(written: str, choice: Choice) -> list[int]:
    return [choice.texts.index(written)] if written in choice.texts else []


def _by_letter(written: str, choice: Choice) -> list[int]:
    return [place for place, letter in enumerate(ascii_uppercase) if letter == written.strip("()").upper()]


_SPELLINGS = (_from_zero, _by_text, _by_letter, _from_one)
