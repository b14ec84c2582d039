from dataclasses import replace

import pytest

from bve_core.analysis.compare import with_holm
from bve_core.reporting.findings import Wording, finding, method_note, p_text, points, practical_note
from support.comparisons import comparison_of


def test_a_loss_that_does_not_survive_holm():
    said = finding(with_holm([comparison_of(0, 7, 85), *[comparison_of(1, 1, 85)] * 3])[0])
    assert "sgr broke 7 cases and fixed 0 (n = 85): −8.2 points" in said
    assert "exact p = 0.016 (0.063 after Holm over 4 comparisons)" in said
    assert said.endswith("significant on its own, but does not survive Holm.")


def test_the_test_decides_where_the_interval_disagrees():
    said = finding(comparison_of(5, 0, 85))
    assert "(95% CI +1.3 to +13.0), exact p = 0.063." in said
    assert "can't tell: about 133 cases" in said
    assert "The interval excludes zero" in said


def test_the_collapsed_bootstrap_stands_beside_tango():
    assert "Tango; the paired bootstrap gives 0.0 to 0.0" in method_note(comparison_of(0, 0, 85))
    assert "(95% CI −4.3 to +4.3)" in finding(comparison_of(0, 0, 85))
    assert "with enough cases to detect a difference of 5 points" in finding(comparison_of(0, 0, 1000))
    assert "can't tell: about 482 cases" in finding(comparison_of(4, 4, 160)), (
        "160 are too few amid this noise"
    )


def test_chosen_cases_are_never_called_significant():
    comparison = comparison_of(9, 0, 9)
    said = finding(replace(comparison, b=replace(comparison.b, chosen=True)))
    assert "sgr (chosen cases) fixed 9" in said and "is significant" not in said


def test_another_measure_has_its_own_words():
    said = finding(comparison_of(1, 0, 4), Wording("sure labels", "raised", "lowered", "task"))
    assert "raised 1 task and lowered 0 (n = 4): +25.0 points of sure labels" in said


@pytest.mark.parametrize(
    ("counts", "start"),
    [
        ((0, 30, 3000), "Too small to matter"),
        ((0, 30, 100), "Large enough to matter:"),
        ((0, 7, 85), "It may matter"),
        ((0, 1, 30), "It may not matter"),
    ],
)
def test_practical_significance_is_a_separate_question(counts, start):
    assert practical_note(comparison_of(*counts), 0.05).startswith(start)


def test_rounding_crosses_neither_zero_nor_the_level():
    assert [p_text(p) for p in (0.04996, 0.05, 0.0004)] == ["0.0499", "0.050", "< 0.001"]
    assert [points(value) for value in (-0.0002, 0, 0.082)] == ["−0.02", "0.0", "+8.2"]
