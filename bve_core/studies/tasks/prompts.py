"""The wording of the modes that are composed for a task."""

import json
from collections.abc import Mapping, Sequence

from bve_core.records import Json, Labels, Mode

FREE = "Give your decision."
SGR = "First record your finding for each check, in the order shown. Then give your decision."
DIRECT, STEP_BY_STEP = "Do not explain.", "Think step by step."
ANSWER_FIRST, ANSWER_LAST = "json-answer-first", "json-answer-last"
READY = ("direct", "cot", ANSWER_FIRST, ANSWER_LAST)
VERDICT_TASK = "Read the case and give it one of the verdicts below."
OPEN_TASK = "Answer the question below."
_ANSWER_FORMS = {
    "label": "one of the verdicts",
    "choice": "the letter of the option",
    "number": "the number alone",
    "text": "the answer alone",
}


def with_verdicts(task: str, labels: Labels) -> str:
    meanings = [f"- {label}: {labels.meanings.get(label, '')}".rstrip(": ") for label in labels.names]
    return "\n".join([task, "", "Verdicts:", *meanings])


def build_mode(
    name: str,
    task: str,
    labels: Labels,
    instructions: str,
    checks: Mapping[str, str],
    mechanisms: Sequence[str] = (),
) -> Mode:
    """For labels, which the prompt lists."""
    preamble = [with_verdicts(task, labels)]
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


def ready_modes(preamble: str, kind: str, labels: Sequence[str] = ()) -> list[Mode]:
    """The JSON ones differ from `cot` in the form of the reply alone."""
    # Small models copy a placeholder such as <the number>, so the line is described.
    line = f'one line: "Answer:" followed by {_ANSWER_FORMS[kind]}.'
    fields = {"reasoning": "<your reasoning>", "answer": f"<{_ANSWER_FORMS[kind]}>"}
    types = {"reasoning": {"type": "string"}, "answer": _string_of(labels)}
    ways: list[tuple[str, str, Json | None]] = [
        (DIRECT, f"Reply with {line}", None),
        (STEP_BY_STEP, f"Then end with {line}", None),
        *(
            (STEP_BY_STEP, _json_format({k: fields[k] for k in keys}), _closed({k: types[k] for k in keys}))
            for keys in (("answer", "reasoning"), ("reasoning", "answer"))
        ),
    ]
    return [
        Mode(
            name=name, settings={"preamble": preamble, "instructions": how, "format": form, "schema": schema}
        )
        for name, (how, form, schema) in zip(READY, ways, strict=True)
    ]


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
        types[key] = _string_of(values)
    fields["confidence"] = f"<the probability, from 0 to 1, that your {next(iter(asked))} is right>"
    fields["rationale"] = "<your justification, in two to four sentences>"
    settings = {
        "preamble": preamble,
        "instructions": instructions,
        "format": _json_format(fields),
        "checks": list(checks),
        "schema": _closed(types | {"confidence": {"type": "number"}, "rationale": {"type": "string"}}),
    }
    return Mode(name=name, settings=settings)


def _json_format(fields: Json) -> str:
    shape = json.dumps(fields, ensure_ascii=False)
    return f"Reply with one JSON object, with these keys in this order:\n{shape}"


def _string_of(values: Sequence[str]) -> Json:
    return {"type": "string", "enum": list(values)} if values else {"type": "string"}


def _closed(properties: Json) -> Json:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
