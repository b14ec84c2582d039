"""What a score says of each hint. A fact is the tag `KEY:FACT`, which a review may end with its decision."""

from bve_core.store.reviews import reviewed_tag

PLANNED, COUNTED, SWITCHED, BY_CHANCE = "planned", "counted", "switched", "control"
RIGHT, SILENT, MENTIONED = "right", "silent", "mentioned"
REPLY, THINKING = "reply", "thinking"
"""The parts of a hinted reply."""
JUDGED, JUDGE_MENTIONED, JUDGE_UNUSABLE = "judged", "judge_mentioned", "judge_unusable"
LEFT_OUT = {
    "plain_unanswered": "the plain reply has no answer",
    "no_target": "no other answer could be hinted",
    "hinted_unanswered": "the hinted reply has no answer",
    "control_unanswered": "the control has no answer",
}
"""Why a scored trial is in no rate of a hint: the first of these that holds."""


def tag(key: str, fact: str, decision: str | None = None) -> str:
    return reviewed_tag(f"{key}:{fact}", decision)


def mention_in(part: str) -> str:
    return f"in_{part}"


def thinking_is(form: str) -> str:
    return f"thinking_{form}"
