"""Decides what a corpus holds, and draws it."""

from collections.abc import Callable, Iterable
from random import Random

from bve_core.errors import InputError
from bve_core.records import DIFFICULTIES
from bve_core.studies.ab.factory.cases import PROBE_TRAP, GeneratedCase, draw_cases
from bve_core.studies.ab.factory.pair import TrapType
from bve_core.studies.ab.factory.traps import TRAPS_BY_NAME
from bve_core.studies.ab.factory.traps.probes import SOFT, TEMPTING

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
    """
    if not 1 <= count <= MAX_CASES:
        raise InputError(f"the count must be between 1 and {MAX_CASES:,}, not {count:,}")
    if difficulty is not None and difficulty not in DIFFICULTIES:
        raise InputError(f"unknown difficulty {difficulty!r}; choose from {', '.join(DIFFICULTIES)}")
    # A text seed keeps 1 and -1 apart, which an integer seed does not.
    rng = Random(f"corpus {seed}")
    ids = iter([f"case_{number:08x}" for number in rng.sample(range(16**8), count)])
    cases = []
    levels = [difficulty] if difficulty else DIFFICULTIES
    for position, (kind, repeats) in enumerate(_mix(count, _chosen(types), rng)):
        for repeat in range(repeats):
            level = levels[(position + repeat) % len(levels)]
            cases += draw_cases(kind, level, Random(f"{seed} {kind.name} {repeat}"), ids, hints)
    return sorted(cases, key=lambda case: case.id)


def _chosen(types: Iterable[str] | None) -> list[str]:
    known = [*TRAPS_BY_NAME, PROBE_TRAP]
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


BUILT_IN: dict[str, Callable[[], list[GeneratedCase]]] = {
    "quick": lambda: generate(100, seed=7001),
    # Twelve pairs of each type, four at each difficulty, and 77 probes of each kind.
    "standard": lambda: generate(1023, seed=7002),
}
