"""Findings in words that anyone could repeat, with the statistics under them in smaller type."""

from bve_core.analysis.compare import Comparison
from bve_core.importers.table.rows import UNNAMED
from bve_core.reporting.charts.percent import percent, percents
from bve_core.reporting.findings import CAUSES, DEFAULT_THRESHOLD, Wording, finding, side_names
from bve_core.reporting.rich import Rich, Span, small
from bve_core.stats import Rate

CLEAR, TENTATIVE, OPEN = range(3)
"""How much a finding says, the most first."""


def stated(plain: str, *details: str) -> Rich:
    return Rich(Span(plain, "bold"), small(" ".join(filter(None, details))))


def share(rate: Rate) -> str:
    return f"{percent(rate.value or 0, 0)}%"


def lead(comparison: Comparison, wording: Wording, threshold: float = DEFAULT_THRESHOLD) -> Rich:
    if comparison.paired is None:
        return stated(finding(comparison, wording))
    return stated(headline(comparison, wording), finding(comparison, wording, threshold))


def headline(comparison: Comparison, wording: Wording) -> str:
    """It claims a difference only where the test does, after Holm. For sides that share a case."""
    assert comparison.paired is not None
    context, a, b = side_names(comparison.a, comparison.b)
    first, second = comparison.a.arm, comparison.b.arm
    # Files that name no model may well be of two.
    is_one_model = first.model == second.model != UNNAMED["model"]
    whose = f" for {context}" if is_one_model else f" on {first.corpus}" * (first.model == second.model)
    change, rose = change_text(comparison), comparison.paired.difference > 0
    if comparison.chosen:
        return f"From {a} to {b}: {change}, on cases picked for a rerun, so it proves nothing."
    if not comparison.significant:
        return f"No clear difference between {a} and {b}{whose}: {change}."
    sure = comparison.survives_holm
    if status := comparison.explained_by:
        scores = f"{'scores' if sure else 'may score'} {'higher' if rose else 'lower'}"
        return f"{b} {scores} than {a}{whose}, {change}, but that comes from {CAUSES[status]}."
    if is_one_model and (a, b) == (first.mode, second.mode):
        verb = "help" if rose else "hurt"
        name = f"{wording.techniques[b]} ({b})" if b in wording.techniques else b
        return f"{name} {f'{verb}s' if sure else f'may {verb}'} {context}: {change}."
    return f"{b} {'does' if sure else 'may do'} {'better' if rose else 'worse'} than {a}{whose}: {change}."


def change_text(comparison: Comparison) -> str:
    return "{}% → {}%".format(*percents(comparison.mean_a or 0, comparison.mean_b or 0))


def strength(comparison: Comparison) -> int:
    if comparison.chosen or not comparison.significant:
        return OPEN
    return CLEAR if comparison.survives_holm and not comparison.explained_by else TENTATIVE


def says_most(comparison: Comparison) -> tuple[float, ...]:
    """Sorts clear differences first, the largest leading, and the others by their p."""
    size = abs(comparison.paired.difference) if comparison.paired else 0
    return strength(comparison), -size * (strength(comparison) == CLEAR), *comparison.interest()
