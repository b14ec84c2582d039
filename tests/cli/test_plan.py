import json

import pytest
from pytest import approx

import bve_core
from support.server import Scripted

pytestmark = pytest.mark.slow


@pytest.fixture
def pilot(bve, tmp_path):
    """Imports 100 sums as the run `pilot`. Each side is a test of the case and repeat: is it right?"""

    def store(sides, repeats=1):
        rows = [
            {"id": n, "question": f"{n} + 0?", "target": n, "model": model, "mode": mode, "repeat": repeat}
            | {"output": str(n + (not is_right(n, repeat)))}
            for (model, mode), is_right in sides.items()
            for n in range(100)
            for repeat in range(repeats)
        ]
        (path := tmp_path / "sums.jsonl").write_text("\n".join(map(json.dumps, rows)))
        bve("import", path, "--name", "pilot")
        return bve("plan", "--detect", 5, "--from", "pilot", "--json").json()

    return store


def test_without_a_pilot_the_assumption_is_stated(bve, results):
    [plan] = bve("plan", "--detect", 3, "--json").json()
    assert plan["cases"] == approx(2.8**2 * 0.5 / 0.03**2, rel=0.02)
    assert plan["dollars"] is None
    assert "disagree on 50%" in bve("plan", "--detect", 3).out
    assert not results.exists()


@pytest.mark.parametrize("flags", [["0"], ["nan"], ["101"], ["1e-9"], ["3", "--from", "absent"]])
def test_bad_input_is_refused(bve, flags):
    assert bve("plan", "--detect", *flags, code=2).err.startswith("Error: ")


def test_each_side_is_planned_with_a_partner_if_it_has_one(pilot, bve):
    plans = pilot(
        {
            ("m", "direct"): lambda n, _: n >= 20,
            ("m", "same"): lambda n, _: n >= 20,
            ("m", "cot"): lambda n, _: n < 80,
            ("other", "direct"): lambda n, _: n >= 30,
        }
    )
    assert {plan["a"] for plan in plans} == {"m · direct"}
    plans += bve("plan", "--detect", 5, "--corpus", "sums", "--mode", "same", "--json").json()
    cases = {plan["b"]: plan["cases"] for plan in plans}
    assert 100 < cases["m · same"] < cases["other · direct"] < cases[None] < cases["m · cot"]
    assert all(plan["tokens"] is None and not plan["fits_corpus"] for plan in plans)


def test_repeats_stand_in_for_cases_only_where_answers_vary(pilot):
    plans = pilot(
        {
            ("steady", "direct"): lambda n, _: n >= 20,
            ("steady", "cot"): lambda n, _: n < 80,
            ("flaky", "direct"): lambda n, repeat: (n + repeat) % 5,
            ("flaky", "cot"): lambda n, repeat: (n + 2 * repeat + n // 5) % 5,
        },
        repeats=3,
    )
    flaky, steady = ({design["repeats"]: design["cases"] for design in plan["designs"]} for plan in plans)
    assert list(steady) == [1]
    assert flaky[1] / 5 < flaky[5] < flaky[1] / 2


def test_a_run_gives_its_usage_and_the_size_of_its_whole_table(bve, server, tmp_path, configure):
    configure('[prices."openai/m"]\ninput = 1\noutput = 10')
    (table := tmp_path / "sums.csv").write_text(
        "question,expected\n" + "".join(f"{n}?,{n}\n" for n in range(900))
    )
    server.script = lambda _: Scripted("Answer: 1", input_tokens=100, output_tokens=50)
    where = {"model": ["openai/m"], "base_url": server.url("openai"), "yes": True}
    bve_core.run(table, mode=["direct", "cot"], limit=10, repeats=2, name="pilot", **where)
    [plan] = bve("plan", "--detect", 10, "--from", "pilot", "--json").json()
    assert (plan["corpus_cases"], plan["fits_corpus"], plan["repeats"]) == (900, True, 1)
    assert (plan["tokens"], plan["dollars"]) == approx((plan["trials"] * 150, plan["trials"] * 600 / 1e6))
    assert bve_core.plan(10, "pilot").to_dict("records") == [plan]
    assert bve_core.plan(10, "pilot", concurrency=4).seconds[0] == approx(2 * plan["seconds"])
    assert len(server.requests) == 40
