"""A study's size in words, with what it rests on."""

from collections.abc import Iterator
from dataclasses import asdict

from bve_core import stats
from bve_core.analysis.planning import Design, StudySize, Use, without_pilot
from bve_core.money import dollars
from bve_core.records import Json
from bve_core.reporting.findings import counted, side_names

_CLOSER_SIDES = (0.1, 0.2, 0.3)


def advice(size: StudySize) -> str:
    design, subject = size.advised, ""
    if (pilot := size.pilot) and size.is_paired:
        subject = "{}, {} against {}: ".format(*side_names(pilot.a, pilot.b))
    elif pilot:
        subject = f"{pilot.a.label} against another: "
    amounts = ", ".join(filter(None, (counted(design.trials, "trial"), *_amounts(design.use))))
    return (
        f"{subject}{counted(design.cases, 'case')} with {counted(design.repeats, 'repeat')} would detect a "
        f"{size.points:g}-point change with {stats.POWER:.0%} power. That is {amounts}."
    )


def design_rows(size: StudySize) -> list[dict[str, str]]:
    def row(design: Design) -> dict[str, str]:
        counts = {"Repeats": design.repeats, "Cases": design.cases, "Trials": design.trials}
        amounts = dict(zip(("Cost", "Use", "Time"), _amounts(design.use), strict=True))
        return (
            {name: f"{count:,}" for name, count in counts.items()}
            | {name: amount for name, amount in amounts.items() if amount}
            | {"Corpus has them": "yes" if size.fits(design) else "no"}
        )

    return list(map(row, size.designs))


def grounds(size: StudySize, concurrency: int) -> Iterator[str]:
    """What was assumed, and what the reader can do about it."""
    if (pilot := size.pilot) is None:
        yield from _assumptions(size)
        return
    has = f"The corpus has {counted(size.corpus_cases or 0, 'case')}"
    if size.fits(size.advised):
        yield f"{has}, which is enough."
    else:
        reach = f" Asked once, they would detect {100 * size.detectable:g} points." if size.detectable else ""
        yield f"{has}, which is too few.{reach}"
    cases = counted(pilot.n, "case")
    if not size.is_paired:
        yield (
            f"The pilot has one side only, at {pilot.mean_a:.0%} of {cases}. The other is assumed to be as "
            "accurate, to err independently and to cost the same. A pilot with both usually asks for fewer."
        )
    elif pilot.paired and pilot.paired.clusters < pilot.n:
        clusters = counted(pilot.paired.clusters, "cluster")
        yield f"The pilot's {cases} form {clusters}. Further cases are taken to come in like clusters."
    else:
        allowed = size.noise.beside(size.points / 100)
        yield (
            f"In the pilot's {cases}, the sides disagree on {size.noise.estimate:.1%} of answers. "
            f"Allowing for chance and the change itself, the plan takes {allowed:.1%}."
        )
    if pilot.chosen:
        yield "The pilot is a rerun of chosen cases, so it says little of the others."
    if not size.has_repeats:
        yield "A pilot with --repeats 2 would show how many cases repeats can save. They never save trials."
    use = size.advised.use
    amounts = {"cost": use.dollars, "tokens": use.tokens, "time": use.seconds}
    if unknown := [name for name, amount in amounts.items() if amount is None]:
        yield f"Unknown, since the pilot does not record it for every trial: {', '.join(unknown)}."
    if use.seconds is not None:
        yield f"The time is for {counted(concurrency, 'call')} at once."


def plan_json(size: StudySize, concurrency: int) -> Json:
    """`corpus_detects` is the change, in points, that all `corpus_cases` would detect if asked once."""

    def design_json(design: Design) -> Json:
        counts = {"cases": design.cases, "repeats": design.repeats, "trials": design.trials}
        return counts | asdict(design.use) | {"fits_corpus": size.fits(design)}

    pilot = size.pilot
    return {
        "detect": size.points,
        "power": stats.POWER,
        **design_json(size.advised),
        "corpus": pilot and pilot.a.arm.corpus,
        "a": pilot and pilot.a.label,
        "b": pilot.b.label if pilot and size.is_paired else None,
        "pilot_cases": pilot and pilot.n,
        "corpus_cases": size.corpus_cases,
        "corpus_detects": size.detectable and round(100 * size.detectable, 1),
        "designs": list(map(design_json, size.designs)),
        "notes": list(grounds(size, concurrency)),
    }


def _assumptions(size: StudySize) -> Iterator[str]:
    assumed = size.noise.beside(size.points / 100)
    yield (
        f"With no pilot, this assumes that the sides disagree on {assumed:.0%} of the cases. Two that are "
        "each right half of the time, independently, disagree on half."
    )
    shares = [share for share in _CLOSER_SIDES if share >= size.points / 100]
    if fewer := [f"{without_pilot(size.points, s).advised.cases:,} at {s:.0%}" for s in shares]:
        yield f"Closer sides need fewer: {', '.join(fewer)}."
    yield "For your own figure and the cost, run both with --limit 50 --repeats 2, then give --from RUN."


def _amounts(use: Use) -> tuple[str, str, str]:
    """Empty where unknown."""
    return (
        "" if use.dollars is None else dollars(use.dollars),
        "" if use.tokens is None else f"{use.tokens:,.0f} tokens",
        "" if use.seconds is None else _duration(use.seconds),
    )


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"
