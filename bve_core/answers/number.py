"""Numbers: equal when they have the same value."""

import re
from fractions import Fraction
from functools import cache
from itertools import pairwise

from bve_core.answers.kind import AnswerKind, Found, shifted
from bve_core.answers.numerals import Numeral, in_words, numerals, spelled
from bve_core.answers.sentences import DOUBT, sentence_end, sentence_start

_TOLERANCE = re.compile(r"\s*((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?)\s*(%?)\s*")
_SOLUTION_ENDS = re.compile(r"\A\s*#+|####")
_PLAIN_INTEGER = re.compile(r"\s*(0|-?[1-9][0-9]{0,30})\.?\s*")
_DRESSING = re.compile(
    r"""(?:[\s*_`"'“(\[{~≈+]|\\?[$€£¥₹](?![-−]?\.?\d)|\\[(\[]"""
    r"""|\\(?:boxed|text|mathbf|textbf)\{|USD|EUR|GBP)*+"""
)
_UNIT = re.compile(r"(?![xyn]\b)(?:(?! [-−*] |\bor\b)[^\d=<>+?]|(?<=\^)\d|(?<=\^\{)\d){0,40}")
_VARIABLE = re.compile(r"[\s$*]*(?:\\\( ?)?[A-Za-z] ?= ?")
_REASON = re.compile(r",? (?:because|since|i\.e\.)[ ,]|, (?:as|not|and not|where) ")
_ASIDE = re.compile(r",? which |, (?:with|so|or about) |;| [—–] (?!\d)")
_PREMISE = re.compile(
    r"\W*(?:(?:so|therefore|thus),? )?(?:since|because|if|as|given|when|after|to)\b"
    r".*?, (?!and |which |\W?\d)",
    re.IGNORECASE,
)
_CONSEQUENCE = re.compile(
    r".*(?:[,;] (?:and )?(?:so|therefore|thus|hence|leaving|giving|making|resulting in|for a total of)\b"
    r"| so (?=s?he |they |it |the |we )| to get (?=\W?\d)|\b(?:gives|equals)\b| which (?:leaves|means)\b)"
)
_RESTATEMENT = re.compile(r".*,? which is ")
_SHARE = re.compile(r"(?:[\d%]|half|third|quarter|sets) of ", re.IGNORECASE)
_INSTRUCTION = re.compile(
    r"\b(?:add|subtract|multiply|divide|convert|calculate|find)(?:ing)?\b", re.IGNORECASE
)
_BRACKETS = re.compile(r"(?<!\\)\([^()]*\)|<<[^<>]*>>")
_EQUALS = re.compile(r"=|≈|\\approx")
_SEPARATE_SUMS = re.compile(r"=[^=]*[,.;] [^=]*=")
_OPERATOR = r"(?:[+×÷<>≤≥±]|\\(?:times|cdot|div|pm)|(?<= )[-−–*/x](?= ))"
_OPERATOR_BEFORE = re.compile(
    rf"(?:\S ?{_OPERATOR} ?|\b(?:(?:more|less|fewer|greater) than|(?:half|third|quarter) of) |\\sqrt\{{|√)\Z"
)
_OPERATOR_AFTER = re.compile(rf" ?{_OPERATOR}|[xyn]\b| ?% of \W?\d| (?:times|plus|minus|divided by) \W?\d")
_ALTERNATIVES = re.compile(r"\W{0,4}(?:[a-z]+,? )?(?:or(?: [a-z]+)?|to|and) \W{0,4}|%? ?[-–] ?")
_CIRCUMSTANCE = re.compile(
    r"\b(?:in|after|for|over|per|within|on|at|from|during|among|across|all|each|every|the|first|last|next"
    r"|these|those|out of|(?<!need )(?<!needs )(?<!have )(?<!has )(?<!able )to (?!be )[a-z]+) \Z",
    re.IGNORECASE,
)
_ADJECTIVE = re.compile(r"-[a-z]|(?:st|nd|rd|th)\b")
_STEP = re.compile(
    r"\W*(?:let['’]?s|let (?:me|us)|first|next|now,? (?:we|let)|step|we (?:need|must))\b", re.IGNORECASE
)
_DATE_OR_TIME = re.compile(
    r"\d(?:st|nd|rd|th)?[ .,-]{0,2}(?:of |century |millennium )?"
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|b\.? ?c\.?e?|a\.? ?d|c\.?e|o['’]clock|noon|midnight"
    r"|in the (?:morning|afternoon|evening)|at night)\b"
    # Past twelve, `pm` is picometres.
    r"|(?<![\d.])(?:0?\d|1[0-2])(?:\.[0-5]\d)? ?[ap]\.? ?m\b",
    re.IGNORECASE,
)
_LONGEST = 1000


class NumberKind(AnswerKind):
    name = "number"

    def __init__(self, tolerance: str | None = None) -> None:
        self._amount, self._relative = read_tolerance(tolerance or "0")

    def canonical(self, written: str) -> str | None:
        cell = _SOLUTION_ENDS.split(written)[-1].strip()
        # Ledgers write the minus last, and elsewhere that is a range or a grade.
        found = None if cell.endswith(("-", "−", "+")) or is_date_or_time(cell) else self.whole(cell)
        return found.verdict if found else None

    def equal(self, given: str, expected: str) -> bool:
        if given == expected or not self._amount:
            return given == expected
        truth = Fraction(expected)
        allowed = self._amount * abs(truth) / 100 if self._relative else self._amount
        return abs(Fraction(given) - truth) <= allowed

    def whole(self, text: str) -> Found | None:
        if plain := _PLAIN_INTEGER.fullmatch(text):
            return Found(plain[1], plain.span(1))
        number = _leading(text) if len(text) < _LONGEST else None
        return _found(number) if number and _UNIT.fullmatch(text.rstrip(), number.end) else None

    def in_field(self, value: str) -> Found | None:
        """One sum states its result. Several leave open which result is meant."""
        if found := self.whole(value):
            return found
        value = value.rstrip()
        start = sentence_start(value, len(value))
        if "=" in value[start:] and _SEPARATE_SUMS.search(value[-_LONGEST:]):
            return None
        opening = self.announced(value[:_LONGEST].replace("\n", " "))
        if opening and (not start or "=" not in value):
            return opening
        return shifted(_concluding(value[start:]), start)

    def announced(self, line: str) -> Found | None:
        if _PLAIN_INTEGER.fullmatch(line):
            return self.whole(line)
        variable = _VARIABLE.match(line)
        start = variable.end() if variable else 0
        sentence = line[start : sentence_end(line)]
        if _leading(sentence):
            return shifted(self.alone(sentence) or _asserted(sentence, leads=True), start)
        words = in_words(line, _dressing_end(line))
        return _found(words) if words and _UNIT.fullmatch(line, words.end, sentence_end(line)) else None

    def alone(self, line: str) -> Found | None:
        """Stricter than a field, since "3 eggs are left" is a step and "2. Add them" a heading."""
        number = _leading(line) or in_words(line, _dressing_end(line))
        rest = line[number.end :].rstrip() if number else ""
        is_unit = len(rest.split()) <= 2 and _UNIT.fullmatch(rest) and not re.match(r"[.):]\** \w|.*:", rest)
        return _found(number) if number and is_unit else None

    def concluded(self, sentence: str) -> Found | None:
        return None if _STEP.match(sentence) or sentence.rstrip().endswith("?") else _concluding(sentence)


@cache
def read_tolerance(written: str) -> tuple[Fraction, bool]:
    """The amount, and whether it is a percentage."""
    found = _TOLERANCE.fullmatch(written)
    if not found:
        raise ValueError(
            f"the tolerance {written!r} is neither an amount such as 0.01 nor a share such as 1%"
        )
    return Fraction(found[1]), bool(found[2])


def is_date_or_time(cell: str) -> bool:
    """The word beside its number is no unit: without it, `4 July` would equal `4 June`."""
    return bool(_DATE_OR_TIME.search(_SOLUTION_ENDS.split(cell)[-1]))


def _dressing_end(text: str) -> int:
    dressing = _DRESSING.match(text)
    return dressing.end() if dressing else 0


def _leading(text: str) -> Numeral | None:
    number = next(numerals(text), None)
    return number if number and (not number.start or number.start <= _dressing_end(text)) else None


def _found(number: Numeral) -> Found | None:
    return None if number.value is None else Found(spelled(number.value), (number.start, number.end))


def _concluding(sentence: str) -> Found | None:
    """The number that a sentence arrives at. What leads up to it is blanked, so that offsets hold."""
    for lead_up in (_CONSEQUENCE, _PREMISE):
        if found := lead_up.match(sentence):
            sentence = _blanked(sentence, found.end())
    is_plan = "solve for" in sentence or ("=" not in sentence and _INSTRUCTION.search(sentence))
    restatement = _RESTATEMENT.match(sentence)
    restated = _asserted(_blanked(sentence, restatement.end())) if restatement else None
    # "Half of the 20, which is 10" names its result last, and "$18, which is $2 an egg" first.
    if is_plan or (restated and _SHARE.search(sentence)):
        return restated
    return _asserted(sentence) or restated


def _asserted(claim: str, *, leads: bool = False) -> Found | None:
    """The one number of a clause, or the result of its sum. `leads` says that it opens with a number."""
    first = next(numerals(claim), None)
    if first is None:
        return None
    if reason := _REASON.search(claim, first.end):
        claim = claim[: reason.start()]
    if aside := _ASIDE.search(claim, first.end if leads else max(first.end, claim.rfind("="))):
        claim = claim[: aside.start()]
    outside = _BRACKETS.sub(lambda aside: " " * len(aside[0]), claim)
    if any(numerals(outside[outside.rfind("=") + 1 :])) and not (leads and outside[first.start] == " "):
        claim = outside
    if DOUBT.search(claim) and "=" not in claim:
        return None
    signs = list(_EQUALS.finditer(claim))
    if not signs:
        return _only_number(claim)
    if " and " in claim[signs[0].end() : signs[-1].start()]:
        return None
    exact = _only_number(claim[: signs[0].start()]) if leads else None
    # `1/3 ≈ 0.33` gives the exact value first, and `18 = 9 * 2` the result.
    return exact if exact and signs[0][0] != "=" else _only_number(_blanked(claim, signs[-1].end())) or exact


def _blanked(text: str, end: int) -> str:
    return " " * end + text[end:]


def _only_number(claim: str) -> Found | None:
    numbers = list(numerals(claim))
    for one, other in pairwise(numbers):
        if one.value != other.value and _ALTERNATIVES.fullmatch(claim, one.end, other.start):
            return None
    if any(_is_operand(claim, number) for number in numbers):
        return None
    if len(numbers) > 1:
        bold = [number for number in numbers if claim.count("**", 0, number.start) % 2]
        numbers = [number for number in bold or numbers if not _is_circumstance(claim, number)] or bold
    return _found(numbers[0]) if len({number.value for number in numbers}) == 1 else None


def _is_operand(claim: str, number: Numeral) -> bool:
    before = _OPERATOR_BEFORE.search(claim, max(number.start - 16, 0), number.start)
    return bool(before or _OPERATOR_AFTER.match(claim, number.end))


def _is_circumstance(claim: str, number: Numeral) -> bool:
    """As the 5 is in "after 5 days" and in "a 5-day week"."""
    before = _CIRCUMSTANCE.search(claim, max(number.start - 24, 0), number.start)
    return bool(before or _ADJECTIVE.match(claim, number.end))
