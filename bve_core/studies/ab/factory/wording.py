"""Titles and notes. They are drawn before the trap is known, and are true of any case."""

from random import Random

from bve_core.studies.ab.factory.domains import Domain

_TITLE_FORMS = (
    "{}",
    "{} test",
    "{}: readout",
    "{}, revised design",
    "{}: launch review",
    "{} (v2)",
    "{} (v3)",
)
_ORDINARY = (
    "The design came out of customer interviews.",
    "The change sits behind a feature flag.",
    "Engineering expects a rollout to take two days.",
    "The decision is due at Thursday's product review.",
    "Legal has approved the wording.",
    "The owning team also maintains the old version.",
    "Translations are ready.",
    "The work was part of this quarter's roadmap.",
    "No other launch depends on this one.",
    "The analyst who set it up has since changed teams.",
    "A rollback would need no app release.",
    "Running costs are the same either way.",
)
_ALARMING = (
    "The results dashboard was down for a day; the stored data were not affected.",
    "A director has already told the board that this will launch.",
    "One customer posted an angry review, about an unrelated invoice.",
    "An alert fired on day one; it came from the staging system.",
    "A rival dropped a similar feature last year, giving no reason.",
    "The lead designer thinks the change is a mistake.",
    "An early slide showed the wrong sign; it was a typo.",
    "The team's bonus depends on launches this quarter.",
)


def draw_title(rng: Random, domain: Domain) -> str:
    return rng.choice(_TITLE_FORMS).format(rng.choice(domain.changes))


def draw_notes(rng: Random, difficulty: str) -> str:
    alarming = rng.random() < {"easy": 0.15, "medium": 0.3, "hard": 0.6}[difficulty]
    sentences = rng.sample(_ORDINARY, rng.choice((1, 2)))
    if alarming:
        sentences[-1] = rng.choice(_ALARMING)
    return " ".join(sentences)
