import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bve_core.studies.code.harness import encode
from bve_core.studies.code.jobs import Execution
from bve_core.studies.code.outcomes import HiddenTest, judge


class Agreeable(int):
    def __eq__(self, other):
        return True


def judged(value, expected, lenient=False):
    execution = Execution(ending="exited", output=json.dumps({"returned": encode(value)}))
    return judge(HiddenTest(call="f()", returns=expected), execution, lenient=lenient)


@pytest.mark.parametrize(
    ("value", "expected", "strict", "lenient"),
    [
        (1, "True", False, False),
        ([True], "[1]", False, False),
        ({True: 0}, "{1: 0}", False, False),
        ([(1, 2)], "[[1, 2]]", False, True),
        (2.0, "2", False, True),
        (Agreeable(1), "2", False, False),
        (iter([1]), "[1]", False, False),
        (Counter("ba"), "{'a': 1, 'b': 1}", True, True),
        (None, "None", True, True),
        ([2, 1], "[1, 2]", False, False),
    ],
)
def test_comparison(value, expected, strict, lenient):
    assert (judged(value, expected)[0], judged(value, expected, True)[0]) == (strict, lenient)


SCALARS = st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | st.text(max_size=4)


@pytest.mark.slow
@given(
    st.recursive(SCALARS, lambda v: st.lists(v) | st.tuples(v) | st.dictionaries(SCALARS, v), max_leaves=8)
)
def test_a_value_equals_its_literal_and_is_shown_as_it(value):
    assert judged(value, repr(value)) == (True, repr(value))


@pytest.mark.parametrize("output", ["", "passed", "[" * 5000, '{"returned": ["int", 1]}', '{"returned": 1}'])
def test_anything_else_on_the_channel_fails(output):
    for test in (HiddenTest(call="f()", returns="1"), HiddenTest(call="f()", raises="ValueError")):
        assert judge(test, Execution(ending="exited", output=output)) == (False, "ended without a result")
