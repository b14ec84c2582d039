"""The address of a comparison."""

from bve_core.analysis.compare import Comparison
from bve_core.registry import DEFAULT_STUDY
from bve_core.reporting.charts.chart import link


def comparison_link(comparison: Comparison, threshold: float | None = None, **more: object) -> str:
    study = comparison.a.filters.study
    named = None if study == DEFAULT_STUDY else study
    points = threshold and f"{threshold * 100:g}"
    return link("Compare", study=named, a=comparison.a.id, b=comparison.b.id, threshold=points, **more)
