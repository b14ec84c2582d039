"""The verdict that Inspect's scorer saw in a reply, so that both tools count the same answers as right."""

import re
import string
from collections.abc import Mapping

from bve_core.answers.label import match_label
from bve_core.answers.reading import read_answer
from bve_core.importers.inspect.log import Grade, Scorer
from bve_core.records import Labels

ANSWER_LINE = re.compile(r"\bANSWER\s*:[ \t]*(.*)$", re.IGNORECASE | re.MULTILINE)
_RIGHT, _WRONG = ("C", 1), ("I", "N", 0)
# These record the answer that they extracted. The others record the whole reply, or nothing.
_EXTRACTING = ("answer", "choice", "pattern")


def graded_verdict(
    text: str, grade: Grade | None, scorer: Scorer, expected: str, labels: Labels, letters: Mapping[str, str]
) -> str | None:
    """`letters` gives the label of each letter of a multiple choice."""
    if grade and grade.value in _RIGHT:
        return expected
    name = scorer.name.rpartition("/")[2]
    extracted = (grade.answer if grade else None) or ("" if grade and name in _EXTRACTING else text)
    stated = [extracted, *ANSWER_LINE.findall(extracted)[-1:]]
    verdict = next(
        filter(None, (letters.get(s.strip().upper()) or match_label(s, labels) for s in stated)), None
    )
    if verdict is None and name not in _EXTRACTING:
        location = {"match": (scorer.options or {}).get("location", "end"), "includes": "any"}.get(name)
        verdict = read_answer(text, labels).verdict or _located(text, labels, location)
    # The right label in a form that the scorer did not accept is no valid answer.
    return None if grade and grade.value in _WRONG and verdict == expected else verdict


def _located(text: str, labels: Labels, location: str | None) -> str | None:
    """Inspect looks only for the target. The same search finds which other label a wrong reply gave."""
    shapes = {"begin": r"\A{}(?!\w)", "end": r"(?<!\w){}\Z", "any": r"(?<!\w){}(?!\w)"}
    if location not in shapes:
        return None
    bare = text.strip(string.whitespace + string.punctuation)
    found = [n for n in labels.names if re.search(shapes[location].format(re.escape(n)), bare, re.IGNORECASE)]
    longest = [name for name in found if not any(name != other and name in other for other in found)]
    return longest[0] if len(longest) == 1 else None
