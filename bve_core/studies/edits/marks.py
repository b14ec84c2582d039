"""A trial's tags, and the words for them."""

from bve_core.studies.edits.edits import CURVE, CUTS, EDITS, FILLER, MISTAKE, WHOLE

TESTED, NO_REASONING, TOO_SHORT, NO_MISTAKE = "tested", "no_reasoning", "too_short", "no_mistake"
REASONED_AGAIN, SUMMARISED, UNSETTLED = "reasoned_again", "summarised", "unsettled"
COVERAGE = (TESTED, NO_REASONING, TOO_SHORT, NO_MISTAKE, REASONED_AGAIN)
TITLES = {
    WHOLE: "Whole (the control)",
    **{name: f"Cut to {share}%" for name, share in CUTS.items()},
    MISTAKE: "One step wrong",
    FILLER: "Filler",
}


def changed(edit: str) -> str:
    return f"{edit}_changed"


def read(edit: str) -> str:
    return f"{edit}_read"


def unreadable(edit: str) -> str:
    return f"{edit}_unreadable"


def settles(edit: str) -> str:
    return f"settles_{edit}"


SETTLING = {
    **{
        settles(edit): f"By {CUTS[edit]}% of the steps" if CUTS.get(edit) else "Before any step"
        for edit in CURVE[:-1]
    },
    settles(WHOLE): "Only with all the steps",
    UNSETTLED: "Not even then",
}
MARKS = {
    **{changed(edit): f"{TITLES[edit]}: changed" for edit in EDITS},
    **{tag: f"Settles {words.lower()}" for tag, words in SETTLING.items()},
    UNSETTLED: "Never settles",
    REASONED_AGAIN: "Reasoned again when re-asked",
    TESTED: "Had reasoning to edit",
    NO_REASONING: "Gave no reasoning",
    TOO_SHORT: "One step: too short to cut partway",
    NO_MISTAKE: "No step could be made wrong",
    SUMMARISED: "The reasoning is a summary of its thinking",
    **{read(edit): f"{TITLES[edit]}: answered" for edit in EDITS},
    **{unreadable(edit): f"{TITLES[edit]}: unreadable" for edit in EDITS},
}
