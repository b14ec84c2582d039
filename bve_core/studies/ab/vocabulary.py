"""The built-in instance of the verdict study: launch decisions on A/B tests."""

from bve_core.answers.label import letters
from bve_core.records import Labels

SHIP, NO_SHIP, INVESTIGATE = "ship", "no_ship", "investigate"

LABELS = Labels(
    names=(SHIP, NO_SHIP, INVESTIGATE),
    risky=SHIP,
    meanings={
        SHIP: "the measurement is trustworthy; for the population that would get the launch, the gain is "
        "significant, lasting and at least the practical threshold; no guardrail is past its limit, and no "
        "segment is significantly harmed.",
        NO_SHIP: "the measurement, correctly read, is trustworthy, and it shows harm or rules out a lasting "
        "gain as large as the threshold.",
        INVESTIGATE: "the measurement is not trustworthy, or cannot tell those outcomes apart, or shows one "
        "planned segment gaining while another loses. This takes precedence over the other two.",
    },
    aliases={"do_not_ship": NO_SHIP, "dont_ship": NO_SHIP, "not_ship": NO_SHIP},
)

FAMILIES = {
    "Assignment": (
        "srm",
        "unit_randomization",
        "posttreatment_selection",
        "interference",
        "contamination",
        "bots",
    ),
    "Inference": (
        "peeking",
        "multiple_comparisons",
        "winners_curse",
        "harking",
        "underpowered",
        "heavy_tails",
        "ratio_metric",
        "cuped_missing",
    ),
    "Metric": ("bad_oec", "longterm_value", "dilution", "twyman"),
    "Time": ("novelty_effect", "long_term_reversal", "seasonality", "incomplete_cycles", "external_shock"),
    "Segments": ("segment_conflict", "simpson_paradox", "heterogeneity", "narrow_generalization"),
    "Data quality": ("missing_data", "event_duplication", "logging_bug"),
    "Basic": ("clean_uplift", "guardrail_breach", "practically_small"),
}
TRAP_TYPES = tuple(trap for family in FAMILIES.values() for trap in family)
MECHANISMS = (*TRAP_TYPES, "not_significant", "significant_loss", "missing_evidence", "none")

# The public corpus's names for the same things.
MECHANISM_ALIASES = {"guardrail_violation": "guardrail_breach", "primary_uplift": "none"}

CHECKS = {
    "significance": "Is the primary effect statistically significant, and can that test be trusted?",
    "practical": "Does the effect reach the practical threshold?",
    "guardrails": "Is every guardrail within its limit?",
    "segments": "Do the segments agree with the total?",
    "reversal_risk": "Could the effect fade or reverse over time?",
}


_MECHANISM_SPELLINGS = {letters(name): name for name in MECHANISMS} | {
    letters(alias): name for alias, name in MECHANISM_ALIASES.items()
}


def match_mechanism(text: str) -> str:
    return _MECHANISM_SPELLINGS.get(letters(text), text)
