import ast
import copy
import csv
import io
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from bve_core.studies.ab import vocabulary as ab
from bve_core.studies.ab.factory import BUILT_IN, generate
from tools import solver
from tools.solver import solve

pytestmark = pytest.mark.slow


def assert_solved(case):
    solution = solve(case.contract, case.data_csv)
    where = f"{case.id} ({case.truth['trap']}, {case.truth['role']}): {solution.findings}"
    truth = case.truth["expected_decision"], case.truth["key_reasons"][0]
    assert (solution.verdict, solution.mechanism) == truth, where
    assert len(solution.flaws) <= 1, where
    assert solution.slips == (), where


@pytest.mark.parametrize("difficulty", ["easy", "medium", "hard"])
@settings(max_examples=12, phases=[Phase.generate])  # A smaller seed is no simpler, so nothing is shrunk.
@given(seed=st.integers(0, 2**32), hints=st.booleans())
def test_every_case_has_its_evidence_and_no_second_flaw(difficulty, seed, hints):
    cases = generate(100, seed, difficulty=difficulty, hints=hints)
    assert {case.truth["trap"] for case in cases} >= set(ab.TRAP_TYPES)
    for case in cases:
        assert_solved(case)


def test_every_raw_case_is_solved():
    for case in [*BUILT_IN["raw"](), *(c for seed in range(3) for c in generate(60, seed, difficulty="raw"))]:
        assert_solved(case)


def test_the_solver_imports_nothing_from_the_factory():
    files = list(Path(solver.__file__).parent.glob("*.py"))
    imports = [
        ast.unparse(node)
        for file in files
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
    ]
    assert imports
    assert not [line for line in imports if "factory" in line or "corpus" in line or "daily" in line]


def test_title_notes_and_id_are_never_read():
    for case in generate(100, 1, hints=True):
        bare = {k: v for k, v in case.contract.items() if k not in ("case_id", "title", "notes", "domain")}
        assert solve(bare, case.data_csv) == solve(case.contract, case.data_csv)


def one(trap, verdict):
    cases = generate(20, 2, types=[trap])
    return next(c for c in cases if (c.truth["trap"], c.truth["expected_decision"]) == (trap, verdict))


def test_printed_results_are_recomputed_and_not_believed():
    case = one("underpowered", "investigate")
    rows = list(csv.DictReader(io.StringIO(case.data_csv)))
    rows[0] |= {"effect_relative": "0.5", "ci_low": "0.4", "ci_high": "0.6", "p_value": "1e-9"}
    text = "\n".join([",".join(rows[0]), *(",".join(row.values()) for row in rows)])
    solution = solve(case.contract, text)
    assert solution.mechanism == "underpowered"
    assert len(solution.slips) == 4


def test_a_second_flaw_is_reported_and_investigate_comes_first():
    case = one("guardrail_breach", "no_ship")
    contract = copy.deepcopy(case.contract)
    contract["logger_version"]["test"] = "another"
    solution = solve(contract, case.data_csv)
    assert {flaw.mechanism for flaw in solution.flaws} == {"guardrail_breach", "logging_bug"}
    assert (solution.verdict, solution.mechanism) == ("investigate", "logging_bug")


def test_a_symptom_is_a_finding_but_no_flaw():
    case = one("cuped_missing", "investigate")
    solution = solve(case.contract, case.data_csv)
    assert {finding.mechanism for finding in solution.findings} == {"cuped_missing", "underpowered"}
    assert [flaw.mechanism for flaw in solution.flaws] == ["cuped_missing"]
