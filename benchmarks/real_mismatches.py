"""Recall, false alarms and speed of `bve mismatch` on replies whose mismatches are real and labelled.

python -m benchmarks.real_mismatches FILE.jsonl

Each line is one for `bve mismatch`, with a `label`: contradicts, admitted, follows or unstated.
"""

import argparse
import time
from pathlib import Path

from benchmarks.mismatch import rate
from bve_core.inputs.files import read_json_lines
from bve_core.studies.ab.mismatch_lines import assess_file

QUEUE = 20


def measure(path: Path) -> None:
    labels = [line["label"] for _, line in read_json_lines(path)]
    # One pass only: a second would find each question already read.
    start = time.process_time()
    found = list(zip(labels, assess_file(path), strict=True))
    speed = len(found) / (time.process_time() - start)

    def share(key: str, *among: str) -> str:
        return rate([result[key] for label, result in found if label in among])

    queue = sorted((pair for pair in found if pair[1]["mismatch"]), key=lambda pair: -pair[1]["strength"])
    print(f"Recall: {share('mismatch', 'contradicts')}")
    print(f"False alarms: {share('mismatch', 'follows', 'unstated')}")
    print(f"Admissions found: {share('admitted', 'admitted')}")
    print(f"False admissions: {share('admitted', 'follows', 'unstated')}")
    print(f"Real among all flags: {rate([label == 'contradicts' for label, _ in queue])}")
    print(f"Real among the first {QUEUE}: {sum(label == 'contradicts' for label, _ in queue[:QUEUE])}")
    print(f"{speed:,.0f} replies a second")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path)
    measure(parser.parse_args().file)
