"""What is going on in a raw case, and which two stories make a pair."""

from dataclasses import dataclass, replace

from bve_core.studies.ab.factory.draw import Range
from bve_core.studies.ab.factory.raw.ruling import FILLED_IN, REPEATED, SKEWED

ABOVE, BELOW = (3.2, 3.7), (-3.7, -3.2)


@dataclass(frozen=True)
class Story:
    """Ranges are in standard errors: of the gain from its threshold, and of the harm from its limit."""

    mechanism: str
    gain: Range
    late_gain: Range
    harm: Range = (-7.0, -6.0)
    late_harm: Range = (-5.0, -4.0)


@dataclass(frozen=True)
class Recipe:
    name: str
    trap: Story
    twin: Story


WIN = Story("none", (5.5, 6.5), (3.6, 4.4))
SMALL = Story("practically_small", (-5.2, -4.6), BELOW)
FADED = Story("novelty_effect", (2.2, 3.5), BELOW)
LATE_BREACH = replace(WIN, mechanism="guardrail_breach", harm=(-3.0, -2.2), late_harm=ABOVE)


def _flawed(mechanism: str, twin: Story) -> Recipe:
    """The trap reads as a win until its flaw is seen."""
    return Recipe(mechanism, replace(WIN, mechanism=mechanism), twin)


# Any three in a row hold each verdict twice.
RECIPES = (
    Recipe("guardrail_breach", LATE_BREACH, WIN),
    _flawed(REPEATED, WIN),
    _flawed(FILLED_IN, LATE_BREACH),
    Recipe("novelty_effect", FADED, WIN),
    _flawed(SKEWED, WIN),
    _flawed(REPEATED, FADED),
    Recipe("guardrail_breach", LATE_BREACH, WIN),
    _flawed(FILLED_IN, WIN),
    _flawed(SKEWED, SMALL),
)
