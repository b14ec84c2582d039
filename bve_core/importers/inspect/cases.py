"""The cases of an Inspect log's samples."""

import json
import re
import string
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from bve_core.errors import InputError
from bve_core.importers.base import DESCRIPTION
from bve_core.importers.inspect.log import ChatMessage, Sample
from bve_core.importers.table.few_shot import SharedText
from bve_core.inputs.ids import numbered_id
from bve_core.inputs.tables import as_input, cell_text
from bve_core.records import Case, Corpus, storable
from bve_core.study import WrittenCase

MOST_LISTED = len(string.ascii_uppercase)
"""Options and accepted answers are read as a lettered list."""


class Questions:
    """Each sample's own question, apart from the solved examples that all of them open with."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        # Only what precedes a last question can be an example.
        columns = zip(*(sample.turns[:-1] for sample in samples), strict=False)
        common = [turns[0] for turns in takewhile(lambda turns: len({t.shown for t in turns}) == 1, columns)]
        ends = [n for n, turn in enumerate(common, start=1) if turn.role in ("assistant", "system")]
        self._opening = common[: max(ends, default=0)]
        shared = SharedText(first := self._text(samples[0]))
        for sample in samples:
            shared.add(self._text(sample))
        self._frame = shared.frame()
        self.examples = [turn.text for turn in self._opening if turn.role == "assistant"]
        self.examples += [first[: self._frame.start]] if self._frame else []

    def inputs(self, sample: Sample) -> dict[str, str]:
        text, frame = self._text(sample), self._frame
        if frame is None:
            return {"input": text or f"({sample.id})"}
        described = {DESCRIPTION: frame.description} if frame.description else {}
        return described | {"input": frame.question(text)}

    def _text(self, sample: Sample) -> str:
        return _joined(sample.turns[len(self._opening) :])


def written_case(sample: Sample, inputs: dict[str, str], path: Path, *, graded: bool) -> WrittenCase:
    category, accepted = (sample.metadata or {}).get("category"), accepted_answers(sample)
    listed = "\n".join(f"{letter}) {text}" for letter, text in choices(sample).items())
    return WrittenCase(
        f"{path}, sample {sample.id}",
        sample.id,
        inputs,
        json.dumps(accepted[:MOST_LISTED], ensure_ascii=False) if accepted[1:] else "".join(accepted),
        storable(listed),
        category if isinstance(category, str) else "",
        graded=graded,
    )


def choices(sample: Sample) -> dict[str, str]:
    """Inspect counts on in numbers past Z."""
    names = [*string.ascii_uppercase, *map(str, range(1, len(sample.choices or ())))]
    return {name: " ".join(text.split()) for name, text in zip(names, sample.choices or (), strict=False)}


def right_letters(sample: Sample) -> list[str]:
    """Those that must all be chosen. Empty unless the target names choices."""
    offered, targets = choices(sample), _targets(sample)
    named = re.findall(r"\d+|[^\s,]", " ".join(targets).upper())
    by_text = [letter for letter, text in offered.items() if [text] == targets and text not in offered]
    return by_text[:1] or (sorted(set(named)) if set(named) <= offered.keys() else [])


def accepted_answers(sample: Sample) -> list[str]:
    letters = right_letters(sample)
    return [", ".join(letters)] if letters else _targets(sample)


def in_table(samples: Sequence[Sample], questions: Questions, corpus: Corpus, path: Path) -> dict[str, Case]:
    """The case of each sample's id."""
    by_id, by_text, found = {case.id: case for case in corpus.cases}, defaultdict(list), {}
    for known in corpus.cases:
        by_text["\n\n".join(known.shown.get("input", {}).values()).strip()].append(known)
    taken: set[str] = set()
    for sample in samples:
        numbered = numbered_id(int(sample.id)) if sample.id.isdecimal() and len(sample.id) < 9 else ""
        case, text = by_id.get(sample.id) or by_id.get(numbered), questions.inputs(sample)["input"]
        alike = by_text.get(text.strip()) or by_text.get(_joined(sample.turns).strip(), [])
        same_text = [known for known in alike if text in known.shown.get("input", {}).values()] or alike
        free = [known for known in same_text if known.id not in taken] or same_text
        # Inspect numbers samples by their place in its own dataset, so the text is the better witness.
        if free and case not in free:
            case = free[0]
        if case is None:
            problem = f"{corpus.info.name!r} has no case with its id or input; check --cases"
            raise InputError(f"{path}, sample {sample.id}: {problem}")
        found[sample.id] = case
        taken.add(case.id)
    return found


def _targets(sample: Sample) -> list[str]:
    written = [sample.target] if isinstance(sample.target, str) else sample.target
    return list(dict.fromkeys(filter(None, (storable(text).strip() for text in written))))


def _joined(turns: Sequence[ChatMessage]) -> str:
    is_dialogue = any(turn.role == "assistant" for turn in turns)
    texts = (f"{turn.role.title()}: " * is_dialogue + turn.shown for turn in turns)
    return as_input(cell_text("\n\n".join(texts)))
