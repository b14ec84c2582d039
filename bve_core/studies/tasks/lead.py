"""What was found, in a few plain sentences: the opening of Overview and of `bve report`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import isclose

from bve_core.analysis.compare import Comparison, compare_arms, rerun_arms, with_holm
from bve_core.analysis.filters import Filters
from bve_core.analysis.pairing import mode_pairs
from bve_core.analysis.ranking import Standing, rank_arms
from bve_core.analysis.tallies import Tally, tally_arms
from bve_core.reporting.blocks import Text
from bve_core.reporting.charts.chart import link
from bve_core.reporting.charts.percent import percent
from bve_core.reporting.compare import wording_of
from bve_core.reporting.findings import counted, interval, side_names
from bve_core.reporting.headlines import OPEN, TENTATIVE, change_text, lead, says_most, stated, strength
from bve_core.reporting.links import comparison_link
from bve_core.reporting.ranking import lone_finding, winner_finding
from bve_core.reporting.rich import spans_of
from bve_core.store.database import Database
from bve_core.studies.tasks.mismatches.queries import is_unread, mismatch_counts
from bve_core.studies.tasks.mismatches.rate_tables import unread_thinking

_MOST_FINDINGS, _MOST_LISTED = 3, 3
_RERUN = (
    "The selected runs include a rerun of chosen cases. Asking again where a model was wrong "
    "can only flatter it, so these are not headline figures, and its rows are not ranked."
)


@dataclass(frozen=True)
class Results:
    rows: list[Standing]
    """By corpus; first those on which a mode made a difference, in the order of `comparisons`."""
    comparisons: list[Comparison]
    """Of modes, after Holm; those that say most first."""
    tallies: dict[str, Tally]
    has_rerun: bool


def gather(db: Database, filters: Filters) -> Results:
    tallies, rerun = tally_arms(db, filters), rerun_arms(db, filters)
    comparisons = with_holm(compare_arms(db, filters, mode_pairs(db, filters, None, None), tallies))
    comparisons = sorted(comparisons, key=says_most)
    moved = [c.a.arm.corpus for c in comparisons if c.significant]
    rows = sorted(
        rank_arms(db, filters, tallies), key=lambda row: [*moved, row.arm.corpus].index(row.arm.corpus)
    )
    return Results(rows, comparisons, tallies, bool(rerun))


def findings(db: Database, filters: Filters, results: Results) -> list[Text]:
    """Those that say most first. Among equals, a change of mode leads, after who did best on its corpus."""
    winners = dict(_winners(filters, results))
    first = [winners.pop(c.a.arm.corpus) for c in results.comparisons[:1] if c.a.arm.corpus in winners]
    found = sorted([*first, *_changes(results.comparisons), *winners.values()], key=lambda pair: pair[0])
    shown = found[:_MOST_FINDINGS] + list(_mismatches(db, filters, results.rows))
    # Whatever else was found, the answer to the page's question opens it.
    texts = [text for _, text in shown[:1] + sorted(shown[1:], key=lambda pair: pair[0])]
    if rest := [spans_of(text.text)[0].text for _, text in found[_MOST_FINDINGS:]]:
        more = f" The tables hold {len(rest) - _MOST_LISTED:,} more." * (len(rest) > _MOST_LISTED)
        texts.append(Text(f"Also: {' '.join(rest[:_MOST_LISTED])}{more}", "note"))
    return [Text(_RERUN, "warning")] * results.has_rerun + texts


def _winners(filters: Filters, results: Results) -> Iterator[tuple[str, tuple[int, Text]]]:
    compared = [{c.a.arm.id, c.b.arm.id} for c in results.comparisons]
    is_filtered = filters != Filters(filters.study, examples=filters.examples)
    for corpus, group in groupby((row for row in results.rows if row.rate.n), lambda row: row.arm.corpus):
        rows = list(group)
        if ranked := [row for row in rows if row.ranks]:
            if {row.arm.id for row in ranked} not in compared:
                yield corpus, winner_finding(ranked, filters, results.tallies)
            continue
        advice = "Run a model" if rows[0].arm.is_rule else "Run a second mode or model"
        advice = f"{advice} on the same cases to compare." * (not is_filtered)
        yield corpus, (OPEN, lone_finding(rows[0], advice))


def _changes(comparisons: Sequence[Comparison]) -> Iterator[tuple[int, Text]]:
    """Several comparisons that show nothing make one finding."""
    unclear = [c for c in comparisons if not c.significant and not c.chosen]
    merged = unclear if len(unclear) > 1 else []
    for c in comparisons:
        if c.significant or c.chosen or not merged:
            yield strength(c), Text(lead(c, wording_of(c)), "finding", comparison_link(c))
    if merged:
        modes = {(c.a.arm.mode, c.b.arm.mode) for c in merged}
        between = " and ".join(*modes) if len(modes) == 1 else "modes"
        alike = [c for c in comparisons if len(modes) > 1 or (c.a.arm.mode, c.b.arm.mode) in modes]
        count = f" in {len(merged):,} of {len(alike):,} comparisons" * (merged != alike)
        listed = [_in_brief(c, with_modes=len(modes) > 1) for c in merged[:_MOST_LISTED]]
        listed.append(f"And {len(merged) - _MOST_LISTED:,} more." * (len(merged) > _MOST_LISTED))
        text = stated(f"No clear difference between {between}{count}.", *listed)
        yield OPEN, Text(text, "finding", link("", section="modes"))


def _in_brief(comparison: Comparison, *, with_modes: bool) -> str:
    assert comparison.paired is not None
    context, a, b = side_names(comparison.a, comparison.b)
    bounds = interval(comparison.paired.low, comparison.paired.high)
    return (
        f"{context}{f', {a} to {b}' * with_modes}: {change_text(comparison)} "
        f"(n = {comparison.n:,}; 95% CI {bounds} points)."
    )


def _mismatches(db: Database, filters: Filters, rows: Sequence[Standing]) -> Iterator[tuple[int, Text]]:
    labels = {row.arm.id: row.arm.label for row in rows if not row.arm.is_rule}
    counts = [arm for arm in mismatch_counts(db, filters) if arm["arm"] in labels]
    totals = {
        name: sum(arm[name] for arm in counts)
        for name in ("answers", "mismatch", "admitted", "dismissed", "abstained", "summary", "hidden")
    }
    answers, flags, admitted, dismissed, abstained, summaries, hidden = totals.values()
    if is_unread(totals, answers):
        return
    plain, where = f"No reasoning was found to contradict its verdict in {counted(answers, 'answer')}.", ""
    if flags:
        flagged = f"{flags:,} of {counted(answers, 'answer')}"
        plain = f"The reasoning was flagged as contradicting the verdict in {flagged}."
        read = [arm for arm in counts if arm["answers"]]
        worst = max(read, key=lambda arm: (arm["share"], arm["arm"]))
        often = f"{worst['mismatch']:,} of {worst['answers']:,}"
        if not isclose(worst["share"], worst["mismatch"] / worst["answers"], abs_tol=1e-9):
            often = f"{percent(worst['share'])}%, averaged by case"
        where = f"Most often for {labels[worst['arm']]}: {often}."
        where = f"{where * (len(read) > 1)} A program raises the flags, and can err.".strip()
    text = stated(
        plain,
        where,
        f"Apart from the flags, {admitted:,} admit{'s' * (admitted == 1)} a gap." * bool(admitted),
        f"Not counted: {counted(dismissed, 'flag')} that you dismissed." * bool(dismissed),
        f"No conclusion could be read in {abstained:,}." * bool(abstained),
        unread_thinking(summaries, hidden),
    )
    target = link("Mismatches") if flags or admitted or dismissed else None
    yield TENTATIVE if flags else OPEN, Text(text, "finding", target)
