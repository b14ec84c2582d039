"""The prompts of a task.

What all prompts share comes first, then the case, then the mode, so a server's prefix cache reads each once.
"""

import json
from collections.abc import Mapping, Sequence

from bve_core.records import Json, Labels, Mode, Request

FREE = "Give your decision."
SGR = "First record your finding for each check, in the order shown. Then give your decision."
VERDICT_TASK = "Read the case and give it one of the verdicts below."
OPEN_TASK = "Answer the question below."
_ANSWER_FORMS = {
    "choice": "the letter of the option",
    "number": "the number alone",
    "text": "the answer alone",
}


def build_mode(
    name: str,
    task: str,
    labels: Labels,
    instructions: str,
    checks: Mapping[str, str],
    mechanisms: Sequence[str] = (),
) -> Mode:
    """For labels, which the prompt lists."""
    meanings = [f"- {label}: {labels.meanings.get(label, '')}".rstrip(": ") for label in labels.names]
    preamble = [task, "\n".join(["Verdicts:", *meanings])]
    asked = {"verdict": (" | ".join(labels.names), labels.names)}
    if mechanisms:
        preamble.append(f"Mechanisms: {', '.join(mechanisms)}.")
        asked["mechanism"] = (
            "the one mechanism that decides the case; none if nothing is wrong",
            tuple(mechanisms),
        )
    return _json_mode(name, "\n\n".join(preamble), instructions, checks, asked)


def open_mode(name: str, task: str, kind: str, instructions: str, checks: Mapping[str, str]) -> Mode:
    """For a choice, a number or a text. The prompt describes the answer and shows none."""
    return _json_mode(name, task, instructions, checks, {"answer": (_ANSWER_FORMS[kind], ())})


def ready_modes(task: str, kind: str) -> list[Mode]:
    line = f'"Answer: <{_ANSWER_FORMS[kind]}>"'
    ways = {
        "direct": ("Do not explain.", f"Reply with one line: {line}"),
        "cot": ("Think step by step.", f"Then end with one line: {line}"),
    }
    return [
        Mode(name=name, settings={"preamble": task, "instructions": how, "format": form, "schema": None})
        for name, (how, form) in ways.items()
    ]


def build_request(case_text: str, mode: Mode) -> Request:
    wording = mode.settings
    parts = [wording["preamble"], case_text, wording["instructions"], wording["format"]]
    return Request.of("\n\n".join(part for part in parts if part), answer_schema=wording["schema"])


def _json_mode(
    name: str,
    preamble: str,
    instructions: str,
    checks: Mapping[str, str],
    asked: Mapping[str, tuple[str, tuple[str, ...]]],
) -> Mode:
    """`asked` holds the answer's keys, each with its description and any values that it is limited to."""
    fields: Json = (
        {"checks": {check: f"<{question}>" for check, question in checks.items()}} if checks else {}
    )
    types = {"checks": _closed({check: {"type": "string"} for check in checks})} if checks else {}
    for key, (description, values) in asked.items():
        fields[key] = f"<{description}>"
        types[key] = {"type": "string", "enum": list(values)} if values else {"type": "string"}
    fields["confidence"] = f"<the probability, from 0 to 1, that your {next(iter(asked))} is right>"
    fields["rationale"] = "<your justification, in two to four sentences>"
    shape = json.dumps(fields, ensure_ascii=False)
    settings = {
        "preamble": preamble,
        "instructions": instructions,
        "format": f"Reply with one JSON object, with these keys in this order:\n{shape}",
        "checks": list(checks),
        "schema": _closed(types | {"confidence": {"type": "number"}, "rationale": {"type": "string"}}),
    }
    return Mode(name=name, settings=settings)


def _closed(properties: Json) -> Json:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
