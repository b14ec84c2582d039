from bve_core.analysis.filters import Filters
from bve_core.analysis.runs import list_runs
from bve_core.analysis.trials import TrialQuery, list_trials, load_trial, trial_id
from bve_core.reporting import trial as one_trial
from bve_core.reporting.export.markdown import report_markdown
from bve_core.reporting.export.report import Origin, build_report
from bve_core.store.database import Database
from support.studies import WRONG, run_code, run_markers


def first_trial_report(filters, **query):
    db = Database()
    trial = load_trial(db, trial_id(list_trials(db, filters, TrialQuery(**query))[0]))
    return report_markdown(build_report("Trial", one_trial.build(db, trial), Origin(db, filters)))


def test_a_code_trial_has_its_code_and_failed_tests(bve, server, tmp_path):
    run_code(bve, server, tmp_path / "own", "m", "inline", "s")
    report = first_trial_report(Filters("code"))
    assert f"```\n{WRONG}\n```" in report
    assert "| double(5) | 10 | 7 |" in report


def test_a_marked_trial_has_its_segments_and_findings(bve, server):
    run_markers(bve, server)
    report = first_trial_report(Filters("markers", modes=("tagged-v1",)), case="hard-reset")
    assert r"| \[1\] No. |" in report
    assert "| compatible, but too broad to tell sources apart<br>" in report
    assert "| omission<br>" in report


def test_a_page_that_turns_to_one_run_states_both_scopes(bve, corpus):
    for name in ("one", "two"):
        bve("run", "--cases", corpus, "--model", "rule/threshold", "--mode", "free", "--name", name)
    db = Database()
    origin = Origin(db, list_runs(db)[0].filters, opening=Filters("verdicts"))
    report = report_markdown(build_report("Runs", [], origin))
    assert "The run in detail is shown whole" in report
    assert "2 runs" in report
