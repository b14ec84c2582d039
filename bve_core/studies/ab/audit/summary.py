"""An audit as text for a terminal."""

from collections import Counter
from collections.abc import Iterator

from bve_core.studies.ab.audit.leaks import FOLDS, MOST_CLASSES
from bve_core.studies.ab.audit.report import Audit, Duplicates, Faults

_EXAMPLES, _MOST_LISTED = 3, 30


def summarise(audit: Audit) -> str:
    head = (
        f"{audit.corpus}: {audit.cases:,} cases ({audit.observable:,} observable, "
        f"{audit.cases - audit.observable:,} probes) in {audit.clusters:,} clusters"
    )
    sections = {
        "Class balance": _balance(audit),
        "Scores without judgement, on observable cases": _rules(audit),
        f"Prediction from one feature ({FOLDS}-fold cross-validation, twins kept together)": _leaks(audit),
        "Faults in the cases": _faults(audit),
    }
    blocks = ["\n  ".join([title, *lines]) for title, lines in sections.items()]
    return "\n\n".join([head, *blocks])


def _balance(audit: Audit) -> Iterator[str]:
    verdicts = audit.balance.verdicts
    if len(verdicts) > _MOST_LISTED:
        yield f"{len(verdicts):,} different answers, of which the commonest are:"
        verdicts = dict(Counter(verdicts).most_common(_EXAMPLES))
    for verdict, count in verdicts.items():
        observable = audit.balance.observable_verdicts.get(verdict, 0)
        yield f"{verdict}: {count:,} ({count / max(audit.cases, 1):.1%}), {observable:,} observable"
    if sizes := audit.balance.categories.values():
        yield f"{len(sizes):,} categories, of {min(sizes):,} to {max(sizes):,} cases"


def _rules(audit: Audit) -> Iterator[str]:
    for score in audit.rules:
        yield f"{score.rule}: strict {score.strict}"
        if score.anti_ship:
            yield f"{' ' * len(score.rule)}  anti-{audit.risky} {score.anti_ship}"


def _leaks(audit: Audit) -> Iterator[str]:
    for target in ("verdict", "category"):
        leaks = [leak for leak in audit.leaks if leak.target == target]
        if not leaks:
            yield f"{target}: not measured; it takes {FOLDS} clusters and 2 to {MOST_CLASSES} classes"
            continue
        yield f"{target}, where the majority class scores {leaks[0].majority:.1%}"
        for leak in leaks:
            mark = "  LEAK" if leak.leaks else ""
            yield f"  {leak.feature}: {leak.accuracy}, {leak.margin * 100:+.1f} points{mark}"


def _faults(audit: Audit) -> Iterator[str]:
    yield from _check("P-values that disagree with the table", audit.p_values)
    if p := audit.p_values:
        yield f"  {p.disagree:,} of {p.printed:,} p-values disagree."
        if bounded := p.printed - p.recomputed:
            yield f"  {bounded:,} come with no sd or interval, so only impossible values show among them."
    yield from _check("Guardrails without data", audit.guardrails_without_data)
    yield from _check("Unplanned sample ratio mismatch", audit.sample_ratio_mismatch)
    yield from _duplicates(audit.duplicates)


def _check(title: str, found: Faults | None) -> Iterator[str]:
    if found is None:
        yield f"{title}: applies to A/B cases only"
        return
    intended = f", besides {found.intended:,} where that is the point" if found.intended else ""
    yield f"{title}: {found.cases:,} of {found.checked:,} cases checked{intended}"
    for fault in found.faults[:_EXAMPLES]:
        yield f"  {fault.case_id}: {fault.detail}"
    if len(found.faults) > _EXAMPLES:
        yield f"  and {len(found.faults) - _EXAMPLES:,} more, which --json lists"


def _duplicates(found: Duplicates) -> Iterator[str]:
    yield f"Duplicates: {found.cases:,} cases; {len(found.conflicting):,} groups with conflicting verdicts"
    for relation, groups in (("same evidence", found.groups), ("same table", found.shared_tables)):
        for group in groups[:_EXAMPLES]:
            yield f"  {relation}: {', '.join(group[:5])}{', …' if len(group) > 5 else ''}"
