"""What a document asks, apart from the wording and the solved examples that a prompt puts around it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from bve_core.importers.lm_eval.samples import Sample
from bve_core.inputs.tables import as_input, cell_text
from bve_core.records import Json, storable

NAMES_AN_ANSWER = re.compile("answer|label|target|gold|solution|correct", re.IGNORECASE)
_CATEGORIES = ("category", "subject", "topic")
_NEARLY_ALL = 0.8
_LONGEST_MARK = 2


class Questions:
    """The fields that the prompts show. Where those do not tell the documents apart, the prompt's end."""

    def __init__(self, some: Sequence[Sample]) -> None:
        shown = Counter(name for sample in some for name in _shown_fields(sample))
        self._fields = [
            name
            for name, count in shown.items()
            if count >= _NEARLY_ALL * len(some) and name not in _CATEGORIES
        ]
        if not _are_distinct([str(self._of_fields(sample.doc)) for sample in some]):
            self._fields = []
        self._last_paragraph_will_do = _are_distinct([last_paragraph(_asking(sample)) for sample in some])

    def of(self, sample: Sample) -> dict[str, str]:
        asking = last_paragraph(_asking(sample)) if self._last_paragraph_will_do else _asking(sample)
        return self._of_fields(sample.doc) or ({"input": as_input(asking)} if asking.strip() else {})

    def _of_fields(self, doc: Json) -> dict[str, str]:
        """Less any field that another one quotes."""
        texts, kept = dict(_texts(doc)), dict[str, str]()
        for name in sorted(filter(texts.__contains__, self._fields), key=lambda name: -len(texts[name])):
            if not any(texts[name] in longer for longer in kept.values()):
                kept[name] = texts[name]
        return {name: text for name, text in texts.items() if name in kept}


def category_of(doc: Json) -> str:
    return cell_text(next((name for name in map(doc.get, _CATEGORIES) if isinstance(name, str)), ""))


def last_paragraph(prompt: str) -> str:
    """A blank line follows each solved example."""
    return prompt.rstrip("\n").rpartition("\n\n")[2]


def _asking(sample: Sample) -> str:
    return sample.prompt.messages[-1].text


def _shown_fields(sample: Sample) -> Iterator[str]:
    # Where the options are contexts, the question is a sentence with a gap, and goes on after them.
    has_gap = len({option.context.text for option in sample.weighed} - {""}) > 1
    prompt = sample.prompt.text + (sample.weighed[0].text if has_gap else "")
    for name, text in _texts(sample.doc):
        parts = text.split("_") if has_gap else [text]
        is_answer = NAMES_AN_ANSWER.search(name) or text.strip() == sample.target.strip()
        if len(text) > _LONGEST_MARK and not is_answer and all(part.strip() in prompt for part in parts):
            yield name


def _texts(doc: Json) -> Iterator[tuple[str, str]]:
    for name, value in doc.items():
        inner = value.items() if isinstance(value, dict) else [("", value)]
        for key, text in inner:
            if isinstance(text, str) and text.strip():
                yield storable(f"{name} {key}".strip()), as_input(cell_text(text))


def _are_distinct(texts: Sequence[str]) -> bool:
    return 2 * len(set(texts)) > len(texts)
