import pytest

from bve_core.analysis.arms import list_arms
from bve_core.analysis.filters import Filters
from bve_core.analysis.trials import TrialQuery, list_trials, load_trial, trial_id
from bve_core.reporting import trial as one_trial
from bve_core.reporting.blocks import Section, Sections, Table, cells
from bve_core.reporting.export.markdown import report_markdown
from bve_core.reporting.export.report import Origin, build_report
from bve_core.reporting.provenance import sources_table
from bve_core.store.database import Database
from support.studies import WRONG, run_code, run_markers


def first_trial_report(filters, **query):
    db = Database()
    trial = load_trial(db, trial_id(list_trials(db, filters, TrialQuery(**query))[0]))
    return report_markdown(build_report("Trial", one_trial.build(db, trial), Origin(db, filters)))


@pytest.mark.slow
def test_a_code_trial_has_its_code_and_failed_tests(bve, server, tmp_path):
    run_code(bve, server, tmp_path / "own", "m", "inline", "s")
    report = first_trial_report(Filters("code"))
    assert f"```\n{WRONG}\n```" in report
    assert "| double(5) | 10 | 7 |" in report


@pytest.mark.slow
def test_a_marked_trial_has_its_segments_and_findings(bve, server):
    run_markers(bve, server)
    report = first_trial_report(Filters("markers", modes=("tagged-v1",)), case="hard-reset")
    assert r"| \[1\] No. |" in report
    assert "| compatible, but too broad to tell sources apart<br>" in report
    assert "| omission<br>" in report


RULES = ("always-ship", "never-ship", "threshold")


@pytest.fixture
def origin(bve, corpus):
    for rule in RULES:
        bve("run", "--cases", corpus, "--model", f"rule/{rule}", "--mode", "free", "--name", f"by-{rule}")
    return Origin(Database(), Filters())


def table_of(origin, *rules):
    arms = [arm for arm in list_arms(origin.db, origin.filters) if arm.model.removeprefix("rule/") in rules]
    return Table("t", "T", cells(["a"], [["b"]]), scope=[Filters(arms=(arm.id,)) for arm in arms])


@pytest.mark.slow
def test_a_caption_names_only_the_arms_and_runs_of_the_scope(origin):
    source = origin.caption(table_of(origin, "never-ship"))[1]
    assert "rule/never-ship · free on corpus shop. Run by-never-ship" in source
    assert "threshold" not in source
    of_the_page = origin.caption(Table("t", "T", cells([], [])))[1]
    assert all(f"by-{rule}" in of_the_page for rule in RULES)


@pytest.mark.slow
def test_a_report_describes_the_scopes_of_all_its_sections_and_no_more(origin):
    sections = [Section(rule, "Part", lambda rule=rule: [table_of(origin, rule)]) for rule in RULES[:2]]
    blocks = [Sections("part", sections), sources_table(origin.db, origin.filters)]
    report = report_markdown(build_report("Two", blocks, origin))
    assert "2 runs: 8 trials planned" in report
    assert all(f"Results of rule/{rule} · free." in report and f"by-{rule}" in report for rule in RULES[:2])
    assert "threshold" not in report


@pytest.mark.slow
def test_a_trial_on_two_sides_counts_once(origin):
    blocks = [table_of(origin, "threshold"), Table("u", "U", cells([], []), scope=[Filters(modes=("free",))])]
    assert "3 runs: 12 trials planned" in report_markdown(build_report("All", blocks, origin))


@pytest.mark.slow
def test_a_block_of_no_run_claims_none(origin):
    static = table_of(origin)
    written = report_markdown(build_report("Static", [static], origin)) + " ".join(origin.caption(static))
    assert not any(word in written for word in ("by-", "shop", "Methods", "Filters"))


@pytest.mark.slow
def test_a_page_of_one_trial_credits_its_run_alone(origin):
    [subject] = table_of(origin, "threshold").scope
    blocks = [table_of(origin), Table("u", "U", cells([], []))]
    report = report_markdown(build_report("Trial", blocks, Origin(origin.db, origin.filters, subject)))
    assert "by-threshold" in report
    assert "by-never-ship" not in report
