import json

import pytest

from bve_core.store.results import Results
from support.comparisons import Bench

pytestmark = pytest.mark.slow


def spend(name, tokens):
    """Gives the run's trials, in order, replies with these output tokens. None is a reply without usage.

    A reply has 100 input tokens, 40 of them cached. An output token takes 0.1 s and costs $0.001.
    """
    results = Results.default()
    path, lines = results.get(name).path, []

    def used(call, output, **changes):
        if output is None:
            return {"call": call | changes}
        usage = {"input": 60, "cache_read": 40, "output": output}
        figures = {"reply": call["reply"] | {"usage": usage}, "latency": output / 10, "cost": output / 1000}
        return {"call": call | figures | changes}

    for line in map(json.loads, path.read_text().splitlines()):
        if not (call := line.get("call")):
            lines.append(line)
            continue
        replies = tokens[call["trial"]]
        lines.append(used(call, 7000, reply=None, error="Overloaded.", usage={"input": 9, "output": 7000}))
        lines += [used(call, output, step=step, attempt=2) for step, output in enumerate(replies)]
        lines.append(used(call, 9000, step=len(replies), role="judge"))
    path.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    (results.folder / "bve.duckdb").unlink(missing_ok=True)


def cost(bve, *flags):
    [row] = bve("compare", "--json", *flags).json()
    return row["cost"]


def test_a_gain_is_priced_over_the_paired_cases_each_weighing_the_same(bve, tmp_path):
    bench = Bench.of(bve, tmp_path / "shop", 3)
    bench.add("plain", free="--+")
    bench.add("voted", sgr="++")
    bench.add("voted again", sgr="-")
    spend("plain", [[10], [30], [5000]])
    spend("voted", [[20, 20, 20], [50, 50, 20]])
    spend("voted again", [[40, 30, 30]])
    # The first case is right once in two, so the gain is (1/2 + 1) / 2. The third case is not paired.
    gain, a, b = 0.75, (10 + 30) / 2, ((60 + 100) / 2 + 120) / 2
    sides = {
        "tokens": (100 + a, 300 + b),
        "output_tokens": (a, b),
        "dollars": (a / 1000, b / 1000),
        "seconds": (a / 10, b / 10),
    }
    assert cost(bve) == {
        name: pytest.approx({"a": x, "b": y, "per_gained": (y - x) / gain, "undefined": None})
        for name, (x, y) in sides.items()
    }
    said = " ".join(bve("compare").out.split())
    assert "Dollars 0.0200 0.100 0.107" in said and "The gain may be chance" in said
    turned = cost(bve, "--a", "sgr", "--b", "free")["tokens"]
    assert turned == {"a": 400, "b": 120, "per_gained": None, "undefined": "nothing was gained"}


def test_usage_that_is_unknown_or_partly_known_gives_no_figure(bve, tmp_path):
    bench = Bench.of(bve, tmp_path / "shop", 2)
    bench.add("plain", free="--")
    bench.add("voted", sgr="++")
    assert cost(bve)["seconds"] == {"a": None, "b": None, "per_gained": None, "undefined": "not recorded"}
    assert "the cost is unknown" in bve("compare").out
    spend("plain", [[10], [30]])
    spend("voted", [[20, 20], [50, None]])
    why = "not recorded for some of B's trials"
    assert cost(bve)["output_tokens"] == {"a": 20, "b": None, "per_gained": None, "undefined": why}
