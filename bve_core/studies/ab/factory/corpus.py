"""Decides what a corpus holds, and draws it."""

from collections.abc import Callable, Iterable
from itertools import islice
from random import Random

from bve_core.errors import InputError
from bve_core.records import DIFFICULTIES
from bve_core.studies.ab.factory.cases import PROBE_TRAP, GeneratedCase, draw_cases
from bve_core.studies.ab.factory.pair import TrapType
from bve_core.studies.ab.factory.raw.cases import RAW, draw_raw_cases
from bve_core.studies.ab.factory.raw.stories import RECIPES, Recipe
from bve_core.studies.ab.factory.traps import TRAPS_BY_NAME
from bve_core.studies.ab.factory.traps.probes import SOFT, TEMPTING

LEVELS = (*DIFFICULTIES, RAW)
MAX_CASES = 200_000
SHARE_OF_EACH_PROBE = 0.075


def generate(
    count: int,
    seed: int,
    *,
    types: Iterable[str] | None = None,
    difficulty: str | None = None,
    hints: bool = False,
) -> list[GeneratedCase]:
    """Exactly `count` cases in the order of their ids, twins and probes included.

    With `types`, probes are drawn only if `missing_evidence` is among them, or to make up an odd count.
    The `raw` level is drawn only when asked for, and has no probes.
    """
    if not 1 <= count <= MAX_CASES:
        raise InputError(f"the count must be between 1 and {MAX_CASES:,}, not {count:,}")
    if difficulty is not None and difficulty not in LEVELS:
        raise InputError(f"unknown difficulty {difficulty!r}; choose from {', '.join(LEVELS)}")
    # A text seed keeps 1 and -1 apart, which an integer seed does not.
    rng = Random(f"corpus {seed}")
    ids = iter([f"case_{number:08x}" for number in rng.sample(range(16**8), count)])
    cases = []
    if difficulty == RAW:
        for place, recipe in enumerate(_raw_mix(count, types, rng)):
            cases += draw_raw_cases(recipe, Random(f"{seed} {RAW} {place}"), [*islice(ids, 2)], hints)
    else:
        levels = [difficulty] if difficulty else DIFFICULTIES
        names = _chosen(types, [*TRAPS_BY_NAME, PROBE_TRAP])
        for position, (kind, repeats) in enumerate(_mix(count, names, rng)):
            for repeat in range(repeats):
                level = levels[(position + repeat) % len(levels)]
                cases += draw_cases(kind, level, Random(f"{seed} {kind.name} {repeat}"), ids, hints)
    return sorted(cases, key=lambda case: case.id)


def _chosen(types: Iterable[str] | None, known: list[str]) -> list[str]:
    asked = set(known if types is None else [types] if isinstance(types, str) else types)
    if unknown := sorted(asked.difference(known)):
        raise InputError(f"unknown trap type {', '.join(map(repr, unknown))}; choose from {', '.join(known)}")
    if not asked:
        raise InputError(f"no trap type was chosen; choose from {', '.join(known)}")
    return [name for name in known if name in asked]


def _mix(count: int, names: list[str], rng: Random) -> list[tuple[TrapType, int]]:
    """How often to draw each kind. A soft probe is the only case without a twin, so it settles the parity."""
    traps = [TRAPS_BY_NAME[name] for name in names if name != PROBE_TRAP]
    if not traps:
        return [(TEMPTING, count // 3), (SOFT, count - count // 3 * 2)]
    each = count * SHARE_OF_EACH_PROBE if PROBE_TRAP in names else 0
    tempting = round(each)
    soft = tempting
    if (count - soft) % 2:
        soft += -1 if soft > each else 1
    rounds, extra = divmod((count - soft) // 2 - tempting, len(traps))
    rng.shuffle(traps)
    return [
        *((trap, rounds + (place < extra)) for place, trap in enumerate(traps)),
        (TEMPTING, tempting),
        (SOFT, soft),
    ]


def _raw_mix(count: int, types: Iterable[str] | None, rng: Random) -> list[Recipe]:
    """One for each pair, in turn, which keeps the verdicts balanced."""
    names = _chosen(types, list(dict.fromkeys(recipe.name for recipe in RECIPES)))
    recipes = [recipe for recipe in RECIPES if recipe.name in names]
    first = rng.randrange(len(recipes))
    return [recipes[(first + place) % len(recipes)] for place in range((count + 1) // 2)]


BUILT_IN: dict[str, Callable[[], list[GeneratedCase]]] = {
    "quick": lambda: generate(100, seed=7001),
    # Twelve pairs of each type, four at each difficulty, and 77 probes of each kind.
    "standard": lambda: generate(1023, seed=7002),
    RAW: lambda: generate(60, seed=7003, difficulty=RAW),
}
