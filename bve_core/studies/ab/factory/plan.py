"""What a case is meant to contain, before any number is rounded or printed."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from bve_core.studies.ab.factory.domains import Domain, Metric
from bve_core.studies.ab.factory.rows import Arms, Reading

EVERYONE = "all users"
ALL_ENROLLED = "all enrolled"
TRIGGERED = "triggered users"
PER_USER = "total per user"
PER_EVENT = "mean per event"
RATIO = "ratio of user totals"
ASSIGNED = "users_assigned"
EVEN = (50, 50)
# Below this z, a correction or a subgroup could change the reading.
STRONG_Z = 3.2

Readings = tuple[Reading, ...]


@dataclass(frozen=True)
class Side:
    """A metric beside the primary, with its gain in standard errors."""

    metric: Metric
    z: float


@dataclass(frozen=True)
class Guardrail:
    metric: Metric
    z: float
    # When set, the harm is this many standard errors past the limit (negative: inside), whatever z is.
    past_limit: float | None = None
    shown: Literal["values", "blank", "absent"] = "values"


@dataclass(frozen=True)
class Segment:
    name: str
    users: Arms
    level: float
    gain: float
    reads: Readings
    ratio: tuple[int, int] | None = None


@dataclass(frozen=True)
class Period:
    first_week: int
    last_week: int
    gain: float
    reads: Readings

    @property
    def weeks(self) -> int:
        return self.last_week - self.first_week + 1

    @property
    def label(self) -> str:
        return f"week_{self.first_week}" if self.weeks == 1 else f"weeks_{self.first_week}-{self.last_week}"


@dataclass(frozen=True)
class Arm:
    """A rival variant or the holdout."""

    name: str
    users: int
    gain: float
    reads: Readings


@dataclass(frozen=True)
class Extremes:
    users: Arms
    times_mean: float
    winsorised_reads: Readings


@dataclass(frozen=True)
class Plan:
    domain: Domain
    primary: Metric
    threshold: float
    days: int
    guardrails: tuple[Guardrail, ...]
    pre_period_corr: float
    users: Arms = (0, 0)
    gain: float = 0.0
    # What the deciding row must read as. A draw that misses is thrown away.
    reads: Readings = (Reading.CLEAR,)

    kind: str = PER_USER
    method: str = "z_test"
    planned_method: str = "z_test"
    sd_factor: float = 1.0
    events_per_user: float = 1.0
    looks: int = 1
    boundary_p: float | None = None
    segments_examined: int = 0
    largest_past_gain: float | None = None

    days_cut_short: int = 0
    followup_days: int = 0
    in_peak: bool = False
    during_event: bool = False

    ratio: tuple[int, ...] = EVEN
    enrolled: str = EVERYONE
    analysed: str = ALL_ENROLLED
    launch_to: str = EVERYONE
    launch_chosen_late: bool = False
    needs_interaction: bool = False
    threshold_on_triggered: bool = False
    planned_segments: tuple[str, ...] = ()
    new_logger: tuple[bool, bool] = (False, False)

    goal: Side | None = None
    secondaries: tuple[Side, ...] = ()
    segments: tuple[Segment, ...] = ()
    periods: tuple[Period, ...] = ()
    rivals: tuple[Arm, ...] = ()
    holdout: Arm | None = None
    extremes: Extremes | None = None
    counts: tuple[tuple[str, Arms], ...] = ()

    @property
    def cv(self) -> float:
        return self.primary.cv * self.sd_factor

    @property
    def se(self) -> float:
        return self.se_of(self.users) / math.sqrt(self.events_per_user)

    def se_of(self, users: Arms) -> float:
        return self.cv * math.sqrt(1 / users[0] + 1 / users[1])

    @property
    def assigned(self) -> Arms:
        return dict(self.counts).get(ASSIGNED, self.users)

    @property
    def followup(self) -> int:
        return max(self.days, self.followup_days)

    @property
    def is_plain_win(self) -> bool:
        """The overall result clears the threshold, and no correction would make it doubtful."""
        return self.reads == (Reading.CLEAR,) and self.gain > STRONG_Z * self.se

    @property
    def comparison_rows(self) -> int:
        single = (self.goal, self.holdout, self.extremes)
        many = (self.secondaries, self.segments, self.periods, self.rivals)
        guardrails = sum(guardrail.shown != "absent" for guardrail in self.guardrails)
        return 1 + guardrails + sum(row is not None for row in single) + sum(map(len, many))

    @property
    def count_rows(self) -> int:
        return len(self.counts) + (self.extremes is not None)

    def counting(self, name: str, arms: Arms) -> "Plan":
        return replace(self, counts=(*self.counts, (name, arms)))


def scaled(arms: Arms, control: float, test: float) -> Arms:
    return round(arms[0] * control), round(arms[1] * test)


def period_sd_share(share_of_window: float) -> float:
    """A user's weeks are partly correlated, which puts this between the share and its square root."""
    return float(share_of_window**0.75)


def period_se(plan: Plan, weeks: int) -> float:
    share = weeks * 7 / plan.days
    return plan.se * period_sd_share(share) / share


def week_spans(days: int, rows: int) -> list[tuple[int, int]]:
    """Two or three spans that cover the window. The last is always the final two weeks."""
    weeks = days // 7
    early = weeks - 2
    spans = [(1, early)] if rows == 2 else [(1, early // 2), (early // 2 + 1, early)]
    return [*spans, (early + 1, weeks)]
