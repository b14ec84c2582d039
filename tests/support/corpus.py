"""Small A/B corpora and answer files, written for a test."""

import json

from bve_core.records import CorpusInfo
from bve_core.studies.ab.study import STUDY

HEADER = (
    "case_id,segment,variant,n_users,revenue_effect_relative,revenue_p_value,ctr_effect_relative,ctr_p_value"
)
_ROWS = {
    "ship": ("0.021,0.001,-0.004,0.6", ["primary_uplift"]),
    "no_ship": ("0.0049,0.002,-0.004,0.6", ["practically_small"]),
    "investigate": ("0.009,0.31,0.002,0.8", ["underpowered"]),
    "probe": ("0.008,0.2,0.002,0.8", ["long_term_reversal"]),
}


def case_id(number):
    return f"case_{number:03d}"


def write_corpus(folder, kinds):
    """One case for each of `ship`, `no_ship`, `investigate` or `probe`. Case N is titled `Layout N.`"""
    for number, kind in enumerate(kinds):
        name, (effects, reasons) = case_id(number), _ROWS[kind]
        contract = {
            "case_id": name,
            "title": f"Layout {number}.",
            "primary_metric": {"name": "revenue", "direction": "up"},
            "guardrails": [{"name": "ctr", "direction": "up", "max_drop_relative": 0.03}],
            "stats": {"alpha": 0.05},
            "decision_framework": {"practical_threshold_relative": 0.005},
            "notes": "An ordinary week.",
        }
        truth = {"expected_decision": "do_not_ship" if kind == "probe" else kind, "key_reasons": reasons}
        home = folder / name
        home.mkdir(parents=True)
        (home / "contract.json").write_text(json.dumps(contract))
        (home / "truth.json").write_text(json.dumps(truth | {"human_rationale": "Known only to the scorer."}))
        (home / "data.csv").write_text(
            f"{HEADER}\n{name},all,control,50123,,,,\n{name},all,test,50077,{effects}\n"
        )
    return folder


def write_lines(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def answer_lines(verdicts, model="scripted", mode="free", **more):
    return [
        {"case_id": case_id(number), "model": model, "mode": mode, "verdict": verdict, **more}
        for number, verdict in enumerate(verdicts)
    ]


AB_MODES = STUDY.modes(CorpusInfo(name="shop", study="verdicts"))
