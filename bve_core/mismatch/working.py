"""A reasoning as a sequence of steps, and the result with which it closes."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from bve_core.mismatch.quantities import Quantity, Role, plain_maths, quantities, values_in
from bve_core.mismatch.reading import CASES_REMEMBERED, Reasoning
from bve_core.mismatch.terms import terms
from bve_core.mismatch.text import opening_and_close, sentences

CONCLUDES = re.compile(
    r"(?:\A\W*|[,;] (?:and )?)(?:so|therefore|thus|hence|finally|overall|altogether|in "
    r"(?:total|all|conclusion)|this means)\b",
    re.IGNORECASE,
)
_ABOUT_OPTIONS = re.compile(
    r"\b(?:closest|nearest (?:answer|option|choice|value)|close(?:r|ly)? to|options?|choices?)\b",
    re.IGNORECASE,
)
_GIVES_UP = re.compile(
    r"\b(?:cannot|can['’]t|not possible to|unable to|impossible to) (?:be )?"
    r"(?:calculat|determin|provid|comput|solv|find)"
    r"|\bsolving for\b|\b(?:is|was) (?:also |still )?wrong\b|\b(?:higher|lower|greater|less) than this\b",
    re.IGNORECASE,
)
_PLANS = re.compile(
    r"\b(?:(?:we|you|i)(?:['’]ll| will| can| must| should| just| now| then| simply| also)*"
    r" (?:need to |have to )?(?:add|subtract|multiply|divide|solve|calculate|find|convert|use|sum|plug"
    r"|determine"
    r"|compute|set up|figure|substitute)|to (?:find|get|calculate|determine)|let['’]s|let (?:me|us))\b"
    r"|^\W*(?:\d\W+)?(?:add|subtract|multiply|divide|solv(?:e|ing)|calculate|find|convert)\b"
    r"|\bis (?:then )?the (?:sum|difference|product|ratio)\b|\b(?:calculated|found) by\b",
    re.IGNORECASE,
)
_SIGNS_OFF = re.compile(
    r"\W*(?:(?:so|therefore|thus|hence|the|final|answer|conclusion|done|ok(?:ay)?|yes|good)\b\W*)+"
    r"|\\end\{\w+\*?\}"
    r"|\W*(?:(?:now|so|ok(?:ay)?),? )?(?:i['’]ll|i will|i should|let me|time to) (?:now |just )?"
    r"(?:write|give|format|provide|state|present|respond|reply|output|answer|put)(?: (?-i:[a-z]+|JSON))*\W*"
    r"|\W*(?:let me know|(?:i )?hope th)\D*",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r"\A\W*note\b|\b(?:common|typical|frequent) (?:mistake|error|slip)|\b(?:mistakenly|wrongly)\b",
    re.IGNORECASE,
)
_GIVES_A_REASON = re.compile(r"\W*(?:since|because|as|given)\b[^,]*\Z", re.IGNORECASE)
_IS = re.compile(r"\b(?:is|are|be)(?: therefore| then| also| still)? \Z")
_SETS_A_VALUE = re.compile(r"\b[A-Za-z] ?= ?[\d.,]+(?:,| and|\.?\Z)")
_OPEN_SUM = re.compile(r"(?:[\d)%] ?[+×*/÷^]|\d [-x]) ?[\d(]|=|\\frac|\\sqrt|√")
_ASKS = re.compile(
    r"\b(?:how|what|find|calculate|compute|determine)\b(?P<asked>.*)", re.IGNORECASE | re.DOTALL
)


_CONDITION = re.compile(r"\b(?:if|given|assuming)\b.*", re.DOTALL)


_ASKING_WORDS = frozenset(
    terms("how many much what find calculate number amount should must need money dollars")
)


@dataclass(frozen=True)
class Step:
    """A sentence, whose numbers are read only when they are wanted."""

    field: str
    text: str

    @cached_property
    def plain(self) -> str:
        return plain_maths(self.text)

    @cached_property
    def numbers(self) -> list[Quantity]:
        return quantities(self.plain)

    @cached_property
    def results(self) -> list[Quantity]:
        """An option's number that the sentence only repeats is none."""
        echo = _ABOUT_OPTIONS.search(self.plain)
        end = echo.start() if echo else len(self.plain)
        said = [number for number in self.numbers if number.role is not Role.OPERAND and number.start < end]
        claimed = [number for number in said if number.role is not Role.CIRCUMSTANCE]
        return claimed or [number for number in said if len(self.plain) - number.end < 3]


class Working:
    def __init__(self, reasoning: Reasoning) -> None:
        self._question = reasoning.question[-1500:]
        self.sentences = [
            (field, sentence)
            for field, text in reasoning.passages
            for wrapped in opening_and_close(text)
            for sentence in (map(str.strip, wrapped.splitlines()) if "=" in wrapped else [wrapped])
            if any(map(str.isalnum, sentence))
        ]
        while self.sentences and _SIGNS_OFF.fullmatch(self.sentences[-1][1]):
            self.sentences.pop()
        self.steps = [Step(field, text) for field, text in self.sentences]

    @property
    def given(self) -> frozenset[float]:
        return _given(self._question)

    @property
    def asked(self) -> frozenset[str]:
        """The terms for what the question wants."""
        return _asked(self._question)

    def fit(self, step: Step) -> float:
        """How much of that a sentence speaks of."""
        return len(self.asked.intersection(terms(step.plain))) / len(self.asked) if self.asked else 0.5

    def found_in(self, step: Step) -> list[Quantity]:
        """Its results, but for what only repeats the question."""
        results = step.results
        new = [number for number in results if number.value not in self.given]
        if new or CONCLUDES.search(step.plain):
            return new or results
        is_listing = len(_SETS_A_VALUE.findall(step.plain)) > 1
        return [n for n in results if (n.role is Role.WORKED_OUT and not is_listing) or _ends(step, n)]

    @cached_property
    def closing(self) -> int | None:
        """The last step with a result, unless the text goes on to work that it leaves undone."""
        for at in reversed(range(len(self.steps))):
            step = self.steps[at]
            if at and _ASIDE.search(step.text):
                continue
            found = self.found_in(step)
            rest = step.plain[found[-1].end :] if found else step.plain
            if _ABOUT_OPTIONS.search(rest):
                if found:
                    return at
                continue
            is_settled = any(n.role is Role.WORKED_OUT or _ends(step, n) for n in found)
            if (
                (not is_settled and _PLANS.search(step.plain))
                or _GIVES_UP.search(rest)
                or (found and _PLANS.search(rest))
                or _OPEN_SUM.search(re.sub(r"\^\{?-?\d+|\([^()]*\)", "", rest) if found else rest)
            ):
                return None
            if found:
                return at
            if any(number.role is Role.OPERAND for number in step.numbers):
                return None
        return None


@lru_cache(maxsize=CASES_REMEMBERED)
def _given(question: str) -> frozenset[float]:
    return frozenset(values_in(plain_maths(question)))


@lru_cache(maxsize=CASES_REMEMBERED)
def _asked(question: str) -> frozenset[str]:
    closing = sentences(question)[-2:]
    asking = next(filter(None, map(_ASKS.search, reversed(closing))), None)
    words = terms(_CONDITION.sub("", asking["asked"]) if asking else "".join(closing[-1:]))
    return frozenset(filter(str.isalpha, words)) - _ASKING_WORDS


def _ends(step: Step, number: Quantity) -> bool:
    is_stated = _IS.search(step.plain, max(number.start - 16, 0), number.start)
    return bool(is_stated) and not _GIVES_A_REASON.match(step.plain, 0, number.start)
