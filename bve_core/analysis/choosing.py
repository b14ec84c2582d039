"""From the names that a user gives for two sides, or from none, to the comparisons that are meant."""

from collections import Counter
from collections.abc import Sequence
from itertools import product

from bve_core.analysis.compare import Comparison, Side, compare_arms, mode_comparisons, with_holm
from bve_core.analysis.filters import Filters, choices, unmatched
from bve_core.analysis.pairing import model_pairs
from bve_core.analysis.sides import compare_sides, list_sides, select_sides
from bve_core.analysis.tallies import tally_arms
from bve_core.errors import InputError
from bve_core.store.database import Database

_NEED = "two modes of a model with the same task and settings, or two models in one mode"
# What the two sides of each pair share, where a name fits several. The first that pairs them off is taken.
_SHARED = ((), ("corpus",), ("corpus", "mode"), ("corpus", "model"), ("corpus", "model", "mode"))


def choose_comparisons(
    db: Database,
    filters: Filters,
    a: str | None = None,
    b: str | None = None,
    *,
    models_by_default: bool = True,
) -> list[Comparison]:
    """After Holm. Those that share no case are among them."""
    modes = with_holm(mode_comparisons(db, filters, a, b), keep_untested=True)
    if a and b:
        return modes or _named(db, filters, a, b)
    if not (a or b or models_by_default):
        return modes
    settled, pairs = {c.a.arm.corpus for c in modes}, model_pairs(db, filters)
    if a or b:
        either_way = [each for pair in pairs for each in (pair, pair[::-1])]
        pairs = [(x, y) for x, y in either_way if a == x.model or b == y.model]
    if not (pairs := [pair for pair in pairs if pair[0].corpus not in settled]):
        return modes
    return modes + with_holm(compare_arms(db, filters, pairs, tally_arms(db, filters)), keep_untested=True)


def nothing_to_compare(
    db: Database, filters: Filters, a: str | None, b: str | None, name: str = "", need: str | None = None
) -> str:
    """For no comparison at all, or for none of the model, mode or corpus `name`."""
    said = f"Nothing to compare{f' for {name}' * bool(name)}: it takes {need or _NEED}."
    if not (need or a or b) and model_pairs(db, filters):
        return f"{said} To compare models here, name them with --a and --b."
    modes = tuple(side for side in (a, b) if side and side not in choices(db, filters)["models"])
    unknown = unmatched(db, filters.but(modes=modes)) if modes and not (a and b) else None
    return f"{said} {unknown}" if unknown else said


def find_side(sides: Sequence[Side], name: str) -> Side:
    """By id, or by MODE, MODEL, MODEL:MODE or CORPUS:MODEL:MODE, with @RUN for a single run."""
    found = [side for side in sides if name in _names(side)]
    if len(found) == 1:
        return found[0]
    uses = Counter(each for side in sides for each in _names(side))
    offered = (
        f"  {next((each for each in _names(side) if uses[each] == 1), side.id)}  ({side.label})"
        for side in found or sides
    )
    raise InputError(
        "\n".join([f"{name!r} names {'several sides' if found else 'no side'}. Choose from:", *offered])
    )


def _names(side: Side) -> list[str]:
    arm, run = side.arm, f"@{side.run}" * bool(side.run)
    both = f"{arm.model}:{arm.mode}"
    return [*(stem + run for stem in (both, arm.mode, arm.model, f"{arm.corpus}:{both}")), side.id]


def _named(db: Database, filters: Filters, a: str, b: str) -> list[Comparison]:
    sides = list_sides(db, filters)
    pairs = _paired_off(sides, a, b) or [(find_side(sides, a), find_side(sides, b))]
    if a == b or pairs[0][0].id == pairs[0][1].id:
        raise InputError("--a and --b name the same side.")
    # The page's family, where it holds them all, so that every door gives the same adjusted p.
    family = {(c.a.id, c.b.id): c for c in select_sides(db, filters, *pairs[0]).family}
    if all((x.id, y.id) in family for x, y in pairs):
        return [family[x.id, y.id] for x, y in pairs]
    return with_holm([compare_sides(db, filters, x, y) for x, y in pairs], keep_untested=True)


def _paired_off(sides: Sequence[Side], a: str, b: str) -> list[tuple[Side, Side]]:
    firsts, seconds = ([side for side in sides if name in _names(side)] for name in (a, b))
    for shared in _SHARED:
        pairs = [
            (x, y)
            for x, y in product(firsts, seconds)
            if all(getattr(x.arm, part) == getattr(y.arm, part) for part in shared)
        ]
        if pairs and len({side.id for pair in pairs for side in pair}) == 2 * len(pairs):
            return pairs
    return []
