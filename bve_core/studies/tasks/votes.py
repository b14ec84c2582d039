"""Several replies as one trial."""

from collections.abc import Sequence
from statistics import mode as commonest

from bve_core.answers.kind import AnswerKind
from bve_core.answers.reading import ReadReply
from bve_core.records import Json

VOTES, STEP = "votes", "step"


def tally(reads: Sequence[ReadReply], kind: AnswerKind) -> Json:
    """The reply that speaks for the trial, and for each reply the first one that it agrees with.

    The commonest answer wins, and of tied ones the first given. A reply without an answer has no vote.
    """
    firsts, statuses = _first_alike(reads, kind), [read.status for read in reads]
    cast = [first for first in firsts if first is not None]
    votes = [
        {"verdict": read.answer.verdict, "status": read.status, "with": first}
        for read, first in zip(reads, firsts, strict=True)
    ]
    return {STEP: commonest(cast) if cast else statuses.index(commonest(statuses)), VOTES: votes}


def _first_alike(reads: Sequence[ReadReply], kind: AnswerKind) -> list[int | None]:
    leaders: dict[int, str] = {}
    firsts: list[int | None] = []
    for position, verdict in enumerate(read.answer.verdict for read in reads):
        if verdict is None:
            firsts.append(None)
            continue
        first = next(
            (n for n, led in leaders.items() if kind.equal(verdict, led) or kind.equal(led, verdict)),
            position,
        )
        leaders.setdefault(first, verdict)
        firsts.append(first)
    return firsts
