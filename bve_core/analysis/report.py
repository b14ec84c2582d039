"""The objects that `bve report --json` prints."""

from dataclasses import asdict

from bve_core.analysis.arms import ArmInfo, list_arms
from bve_core.analysis.code import CodeScores, code_scores
from bve_core.analysis.filters import Filters
from bve_core.analysis.markers import Layers, layers, robustness
from bve_core.analysis.rates import ACCURACY, rates
from bve_core.analysis.verdicts import ArmScores, arm_scores
from bve_core.records import NO_VERDICT, Json
from bve_core.store.database import Database

_RIGHT = {"code": "Passed", "markers": "Answer checks passed"}


def report(db: Database, filters: Filters) -> list[Json]:
    if filters.study == "verdicts":
        return [_heading(scores.arm) | _verdict_figures(scores) for scores in arm_scores(db, filters)]
    if filters.study == "code":
        return [_heading(scores.arm) | _code_figures(scores) for scores in code_scores(db, filters)]
    if filters.study == "markers":
        return [_heading(one.arm) | _marker_figures(db, filters, one) for one in layers(db, filters)]
    return [_heading(arm) for arm in list_arms(db, filters)]


def _heading(arm: ArmInfo) -> Json:
    return {
        "corpus": arm.corpus,
        "model": arm.model,
        "mode": arm.mode,
        "mode_hash": arm.mode_hash,
        "settings": arm.settings,
        "prompt_recorded": arm.prompt_recorded,
        "planned": arm.planned,
        **{str(status): count for status, count in arm.counts.items()},
    }


def _verdict_figures(scores: ArmScores) -> Json:
    measured, has_risk = scores.rates, scores.arm.risky is not None
    unanswered = {expected: row[NO_VERDICT] for expected, row in scores.confusion.items()}
    columns = (*scores.arm.labels, NO_VERDICT) if any(unanswered.values()) else scores.arm.labels
    return {
        "mismatches": None if scores.arm.is_rule else measured["mismatch"].successes,
        "observable": {
            "n": measured["accuracy"].n,
            "correct": measured["accuracy"].successes,
            "anti_ship_correct": measured["anti_ship_accuracy"].successes if has_risk else None,
            "wrong_ship": measured["wrong_ship"].successes if has_risk else None,
            "confusion": {
                expected: {given: row[given] for given in columns}
                for expected, row in scores.confusion.items()
            },
            NO_VERDICT: unanswered,
        },
        "probe": {
            "n": measured["not_shipped"].n,
            "not_shipped": measured["not_shipped"].successes,
            "false_confidence": measured["false_confidence"].successes,
            "claimed_reversal": measured["claimed_reversal"].successes,
            "mean_confidence": scores.probe_confidence,
        },
        "rates": {name: asdict(rate) for name, rate in measured.items()},
    }


def _code_figures(scores: CodeScores) -> Json:
    return {
        "labels": scores.labels,
        "review": scores.review,
        "large_holes": scores.hole,
        "rates": {name: asdict(rate) for name, rate in scores.rates.items()},
    }


def _marker_figures(db: Database, filters: Filters, one: Layers) -> Json:
    return {
        "structure": one.structure,
        "answer": one.answer,
        "judge": one.judge,
        "never_cited": None if one.never_cited is None else [unit["id"] for unit in one.never_cited],
        "robustness": robustness(db, filters, one),
        "large_holes": one.hole,
        "rates": {name: asdict(rate) for name, rate in one.rates.items()},
    }


def summary_rows(db: Database, filters: Filters) -> list[dict[str, str]]:
    """The report in brief, for a terminal."""
    accuracy = rates(db, filters, {"right": ACCURACY})
    return [
        {
            "Corpus": arm.corpus,
            "Model": arm.model,
            "Mode": f"{arm.mode} ({arm.variant})" if arm.variant else arm.mode,
            "Trials": arm.counts_text,
            _RIGHT.get(filters.study, "Right"): str(accuracy[arm.id,]["right"]),
        }
        for arm in list_arms(db, filters)
    ]
