"""What answers that take no judgement score."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from bve_core.records import Case, Labels
from bve_core.stats import Rate, rate
from bve_core.studies.ab.audit.report import RuleScore
from bve_core.studies.ab.baselines import threshold


def clustered_rate(cases: Sequence[Case], right: Iterable[bool]) -> Rate:
    clusters: dict[str, list[bool]] = defaultdict(list)
    for case, is_right in zip(cases, right, strict=True):
        clusters[case.cluster].append(is_right)
    return rate((sum(marks), len(marks), 1) for marks in clusters.values())


def score_rules(cases: Sequence[Case], labels: Labels, *, is_ab: bool) -> tuple[RuleScore, ...]:
    def score(rule: str, verdicts: list[str], constant: str | None = None) -> RuleScore:
        pairs = [(verdict, case.expected) for verdict, case in zip(verdicts, cases, strict=True)]
        same_side = ((given == labels.risky) == (expected == labels.risky) for given, expected in pairs)
        return RuleScore(
            rule=rule,
            constant=constant,
            strict=clustered_rate(cases, (given == expected for given, expected in pairs)),
            anti_ship=clustered_rate(cases, same_side) if labels.risky else None,
        )

    commonest = [answer for answer, _ in Counter(case.expected for case in cases).most_common(3) if answer]
    scores = [score(f"always {label}", [label] * len(cases), label) for label in labels.names or commonest]
    if is_ab:
        scores.append(score("rule/threshold", [threshold(case.shown, labels) for case in cases]))
    return tuple(scores)
