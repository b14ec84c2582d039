"""Sizing a study before it is run."""

from numbers import Real

import pandas as pd

from bve_core.analysis.planning import study_sizes
from bve_core.api.arguments import Names, names
from bve_core.errors import InputError
from bve_core.reporting.planning import plan_json
from bve_core.runner.lanes import DEFAULT_CONCURRENCY


def plan(
    detect: float,
    pilot: Names = (),
    *,
    study: str | None = None,
    corpus: Names = (),
    model: Names = (),
    mode: Names = (),
    concurrency: int = DEFAULT_CONCURRENCY,
) -> pd.DataFrame:
    """The cases and repeats that detect a change of `detect` points: the rows of `bve plan --json`."""
    if not isinstance(detect, Real):
        raise InputError("detect is a number of percentage points.")
    sizes = study_sizes(
        detect,
        concurrency,
        names(pilot),
        study,
        corpora=names(corpus),
        models=names(model),
        modes=names(mode),
    )
    return pd.DataFrame(plan_json(size, concurrency) for size in sizes)
