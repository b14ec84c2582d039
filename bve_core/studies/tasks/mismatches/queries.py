"""How often reasoning and verdict part, what that costs, and why wrong answers are wrong."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from bve_core import stats
from bve_core.analysis.arms import ArmInfo, list_arms
from bve_core.analysis.filters import Filters
from bve_core.analysis.rates import OBSERVABLE, UNDEFINED, Measure, count_of, rates, weighted_trials
from bve_core.analysis.trials import ABSTAINED
from bve_core.mismatch.reading import KINDS
from bve_core.records import Json
from bve_core.store.database import Database
from bve_core.studies.tasks.scores import MEASURES

HAS_REASONING = MEASURES["mismatch"].among
_WRONG = f"{HAS_REASONING} AND NOT correct"
_REPORTED = {
    "mismatch_of_wrong": Measure("mismatch", _WRONG),
    "reasoned_right": Measure("has_tag(tags, 'reasoned_right')", _WRONG),
    "reasoned_wrong": Measure("has_tag(tags, 'reasoned_wrong')", f"{HAS_REASONING} AND correct"),
    "thinking_mismatch": Measure(
        "has_tag(tags, 'thinking_mismatch')", f"{HAS_REASONING} AND thinking_form IN ('raw', 'summary')"
    ),
    "abstained": Measure("reasoning_says IS NULL AND NOT mismatch", HAS_REASONING),
    "dismissed": Measure("review = 'dismissed'", HAS_REASONING),
    **{
        tag: Measure(f"has_tag(tags, '{tag}')", HAS_REASONING)
        for tag in ("admitted", "no_option", "weak_flag", "mechanism_misfit", "unsupported_number")
    },
}
REPORTED = tuple(_REPORTED)
_MEASURES = {
    "mismatch": MEASURES["mismatch"],
    **{kind: Measure(f"mismatch_kind = '{kind}'", HAS_REASONING) for kind in KINDS},
    **_REPORTED,
}
SIGNS_OF_READING = ("abstained", "admitted", "dismissed")
_HEADLINE = ["mismatch", "mismatch_of_wrong", "admitted", "dismissed", "abstained"]
_HEADLINE += ["reasoned_right", "reasoned_wrong"]


def is_unread(counts: Mapping[str, int], answers: int) -> bool:
    """Whether the detector made nothing of any answer, so that a rate of zero says nothing."""
    return counts["abstained"] == answers and not (counts["admitted"] or counts["dismissed"])


@dataclass(frozen=True)
class ArmMismatches:
    arm: ArmInfo
    rates: dict[str, stats.Rate]
    """`mismatch`, and each of KINDS and of REPORTED."""
    thinking: Counter[str]
    """Answers with a verdict, by the form of their thinking."""

    @property
    def rate(self) -> stats.Rate:
        return self.rates["mismatch"]

    @property
    def is_unread(self) -> bool:
        return is_unread({name: self.rates[name].successes for name in SIGNS_OF_READING}, self.rate.n)

    @property
    def has_thought(self) -> bool:
        return bool(self.thinking.keys() - {"absent"})


@dataclass(frozen=True)
class Followed:
    """Strict accuracy as answered, and with each flagged or admitted verdict replaced by the conclusion."""

    arm: ArmInfo
    given: stats.Rate
    followed: stats.Rate
    fixed: int
    broken: int
    undecided: int
    """Wrong answers whose reasoning leaves several verdicts open, the right one among them."""
    paired: stats.PairedDifference
    p_holm: float


def mismatch_rates(db: Database, filters: Filters, names: Iterable[str] = _MEASURES) -> list[ArmMismatches]:
    """Rules have no reasoning, so they are not listed."""
    measured = rates(db, filters, {name: _MEASURES[name] for name in names})
    where, parameters = filters.where()
    thinking: dict[str, Counter[str]] = defaultdict(Counter)
    for row in db.rows(
        f"""SELECT arm, thinking_form, count(*) AS n FROM trials
            WHERE {where} AND status = 'answered' AND thinking_form IS NOT NULL GROUP BY ALL""",
        parameters,
    ):
        thinking[row["arm"]][row["thinking_form"]] = row["n"]
    return [
        ArmMismatches(arm, _where_sought(arm, measured[arm.id,]), thinking[arm.id])
        for arm in list_arms(db, filters)
        if not arm.is_rule
    ]


def mismatch_counts(db: Database, filters: Filters) -> list[Json]:
    """For a summary, in one quick query: by `arm`, its `answers` that were read, and some counts of them.

    `share` is the value of its mismatch rate, in which each case weighs the same.
    """
    conditions = {"answers": HAS_REASONING, "wrong": _WRONG}
    for name in _HEADLINE:
        conditions[name] = f"({_MEASURES[name].hit}) AND {_MEASURES[name].among}"
    conditions |= {
        form: f"status = 'answered' AND thinking_form = '{form}'" for form in ("summary", "hidden")
    }
    counts = ", ".join(f"{count_of(sql)} AS n_{name}" for name, sql in conditions.items())
    trials, parameters = weighted_trials(db, filters)
    share = f"round(weighted_avg(if({HAS_REASONING}, mismatch::INTEGER, NULL), weight), 10)"
    rows = db.rows(f"SELECT arm, {counts}, {share} AS share FROM ({trials}) GROUP BY arm", parameters)
    return [{name.removeprefix("n_"): value for name, value in row.items()} for row in rows]


def says_by_verdict(db: Database, filters: Filters) -> list[Json]:
    """Counts of `trials`, and of those `flagged`, by `corpus`, `says` and `verdict`."""
    where, parameters = filters.where()
    return db.rows(
        f"""SELECT corpus, coalesce(reasoning_says, '{ABSTAINED}') AS says, verdict,
                   count(*) AS trials, count(*) FILTER (mismatch) AS flagged
            FROM trials WHERE {where} AND {HAS_REASONING} GROUP BY ALL ORDER BY ALL""",
        parameters,
    )


def had_it_followed(db: Database, filters: Filters, arms: list[ArmInfo]) -> list[Followed]:
    """Each observable trial is paired with itself. Holm runs over the arms that have any."""
    where, parameters = filters.where()
    rows = db.rows(
        f"""
        WITH tallied AS (
            SELECT arm, cluster, case_hash, count(*) AS size,
                   count(*) FILTER (correct) AS given, count(*) FILTER (right_then) AS followed,
                   count(*) FILTER (right_then AND NOT correct) AS fixed,
                   count(*) FILTER (correct AND NOT right_then) AS broken,
                   count(*) FILTER (has_tag(tags, 'left_open')) AS undecided
            FROM (
                SELECT *, if(correct, NOT has_tag(tags, 'reasoned_wrong'), has_tag(tags, 'reasoned_right'))
                          AS right_then
                FROM trials WHERE {where} AND {OBSERVABLE}
            ) GROUP BY ALL
        )
        SELECT arm, cases, count(*) AS clusters,
               sum(fixed) AS fixed, sum(broken) AS broken, sum(undecided) AS undecided
        FROM (
            SELECT arm, cluster, list_sort(list([given, size, followed, size])) AS cases,
                   sum(fixed) AS fixed, sum(broken) AS broken, sum(undecided) AS undecided
            FROM tallied GROUP BY ALL
        ) GROUP BY ALL""",
        parameters,
    )
    looks = defaultdict(list)
    for row in rows:
        looks[row["arm"]].append(row)
    scored = [arm for arm in arms if arm.id in looks]
    differences = [
        stats.paired_difference((look["cases"], look["clusters"]) for look in looks[arm.id]) for arm in scored
    ]
    adjusted = stats.holm([paired.p for paired in differences])
    return [
        _followed(arm, looks[arm.id], paired, p_holm)
        for arm, paired, p_holm in zip(scored, differences, adjusted, strict=True)
    ]


def cause_counts(db: Database, filters: Filters) -> dict[str, dict[str, int]]:
    """Wrong answers, probes included, by arm and cause."""
    where, parameters = filters.where()
    sql = f"SELECT arm, cause, count(*) AS n FROM trials WHERE {where} AND cause IS NOT NULL GROUP BY ALL"
    counts: dict[str, dict[str, int]] = {}
    for row in db.rows(sql, parameters):
        counts.setdefault(row["arm"], {})[row["cause"]] = row["n"]
    return counts


def _where_sought(arm: ArmInfo, measured: dict[str, stats.Rate]) -> dict[str, stats.Rate]:
    """What the detector does not look for in this kind of answer has no rate, rather than one of zero."""
    kind = arm.info.answers.kind
    unsought = {"no_option": kind != "choice", "admitted": kind == "label"}
    return {
        name: UNDEFINED if unsought.get(name) and not rate.successes else rate
        for name, rate in measured.items()
    }


def _followed(arm: ArmInfo, looks: list[Json], paired: stats.PairedDifference, p_holm: float) -> Followed:
    given, followed = stats.side_rates([(look["cases"], look["clusters"]) for look in looks])
    fixed, broken, undecided = (
        sum(look[name] for look in looks) for name in ("fixed", "broken", "undecided")
    )
    return Followed(arm, given, followed, fixed, broken, undecided, paired, p_holm)
