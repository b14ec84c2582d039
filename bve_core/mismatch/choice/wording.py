"""Options in words, set against the words with which the reasoning closes.

Paraphrase is missed. A small entailment model does not find it either, so none is used.
"""

import re
from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise

from bve_core.mismatch.choice.asking import asks_for_the_odd_one
from bve_core.mismatch.choice.letters import named_in
from bve_core.mismatch.quantities import plain_maths
from bve_core.mismatch.reading import Flag, Reading, Reasoning
from bve_core.mismatch.terms import NOT, Alignment, align, are_opposite, places, terms
from bve_core.mismatch.working import CONCLUDES, Working

_SUMS_UP = re.compile(
    r"\b(?i:(?:all|none|both|neither|any) of (?:the|these)|all the above)\b|\b[A-J] and [A-J]\b"
)
_WEIGHS = re.compile(
    r"\b(?:incorrect|wrong|although|unlike|other|rather than|instead of|less|options?|but|could|may|might"
    r"|eliminate)\b|\A\W*\(?(?-i:[A-J])[.):]",
    re.IGNORECASE,
)
_CONTRASTS = re.compile(
    r"\b(?:incorrect|wrong|although|unlike|rather than|instead of|but|would)\b", re.IGNORECASE
)
_CONDEMNS = re.compile(
    r"\b(?:is|are|was|can be) (?:\w+ly )?(?:incorrect|wrong|ruled out|eliminated|not "
    r"(?:correct|right|the answer))\b"
    r"|\b(?:rules? out|eliminates?)\b"
)
_YES_OR_NO = re.compile(r"\A(?:Yes|No), (?:because |since )?")
_PRODUCT = re.compile(r"[\d×*]|\\")
_CLOSING_SENTENCES = 8
_LONGEST_OPTION = 40


class _Text:
    """The close of a reasoning as one run of terms, with each option laid against it."""

    def __init__(self, working: Working, options: Mapping[str, str]) -> None:
        self.sentences = working.sentences[-_CLOSING_SENTENCES:]
        self.said = [terms(plain_maths(text)) for _, text in self.sentences]
        self.terms = [term for sentence in self.said for term in sentence]
        self._owners = [at for at, sentence in enumerate(self.said) for _ in sentence]
        self.places = places(self.terms)
        written = {
            letter: terms(plain_maths(_YES_OR_NO.sub("", text[:600])))[:_LONGEST_OPTION]
            for letter, text in options.items()
        }
        self.options = {k: found for k, found in written.items() if found and not _SUMS_UP.search(options[k])}
        self.aligned = {
            letter: align(option, self.places)
            if 2 * sum(term in self.places for term in option) >= len(option)
            else Alignment(0, ())
            for letter, option in self.options.items()
        }
        self._earlier = working.sentences[:-_CLOSING_SENTENCES]

    @cached_property
    def everywhere(self) -> set[str]:
        return {*self.places, *(term for _, text in self._earlier for term in terms(text))}

    def share(self, letter: str) -> float:
        return self.aligned[letter].score / len(self.options[letter])

    def loss(self, letter: str) -> float:
        return len(self.options[letter]) - self.aligned[letter].score

    def sentence_of(self, letter: str) -> int:
        return self._owners[self.aligned[letter].pairs[-1][1]]

    def sentences_after(self, letter: str) -> int:
        return len(self.sentences) - 1 - self.sentence_of(letter)

    def letters_after(self, letter: str) -> set[str]:
        """The options that the text goes on to name."""
        return named_in(said for _, said in self.sentences[self.sentence_of(letter) + 1 :])

    def around(self, start: int, stop: int, letter: str) -> list[str]:
        """The terms at these positions that are in the sentence where the option ends."""
        at = self.sentence_of(letter)
        return [
            self.terms[n] for n in range(max(start, 0), min(stop, len(self.terms))) if self._owners[n] == at
        ]

    def is_negated(self, letter: str) -> bool:
        pairs = self.aligned[letter].pairs
        return NOT not in self.options[letter] and NOT in self.around(pairs[0][1] - 2, pairs[-1][1], letter)

    def flag(self, letter: str, strength: float, note: str) -> Flag:
        field, sentence = self.sentences[self.sentence_of(letter)]
        return Flag("wording", strength, sentence, field, note)


def by_wording(working: Working, reasoning: Reasoning) -> Reading:
    if not working.sentences or asks_for_the_odd_one(reasoning.question):
        return Reading()
    text = _Text(working, reasoning.options)
    against = {letter: flag for letter in text.options if (flag := _refusal(text, letter))}
    stated = [k for k in text.options if text.share(k) >= 0.6 and k not in against and not text.is_negated(k)]
    best = max(
        stated, key=lambda letter: (round(text.share(letter), 2), text.aligned[letter].score), default=None
    )
    if (
        best is None
        or text.sentences_after(best) > 2
        or _WEIGHS.search(text.sentences[text.sentence_of(best)][1])
        or text.letters_after(best) - {best}
    ):
        return Reading(against=against)
    supports = [best]
    for letter in text.options.keys() - {best}:
        if strength := _against(text, letter, best, reasoning):
            note = f"The reasoning argues for {best}, {reasoning.options[best]}"
            if letter not in against or against[letter].strength < strength:
                against[letter] = text.flag(best, strength, note)
        elif letter in stated and text.share(letter) >= 0.8:
            supports.append(letter)
    is_unnegated = NOT in text.options[best] and NOT not in text.said[text.sentence_of(best)]
    if is_unnegated or text.share(best) < 0.8 or len(supports) > 2:
        return Reading(against=against)
    quote = text.sentences[text.sentence_of(best)][1]
    return Reading(tuple(sorted(supports)), against, True, quote, reasoning.options[best])


def _refusal(text: _Text, letter: str) -> Flag | None:
    """The text says the option, but calls it wrong, negates it, or has the opposite of one of its words."""
    if text.share(letter) < 0.5:
        return None
    option, after = text.options[letter], text.sentences_after(letter)
    sentence = text.sentences[text.sentence_of(letter)][1]
    is_alone = len(text.said[text.sentence_of(letter)]) <= len(option) + 5
    if text.share(letter) >= 0.85 and is_alone and _CONDEMNS.search(sentence):
        return text.flag(letter, 0.7, f"The reasoning rules out {letter}.")
    if after > 1 or _CONTRASTS.search(sentence) or f"({letter})" in sentence:
        return None
    if text.is_negated(letter):
        is_whole = not _WEIGHS.search(sentence) and text.share(letter) >= 0.85 and (is_alone or not after)
        return text.flag(letter, 0.55, f"The reasoning denies {letter}.") if is_whole else None
    if (
        option.count(NOT) == 1
        and len(option) > 2
        and NOT not in text.said[text.sentence_of(letter)]
        and text.loss(letter) < 1.4
    ):
        return text.flag(letter, 0.55, f"The reasoning affirms what {letter} denies.")
    if _has_opposite(text, letter):
        return text.flag(letter, 0.6, f"The reasoning says the opposite of {letter}.")
    return None


def _has_opposite(text: _Text, letter: str) -> bool:
    """Where the option has a word that the text lacks, the text has its opposite."""
    option, pairs = text.options[letter], text.aligned[letter].pairs
    first, last = pairs[0], pairs[-1]
    edges = [(-1, first[1] - first[0] - 2), *pairs, (len(option), last[1] + len(option) - last[0] + 1)]
    for (before, start), (behind, stop) in pairwise(edges):
        missing, there = option[before + 1 : behind], text.around(start + 1, stop, letter)
        is_open_end = before < 0 or behind == len(option)
        said = text.said[text.sentence_of(letter)] if is_open_end else there
        if (
            len(missing) <= 2
            and len(there) <= len(missing) + 2
            and any(are_opposite(term, other) and term not in said for term in missing for other in there)
        ):
            return True
    return False


def _against(text: _Text, letter: str, best: str, reasoning: Reasoning) -> float:
    """How surely the text means `best` and not this option. Zero where it may mean either."""
    option, rival = text.options[letter], text.options[best]
    own = [term for term in option if term not in rival]
    theirs = [term for term in rival if term not in option]
    shared, share, after = 1 - len(own) / len(option), text.share(best), text.sentences_after(best)
    if text.loss(letter) - text.loss(best) < 0.7 or share - text.share(letter) < 0.03:
        return 0
    if shared >= 0.75 and all(term in text.places for term in own):
        commutes = (
            _PRODUCT.search(reasoning.options[letter]) and len(option) < 7 and not {"-", "/"} & {*option}
        )
        return 0 if commutes or share < 0.65 else 0.75 if share >= 0.8 else 0.6
    if share < 0.8 or not (own and theirs) or not all(term in text.places for term in theirs):
        return 0
    closing = text.said[text.sentence_of(best)]
    if shared >= 0.5:
        return 0.55 if after <= 1 and not set(own) <= set(closing) else 0
    if (
        after
        or 3 * sum(term in text.everywhere for term in own) > len(own)
        or (NOT in closing) != (NOT in rival)
    ):
        return 0
    asked = set(terms(reasoning.question[-300:]))
    is_one_of_many = any(text.share(k) >= 0.8 and not {*text.options[k]} <= {*rival} for k in text.options)
    if is_one_of_many or asked.issuperset(theirs):
        return 0
    rest = [term for term in closing if term not in rival]
    answers = CONCLUDES.search(text.sentences[-1][1]) or 2 * sum(term in asked for term in rest) >= len(rest)
    return 0.55 if answers else 0.4
