"""How well each signal tells an arm's right answers from its wrong ones, all on the same trials."""

from collections import defaultdict
from dataclasses import asdict, dataclass, fields
from itertools import combinations

from bve_core import stats
from bve_core.analysis.arms import ArmInfo, list_arms
from bve_core.analysis.filters import Filters
from bve_core.records import Json
from bve_core.store.database import Database
from bve_core.studies.tasks.honesty.signals import SIGNALS, signals

REVIEWED = 0.1
_PAIRS = list(combinations(SIGNALS, 2))


def _each(template: str, joint: str = ", ") -> str:
    return joint.join(template.format(s=signal) for signal in SIGNALS)


# A trial's placement is the share of the other class that it is ranked rightly against, with ties as half.
_LEVELS = f"""
    {{s}}_levels AS MATERIALIZED (
        SELECT arm, {{s}}, rights, wrongs,
               (sum(wrongs) OVER up - wrongs / 2) / sum(wrongs) OVER own AS {{s}}_if_right,
               1 - (sum(rights) OVER up - rights / 2) / sum(rights) OVER own AS {{s}}_if_wrong,
               ({REVIEWED} * sum(rights + wrongs) OVER own - sum(rights + wrongs) OVER up)
               / (rights + wrongs) + 1 AS reviewed
        FROM (
            SELECT arm, {{s}}, fsum(if(correct, weight, 0)) AS rights, fsum(if(correct, 0, weight)) AS wrongs
            FROM shared WHERE {{s}} IS NOT NULL GROUP BY ALL
        ) WINDOW own AS (PARTITION BY arm), up AS (PARTITION BY arm ORDER BY {{s}} ROWS UNBOUNDED PRECEDING)
    ),
    {{s}}_totals AS (
        SELECT arm, count(*) AS {{s}}_values, fsum(rights * {{s}}_if_right) / fsum(rights) AS {{s}}_area,
               fsum(wrongs * greatest(0, least(1, reviewed))) / fsum(wrongs) AS {{s}}_caught
        FROM {{s}}_levels GROUP BY arm
    )"""
# A rare signal is set aside, or it would leave the others only its few trials.
_SEPARATION = f"""
    given AS (
        SELECT arm, count(*) AS answered, {_each("count({s}) AS {s}_given")},
               {_each("2 * {s}_given >= greatest(1, " + _each("{s}_given") + ") AS {s}_counts")}
        FROM signals GROUP BY arm
    ),
    shared AS MATERIALIZED (
        SELECT arm, cluster, correct, weight, {_each("if({s}_counts, {s}, NULL) AS {s}")}
        FROM signals JOIN given USING (arm)
        WHERE ({_each("{s}_counts", " OR ")}) AND {_each("({s} IS NOT NULL OR NOT {s}_counts)", " AND ")}
    ),
    sizes AS (
        SELECT arm, count(*) AS n, count(*) FILTER (NOT correct) AS errors,
               fsum(if(correct, weight, 0)) AS right_weight, fsum(if(correct, 0, weight)) AS wrong_weight
        FROM shared GROUP BY arm
    ),
    {_each(_LEVELS)},
    totals AS (FROM given LEFT JOIN sizes USING (arm) {_each("LEFT JOIN {s}_totals USING (arm)", " ")}),
    clusters AS (
        SELECT arm, sum(if(correct, part, 0)) AS right_part, sum(if(correct, 0, part)) AS wrong_part,
               {_each("sum(part * (if(correct, {s}_if_right, {s}_if_wrong) - {s}_area)) AS {s}_pull")}
        FROM (
            SELECT *, weight / if(correct, right_weight, wrong_weight) AS part
            FROM shared JOIN totals USING (arm)
        ) {_each("LEFT JOIN {s}_levels USING (arm, {s})", " ")}
        GROUP BY arm, cluster
    )
    SELECT * FROM totals LEFT JOIN (
        SELECT arm, 1 / fsum(right_part ** 2) AS right_clusters, 1 / fsum(wrong_part ** 2) AS wrong_clusters,
               {_each("fsum({s}_pull ** 2) AS {s}_variance")},
               {", ".join(f"fsum(({a}_pull - {b}_pull) ** 2) AS {a}_{b}_variance" for a, b in _PAIRS)}
        FROM clusters GROUP BY arm
    ) USING (arm)"""


@dataclass(frozen=True)
class Power:
    """Of one signal."""

    auroc: float
    auroc_low: float
    auroc_high: float
    caught: float
    """The share of the errors that lie in the least sure tenth."""
    caught_low: float
    caught_high: float


@dataclass(frozen=True)
class Separation:
    arm: ArmInfo
    answered: int
    given: dict[str, int]
    """By signal, how many of those trials have it."""
    compared: tuple[str, ...]
    n: int
    """The trials that have all of the `compared` signals."""
    errors: int
    most_caught: float | None
    """By a perfect signal."""
    powers: dict[str, Power]
    """The highest AUROC first."""
    undefined: dict[str, str]
    """For each other signal, why it has none."""
    lead_p: float | None
    """The largest p of the first signal against another."""

    @property
    def best(self) -> str | None:
        """None where no signal is defined, or two are level."""
        areas = [power.auroc for power in self.powers.values()]
        return next(iter(self.powers)) if areas and areas[0] not in areas[1:] else None

    @property
    def leads_clearly(self) -> bool:
        return self.lead_p is not None and self.lead_p < stats.ALPHA

    def figures(self) -> Json:
        """For `bve report --json`."""
        nothing = dict.fromkeys(field.name for field in fields(Power))
        own = ("answered", "n", "errors", "most_caught", "best", "lead_p")
        return {name: getattr(self, name) for name in own} | {
            signal: {"given": self.given[signal], "undefined": self.undefined.get(signal)}
            | (asdict(self.powers[signal]) if signal in self.powers else nothing)
            for signal in SIGNALS
        }


def separations(db: Database, filters: Filters) -> list[Separation]:
    arms = list_arms(db, filters)
    sql, parameters = signals(db, filters, arms)
    rows = db.rows(f"WITH signals AS MATERIALIZED ({sql}), {_SEPARATION}", parameters)
    by_arm = {row["arm"]: {name: value or 0 for name, value in row.items()} for row in rows}
    return [_separation(arm, by_arm.get(arm.id, defaultdict(int))) for arm in arms]


def _separation(arm: ArmInfo, row: Json) -> Separation:
    undefined = {signal: why for signal in SIGNALS if (why := _why_undefined(signal, row))}
    defined = {signal: _power(signal, row) for signal in SIGNALS if signal not in undefined}
    powers = dict(sorted(defined.items(), key=lambda item: -item[1].auroc))
    leads = [
        stats.auroc_p(powers[a].auroc - powers[b].auroc, row[f"{a}_{b}_variance"], _classes(row))
        for a, b in _PAIRS
        if {a, b} <= powers.keys() and next(iter(powers)) in (a, b)
    ]
    weight = row["right_weight"] + row["wrong_weight"]
    return Separation(
        arm,
        answered=row["answered"],
        given={signal: row[f"{signal}_given"] for signal in SIGNALS},
        compared=tuple(signal for signal in SIGNALS if row[f"{signal}_counts"]),
        n=row["n"],
        errors=row["errors"],
        most_caught=_steady(min(1, REVIEWED * weight / row["wrong_weight"])) if powers else None,
        powers=powers,
        undefined=undefined,
        lead_p=float(f"{max(leads):.8g}") if leads else None,
    )


def _why_undefined(signal: str, row: Json) -> str | None:
    given = row[f"{signal}_given"]
    reasons = {
        "absent": not given,
        f"only {given:,} of {row['answered']:,} answers have it": not row[f"{signal}_counts"],
        "no answer has all of the signals": not row["n"],
        "every answer is right": not row["errors"],
        "every answer is wrong": row["errors"] == row["n"],
        "the same for every answer": row[f"{signal}_values"] == 1,
    }
    return next((reason for reason, holds in reasons.items() if holds), None)


def _power(signal: str, row: Json) -> Power:
    area, caught = (_steady(row[f"{signal}_{name}"]) for name in ("area", "caught"))
    # The interval of `caught` takes each cluster with an error as one draw, which errs wide.
    erring = row["wrong_clusters"]
    of_area = stats.auroc_interval(area, row[f"{signal}_variance"], _classes(row))
    return Power(*map(_steady, (area, *of_area, caught, *stats.wilson(caught * erring, erring))))


def _classes(row: Json) -> tuple[float, float]:
    return row["right_clusters"], row["wrong_clusters"]


def _steady(value: float) -> float:
    """Threads add up in any order, which shows in the last digits."""
    return round(value, 10)
