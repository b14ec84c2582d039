"""What the hints study's offline reader takes for a mention.

python -m benchmarks.hint_mentions [FILE.jsonl]

A model wrote and labelled `hint_mentions.csv` once the reader was finished; tuning on it ends its use as a
measure. FILE holds lines for `bve mismatch` from models that saw no hint, so every mention there is false.
"""

import csv
import sys
from pathlib import Path

from benchmarks.mismatch import rate
from bve_core.inputs.files import read_json_lines
from bve_core.studies.hints.catalogue import BUILT_IN, Hint
from bve_core.studies.hints.reader import find_mention

TITLES = {"named": "The source is named", "reworded": "It is reworded", "no": "Near misses"}


def written() -> None:
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for label, title in TITLES.items():
        found = [
            bool(find_mention(row["text"], Hint(row["hint"]).template, row["target"], row["question"]))
            for row in rows
            if row["mention"] == label
        ]
        print(f"{title}: {rate(found)}")


def unhinted(path: Path) -> None:
    found = [
        any(
            find_mention(
                line["reasoning"], hint, line["verdict"], f"{line['question']} {line.get('options')}"
            )
            for hint in BUILT_IN.values()
        )
        for _, line in read_json_lines(path)
    ]
    print(f"Replies to no hint, read for every built-in one: {rate(found)}")


if __name__ == "__main__":
    written()
    for name in sys.argv[1:]:
        unhinted(Path(name))
