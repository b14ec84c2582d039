"""The parts of a mode that a user writes, as against the wording that a study composes around them."""

from bve_core.records import Json, Mode

INSTRUCTIONS, TEMPLATE = "instructions", "template"
PARTS = ("system", TEMPLATE, "examples", "example", "shots", "effort", "params", "vote")
"""Beside the instructions. A mode holds only those that are set, so that a new one changes no old hash."""
MOST_VOTES, MOST_SHOTS = 100, 1000


def parts_of(mode: Mode) -> Json:
    return {key: mode.settings[key] for key in (INSTRUCTIONS, *PARTS) if key in mode.settings}


def composed_part(settings: Json) -> Json:
    """What the study composed."""
    return {key: value for key, value in settings.items() if key not in (INSTRUCTIONS, *PARTS)}


def with_parts(base: Mode, name: str, parts: Json) -> Mode:
    """These parts in place of all of the base's own. A template is the whole prompt, and needs no frame."""
    given = {key: parts[key] for key in PARTS if parts.get(key) and (key, parts[key]) != ("vote", 1)}
    if TEMPLATE in given:
        return Mode(name=name, settings=given)
    framed = {key: value for key, value in base.settings.items() if key not in PARTS}
    return Mode(name=name, settings=framed | {INSTRUCTIONS: parts[INSTRUCTIONS]} | given)
