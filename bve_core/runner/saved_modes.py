"""Modes that the reader writes in the app."""

from collections.abc import Sequence

from bve_core.errors import InputError
from bve_core.modes import INSTRUCTIONS, TEMPLATE, with_parts
from bve_core.records import Case, CorpusInfo, Json, Mode
from bve_core.registry import procedure_for
from bve_core.runner.jobs import check_writable
from bve_core.runner.modes import available_modes
from bve_core.store.reader import Entry, SavedMode, remember
from bve_core.store.results import Results

_LONGEST_NAME, _LONGEST_TEXT = 40, 20_000


def edited_mode(corpus: CorpusInfo, case: Case, base: Mode, name: str, parts: Json) -> Mode:
    """`parts` take the place of all of the base's own. The case stands for those of the corpus."""
    given = {key: part for key, part in parts.items() if part is not None}
    if too_long := [
        key for key, part in given.items() if isinstance(part, str) and len(part) > _LONGEST_TEXT
    ]:
        raise InputError(f"The text for {too_long[0]} is longer than {_LONGEST_TEXT:,} characters.")
    if TEMPLATE not in given and not any(c.isprintable() and not c.isspace() for c in given[INSTRUCTIONS]):
        raise InputError("The instructions are empty. Write what the model should do.")
    return with_parts(base, name.strip(), procedure_for(corpus).checked(corpus, case.shown, given))


def save_mode(results: Results, corpus: CorpusInfo, base: Mode, mode: Mode, used: Sequence[str]) -> Mode:
    """`used` are the names of modes that have results, which may come from a colleague's journal."""
    check_writable()
    name = mode.name
    if not (0 < len(name) <= _LONGEST_NAME and name[0].isalnum() and all(map(_fits_a_name, name))):
        raise InputError(f"Name the mode with up to {_LONGEST_NAME} letters, digits, dots or hyphens.")
    if mode.settings == base.settings:
        raise InputError(f"The mode is still the same as {base.name}. Edit it first.")
    with results.lock("modes"):
        known = available_modes(corpus, results)
        if known.get(name) == mode:
            return mode
        if name.casefold() in {taken.casefold() for taken in (*known, *used)}:
            raise InputError(f"A mode named {name!r} exists, and is never overwritten. Choose another name.")
        saved = SavedMode(study=corpus.study, corpus=corpus.name, mode=mode, base=base.name)
        remember(results, Entry(saved_mode=saved))
    return available_modes(corpus, results)[name]


def _fits_a_name(character: str) -> bool:
    return character.isalnum() or character in "._-"
