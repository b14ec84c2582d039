"""Recall, false alarms and speed of the mismatch detector, on planted mismatches.

python benchmarks/mismatch.py               retrain without each writer in turn, and test on that writer
python benchmarks/mismatch.py FILE.jsonl    the shipped weights, on texts with `supports` and `contradicts`
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

from bve_core.files import read_json_lines
from bve_core.stats import wilson
from bve_core.studies.verdicts import ab
from bve_core.studies.verdicts.answer import Answer
from bve_core.studies.verdicts.mismatch import assess
from bve_core.studies.verdicts.mismatch.ab_reader import read_ab
from bve_core.studies.verdicts.mismatch.reading import Reading
from bve_core.studies.verdicts.mismatch.training import FRAGMENT, Text, texts_by_writer, train

HARD_PAIR = {ab.NO_SHIP, ab.INVESTIGATE}
Read = list[tuple[Text, Reading]]


def rate(flagged: list[bool]) -> str:
    if not flagged:
        return "none"
    low, high = wilson(sum(flagged), len(flagged))
    return f"{sum(flagged) / len(flagged):.1%} of {len(flagged)} ({low:.1%} to {high:.1%})"


def report(read: Read) -> None:
    by_style: dict[str, Read] = defaultdict(list)
    for text, reading in read:
        by_style[text.style].append((text, reading))
    print("| Texts | Recall | False alarms | Hard pair: recall | Hard pair: false alarms |")
    for style, group in sorted(by_style.items()):
        hard = [(text, reading) for text, reading in group if HARD_PAIR >= set(text.supports) != set()]
        columns = (
            [name in reading.against for text, reading in group for name in text.contradicts],
            [name in reading.against for text, reading in group for name in text.supports],
            [name in reading.against for text, reading in hard for name in HARD_PAIR & set(text.contradicts)],
            [name in reading.against for text, reading in hard for name in text.supports],
        )
        print(f"| {style}, {len(group)} | {' | '.join(map(rate, columns))} |")


def each_writer() -> Read:
    writers = texts_by_writer()
    read: Read = []
    for name, own in writers.items():
        if own[0].style != FRAGMENT:
            weights = train([text for other, texts in writers.items() if other != name for text in texts])
            read += [(text, read_ab(text.reasoning, text.checks or {}, weights)) for text in own]
    return read


def on_file(path: Path) -> Read:
    texts = [
        Text.model_validate({"style": str(line["id"]).split("-")[0]} | line)
        for _, line in read_json_lines(path)
    ]
    answers = [Answer(ab.SHIP, rationale=text.reasoning, checks=text.checks or {}) for text in texts]
    start = time.process_time()
    assess(answers[0], None, ab.LABELS)
    loaded = time.process_time()
    for answer in answers:
        assess(answer, None, ab.LABELS)
    speed = len(answers) / (time.process_time() - loaded)
    print(f"Loads in {loaded - start:.2f} s; reads {speed:,.0f} replies a second (target 1,000)")
    return [(text, read_ab(text.reasoning, text.checks or {})) for text in texts]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", nargs="?", type=Path)
    arguments = parser.parse_args()
    report(on_file(arguments.file) if arguments.file else each_writer())
