"""What an export says of its own data: the source, the methods, and the limits that apply."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from bve_core import stats
from bve_core.analysis.arms import ArmInfo, list_arms, planned_text, settings_text
from bve_core.analysis.coverage import Pooled, coverage, pooled
from bve_core.analysis.filters import Filters, damage, describe, refusals
from bve_core.analysis.pairing import mode_pairs
from bve_core.analysis.trials import provenance
from bve_core.records import STATUSES, UNSCORED, Json
from bve_core.registry import STUDIES, get_report
from bve_core.reporting.findings import counted
from bve_core.store.database import Database

SMALL_N = 100
_MOST_NAMES, _MOST_SOURCES, _LONGEST_SOURCE = 6, 5, 400
_STATISTICS = (
    "Failed and pending trials are not scored; malformed, truncated and refused ones count as wrong. "
    "Each case weighs the same in a rate, whatever its repeats. Intervals are 95%. A comparison is paired "
    "over the cases that both sides have. A case with its relatives, copies and repeats is one cluster. With "
    "one trial to a cluster the methods are Wilson's interval, Tango's interval and McNemar's exact test. "
    "Otherwise a difference has a score interval over clusters and a sign-flip test; where repeats are "
    "unequal, p is the larger of that test's and a within-case permutation test's. A rate with equal repeats "
    "has a bootstrap over clusters (Wilson's interval over clusters where it collapses), and one with "
    "unequal repeats the score interval."
)


def caption(db: Database, scope: Sequence[Filters]) -> list[str]:
    """The lines under a chart or table that must stand alone."""
    if not scope:
        return ["Source: BVE Explorer. No run's results are shown."]
    by_origin, drawn_on = defaultdict(list), pooled(scope)
    for run in provenance(db, drawn_on):
        by_origin[run["obtained"]].append(_run_name(run))
    sources = [
        f"{'Runs' if len(names) > 1 else 'Run'} {_listed(names, 4)}: {_shortened(obtained)}"
        for obtained, names in by_origin.items()
    ]
    if more := sum(map(len, list(by_origin.values())[_MOST_SOURCES:])):
        sources[_MOST_SOURCES:] = [f"And {counted(more, 'more run')}, listed in the view's report."]
    arms = list_arms(db, drawn_on)
    subject = f"{named} on " if (named := named_arms(db, scope)) else ""
    names = [arm.label.removeprefix(f"{arm.corpus} · ") for arm in arms]
    if named and len(set(names)) * len({arm.corpus for arm in arms}) == len(arms):
        # Each ran on every corpus, so it is named once.
        subject = f"{_listed(names)} on "
    corpora = _listed(arm.corpus for arm in arms)
    source = f"Source: BVE Explorer; {subject}corpus {corpora}." if arms else "Source: BVE Explorer."
    return [f"Filters: {_described(db, drawn_on)}.", " ".join([source, *sources])]


def named_arms(db: Database, scope: Sequence[Filters]) -> str:
    """Empty unless every side names its arms: other blocks may leave out some of the filtered models."""
    is_named = all(side.arms for side in scope)
    return _listed(arm.label for arm in list_arms(db, pooled(scope))) if is_named else ""


def methods(db: Database, scope: Sequence[Filters]) -> str:
    arms = list_arms(db, filters := pooled(scope))
    if not arms:
        return "No trials match the filters."
    counts = {status: sum(arm.counts[status] for arm in arms) for status in STATUSES}
    settings = "; ".join(dict.fromkeys(settings_text(arm.settings) for arm in arms if arm.settings))
    facts = [
        f"The results cover {counted(len(provenance(db, filters)), 'run')}: "
        f"{planned_text(counts, 'trials planned')}.",
        f"Corpora: {_listed((arm.corpus for arm in arms), 20)}.",
        f"Models: {_listed((arm.model for arm in arms), 20)}.",
        f"Modes: {_listed((arm.mode for arm in arms), 20)}.",
        f"Settings of some or all runs: {settings}." if settings else "",
        "Names that start with rule/ are fixed rules, not models." * any(arm.is_rule for arm in arms),
    ]
    scoring = [get_report(study).scoring for study in STUDIES if any(side.study == study for side in scope)]
    return " ".join(filter(None, [*facts, *scoring, _STATISTICS]))


def limits(db: Database, scope: Sequence[Filters]) -> list[str]:
    """Only those that hold for these trials."""
    arms = list_arms(db, filters := pooled(scope))
    found = [
        *_evidence_limits(db, filters, arms),
        _several_comparisons(db, filters, arms),
        *_record_limits(db, filters),
        *(f"Left out of every figure: {problem}" for problem in (*refusals(db), *damage(db))),
    ]
    return [limit for limit in found if limit]


def _described(db: Database, filters: Pooled) -> str:
    """Where the sides differ in their runs, the source names those."""
    alike = len({side.runs for side in filters.sides}) == 1
    described = (describe(db, side if alike else side.but(runs=())) for side in filters.sides)
    return _listed(described, separator=" | ")


def _evidence_limits(db: Database, filters: Pooled, arms: Sequence[ArmInfo]) -> Iterable[str]:
    # Side by side, since a rerun is not a repeat and has an n of its own.
    covered = [coverage(db, side) for side in filters.sides]
    scored = [(arm, side[arm.id]) for arm in arms for side in covered if arm.id in side]
    if once := [arm.label for arm, has in scored if has.trials == has.cases and not arm.is_rule]:
        yield (
            f"Single run. Each case was answered once by {_listed(once)}, "
            "so how much the answers change from one run to the next is not measured."
        )
    sizes = [(arm.label, has.observable_cases or has.cases) for arm, has in scored]
    if small := [(label, n) for label, n in sizes if n < SMALL_N]:
        fewest = min(n for _, n in small)
        widest = stats.independent_rate(fewest // 2, fewest)
        yield (
            f"Small n. Fewer than {SMALL_N} cases stand behind the main rate of "
            f"{_listed(f'{label} (n = {n})' for label, n in small)}. At n = {fewest}, a 95% interval "
            f"can be {((widest.high or 0) - (widest.low or 0)) * 100:.0f} points wide."
        )


def _several_comparisons(db: Database, filters: Filters, arms: Sequence[ArmInfo]) -> str:
    models = [arm for arm in arms if not arm.is_rule]
    if len(models) <= 2 and len(mode_pairs(db, filters, None, None)) <= 1:
        return ""
    return (
        f"Several comparisons. With {len(models)} combinations of corpus, model and mode, one difference may "
        "look significant by chance. Go by the p-value after Holm's correction where one is given; "
        "intervals and breakdowns are not corrected."
    )


def _record_limits(db: Database, filters: Filters) -> Iterable[str]:
    arms = list_arms(db, filters)
    failed, pending = (sum(arm.counts[status] for arm in arms) for status in UNSCORED)
    if failed or pending:
        yield (
            f"Unscored trials. Of {sum(arm.planned for arm in arms):,} planned, {failed:,} failed and "
            f"{pending:,} pending are in no rate. If they are the harder cases, the rates are too high."
        )
    if unrecorded := [arm.label for arm in arms if not arm.prompt_recorded]:
        yield (
            f"Prompt not recorded. The answers of {_listed(unrecorded)} were imported without their "
            "prompt's hash, so what the model saw cannot be checked."
        )
    if reruns := [run["name"] for run in provenance(db, filters) if run["rerun"]]:
        yield (
            f"Rerun of chosen cases. The cases of {_listed(reruns)} were picked after earlier answers had "
            "been seen, so figures that include them do not estimate accuracy on the corpus."
        )


def _run_name(run: Json) -> str:
    day = run["created"][:10]
    remarks = [day] * (day.replace("-", "") not in run["name"])
    remarks += [*["example"] * run["example"], *["rerun of chosen cases"] * run["rerun"]]
    return f"{run['name']} ({', '.join(remarks)})" if remarks else run["name"]


def _listed(names: Iterable[str], most: int = _MOST_NAMES, separator: str = ", ") -> str:
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - most:,} more" if len(distinct) > most else ""
    return separator.join(distinct[:most]) + more


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return f"{text[:_LONGEST_SOURCE]}…" if len(text) > _LONGEST_SOURCE else text.removesuffix(".") + "."
