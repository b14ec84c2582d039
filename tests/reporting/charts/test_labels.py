from bve_core.reporting.charts.labels import LINE_HEIGHT, wrapped
from bve_core.reporting.charts.rates import RateRow, rate_chart
from bve_core.stats import independent_rate

LONG = "openai/a-laboratory/A-Very-Long-Model-Name-70B-Instruct-2025 · checklist_with_examples"


def test_a_name_is_broken_between_its_parts_and_loses_nothing():
    lines = wrapped(f"{LONG}  (n = 1,024)").split("\n")
    assert max(map(len, lines)) <= 36 and lines[-1].endswith("(n = 1,024)")
    assert "".join(lines).replace(" ", "") == f"{LONG}(n = 1,024)".replace(" ", "")
    assert wrapped("x" * 500).count("\n") == 3


def test_rows_grow_to_hold_their_names():
    rows = [RateRow(f"{LONG}{number}", "", independent_rate(1, 2), "") for number in range(10)]
    figure = rate_chart("", "", "", rows).figure
    lines = sum(label.count("<br>") + 1 for label in figure.layout.yaxis.ticktext)
    assert lines == 30 and figure.layout.height > 70 + lines * LINE_HEIGHT
