"""Which of a log's scores counts, and what it says of each sample."""

import math
import re
import string
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from bve_core.errors import InputError
from bve_core.importers.inspect.log import Log, Result, Sample
from bve_core.records import Json, Labels

_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_PLACES = {"begin": r"\A{}(?!\w)", "end": r"(?<!\w){}\Z", "any": r"(?<!\w){}(?!\w)"}


class Column(NamedTuple):
    """A scorer's values, or those under one key where they are dictionaries."""

    scorer: str
    key: str | None = None

    def __str__(self) -> str:
        return self.scorer if self.key is None else f"{self.scorer}/{self.key}"

    @property
    def name(self) -> str:
        return self.scorer if self.key is None else self.key

    def value(self, sample: Sample) -> Any:
        """None where Inspect leaves the sample out of its metrics."""
        score = (sample.scores or {}).get(self.scorer)
        value = score.value if score else None
        if self.key is not None:
            value = value.get(self.key) if isinstance(value, dict) else None
        return None if isinstance(value, float) and math.isnan(value) else value

    def is_right(self, sample: Sample) -> bool | None:
        value = self.value(sample)
        return None if value is None else _as_number(value) == 1


def options(log: Log, column: Column) -> Json:
    return next((result.params for result in _results(log, column)), {})


def label_found(log: Log, column: Column, text: str, labels: Labels) -> str | None:
    """Inspect looks only for the target. The same search finds which other label a wrong reply gave."""
    place = {"match": str(options(log, column).get("location", "end")), "includes": "any"}.get(column.scorer)
    if place not in _PLACES:
        return None
    bare = text.strip(string.whitespace + string.punctuation)
    found = [n for n in labels.names if re.search(_PLACES[place].format(re.escape(n)), bare, re.IGNORECASE)]
    longest = [name for name in found if not any(name != other and name in other for other in found)]
    return longest[0] if len(longest) == 1 else None


def choose(log: Log, path: Path, wanted: str | None) -> tuple[Column | None, list[str]]:
    """With remarks for the user. None for a log that was not scored."""
    columns = sorted(_columns(log), key=lambda column: _rank(log, column))
    if wanted is not None:
        named = [c for c in columns if wanted == str(c)] or [c for c in columns if wanted in c]
        if not named:
            has = ", ".join(map(str, columns)) or "none"
            raise InputError.at(path, None, f"has no scorer {wanted!r}. It has: {has}")
    elif not (named := columns):
        return None, ["The log holds no scores, so its replies are read here."]
    chosen = named[0]
    others = ", ".join(str(c) for c in columns if c != chosen and not _fault(log, c))
    if fault := _fault(log, chosen):
        advice = (
            f"Name another with --scorer: {others}" if others else "Score the log again with C and I only"
        )
        raise InputError(f"{path}, {fault}, and a trial here is either right or wrong. {advice}.")
    offer = f" --scorer takes another: {others}." * bool(others)
    return chosen, [f"Right and wrong are those of the scorer {chosen}.{offer}", *_gap(log, chosen)]


def _as_number(value: Any) -> float | None:
    """As Inspect's `value_to_float`, which makes 0 of what is None here."""
    if isinstance(value, int | float):
        return value
    if not isinstance(value, str):
        return None
    with suppress(ValueError):
        return number if math.isfinite(number := float(value)) else None
    return _GRADES.get(value, _WORDS.get(value.lower()))


def _columns(log: Log) -> list[Column]:
    found: dict[Column, None] = {}
    for sample in log.samples or ():
        for scorer, score in (sample.scores or {}).items():
            keys = score.value if isinstance(score.value, dict) else [None]
            found |= dict.fromkeys(Column(scorer, key) for key in keys)
    # An unscored sample has a bare NaN in place of its dictionary.
    keyed = {column.scorer for column in found if column.key is not None}
    return [column for column in found if column.key is not None or column.scorer not in keyed]


def _results(log: Log, column: Column) -> Iterator[Result]:
    return (
        r
        for r in (log.results.scores if log.results else ())
        if (r.scorer, r.name) == (column.scorer, column.name)
    )


def _rank(log: Log, column: Column) -> tuple[bool, int, bool]:
    """By how the task is declared and not by its values, so that its logs all get the same score."""
    scorers = [result.scorer for result in (log.results.scores if log.results else ())]
    has_accuracy = any("accuracy" in result.metrics for result in _results(log, column))
    place = scorers.index(column.scorer) if column.scorer in scorers else len(scorers)
    return column.name == "f1", place, not has_accuracy


def _fault(log: Log, column: Column) -> str | None:
    """Why the values are not just right and wrong."""
    values = [(s, value) for s in log.samples or () if (value := column.value(s)) is not None]
    numbers = [_as_number(value) for _, value in values]
    # Words of the task's own, with a metric that knows them, would all count as wrong.
    allowed = (0, 1, None) if 1 in numbers else (0, 1)
    odd = [pair for pair, number in zip(values, numbers, strict=True) if number not in allowed]
    if not odd:
        return None
    sample, value = odd[0]
    what = "unknown" if _as_number(value) is None else "partial"
    counted = f"{len(odd):,} of {len(values):,} samples have {what} credit"
    return f"sample {sample.id}: {column} gives {repr(value)[:40]}. {counted}"


def _gap(log: Log, column: Column) -> Iterator[str]:
    """Where the log's own figure is not the mean of its grades."""
    epochs = defaultdict(list)
    for sample in log.samples or ():
        if (right := column.is_right(sample)) is not None:
            epochs[sample.id].append(right)
    ours = fmean(map(fmean, epochs.values())) if epochs else math.nan
    for result in _results(log, column):
        metric = result.metrics.get("accuracy") or result.metrics.get("mean")
        if metric and metric.value is not None and abs(metric.value - ours) > 1e-6:
            cause = (
                "it has a metric of its own, or not all of its samples"
                if result.reducer in (None, "mean")
                else f"it reduces a sample's epochs by {result.reducer}, and here each epoch is a trial"
            )
            yield f"Warning: the log reports {metric.value:.1%}, and its grades give {ours:.1%}: {cause}."
