"""The frozen records that every layer shares. A journal stores them as they are."""

import hashlib
import json
import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field

Json = dict[str, Any]
AskKey = int | str
Status = Literal["answered", "malformed", "truncated", "refused", "failed", "pending"]
Finish = Literal["complete", "truncated", "refused"]
KindName = Literal["label", "choice", "number", "text"]
ThinkingForm = Literal["raw", "summary", "hidden", "absent"]
Effort = Literal["off", "minimal", "low", "medium", "high", "xhigh", "max"]

STATUSES: tuple[Status, ...] = get_args(Status)
UNSCORED: tuple[Status, ...] = ("failed", "pending")
NO_VERDICT = "no_verdict"
READ_OTHERWISE = "read_otherwise"
"""The tag of a trial that our own reading would not have graded as the other tool did."""
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_CALLED = re.compile(r"(?:Live calls|Message Batches) to (?:the \w+ API|(https?://\S+))\.(?!\S)")
UNSTATED_TOKEN_LIMIT = 4096
_compact = json.JSONEncoder(separators=(",", ":")).encode
SUBJECT, JUDGE = "subject", "judge"
NAMED = "named"
"""In a case's shown part, the columns that only a template shows."""
DIFFICULTIES = ("easy", "medium", "hard")


def content_hash(value: Any) -> str:
    """Key order counts, because it shows in a prompt."""
    return hashlib.sha256(_compact(value).encode()).hexdigest()[:16]


def question_hash(shown: Json) -> str:
    """A case asks what it did before when a new template names one more of its columns."""
    return content_hash(
        {key: part for key, part in shown.items() if key != NAMED} if NAMED in shown else shown
    )


def ask_key(step: int, name: str) -> AskKey:
    """Tells a trial's asks apart. The first goes by its place, since an import may not say what it was."""
    return name if name and step else step


def storable(text: str) -> str:
    """Half a surrogate pair has no UTF-8 form, so it becomes the replacement character."""
    return text if text.isascii() else _LONE_SURROGATE.sub("\ufffd", text)


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, ser_json_inf_nan="constants")

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Pydantic would carry cached properties over, such as the hash of the fields as they were."""
        copy = super().model_copy(update=update, deep=deep)
        for cached in copy.__dict__.keys() - type(self).model_fields.keys():
            del copy.__dict__[cached]
        return copy


class Labels(Record):
    """The verdicts that a corpus allows, in the order in which they are shown."""

    names: tuple[str, ...] = ()
    risky: str | None = None
    meanings: dict[str, str] = {}
    aliases: dict[str, str] = {}


class AnswerRules(Record):
    """How a corpus's answers are found in a reply, and when two are equal."""

    kind: KindName = "label"
    tolerance: str | None = None
    """For numbers: an amount such as `0.01`, or a share of the expected value such as `1%`."""
    extract: str | None = None
    """The user's own pattern. Its last match is the answer, or that match's first group."""


class Case(Record):
    """One problem. Only `shown` may reach a model."""

    id: str
    hash: str
    shown: Json
    truth: Json = {}
    expected: str | None = None
    category: str | None = None
    cluster: str
    """Cases that are not independent (twins, paraphrases) share a cluster."""
    probe: str | None = None
    """None when observable; else `soft`, `tempting`, or `unspecified`."""
    difficulty: str | None = None

    @classmethod
    def of(cls, id: str, shown: Json, *, cluster: str | None = None, **scoring: Any) -> "Case":
        draft = cls(id=id, hash="", shown=shown, cluster=cluster or id, **scoring)
        return draft.model_copy(update={"hash": content_hash(draft.model_dump(exclude_defaults=True))})


class Mode(Record):
    """One way of asking. `settings` holds all of its wording, so a reworded prompt is another mode."""

    name: str
    settings: Json = {}

    @cached_property
    def hash(self) -> str:
        return content_hash([self.name, self.settings])


class CorpusInfo(Record):
    name: str
    study: str
    labels: Labels = Labels()
    answers: AnswerRules = AnswerRules()
    meta: Json = {}
    """Whatever else the study needs to list its modes or to show results; kept in the journal."""


class Corpus(Record):
    info: CorpusInfo
    cases: tuple[Case, ...]


class Settings(Record):
    """What a run fixes for all of its modes. Runs that differ here are separate rows."""

    max_tokens: int | None = None
    """A new run states its own; None is UNSTATED_TOKEN_LIMIT."""
    temperature: float | None = None
    enforce_schema: bool = False
    judge: str | None = None
    options: Json = {}
    """The study's own settings."""

    @property
    def token_limit(self) -> int:
        return self.max_tokens or UNSTATED_TOKEN_LIMIT

    def chosen(self) -> Json:
        """The settings that differ from the defaults, so that a new setting changes no old hash."""
        values = self.model_dump(exclude_defaults=True, exclude={"options"}) | self.options
        if self.token_limit == UNSTATED_TOKEN_LIMIT:
            values.pop("max_tokens", None)
        return dict(sorted(values.items()))


class ToolCall(Record):
    id: str
    name: str
    arguments: Json


class Tool(Record):
    name: str
    description: str
    parameters: Json


class Message(Record):
    role: Literal["user", "assistant", "tool"]
    text: str
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = None
    signed_thinking: tuple[Json, ...] = ()
    verbatim: Json = {}
    thinking: str | None = Field(default=None, exclude=True)
    """For a tool call from an early journal, which has no `verbatim`. Stored hashes were made without it."""


class Request(Record):
    messages: tuple[Message, ...]
    system: str | None = None
    answer_schema: Json | None = None
    """Sent only when the run enforces schemas."""
    tools: tuple[Tool, ...] = ()
    effort: Effort | None = None
    """How much the model may think. None leaves it to the model."""
    effort_is_optional: bool = False
    """It is a study's wish and no setting of the user's, so a server that refuses it is asked without."""
    params: Json = {}
    """Further fields of the request's body, in the provider's own words."""
    name: str = ""
    """Which of its trial's asks this is, even among those of one prompt. It is never sent."""
    wants_logprobs: bool = Field(default=False, exclude=True)
    """If the server has them. They change no reply, so this is in no hash and no journal."""
    about: Json = {}
    """What its study chose for it, and must know when it scores. That is never sent either."""

    @classmethod
    def of(cls, prompt: str, **rest: Any) -> "Request":
        return cls(messages=(Message(role="user", text=prompt),), **rest)

    @cached_property
    def text(self) -> str:
        """The request as one prompt, for answering offline and for reading."""
        if self.system is None and len(self.messages) == 1:
            return self.messages[0].text
        parts = [("system", self.system)] if self.system else []
        for message in self.messages:
            calls = [f"{call.name}({json.dumps(call.arguments)})" for call in message.tool_calls]
            parts.append((message.role, "\n".join([message.text, *calls])))
        return "\n\n".join(f"[{role}]\n{text}" for role, text in parts)

    @cached_property
    def hash(self) -> str:
        return content_hash(self.model_dump(exclude_defaults=True))

    def named(self, name: str) -> "Request":
        return self.model_copy(update={"name": name})

    def then(self, reply: "Reply", *following: Message) -> "Request":
        """The same conversation, one turn on."""
        said = Message(
            role="assistant",
            text=reply.text,
            tool_calls=reply.tool_calls,
            signed_thinking=reply.signed_thinking,
            verbatim=reply.verbatim,
            thinking=reply.thinking if reply.tool_calls and not reply.verbatim else None,
        )
        return self.model_copy(update={"messages": (*self.messages, said, *following)})


class Usage(Record):
    """Each token is counted once: `input` excludes the cached ones."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


class Grade(Record):
    """Another tool's own pass or fail for a reply."""

    by: str
    """The tool and its scorer."""
    right: bool
    answer: str | None = None
    """What the tool extracted from the reply, where it records that."""
    judged: bool = False
    """By a model, assertions or code, and not by equality with the expected answer."""
    erred: bool = False
    """The tool met an error, and counts that as wrong."""
    expected: str | None = None
    """That of the case when the grade was imported."""


class Reply(Record):
    text: str = ""
    finish: Finish = "complete"
    stop_reason: str | None = None
    stop_details: str | None = None
    thinking: str | None = None
    thinking_form: ThinkingForm | None = None
    """Of the thinking that came apart from the text. None where it was not recorded."""
    signed_thinking: tuple[Json, ...] = ()
    """What early journals hold in place of `verbatim`."""
    verbatim: Json = {}
    """A turn that calls tools, in the provider's own form: it must go back as it came."""
    tool_calls: tuple[ToolCall, ...] = ()
    served_model: str | None = None
    usage: Usage | None = None
    from_fields: bool = False
    """The text was assembled from an imported line's fields; the raw reply is not known."""
    grade: Grade | None = None
    letters: dict[str, str] = {}
    """Where the options were asked in another order than the case's: the case's letter for each."""
    origin: str | None = None
    """Another tool's id of this trial. It tells a second run that said the same from one imported twice."""
    logprobs: str | None = None
    """Of the tokens of `text`, as `providers/logprobs.py` packs them."""
    option_share: float | None = Field(default=None, ge=0, le=1)
    """Where another tool chose an option by log-likelihood: its share of the likelihood of them all."""


class Exchange(Record):
    """A request that got its reply. `request` is None where the prompt was not recorded."""

    role: str
    request: Request | None
    reply: Reply

    @property
    def name(self) -> str:
        return self.request.name if self.request else ""


class Unflagged(Record):
    """A score's cause and tags without all that rests on its mismatch flag."""

    cause: str | None = None
    tags: tuple[str, ...] = ()


class Score(Record):
    """What a scorer makes of a trial. Every field but the last two is a column of `trials`."""

    status: Status
    verdict: str | None = None
    correct: bool | None = None
    confidence: float | None = Field(default=None, ge=0, le=1)
    probability: float | None = Field(default=None, ge=0, le=1)
    """The model's own, of the answer as it was written."""
    mechanism: str | None = None
    mechanism_correct: bool | None = None
    mismatch: bool | None = None
    """None where there is no reasoning to compare with a verdict."""
    mismatch_kind: str | None = None
    mismatch_strength: float | None = None
    reasoning_says: str | None = None
    thinking_form: ThinkingForm | None = None
    cause: str | None = None
    tags: tuple[str, ...] = ()
    """Yes-or-no facts to count or filter by."""
    if_dismissed: Unflagged | None = None
    detail: Json = {}


class Arm(Record):
    """A model in a mode: one row of a report, given the corpus and the settings."""

    model: str
    mode: Mode
    prompt_recorded: bool = True


class Run(Record):
    id: str
    name: str
    created: str
    corpus: CorpusInfo
    arms: tuple[Arm, ...]
    settings: Settings = Settings()
    planned: int
    rerun: bool = False
    """A rerun of chosen cases, which enters no headline figure."""
    delivery: Literal["live", "batch", "import"] = "live"
    obtained: str
    """How the answers were obtained, in a sentence that the app shows."""
    source: str | None = None
    """What `--cases` named."""
    base_url: str | None = None
    """The address called, without credentials; None is the vendor's. For one model, ask `server_of`."""
    servers: dict[str, str | None] = {}
    """By model, where they were not all called at one address."""
    key_envs: dict[str, str] = {}
    """By model, the name of the variable that held its key. Only ever compared, never read from."""
    replaces: tuple[tuple[str, int], ...] = ()
    """The arms that count no more while this run does, each by its run's id and its position there."""
    versions: dict[str, str] = {}

    @property
    def called_models(self) -> list[str]:
        """The models and the judge, without the rules."""
        models = [*(arm.model for arm in self.arms), self.settings.judge]
        return [model for model in dict.fromkeys(models) if model and not model.startswith("rule/")]

    def settings_of(self, arm: Arm) -> Json:
        """The settings that make an arm a row of its own. No token limit binds a rule."""
        chosen = self.settings.chosen()
        if arm.model.startswith("rule/"):
            chosen.pop("max_tokens", None)
        return chosen

    def server_of(self, model: str) -> str | None:
        """Where a model or the judge was called. None for the vendor, a rule or an import."""
        if model.startswith("rule/") or self.delivery == "import":
            return None
        address = self.servers.get(model, self.base_url) or self._server_in_words(model)
        return address.rstrip("/") if address else None

    def _server_in_words(self, model: str) -> str | None:
        """Early journals name an address from the environment only in `obtained`, one for each provider."""
        if self.base_url:
            return None
        providers = dict.fromkeys(model.partition("/")[0] for model in self.called_models)
        named = dict(zip(providers, _CALLED.findall(self.obtained), strict=False))
        return named.get(model.partition("/")[0])


class Trial(Record):
    number: int
    arm: int
    case: str
    repeat: int


class Call(Record):
    """One attempt. Without a reply, `error` says why."""

    trial: int
    step: int
    attempt: int
    role: str
    model: str
    at: str
    prompt_hash: str | None = None
    reply: Reply | None = None
    error: str | None = None
    usage: Usage | None = None
    """What a failed attempt used, where the server said. A reply carries its own."""
    latency: float | None = None
    cost: float | None = None
    """Dollars; None is unknown, not zero."""
    name: str = ""
    """That of its request."""

    @property
    def key(self) -> AskKey:
        return ask_key(self.step, self.name)
