"""Which metric and filter say whether a sample is right."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from bve_core.errors import InputError
from bve_core.importers.lm_eval.samples import Sample

_USUAL = ("acc", "exact_match")
_GRADES = {"0": False, "0.0": False, "False": False, "1": True, "1.0": True, "True": True}


class Scorer(NamedTuple):
    metric: str
    filter: str

    def __str__(self) -> str:
        """As the tool's results spell it, less the filter that is none."""
        return self.metric if self.filter == "none" else f"{self.metric},{self.filter}"

    def is_right(self, sample: Sample) -> bool:
        return bool(_grade(sample.metrics[self.metric]))

    def is_named(self, name: str) -> bool:
        return name in (*self, ",".join(self))


def choose(
    samples: Iterable[Sample], wanted: str | None, lower_is_better: Container[str], path: Path
) -> tuple[Scorer, list[Scorer]]:
    """The one that counts, and the others that could."""
    lines: Counter[str] = Counter()
    graded: Counter[Scorer] = Counter()
    faults: dict[Scorer, str] = defaultdict(lambda: "is missing for some samples")
    for sample in samples:
        lines[sample.filter] += 1
        for metric in sorted(sample.metrics, key=lambda name: name not in _USUAL):
            scorer, value = Scorer(metric, sample.filter), sample.metrics[metric]
            is_grade = _grade(value) is not None and metric not in lower_is_better
            graded[scorer] += is_grade
            if not is_grade and scorer not in faults:
                faults[scorer] = f"is {value!s:.40} on {sample.where.rpartition(', ')[2]}"
                if _grade(value) is not None:
                    faults[scorer] = "is better when lower"
    usable = [scorer for scorer, count in graded.items() if count == lines[scorer.filter]]
    named = [scorer for scorer in graded if wanted is None or scorer.is_named(wanted)]
    # A fault in the usual metric must not put another in its place.
    if not wanted and named and named[0].metric in _USUAL:
        named = named[:1]
    if chosen := next((scorer for scorer in named if scorer in usable), None):
        return chosen, [scorer for scorer in usable if scorer != chosen]
    causes = "; ".join(f"{scorer} {faults[scorer]}" for scorer in named[:4]) or "it has none"
    problem = f"needs a metric that is right or wrong for each sample, but {causes}"
    if wanted and not named:
        problem = f"has no metric or filter {wanted!r}"
    advice = f". --scorer can be {' or '.join(map(str, usable))}" if usable else ""
    raise InputError.at(path, None, problem + advice)


def _grade(value: Any) -> bool | None:
    return _GRADES.get(str(value))
