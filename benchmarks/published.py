"""Reads the published replies of three benchmarks, and prints the scores and the speed.

Usage: python benchmarks/published.py FOLDER, where FOLDER holds bbh/, gsm/ and mmlu-pro/.
"""

import json
import re
import sys
import time
import zipfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from bve_core.answers import kind_for
from bve_core.answers.inference import infer_kind
from bve_core.answers.label import usual_spellings
from bve_core.answers.options import lettered, options_in
from bve_core.answers.reading import ReadReply, read_reply
from bve_core.records import AnswerRules, CorpusInfo, Labels, Reply

_STATED_LETTER = re.compile(r"answer is \(?([A-J])\b")
_SEVERAL_LETTERS = re.compile(r"answer is \(?[A-J]\)?,?(?: and| or|(?<=,)) \(?[A-J]\b")


class Row(NamedTuple):
    reply: str
    expected: str
    options: Mapping[str, str]
    authors_reading: str | None = None


class Scored(NamedTuple):
    row: Row
    read: ReadReply
    correct: bool


def rows_of(path: Path) -> list[Row]:
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            lines = json.loads(archive.read(archive.namelist()[0]))
        return [
            Row(
                line.get("generated_text") or line.get("model_outputs") or "",
                line["answer"],
                lettered(json.dumps(line["options"])),
                line["pred"],
            )
            for line in lines
            if isinstance(line, dict)
        ]
    lines = json.loads(path.read_text())
    if isinstance(lines, dict):
        return [
            Row(line["prediction"], line["target"], options_in(line["input"])) for line in lines["outputs"]
        ]
    return [Row(line["output"][0], line["answer"], {}) for line in lines]


def corpus_of(rows: Sequence[Row]) -> CorpusInfo:
    expected = [row.expected for row in rows]
    kind = infer_kind(expected, [row.options for row in rows])
    names = tuple(set(usual_spellings(expected).values())) if kind == "label" else ()
    return CorpusInfo(
        name="published", study="verdicts", labels=Labels(names=names), answers=AnswerRules(kind=kind)
    )


def score(rows: Sequence[Row], corpus: CorpusInfo) -> Iterator[Scored]:
    for row in rows:
        kind = kind_for(corpus, row.options)
        read = read_reply(Reply(text=row.reply), kind)
        given, expected = read.answer.verdict, kind.canonical(row.expected)
        yield Scored(row, read, bool(given and expected and kind.equal(given, expected)))


def accuracy(scored: Sequence[Scored]) -> float:
    return 100 * sum(one.correct for one in scored) / len(scored)


def agreement(scored: Sequence[Scored]) -> float:
    """Of the replies that state one letter, the percentage that is read as the authors read it."""
    single = [one for one in scored if len(set(_STATED_LETTER.findall(one.row.reply))) == 1]
    single = [one for one in single if not _SEVERAL_LETTERS.search(one.row.reply)]
    return 100 * sum(one.read.answer.verdict == one.row.authors_reading for one in single) / len(single)


def main(folder: Path) -> None:
    for path in sorted([*folder.glob("*/**/*.json"), *folder.glob("*/*.zip")]):
        rows = rows_of(path)
        corpus = corpus_of(rows)
        began = time.process_time()
        scored = list(score(rows, corpus))
        speed = len(rows) / (time.process_time() - began)
        statuses = dict(Counter(one.read.status for one in scored))
        agreed = f" {agreement(scored):.2f}% as the authors;" if path.suffix == ".zip" else ""
        print(
            f"{path.relative_to(folder)}: {corpus.answers.kind}, {accuracy(scored):.2f}% right;{agreed} "
            f"{statuses}; {speed:,.0f} a second"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
