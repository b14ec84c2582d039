from bve_core.reporting.charts.rates import RateRow, rate_chart
from bve_core.stats import independent_rate


def test_rates_of_one_name_share_its_row_in_the_order_of_their_sizes():
    counts = [("a", "x", 1, 4), ("a", "y", 2, 4), ("b", "x", 3, 4), ("b", "y", 500, 1000), ("c", "x", 0, 0)]
    counts.append(("c", "y", 1, 5))
    rows = [RateRow(name, series, independent_rate(k, n), name + series) for name, series, k, n in counts]
    figure = rate_chart("", "", "", rows).figure
    assert figure.layout.yaxis.ticktext == ("a  (n = 4)", "b  (n = 4; 1,000)", "c  (n = 5)")
    marks = sorted(
        mark for trace in figure.data for mark in zip(trace.y, trace.x, trace.customdata, strict=True)
    )
    assert [(round(place), value, link) for place, value, [link] in marks] == [
        (0, 0.25, "ax"),
        (0, 0.5, "ay"),
        (1, 0.75, "bx"),
        (1, 0.5, "by"),
        (2, 0.2, "cy"),
    ]
    assert len({place for place, *_ in marks}) == 5
    assert figure.data[1].hovertext[0].startswith("a · y: 50.0%")


def test_a_mark_alone_in_its_row_shows_its_value():
    def shown(*hits):
        rows = [RateRow(str(k), "", independent_rate(k, 1000), "") for k in hits]
        [marks] = rate_chart("", "", "", rows).figure.data
        assert "text" in marks.mode
        return marks.text

    assert shown(14, 660, 998) == ("1%", "66%", "99.8%")
    assert shown(9, 14) == ("0.9%", "1.4%")


def test_a_series_keeps_its_colour_wherever_it_ranks():
    def colours(*series):
        rows = [RateRow(name, name, independent_rate(1, 2), "") for name in series]
        figure = rate_chart("", "", "", rows, order=["absent", "free", "sgr"]).figure
        return {trace.name: trace.marker.color for trace in figure.data}

    assert colours("sgr", "rule", "free") == colours("free", "sgr", "rule")
