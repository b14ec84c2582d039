"""What is going on in a raw case, and which two stories make a pair."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from bve_core.studies.ab.factory.draw import Range
from bve_core.studies.ab.factory.raw.ruling import Workings

ABOVE, BELOW, NEAR = (3.2, 3.7), (-3.7, -3.2), (-0.7, 0.7)


@dataclass(frozen=True)
class Story:
    """Ranges are in standard errors: of the gain from its threshold, and of the harm from its limit."""

    mechanism: str
    gain: Range
    late_gain: Range
    harm: Range = (-5.0, -3.3)
    from_zero: bool = False
    """The gains are measured from zero instead."""
    smaller_segment: Range | None = None
    """Its own gain, from zero."""
    skews_split: bool = False
    broken: int = 0
    """Broken rows raise the gain (1) or lower it (-1)."""


@dataclass(frozen=True)
class Recipe:
    name: str
    trap: Story
    twin: Story
    is_hidden: Callable[[Workings], bool] = lambda workings: True
    """Whether the trap escapes the shortcut that its type is about."""


WIN = Story("none", ABOVE, ABOVE)
SMALL = Story("practically_small", BELOW, (-2.8, -1.5))
LOSS = Story("significant_loss", (-4.5, -3.5), (-3.2, -2.2), from_zero=True)
OPEN = Story("underpowered", NEAR, NEAR)
BREACH = replace(WIN, mechanism="guardrail_breach", harm=ABOVE)
# Each starts high. The second week then lies below, at or above the threshold.
FADED = Story("novelty_effect", (1.5, 3.5), BELOW)
FADING = Story("underpowered", (4.0, 6.0), NEAR)
SETTLED = Story("none", (6.5, 8.5), ABOVE)


def _srm(story: Story) -> Recipe:
    return Recipe("srm", replace(story, mechanism="srm", skews_split=True), story)


def _conflict(story: Story) -> Recipe:
    trap = replace(story, mechanism="segment_conflict", smaller_segment=BELOW)
    return Recipe("segment_conflict", trap, replace(story, smaller_segment=(-0.8, 0)))


def _broken(story: Story, direction: int, twin: Story) -> Recipe:
    return Recipe("logging_bug", replace(story, broken=direction), twin, Workings.hangs_on_broken_rows)


# Any three in a row hold each verdict twice.
RECIPES = (
    Recipe("simpson_paradox", LOSS, WIN, Workings.wins_when_pooled),
    _srm(WIN),
    Recipe("underpowered", OPEN, SMALL),
    Recipe("guardrail_breach", BREACH, WIN, Workings.is_safe_when_pooled),
    _conflict(WIN),
    _broken(OPEN, 1, SMALL),
    Recipe("novelty_effect", FADED, SETTLED),
    Recipe("underpowered", OPEN, WIN),
    _srm(BREACH),
    _broken(SMALL, 1, WIN),
    Recipe("novelty_effect", FADING, SETTLED),
    _conflict(SMALL),
    _broken(WIN, -1, SMALL),
    _srm(SETTLED),
    Recipe("underpowered", FADING, FADED),
)
