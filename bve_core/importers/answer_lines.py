"""Reading JSON Lines of answers that were obtained elsewhere: our own format, and the original harness's."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from bve_core.errors import InputError
from bve_core.importers.base import NO_REPLY, ImportedAnswer, Importer, Tokens, reply_from_fields
from bve_core.inputs.files import read_json_lines, validate
from bve_core.records import Corpus, Finish, Json, Reply, Usage

_NO_ANSWER = "parse_error"


class _Line(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    case_id: str = Field(min_length=1)
    model: str = Field(min_length=1)
    mode: str
    repeat: NonNegativeInt | None = Field(default=None, lt=1_000_000)
    prompt_hash: str | None = None
    reply: str | None = None
    finish: Finish | None = None


class _HarnessLine(_Line):
    verdict: str
    raw_response: str | None = None
    latency_s: float | None = Field(default=None, allow_inf_nan=False)
    usage: Tokens | None = None


class AnswerLines(Importer):
    def __init__(self, path: Path, mode: str | None = None) -> None:
        if mode:
            raise InputError.at(path, None, "its lines name their modes; --mode is for an Inspect log")
        super().__init__(path)
        self._answers = read_answers(path)
        if any(answer.from_harness for answer in self._answers):
            self.origin = "From the original BVE harness, with the verdicts that it recorded."

    @staticmethod
    def recognises(path: Path) -> bool:
        return True

    def cases(self) -> None:
        # Ids such as case_001 are in many corpora, so the default one could fit by chance.
        if self.origin:
            raise InputError.at(self.path, None, "name the corpus that the harness ran on with --cases")

    def answers(self, corpus: Corpus) -> list[ImportedAnswer]:
        return self._answers


def read_answers(path: Path) -> list[ImportedAnswer]:
    answers = []
    for number, written in read_json_lines(path):
        fields = {name.strip().casefold(): value for name, value in written.items()}
        answers.append((_harness_answer if _is_harness(fields) else _answer)(fields, path, number))
    if not answers:
        raise InputError.at(path, None, "holds no answers")
    return answers


def _is_harness(fields: Json) -> bool:
    """One of our own lines may carry a latency or a usage too, and must keep its hash checked."""
    keys = fields.keys()
    marked = "raw_response" in keys or {"latency_s", "usage"} <= keys
    return marked and isinstance(fields.get("verdict"), str) and not {"reply", "prompt_hash"} & keys


def _answer(fields: Json, path: Path, number: int) -> ImportedAnswer:
    line = validate(_Line, fields, path, number)
    finish: Json = {"finish": line.finish, "stop_reason": line.finish} if line.finish else {}
    if line.reply or (line.reply is not None and not fields.get("verdict")):
        reply = Reply(text=line.reply, **finish)
    elif "verdict" in fields:
        reply = reply_from_fields(fields, **finish)
    else:
        raise InputError.at(path, number, "needs either `reply` (the raw text) or `verdict`")
    prompt_hash = (line.prompt_hash or "").strip().lower() or None
    return ImportedAnswer(
        f"{path}, line {number}", line.case_id.strip(), line.model, line.mode, line.repeat, prompt_hash, reply
    )


def _harness_answer(fields: Json, path: Path, number: int) -> ImportedAnswer:
    line = validate(_HarnessLine, fields, path, number)
    tokens = line.usage or Tokens()
    # The harness writes zero tokens and a negative latency where it does not know them.
    counted = Usage(input=tokens.input_tokens or 0, output=tokens.output_tokens or 0)
    usage = counted if counted != Usage() else None
    latency = line.latency_s if (line.latency_s or 0) >= 0 else None
    kept = {"raw_response": line.raw_response} if line.raw_response else {}
    reply: Reply | None = reply_from_fields(fields, kept, usage=usage)
    if line.verdict.strip().casefold() == _NO_ANSWER:
        # Its confidence and mechanism are placeholders, and its rationale is the harness's error message.
        reply, latency = reply_from_fields({}, kept, usage=usage) if kept else None, None
    return ImportedAnswer(
        f"{path}, line {number}",
        line.case_id.strip(),
        line.model,
        line.mode,
        line.repeat,
        None,
        reply,
        latency,
        failure=str(fields.get("rationale") or NO_REPLY),
        from_harness=True,
    )
