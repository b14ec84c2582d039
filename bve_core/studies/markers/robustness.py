"""The frozen split of paraphrase families, and its main metrics, which count families."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal

from bve_core.errors import InputError
from bve_core.inputs.files import read_json, validate
from bve_core.records import Json, Record, content_hash

SPLIT_FILE = "split.json"
DEVELOPMENT, HELD_OUT = PARTS = ("development", "held-out")
METRICS = {"answer-checks": "answer:passed", "structure": "structure:passed"}
"""Each metric with the tag that all of a family's trials must carry."""


class Member(Record):
    family: str
    hash: str


class Split(Record):
    format: Literal[1] = 1
    hash: str = ""
    metrics: tuple[str, ...]
    families: dict[str, str]
    cases: dict[str, Member]

    def digest(self) -> str:
        cases = sorted((case_id, case.family, case.hash) for case_id, case in self.cases.items())
        return content_hash([self.metrics, sorted(self.families.items()), cases])

    def summary(self) -> Json:
        """What a journal keeps: the split, with the number of paraphrases in each family."""
        sizes = Counter(case.family for case in self.cases.values())
        return self.model_dump(mode="json", exclude={"cases"}) | {"sizes": dict(sizes)}


def draw_split(cases: Mapping[str, Member], held_out: float, metrics: Sequence[str]) -> Split:
    """Whole families, in the order of their names' hashes, so that nobody picks them."""
    families = sorted({case.family for case in cases.values()}, key=content_hash)
    if len(families) < 2:
        raise InputError("A split needs at least two families.")
    if not 0 < held_out < 1:
        raise InputError("The held-out share must lie between 0 and 1.")
    if unknown := sorted(set(metrics) - set(METRICS)):
        raise InputError(f"Unknown metric {unknown[0]!r}. Choose from {', '.join(METRICS)}.")
    count = min(max(round(len(families) * held_out), 1), len(families) - 1)
    parts = {family: HELD_OUT if rank < count else DEVELOPMENT for rank, family in enumerate(families)}
    draft = Split(
        metrics=tuple(sorted(set(metrics))), families=dict(sorted(parts.items())), cases=dict(cases)
    )
    return draft.model_copy(update={"hash": draft.digest()})


def read_split(folder: Path, cases: Mapping[str, Member]) -> Split:
    """The split, if neither it nor any case has changed since it was frozen."""
    path = folder / SPLIT_FILE
    if not path.exists():
        raise InputError.at(
            folder, None, "freeze its families' split before any run: `bve markers split FOLDER`"
        )
    split = validate(Split, read_json(path), path)
    if split.hash != split.digest():
        raise InputError.at(
            path, None, "the split or its metrics were changed after freezing; restore the file"
        )
    for case_id in sorted(cases.keys() | split.cases.keys()):
        frozen, now = split.cases.get(case_id), cases.get(case_id)
        if frozen != now:
            change = "added" if frozen is None else "removed" if now is None else "changed"
            problem = (
                f"case {case_id!r} was {change} after the split was frozen; undo that, or start a new set"
            )
            raise InputError.at(path, None, problem)
    return split


def main_metrics(split: Json, trials: Iterable[tuple[str, str, Collection[str]]]) -> list[Json]:
    """For one model and arm, from `CorpusInfo.meta["split"]` and each scored trial's family, case and tags.

    A family passes when every paraphrase passes in every repeat. One with a paraphrase still to be
    scored is `incomplete`, and in no denominator.
    """
    tags_of: dict[str, list[Collection[str]]] = defaultdict(list)
    cases_of: dict[str, set[str]] = defaultdict(set)
    for family, case_id, tags in trials:
        tags_of[family].append(tags)
        cases_of[family].add(case_id)
    rows = []
    for part in PARTS:
        families = [family for family, its_part in split["families"].items() if its_part == part]
        complete = [family for family in families if len(cases_of[family]) >= split["sizes"][family]]
        rows += [
            {
                "part": part,
                "metric": metric,
                "passed": sum(
                    all(METRICS[metric] in tags for tags in tags_of[family]) for family in complete
                ),
                "families": len(complete),
                "incomplete": len(families) - len(complete),
                "trials": sum(len(tags_of[family]) for family in complete),
            }
            for metric in split["metrics"]
        ]
    return rows
