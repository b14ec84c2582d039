import pytest

from bve_core.reporting.charts.chart import link
from bve_core.ui import url


class Address(dict):
    def get_all(self, name):
        return [self[name]] if name in self else []


@pytest.fixture(autouse=True)
def on_the_examples(monkeypatch):
    monkeypatch.setattr(url.st, "query_params", Address(examples="1"))


def test_a_link_keeps_the_filters_unless_it_is_to_leave_them():
    assert url.href(link("", corpus="mine")) == "./?examples=1&corpus=mine"
    assert url.href(url.unfiltered(link("", corpus="mine"))) == "./?corpus=mine"


@pytest.mark.parametrize(
    ("target", "asks"),
    [
        (link(outcome="wrong"), True),
        (link(run="a"), True),
        (link(outcome="wrong", rules="hidden"), False),
        (link(outcome="wrong", arm="a"), False),
        (link(trial="a:1"), False),
        (link("Compare", changed="broke"), False),
    ],
)
def test_a_count_that_may_hold_rules_asks_for_them(target, asks):
    assert ("rules=shown" in url.href(target)) == asks
