"""The prompts of the verdict study.

What all prompts share comes first, then the case, then the mode, so a server's prefix cache reads each once.
"""

import json
from collections.abc import Mapping, Sequence

from bve_core.records import Json, Labels, Mode, Request
from bve_core.studies.verdicts import ab

AB_TASK = (
    "You are reviewing a finished A/B test and must decide what happens next. You have the experiment's "
    "contract and its results table. Relative effects, thresholds and limits are fractions: 0.01 is 1%."
)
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


def ab_modes() -> list[Mode]:
    return [
        build_mode("free", AB_TASK, ab.LABELS, FREE, {}, ab.MECHANISMS),
        build_mode("sgr", AB_TASK, ab.LABELS, SGR, ab.CHECKS, ab.MECHANISMS),
    ]


def build_request(shown: Json, mode: Mode, withheld: Sequence[str] = ()) -> Request:
    wording = mode.settings
    parts = [wording["preamble"], _case_text(shown, withheld), wording["instructions"], wording["format"]]
    return Request.of("\n\n".join(part for part in parts if part), answer_schema=wording["schema"])


def _case_text(shown: Json, withheld: Sequence[str]) -> str:
    if "input" in shown:
        columns = [(name, text) for name, text in shown["input"].items() if name not in withheld]
        return "\n\n".join(f"{name}:\n{text}" for name, text in columns)
    contract = {name: value for name, value in shown["contract"].items() if name not in withheld}
    return (
        f"Contract:\n{json.dumps(contract, ensure_ascii=False)}\n\nResults (CSV):\n{shown['table'].rstrip()}"
    )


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
