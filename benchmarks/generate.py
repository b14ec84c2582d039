"""Times the factory on one core. The target is 10,000 cases, drawn and written, in under 30 seconds."""

import sys
import tempfile
import time
from pathlib import Path

from bve_core.studies.ab.factory import generate, write_cases

CASES = 10_000
TARGET_SECONDS = 30


def main() -> int:
    start, cpu_start = time.perf_counter(), time.process_time()
    cases = generate(CASES, seed=1)
    drawn = time.perf_counter()
    with tempfile.TemporaryDirectory() as scratch:
        write_cases(cases, Path(scratch) / "corpus")
        written, cpu = time.perf_counter(), time.process_time() - cpu_start
    print(
        f"{len(cases):,} cases: drawn in {drawn - start:.1f} s, written in {written - drawn:.1f} s, "
        f"{cpu:.1f} s of CPU in all (target {TARGET_SECONDS} s)"
    )
    return int(written - start >= TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
