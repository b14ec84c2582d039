import pytest

from bve_core.reporting.charts.percent import percent_range


@pytest.mark.parametrize(
    ("low", "high", "shown"),
    [
        (0.061, 0.792, "6–79%"),
        (0.612, 0.631, "61.2–63.1%"),
        (0.50012, 0.50034, "50.01–50.03%"),
        (0, 0.00004, "0.0–0.004%"),
        (0.99996, 1, "99.996–100.0%"),
        (0.002, 0.998, "0.2–99.8%"),
        (1e-17, 0.28, "0–28%"),
    ],
)
def test_bounds_stay_apart_and_only_perfect_ones_read_as_perfect(low, high, shown):
    assert percent_range(low, high) == shown
