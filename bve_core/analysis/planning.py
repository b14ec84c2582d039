"""How large a study must be to detect a difference, and what it would use, going by a pilot."""

import math
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial

from bve_core import stats
from bve_core.analysis.arms import ArmInfo, list_arms
from bve_core.analysis.compare import Comparison, compare_arms
from bve_core.analysis.costs import costs
from bve_core.analysis.filters import Filters, select, unmatched
from bve_core.analysis.pairing import Pair, mode_pairs
from bve_core.analysis.runs import list_runs
from bve_core.analysis.tallies import tally_arms
from bve_core.errors import InputError
from bve_core.registry import DEFAULT_STUDY, load_corpus
from bve_core.store.database import Database
from bve_core.study import AskedRules

ASSUMED_DISAGREEMENT = 0.5
"""The most that two sides of like accuracy disagree, unless one tends to fail where the other succeeds."""
_REPEATS = (1, 2, 3, 5, 10)


@dataclass(frozen=True)
class Use:
    """None where the pilot does not say."""

    dollars: float | None = None
    tokens: float | None = None
    seconds: float | None = None

    def times(self, factor: float) -> "Use":
        return Use(*(None if amount is None else amount * factor for amount in asdict(self).values()))


@dataclass(frozen=True)
class Design:
    cases: int
    repeats: int
    use: Use

    @property
    def trials(self) -> int:
        return 2 * self.cases * self.repeats


@dataclass(frozen=True)
class StudySize:
    points: float
    designs: Sequence[Design]
    """The fewest trials first. Each later one has more repeats and fewer cases."""
    noise: stats.Noise
    """With one repeat."""
    pilot: Comparison | None = None
    """Of an arm with itself, where it has no partner."""
    corpus_cases: int | None = None
    detectable: float | None = None
    """By all of the corpus, asked once."""

    @property
    def is_paired(self) -> bool:
        return self.pilot is not None and self.pilot.a != self.pilot.b

    @property
    def has_repeats(self) -> bool:
        return self.pilot is not None and _has_repeats(self.pilot)

    @property
    def advised(self) -> Design:
        """The cheapest that the corpus has the cases for, or else the cheapest."""
        return next(filter(self.fits, self.designs), self.designs[0])

    def fits(self, design: Design) -> bool | None:
        return None if self.corpus_cases is None else design.cases <= self.corpus_cases


def study_sizes(
    points: float, concurrency: int, runs: Sequence[str], study: str | None, **names: Sequence[str]
) -> list[StudySize]:
    """The pilot is in the `runs`, or else in the corpora, models and modes that `names` gives."""
    if concurrency < 1:
        raise InputError("concurrency must be 1 or more.")
    if not (runs or any(names.values())):
        return [without_pilot(points)]
    db = Database()
    studies = [
        row["study"]
        for row in db.rows("SELECT run_id, name, study FROM runs")
        if {row["name"], row["run_id"]} & set(runs)
    ]
    filters = select(db, study or next(iter(studies), DEFAULT_STUDY), runs=runs)
    filters = filters.but(**{field: tuple(values) for field, values in names.items()})
    if problem := unmatched(db, filters):
        raise InputError(problem)
    return _from_pilot(db, filters, points, concurrency)


def without_pilot(points: float, disagreement: float = ASSUMED_DISAGREEMENT) -> StudySize:
    noise = stats.assumed_noise(disagreement)
    return StudySize(points, _designs(points, lambda _: noise, _REPEATS[:1], Use()), noise)


def _from_pilot(db: Database, filters: Filters, points: float, concurrency: int) -> list[StudySize]:
    """One for each pair of modes, and for each arm that is in none."""
    tallies = tally_arms(db, filters)
    scored = [arm for arm in list_arms(db, filters) if tallies[arm.id].cases]
    arms = [arm for arm in scored if not arm.is_rule] or scored
    pilots = [c for c in compare_arms(db, filters, mode_pairs(db, filters, None, None), tallies) if c.n]
    for arm in arms:
        if not any(arm.id in (pilot.a.id, pilot.b.id) for pilot in pilots):
            pairs = _partners(arm, arms, baselines={pilot.a.id for pilot in pilots})
            pilots.append(next(c for c in compare_arms(db, filters, pairs, tallies) if c.n))
    if not pilots:
        raise InputError("The pilot has no scored trial. Finish it, or name another.")
    corpora = {pilot.a.arm.corpus for pilot in pilots}
    sizes = {corpus: _corpus_cases(db, filters.but(corpora=(corpus,))) for corpus in corpora}
    return [_size(db, pilot, points, sizes[pilot.a.arm.corpus], concurrency) for pilot in pilots]


def _partners(arm: ArmInfo, arms: Sequence[ArmInfo], baselines: Container[str]) -> list[Pair]:
    """The most alike first, and last the arm itself."""
    others = [other for other in arms if other.corpus == arm.corpus and other is not arm]
    others.sort(
        key=lambda other: (other.model != arm.model, other.mode != arm.mode, other.id not in baselines)
    )
    return [(other, arm) for other in (*others, arm)]


def _size(db: Database, pilot: Comparison, points: float, corpus_cases: int, concurrency: int) -> StudySize:
    noise_at = partial(stats.one_sided_noise if pilot.a == pilot.b else stats.paired_noise, pilot.clusters)
    both = _use_of_both(db, pilot, concurrency)
    designs = _designs(points, noise_at, _REPEATS if _has_repeats(pilot) else _REPEATS[:1], both)
    noise = noise_at(1)
    return StudySize(
        points, designs, noise, pilot, corpus_cases, stats.smallest_detectable(corpus_cases, noise)
    )


def _designs(
    points: float, noise_at: Callable[[int], stats.Noise], repeats: Sequence[int], both_sides: Use
) -> list[Design]:
    if not 0 < points <= 100:
        raise InputError("The change to detect is in points of accuracy: above 0 and up to 100, such as 3.")
    designs: list[Design] = []
    for count in repeats:
        if (cases := stats.cases_to_detect(points / 100, noise_at(count))) is None:
            raise InputError(f"It would take billions of cases to detect {points:g} points.")
        if cases < min((design.cases for design in designs), default=math.inf):
            designs.append(Design(cases, count, both_sides.times(cases * count)))
    return sorted(designs, key=lambda design: design.trials)


def _use_of_both(db: Database, pilot: Comparison, concurrency: int) -> Use:
    """For one trial on each side."""
    both = {name: None if c.a is None or c.b is None else c.a + c.b for name, c in costs(db, pilot).items()}
    return Use(both["dollars"], both["tokens"], both["seconds"] and both["seconds"] / concurrency)


def _has_repeats(pilot: Comparison) -> bool:
    return any(max(of_a, of_b) > 1 for cases, _ in pilot.clusters for _, of_a, _, of_b in cases)


def _corpus_cases(db: Database, filters: Filters) -> int:
    """A pilot often takes only the first few cases of its table. An import knows only its own."""
    where, parameters = Filters(filters.study, filters.corpora, examples=filters.examples).where()
    sql = f"SELECT count(DISTINCT case_hash) AS n FROM trials WHERE {where} AND probe IS NULL"
    stored = db.rows(sql, parameters)[0]["n"]
    for run in (info.run for info in list_runs(db, filters)):
        with suppress(InputError):
            table = load_corpus(run.corpus.study, run.source, AskedRules.of(run.corpus))
            if run.source or table.info.name == run.corpus.name:
                return sum(case.probe is None for case in table.cases)
    return stored
