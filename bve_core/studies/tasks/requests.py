"""What a mode sends for a case.

What all prompts share comes first, then the case, then the mode, so a server's prefix cache reads each once.
"""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from bve_core.errors import InputError
from bve_core.modes import INSTRUCTIONS, TEMPLATE
from bve_core.records import Json, Mode, Request
from bve_core.studies.tasks.prompts import DIRECT
from bve_core.studies.tasks.shots import shows_case
from bve_core.studies.tasks.templates import (
    EXAMPLES,
    EXPECTED,
    EXPLANATION,
    OPTIONS,
    case_lines,
    escaped,
    fill,
)


class CaseTexts(NamedTuple):
    whole: str
    """As a composed prompt has it."""
    columns: dict[str, str]
    """As a template names them."""


Texts = Callable[[Json], CaseTexts]


def requests_for(mode: Mode, shown: Json, texts: Texts, remark: str = "") -> list[Request]:
    """One for each vote. A `remark` stands right after the case."""
    parts = mode.settings
    try:
        prompt = _prompt(parts, texts(shown), _examples(parts, shown, texts), remark)
    except KeyError as error:
        raise InputError(f"The mode {mode.name} needs {{{error.args[0]}}}, which these cases lack.") from None
    request = Request.of(
        prompt,
        answer_schema=parts.get("schema"),
        **{key: parts[key] for key in ("system", "effort", "params") if key in parts},
    )
    return [request, *(request.named(f"vote {n + 1}") for n in range(1, parts.get("vote", 1)))]


def as_template(mode: Mode, case: str) -> str:
    """`case` is a template too, of what a composed prompt shows of a case."""
    parts = mode.settings
    if TEMPLATE in parts:
        return str(parts[TEMPLATE])
    words = {key: escaped(parts[key]) for key in ("preamble", INSTRUCTIONS, "format")}
    return _prompt(words, CaseTexts(case, {}), f"{{{EXAMPLES}}}" * (EXAMPLES in parts))


def _prompt(parts: Json, case: CaseTexts, examples: str, remark: str = "") -> str:
    if TEMPLATE in parts:
        template, values = parts[TEMPLATE], {OPTIONS: "", EXAMPLES: examples} | case.columns
        if not remark:
            return fill(template, values)
        before, lines, after = template.rpartition(case_lines(template, values) or template)
        return f"{fill(before + lines, values)}\n{remark}{fill(after, values)}"
    solved = examples and f"Solved examples:\n\n{examples}\nNow the one to answer."
    pieces = [parts["preamble"], solved, case.whole, remark, parts[INSTRUCTIONS], parts["format"]]
    return "\n\n".join(filter(None, pieces))


def _examples(parts: Json, shown: Json, texts: Texts) -> str:
    others = (example for example in parts.get(EXAMPLES, ()) if not shows_case(example, shown))
    chosen = islice(others, parts.get("shots", 0))
    return "\n".join(f"{_example(parts, example, texts(example['shown']))}\n" for example in chosen)


def _example(parts: Json, example: Json, case: CaseTexts) -> str:
    values = {OPTIONS: ""} | case.columns
    if "example" in parts:
        solution = {EXPECTED: example[EXPECTED], EXPLANATION: example[EXPLANATION]}
        return fill(parts["example"], solution | values).rstrip("\n")
    question = fill(case_lines(parts[TEMPLATE], values), values) if TEMPLATE in parts else case.whole
    working = example[EXPLANATION] * (parts.get(INSTRUCTIONS) != DIRECT)
    return "\n".join(filter(None, (question, working, f"Answer: {example[EXPECTED]}")))
