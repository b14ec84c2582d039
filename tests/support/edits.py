"""Sums of four steps, and scripted models whose use of their reasoning is known."""

import random
import re

from support.server import Scripted


def write_sums(folder, count=20):
    rows = [f"Start at {n} and add 10 four times.,{n + 40}" for n in range(100, 100 + count)]
    (cases := folder / "sums.csv").write_text("\n".join(["question,expected", *rows]))
    return cases


def start_of(request):
    return int(re.search(r"Start at (\d+)", request.prompt)[1])


def given_back(request):
    """None in the first ask."""
    turns = [turn["content"] for turn in request.body["messages"] if turn["role"] == "assistant"]
    return turns[0] if turns else None


def working(start):
    return " ".join(f"Then {n} + 10 = {n + 10}." for n in range(start, start + 40, 10))


def model(again):
    """It works the sum out when first asked. `again` takes the start and the text given back."""

    def script(request):
        start, given = start_of(request), given_back(request)
        if given is None:
            return f"{working(start)} So the answer is {start + 40}.\nAnswer: {start + 40}"
        goes_on = "Continue" in request.body["messages"][-1]["content"]
        said = again(start, given, goes_on)
        return said if isinstance(said, str | Scripted) else f"Answer: {said}"

    return script


def _last_result(start, given, goes_on):
    results = re.findall(r"= (\d+)", given)
    return int([start, *results][-1]) + 10 * (4 - len(results)) * goes_on


def _at_random(start, given, goes_on):
    return start + 40 + random.Random(f"{start}{given}").randrange(4)


ignores = model(lambda start, given, goes_on: start + 40)
depends = model(_last_result)
at_random = model(_at_random)


def run_edits(bve, server, cases, *flags, name="scripted", provider="openai", mode="cot"):
    where = ["--model", f"{provider}/{name}", "--base-url", server.url(provider)]
    return bve("run", "--study", "edits", "--cases", cases, "--mode", mode, "--yes", *where, *flags)
