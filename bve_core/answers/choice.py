"""A multiple choice: the answer is an option's letter."""

import re
from collections.abc import Mapping
from functools import cached_property

from bve_core.answers.kind import AnswerKind, Found, shifted
from bve_core.answers.number import NumberKind
from bve_core.answers.numerals import numerals
from bve_core.answers.options import options_in
from bve_core.answers.sentences import DOUBT, sentence_end, trimmed, without_wrapping
from bve_core.answers.text import text_key

_LETTER = re.compile(
    r"""(?:[\s*_`"'“$\[{<(]|\\[(\[]|\\(?:text|math|box)[a-z]*\{|(?P<named>(?i:option|choice|letter)\b:?))*+
    (?P<letter>[A-Za-z])(?![^\W_]|['’]\w)(?P<closed>(?:[*_`"'”$\]}>)]|\\[)\]]|[ ]\))*+)""",
    re.VERBOSE,
)
_AFTER_A_LETTER = re.compile(
    r"\s*\Z|[.,:;!](?:\s|\Z|[*\"])| [-–—(]|—"
    r"| (?:because|since|as|which|here|and I \w\w+|is (?:the )?(?:correct|right|best))\b"
)
_OTHER = r"[*$ ]*(?i:option |choice )?(?:\(([A-Z])\)|([A-Z])(?![\w'’-]|(?<=[AI]) [a-z]))"
_ALTERNATIVE = re.compile(
    rf"[*$ ]*(?:,? ?\(?(?:or|and|and/or)(?: (?:possibly|maybe|perhaps))?|[,/&]|(?=\([A-Z]\))){_OTHER}"
    r"(?!\**\s(?:is|are|was|does|would)\b)"
)
_LATER_ALTERNATIVE = re.compile(r"\b(?:or|and) \**(?i:option )?\(([A-Z])\)(?!\** (?:is|are|does|would)\b)")
_REASON = re.compile(r"\b(?:because|since|as|which|but|while|whereas|not|than)\b|;")
_MENTION = re.compile(
    r"(?<![\w)])\(([A-Z])\)|\b(?i:option|choice) \**([A-Z])\b|\*\*([A-Z])(?=[.)]?\*\*|[.)] )"
)
_CHOOSES = re.compile(
    r"(?:\b(?:is|be|choose|select|pick|with|to|matches|so|thus|therefore|hence)|:)[,* ]*"
    r"(?:(?:option|choice) )?\Z",
    re.IGNORECASE,
)
_IS_CHOSEN = re.compile(r"\b(?:is|would be|seems) (?:the )?(?:correct|right|best|closest|most|answer)\b")
_DISCUSSES = re.compile(r"\W*(?:is|says|states|would|does|seems|and|or|can)\b")
_ASIDE = re.compile(r",? (?:because|since|as|which) | \(| [—–-] ")
_HEADS_TEXT = re.compile(r"[\s*]*(?:\(?[A-Za-z]\)|[A-Z]\.)\** +(?=\S)")
_REJECTS = re.compile(r"\b(?:incorrect|wrong|not (?:correct|right))\b|\?")
_BARE_NUMBER = re.compile(r"\s*[-−]?[$€£]?[\d,]*\.?\d+%?\s*")
_CAPITAL = re.compile(r"\b[A-Z]\b(?! [a-z])")
_LONGEST = 2000


class ChoiceKind(AnswerKind):
    name = "choice"
    nouns = (*AnswerKind.nouns, "option", "choice")

    def __init__(self, options: Mapping[str, str]) -> None:
        """Where the options are unknown, any letter is one."""
        self._options = options

    def canonical(self, written: str) -> str | None:
        found = self.whole(written)
        return found.verdict if found else None

    def whole(self, text: str) -> Found | None:
        if len(text) > _LONGEST:
            return None
        mark = _LETTER.match(text)
        rest = text[mark.end() :].strip().lstrip(".:,-–— ") if mark else ""
        if mark and not rest.strip("*") and (found := self._letter(mark)):
            return found
        if found := self._by_text(text):
            return found
        return self._letter(mark) if mark and self._is_text_of(mark["letter"].upper(), rest) else None

    def in_field(self, value: str) -> Found | None:
        return self.whole(value) or self.announced(value[:_LONGEST])

    def announced(self, line: str) -> Found | None:
        sentence = line[: sentence_end(line)]
        mark = _LETTER.match(line)
        is_plain = mark and mark["letter"].isupper() and (mark["closed"] or mark["named"])
        # An option's text may begin like a letter: "E. coli", "A, B and C".
        if not is_plain and (found := self.whole(line) or self.whole(sentence)):
            return found
        if mark and mark["letter"].isupper() and (is_plain or _AFTER_A_LETTER.match(line, mark.end())):
            return self._by_text(sentence) if self._is_hedged(mark, sentence) else self._letter(mark)
        if aside := _ASIDE.search(sentence):
            head = sentence[: aside.start()]
            if not _MENTION.search(sentence) and (found := self.whole(head)):
                return found
        if _MENTION.search(sentence):
            return self._only_mention(sentence)
        return None if any(map(self._offers, _CAPITAL.findall(line))) else self._by_value(sentence)

    def bare(self, reply: str) -> Found | None:
        return super().bare(reply) or (None if "\n" in reply.strip() else self._with_unknown_text(reply))

    def alone(self, line: str) -> Found | None:
        # Amid prose, a full sentence after a letter may be a comment on that option.
        return self.whole(line) or (None if line.rstrip().endswith(".") else self._with_unknown_text(line))

    def opening(self, line: str) -> Found | None:
        mark = _LETTER.match(line)
        if mark and mark["letter"].isupper() and _IS_CHOSEN.match(line, mark.end() + 1):
            return self._letter(mark)
        if mark and mark["letter"].isupper() and not _DISCUSSES.match(line, mark.end()):
            is_heading = mark["closed"] or re.match(r"[.:,] (?![a-z])|,? because", line[mark.end() :])
            if is_heading and not DOUBT.search(line[: sentence_end(line, mark.end() + 1)]):
                return self.announced(line)
        return self.whole(line) or self.whole(line[: sentence_end(line)]) or self._with_unknown_text(line)

    def concluded(self, sentence: str) -> Found | None:
        found = self._only_mention(sentence)
        if found is None:
            return None
        chosen = _CHOOSES.search(sentence[: found.span[0]]) or _IS_CHOSEN.search(sentence, found.span[1])
        return found if chosen else None

    def _letter(self, mark: re.Match[str]) -> Found | None:
        start, end = mark.span("letter")
        if mark.string[start - 1 : start] == "(" and mark.string[end : end + 1] == ")":
            start, end = start - 1, end + 1
        letter = mark["letter"].upper()
        return Found(letter, (start, end)) if self._offers(letter) else None

    def _with_unknown_text(self, line: str) -> Found | None:
        """As in `A. Paris`, where there are no options to check the text against."""
        head = None if self._options or len(line) > _LONGEST else _HEADS_TEXT.match(line)
        mark = head and _LETTER.match(line)
        if not head or not mark or _DISCUSSES.match(line, head.end()) or _REJECTS.search(line):
            return None
        return None if options_in(line) or self._is_hedged(mark, line) else self._letter(mark)

    def _offers(self, letter: str) -> bool:
        return letter in self._options or not self._options

    @cached_property
    def _keys(self) -> dict[str, str]:
        return {letter: _key(text) for letter, text in self._options.items()}

    def _is_text_of(self, letter: str, text: str) -> bool:
        return letter in self._options and _key(text) == _key(self._options[letter])

    def _by_text(self, text: str) -> Found | None:
        key = _key(text)
        named = [letter for letter, option in self._keys.items() if key and key in (option, f"({option})")]
        if len(named) > 1:
            named = [letter for letter in named if self._options[letter].strip() == text.strip()]
        return Found(named[0], trimmed(text)) if len(named) == 1 else None

    def _by_value(self, sentence: str) -> Found | None:
        """As in "$89" or "She pays $89", where every option is a bare number."""
        if not self._options or not all(map(_BARE_NUMBER.fullmatch, self._options.values())):
            return None
        kind = NumberKind()
        found = kind.concluded(sentence) if len(list(numerals(sentence))) == 1 else None
        named = [
            letter
            for letter, text in self._options.items()
            if found and kind.canonical(text) == found.verdict
        ]
        return Found(named[0], found.span) if found and len(named) == 1 else None

    def _is_hedged(self, mark: re.Match[str], sentence: str) -> bool:
        own_text = self._options.get(mark["letter"], "")
        reason = _REASON.search(sentence, mark.end())
        claim = sentence[: reason.start()] if reason else sentence
        other = _ALTERNATIVE.match(mark.string, mark.end()) or _LATER_ALTERNATIVE.search(claim, mark.end())
        if other is None or other[0].strip() in own_text:
            return False
        letter = other[other.lastindex or 0]
        return letter != mark["letter"] and self._offers(letter)

    def _only_mention(self, sentence: str) -> Found | None:
        """The one option that a sentence names, as in "42, which is option (C)"."""
        start = sentence.rfind(" but ") + 1
        clause = sentence[start:]
        mentions = {found[found.lastindex or 0]: found for found in _MENTION.finditer(clause)}
        if len(mentions) != 1:
            return None
        [(letter, mention)] = mentions.items()
        if not self._offers(letter) or _ALTERNATIVE.match(clause, mention.end()):
            return None
        if re.search(r"\b[A-Z]\W* (?:or|and) \Z", clause[: mention.start()]):
            return None
        if DOUBT.search(clause.replace(self._options.get(letter, "").rstrip("."), "")):
            return None
        return shifted(
            Found(letter, mention.span() if mention[1] else mention.span(mention.lastindex or 0)), start
        )


def _key(text: str) -> str:
    return text_key(without_wrapping(text))
