"""The prompts of a task.

What all prompts share comes first, then the case, then the mode, so a server's prefix cache reads each once.
"""

import json
from collections.abc import Mapping, Sequence

from bve_core.records import Json, Labels, Mode, Request

FREE = "Give your decision."
SGR = "First record your finding for each check, in the order shown. Then give your decision."


def build_mode(
    name: str,
    task: str,
    labels: Labels,
    instructions: str,
    checks: Mapping[str, str],
    mechanisms: Sequence[str] = (),
) -> Mode:
    meanings = [f"- {label}: {labels.meanings.get(label, '')}".rstrip(": ") for label in labels.names]
    preamble = [task, "\n".join(["Verdicts:", *meanings])]
    fields: Json = (
        {"checks": {check: f"<{question}>" for check, question in checks.items()}} if checks else {}
    )
    fields["verdict"] = f"<{' | '.join(labels.names)}>"
    if mechanisms:
        preamble.append(f"Mechanisms: {', '.join(mechanisms)}.")
        fields["mechanism"] = "<the one mechanism that decides the case; none if nothing is wrong>"
    fields["confidence"] = "<the probability, from 0 to 1, that your verdict is right>"
    fields["rationale"] = "<your justification, in two to four sentences>"
    shape = json.dumps(fields, ensure_ascii=False)
    settings = {
        "preamble": "\n\n".join(preamble),
        "instructions": instructions,
        "format": f"Reply with one JSON object, with these keys in this order:\n{shape}",
        "checks": list(checks),
        "schema": _schema(labels, list(checks), mechanisms),
    }
    return Mode(name=name, settings=settings)


def build_request(case_text: str, mode: Mode) -> Request:
    wording = mode.settings
    parts = [wording["preamble"], case_text, wording["instructions"], wording["format"]]
    return Request.of("\n\n".join(part for part in parts if part), answer_schema=wording["schema"])


def _schema(labels: Labels, checks: Sequence[str], mechanisms: Sequence[str]) -> Json:
    def closed(properties: Json) -> Json:
        return {
            "type": "object",
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
        }

    properties = {"checks": closed({name: {"type": "string"} for name in checks})} if checks else {}
    properties["verdict"] = {"type": "string", "enum": list(labels.names)}
    if mechanisms:
        properties["mechanism"] = {"type": "string", "enum": list(mechanisms)}
    return closed(properties | {"confidence": {"type": "number"}, "rationale": {"type": "string"}})
