"""A ranking in words and in cells."""

from collections.abc import Mapping, Sequence
from string import ascii_lowercase

from bve_core.analysis.arms import ArmInfo
from bve_core.analysis.compare import Comparison, Side, compare_tallies
from bve_core.analysis.filters import Filters
from bve_core.analysis.ranking import Standing
from bve_core.analysis.tallies import Tally
from bve_core.reporting.blocks import UNDEFINED, Figures, Text
from bve_core.reporting.charts.chart import link
from bve_core.reporting.charts.percent import percents
from bve_core.reporting.findings import CAUSES, counted, interval, p_text, points
from bve_core.reporting.headlines import CLEAR, OPEN, TENTATIVE, share, stated
from bve_core.reporting.links import comparison_link

RANKS_NOTE = (
    "Rows that share a letter cannot be told apart, and a rank spans the places that this leaves open. "
    "Every pair is tested on the cases that both have, with Holm's correction over all pairs."
)
_MOST_NAMED = 3


def accuracy_link(arm: ArmInfo, **narrowed: object) -> str:
    """To the trials that the arm's accuracy is over."""
    return link("Trials", arm=arm.id, probe="observable", scored="yes", **narrowed)


def rank_cell(row: Standing) -> Figures:
    best, worst = row.ranks or (None, None)
    text = str(best) if best == worst else f"{best}–{worst}"
    unranked = "rule" if row.arm.is_rule else UNDEFINED
    return Figures(text if row.ranks else unranked, {"best": best, "worst": worst})


def ties_cell(row: Standing) -> str:
    places = (divmod(group, len(ascii_lowercase)) for group in row.ties)
    return " ".join(ascii_lowercase[letter] * (1 + lap) for lap, letter in places)


def winner_finding(
    rows: Sequence[Standing], filters: Filters, tallies: Mapping[str, Tally]
) -> tuple[int, Text]:
    """For one corpus's ranked rows: how much the finding says, and the finding."""
    top = min(row.ranks[0] for row in rows if row.ranks)
    leaders = [row for row in rows if row.ranks and row.ranks[0] == top]
    best, where = leaders[0], f"on {rows[0].arm.corpus}"
    models = {row.arm.model for row in leaders}
    rivals = [row for row in rows if row.arm.model not in models]
    # A model whose modes share the lead has won, if one of them beats every other model.
    as_model = len(models) == 1 < len(leaders) and rivals and best.beats >= {row.arm.id for row in rivals}
    other = rivals[0] if as_model else next(row for row in rows if row is not best)
    a, b = (Side.of(row.arm, filters) for row in (other, best))
    pair = compare_tallies(a, b, tallies[other.arm.id], tallies[best.arm.id])
    level = OPEN
    if as_model or len(best.beats) == len(rows) - 1:
        theirs, own = percents(pair.mean_a or 0, pair.mean_b or 0)
        who, rival = (best.arm.model, "model") if as_model else (_name(best), "best")
        shared = " on the same cases" * bool(pair.left_out)
        plain = f"{who} did best {where}: {own}% right, against {theirs}% for the next {rival}{shared}."
        level = CLEAR
        if status := pair.explained_by:
            plain += f" The gap comes from {CAUSES[status]}."
    elif len(leaders) < len(rows) and all(row.beats for row in leaders) and len(leaders) > 1:
        plain, level = f"{_listed(leaders)} share the lead {where}.", TENTATIVE
    else:
        open_to_best = [row for row in rows if row.arm.id not in best.beats]
        plain = f"No clear winner {where} between {_listed(open_to_best)}."
    return level, Text(stated(plain, _against(pair, best, other)), "finding", comparison_link(pair))


def lone_finding(row: Standing, advice: str) -> Text:
    """For a row that has no rival."""
    plain = f"{_name(row)} gets {share(row.rate)} right on {row.arm.corpus}."
    detail = f"That is a strict accuracy of {row.rate}."
    return Text(stated(plain, detail, advice), "finding", accuracy_link(row.arm))


def _against(pair: Comparison, best: Standing, other: Standing) -> str:
    if pair.paired is None:
        return f"{_name(best)} and {_name(other)} have no scored case in common."
    p = p_text(pair.paired.p)
    return (
        f"{_name(best)} against {_name(other)}, on the {counted(pair.n, 'case')} that both have: "
        f"{points(pair.paired.difference)} points (95% CI {interval(pair.paired.low, pair.paired.high)}), "
        f"p {p if p[0] == '<' else f'= {p}'} before the ranking's correction."
    )


def _name(row: Standing) -> str:
    arm = row.arm
    return f"{arm.model} · {arm.mode}" + f" ({arm.variant})" * bool(arm.variant)


def _listed(rows: Sequence[Standing]) -> str:
    names = [f"{_name(row)} ({share(row.rate)})" for row in rows[:_MOST_NAMED]]
    *first, last = names + [f"{len(rows) - _MOST_NAMED:,} more"] * (len(rows) > _MOST_NAMED)
    return f"{', '.join(first)} and {last}"
