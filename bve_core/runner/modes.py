"""The modes that a corpus can be asked in."""

from collections.abc import Sequence

from bve_core.errors import InputError
from bve_core.modes import composed_part, parts_of, with_parts
from bve_core.records import CorpusInfo, Mode
from bve_core.registry import lineage, procedure_for
from bve_core.store.naming import plain_name
from bve_core.store.reader import SavedMode, recall
from bve_core.store.results import Results


def available_modes(corpus: CorpusInfo, results: Results) -> dict[str, Mode]:
    modes = named_modes(corpus, results)
    taken = {name.casefold() for name in modes}
    return modes | {m.name: m for m in procedure_for(corpus).ready_modes(corpus) if m.name not in taken}


def named_modes(corpus: CorpusInfo, results: Results) -> dict[str, Mode]:
    """The corpus's own modes, and those that the reader saved for it."""
    study = procedure_for(corpus)
    built_in = {mode.name: mode for mode in study.modes(corpus)}
    saved = recall(results).modes.items()
    # A mode may have been saved before the corpus was named apart.
    names = (plain_name(corpus.name), corpus.name)
    places = [[of, name] for of in lineage(corpus.study) for name in names]
    own = [mode for wanted in places for (*place, _), mode in saved if place == wanted]
    bases = [*built_in.values(), *study.ready_modes(corpus)] if own else []
    return built_in | {one.mode.name: _reworded(one, bases) for one in own if one.mode.name not in built_in}


def _reworded(saved: SavedMode, bases: Sequence[Mode]) -> Mode:
    """Only its parts are its own. The task and the labels are today's."""
    then = composed_part(saved.mode.settings)
    framed = [mode for mode in bases if composed_part(mode.settings).keys() == then.keys()]
    base = max(
        framed,
        key=lambda mode: (mode.name == saved.base, sum(then[key] == mode.settings[key] for key in then)),
        default=saved.mode,
    )
    return with_parts(base, saved.mode.name, parts_of(saved.mode))


def pick_mode(name: str, modes: dict[str, Mode]) -> Mode:
    mode = modes.get(name) or {known.casefold(): mode for known, mode in modes.items()}.get(
        name.strip().casefold()
    )
    if mode is None:
        raise InputError(f"Unknown mode {name!r}. Choose from: {', '.join(modes)}.")
    return mode
