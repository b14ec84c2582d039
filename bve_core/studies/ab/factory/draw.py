"""The random choices that every family of traps shares. Difficulty sets how narrow the margins are."""

import math
from dataclasses import dataclass, replace
from random import Random
from typing import TypeVar

from bve_core.records import DIFFICULTIES
from bve_core.studies.ab.factory.domains import SECONDARIES, Domain
from bve_core.studies.ab.factory.plan import (
    EVEN,
    PER_EVENT,
    RATIO,
    STRONG_Z,
    Guardrail,
    Plan,
    Readings,
    Segment,
    Side,
    scaled,
)
from bve_core.studies.ab.factory.rows import Z95, Arms, Reading

Range = tuple[float, float]
Choice = TypeVar("Choice")


@dataclass(frozen=True)
class Draw:
    rng: Random
    domain: Domain
    difficulty: str

    @property
    def is_hard(self) -> bool:
        return self.difficulty == "hard"

    def pick(self, easy: Choice, medium: Choice, hard: Choice) -> Choice:
        return (easy, medium, hard)[DIFFICULTIES.index(self.difficulty)]

    def between(self, easy: Range, medium: Range, hard: Range) -> float:
        return self.rng.uniform(*self.pick(easy, medium, hard))

    def margin(self) -> float:
        """How many standard errors an estimate lies from the line that its interval must not touch."""
        return self.between((4.2, 5.5), (3.0, 4.0), (2.15, 2.9))

    def quiet_z(self) -> float:
        return self.rng.uniform(-1.4, 1.4)

    def blank(self, thresholds: tuple[float, ...] = (0.015, 0.02, 0.025, 0.03, 0.04)) -> Plan:
        """A per-user total under a plain z-test, with no users or effect yet."""
        uneven = self.is_hard and self.rng.random() < 0.85
        return Plan(
            domain=self.domain,
            primary=self.domain.value,
            threshold=self.rng.choice(thresholds),
            days=self.rng.choice((28, 28, 35, 42)),
            guardrails=(Guardrail(self.rng.choice(self.domain.guardrails), self.quiet_z()),),
            pre_period_corr=round(self.rng.uniform(0.1, 0.3), 2),
            ratio=self.uneven_ratio() if uneven else EVEN,
        )

    def varied(self) -> Plan:
        """A blank plan that sometimes has a sound but less usual method or split."""
        plan, method = self.blank(), self.rng.random()
        if self.rng.random() < self.pick(0.1, 0.2, 0):
            plan = replace(plan, ratio=self.uneven_ratio())
        if method < 0.15:
            return with_cuped(plan, self.strong_corr())
        if method < 0.23:
            return with_method(replace(plan, primary=self.domain.ratio, kind=RATIO), "delta")
        if method < 0.31:
            per_event = replace(plan, primary=self.domain.per_event, kind=PER_EVENT, sd_factor=0.45)
            return with_method(per_event, "clustered_by_user")
        return plan

    def strong_corr(self) -> float:
        return round(self.rng.uniform(0.74, 0.86), 2)

    def uneven_ratio(self) -> tuple[int, int]:
        if self.is_hard:
            return self.lopsided_ratio(self.rng.randint(0, 1), self.rng.choice((24, 43)))
        test = self.rng.choice((30, 35, 40, 45, 55, 60))
        return 100 - test, test

    def lopsided_ratio(self, small_arm: int, at_most: int = 24) -> tuple[int, int]:
        """By default, a share three to four times as high in the small arm gives equal raw counts."""
        small = self.rng.randint(21, at_most)
        return (100 - small, small) if small_arm else (small, 100 - small)

    def arms(self, total: float, ratio: tuple[int, ...], z: float | None = None) -> Arms:
        """Arm sizes that miss their ratio by z standard errors; by default, a harmless amount."""
        if z is None:
            z = self.rng.choice((-1, 1)) * self.between((0, 0.8), (0, 1.2), (1.1, 1.7))
        share = ratio[1] / (ratio[0] + ratio[1])
        test = round(total * share + z * math.sqrt(total * share * (1 - share)))
        return round(total) - test, test

    def sized(self, plan: Plan, low: float = 0.2, high: float = 0.3) -> Plan:
        """Enough users for a standard error between these multiples of the threshold."""
        se = plan.threshold * self.rng.uniform(low, high)
        share = plan.ratio[1] / (plan.ratio[0] + plan.ratio[1])
        total = (plan.cv / se) ** 2 / (share * (1 - share)) / plan.events_per_user
        return replace(plan, users=self.arms(total, plan.ratio))

    def clear(self, plan: Plan, least_margin: float = 0.0) -> Plan:
        gain = plan.threshold + max(self.margin(), least_margin) * plan.se
        strong = self.rng.uniform(STRONG_Z + 0.2, STRONG_Z + 0.7) * plan.se
        return replace(plan, gain=max(gain, strong), reads=(Reading.CLEAR,))

    def winner(self, plan: Plan | None = None) -> Plan:
        return self.clear(self.sized(plan or self.varied(), *self.pick((0.2, 0.3), (0.2, 0.3), (0.15, 0.3))))

    def sized_for_flat(self, plan: Plan, usual: Range = (0.2, 0.3)) -> Plan:
        """At the hard level it often looks underpowered, though its interval excludes the threshold."""
        return self.sized(plan, *self.pick(usual, usual, (0.3, 0.43)))

    def flat(self, plan: Plan) -> Plan:
        upper_bound = plan.threshold * self.between((0.4, 0.65), (0.6, 0.8), (0.85, 0.94))
        gain = min(upper_bound - Z95 * plan.se, self.rng.uniform(1.4, 1.7) * plan.se)
        return replace(plan, gain=gain, reads=(Reading.FLAT,))

    def open(self, plan: Plan) -> Plan:
        z = self.between((0.6, 1.3), (0.4, 1.6), (0.1, 1.75))
        return replace(plan, gain=z * plan.se, reads=(Reading.OPEN,))

    def barely_significant(self, even: bool = False) -> Plan:
        """A p-value of 0.02 to 0.045. Beyond the easy level, its interval even clears a low threshold."""
        if self.difficulty == "easy":
            plan = self.sized(self.blank((0.01, 0.015)), 1.0, 1.4)
            return replace(plan, gain=self.rng.uniform(2.03, 2.2) * plan.se, reads=(Reading.MARGINAL,))
        plan = self.blank((0.005,))
        plan = self.sized(replace(plan, ratio=EVEN) if even else plan, 4.0, 4.8)
        return replace(plan, gain=self.rng.uniform(2.24, 2.31) * plan.se, reads=(Reading.CLEAR,))

    def two_segments(self, plan: Plan, first_share: float) -> tuple[Segment, Segment]:
        """The plan's users in two segments with their own baselines and, so far, the overall gain."""
        names = self.rng.sample(self.rng.choice(self.domain.segments), 2)
        jitter = self.rng.uniform(-0.5, 0.5) / math.sqrt(sum(plan.users))
        first = scaled(plan.users, first_share - jitter / 2, first_share + jitter / 2)
        rest = (plan.users[0] - first[0], plan.users[1] - first[1])
        tilt = self.rng.uniform(-0.15, 0.15)
        return (
            Segment(names[0], first, 1 + tilt * (1 - first_share), plan.gain, plan.reads),
            Segment(names[1], rest, 1 - tilt * first_share, plan.gain, plan.reads),
        )

    def secondaries(self, count: int) -> tuple[Side, ...]:
        return tuple(Side(metric, self.quiet_z()) for metric in self.rng.sample(SECONDARIES, count))

    def near_equal(self, arms: Arms, share: float) -> Arms:
        """A small share of each arm, differing by no more than chance would."""
        noise = self.rng.uniform(-0.6, 0.6) * math.sqrt(share / min(arms))
        # Rounding to whole users moves a small arm's share too.
        room = max(0, 0.0015 - 1 / min(arms))
        return scaled(arms, share, share + max(-room, min(room, noise)))


def with_method(plan: Plan, method: str) -> Plan:
    return replace(plan, method=method, planned_method=method)


def with_cuped(plan: Plan, corr: float) -> Plan:
    return with_method(replace(plan, pre_period_corr=corr, sd_factor=math.sqrt(1 - corr**2)), "cuped")


def moved(segment: Segment, gain: float, *reads: Reading) -> Segment:
    return replace(segment, gain=gain, reads=reads)


def with_segments(plan: Plan, *segments: Segment, reads: Readings) -> Plan:
    """Planned segments whose own gains now give the total."""
    names = tuple(segment.name for segment in segments)
    gain = sum(segment.gain * sum(segment.users) for segment in segments) / sum(plan.users)
    return replace(
        plan, segments=segments, planned_segments=names, segments_examined=2, gain=gain, reads=reads
    )
