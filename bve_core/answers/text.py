"""Free text: equal but for case, spacing and a closing full stop."""

import re
from unicodedata import normalize

from bve_core.answers.kind import AnswerKind, Found
from bve_core.answers.sentences import PAUSE, VERB, is_terse, sentence_end, without_wrapping

_SPACE_BESIDE_SYMBOL = re.compile(r"(?<!\w) | (?!\w)|(?<=\d) (?=[ap]\.?m\b)")
_LEFT_OPEN = re.compile(r"(?:[,;&-]|\b(?:the|an?|of|and|or|in|on|to|for|with|by|from))\Z")
_EXPLAINS = re.compile(
    r"[*(]*(?:(?:It|This|That|He|She|They|Because) [a-z]|(?:Explanation|Reason\w*|Note)\**:)"
    rf"|[*(]*(?=[A-Z])(?i:{PAUSE})[,.:]"
)
_SHORT_REPLY, _LONGEST_SENTENCE = 80, 400


class TextKind(AnswerKind):
    name = "text"

    def canonical(self, written: str) -> str | None:
        return without_wrapping(" ".join(normalize("NFC", written).split())) or None

    def equal(self, given: str, expected: str) -> bool:
        # A prompt's `Answer: <the answer>` is often taken at its word, but `<div>` may be what is expected.
        bare = given[1:-1] if given.startswith("<") and given.endswith(">") else given
        return text_key(expected) in (text_key(given), text_key(bare))

    def announced(self, line: str) -> Found | None:
        return self.whole(line[: sentence_end(line)])

    def bare(self, reply: str) -> Found | None:
        text = reply.strip()
        first, _, rest = text.partition("\n")
        if is_terse(first) and _is_explained(first.rstrip(), rest):
            return self.whole(reply[: reply.index(first) + len(first)])
        one_sentence = len(text) <= _LONGEST_SENTENCE and sentence_end(text) == len(text)
        return self.whole(reply) if one_sentence or len(text) <= _SHORT_REPLY else None

    def alone(self, line: str) -> Found | None:
        """Every line is a text, so none of them stands out as the answer."""
        return None


def _is_explained(first: str, rest: str) -> bool:
    """What follows the first line is a sentence of its own, and not the rest of a wrapped answer."""
    rest = rest.lstrip()
    sentence = rest[: sentence_end(rest)].rstrip()
    is_sentence = sentence[:1].isupper() and sentence.endswith((".", "!")) and VERB.search(sentence)
    return bool(is_sentence or _EXPLAINS.match(rest)) and not _LEFT_OPEN.search(first)


def text_key(text: str) -> str:
    """A space counts only between two words, where it says which words they are."""
    return _SPACE_BESIDE_SYMBOL.sub("", " ".join(text.casefold().replace("’", "'").split()))
