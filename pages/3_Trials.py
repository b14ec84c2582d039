import streamlit as st

from bve_core.records import Json
from bve_core.ui import text
from bve_core.ui.answer_view import outcome, show_answer, show_calls, show_other_answers, show_truth
from bve_core.ui.case_view import show_case, show_withheld
from bve_core.ui.frame import open_page
from bve_core.ui.trial_filters import narrow_trials
from bve_core.ui.trial_list import choose_trial
from bve_core.views.blocks import humanised


def list_row(row: Json) -> Json:
    return {
        "Case": row["case_id"],
        "Type": row["category"],
        "Model": row["model"],
        "Mode": row["mode"],
        "Truth": row["expected"],
        "Verdict": row["verdict"],
        "Outcome": outcome(row),
        "Mismatch": row["mismatch_kind"],
        "Cause": humanised(row["cause"] or ""),
    }


with open_page("Trials", "What did the model say?") as page:
    if "trial" not in st.query_params:
        page.need_trials()
    page.query = narrow_trials(page)
    trial = choose_trial(page, list_row) or page.end(
        "No trial matches. Remove a filter above or in the sidebar."
    )

    row = trial.row
    text.show(f"{row['case_id']} · {row['corpus']} · {row['model']} · {row['mode']}", "heading")
    case, answer = st.columns(2, gap="medium")
    with case:
        show_withheld(trial)
        show_case(page, trial.shown)
    with answer:
        show_answer(trial)
        show_truth(trial)
    show_other_answers(page.db, trial)
    show_calls(page.db, trial)
