"""The TOML file beside a table, and the labels and modes that it describes."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from bve_core.answers import check_rules
from bve_core.answers.fields import EATEN_BACKSLASH
from bve_core.answers.label import MOST_LABELS, find_label
from bve_core.config import read_toml
from bve_core.inputs.files import validate
from bve_core.modes import MOST_SHOTS, MOST_VOTES, PARTS
from bve_core.records import NO_VERDICT, AnswerRules, CorpusInfo, Effort, Json, KindName, Labels
from bve_core.studies.tasks.prompts import (
    FREE,
    OPEN_TASK,
    READY,
    SGR,
    VERDICT_TASK,
)

_ANSWER_KEYS = ("checks", "verdict", "mechanism", "confidence", "rationale")
_SAMPLING = ("temperature", "top_p", "top_k", "max_tokens", "seed", "stop")
_GENERAL_CHECKS = {
    "facts": "Which facts in the case bear on the verdict?",
    "alternative": "What speaks for another verdict?",
    "missing": "Is anything missing that the verdict depends on?",
}


def _as_text(value: Any) -> Any:
    if isinstance(value, bool | int | float):
        return str(value).lower()
    return value.replace("\r\n", "\n").strip() if isinstance(value, str) else value


def _meanings(value: Any) -> Any:
    return {str(_as_text(name)): "" for name in value} if isinstance(value, list) else value


def _questions(value: Any) -> Any:
    """A list holds names or questions. A question gets a short name, as the model must repeat it."""
    if not isinstance(value, list):
        return value
    texts = [str(_as_text(item)) for item in value]
    return {(f"check_{n}" if len(text.split()) > 3 else text): text for n, text in enumerate(texts, start=1)}


def _effort(value: Any) -> Any:
    word = str(value).strip().lower()
    return "off" if word in ("false", "none") else word


Text = Annotated[str, BeforeValidator(_as_text)]
Name = Annotated[str, StringConstraints(min_length=1), BeforeValidator(_as_text)]
Names = Annotated[list[Name], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class ColumnNames(_Section):
    inputs: Names = []
    expected: Name | None = None
    id: Name | None = None
    options: Name | None = None
    category: Name | None = None
    difficulty: Name | None = None
    probe: Name | None = None
    explanation: Name | None = None


class ModeWording(_Section):
    base: Name | None = None
    instructions: Text = ""
    checks: Annotated[dict[Name, Text], BeforeValidator(_questions)] = {}
    system: str | None = None
    template: str | None = None
    examples: Name | None = None
    example: str | None = None
    shots: int | None = Field(default=None, ge=0, le=MOST_SHOTS, strict=True)
    effort: Annotated[Effort, BeforeValidator(_effort)] | None = None
    params: Json = {}
    vote: int | None = Field(default=None, ge=1, le=MOST_VOTES, strict=True)

    @model_validator(mode="before")
    @classmethod
    def _sampling_is_in_params(cls, keys: Any) -> Any:
        for key in _SAMPLING if isinstance(keys, dict) else ():
            if key in keys:
                raise ValueError(f"write params = {{ {key} = … }}")
        return keys

    @model_validator(mode="after")
    def _is_one_prompt(self) -> Self:
        if eaten := EATEN_BACKSLASH.search(f"{self.system} {self.template} {self.example}"):
            raise ValueError(
                f"in double quotes, TOML reads {json.dumps(eaten[0])[1:-1]} as a control character; "
                "double the backslash, or use single quotes"
            )
        if taken := [name for name in self.checks if name.casefold() in _ANSWER_KEYS]:
            raise ValueError(f"a check cannot be named {taken[0]!r}, which is a key of the answer")
        if self.template is not None and (self.instructions or self.checks or self.base):
            raise ValueError("a template is the whole prompt, so it takes no instructions, checks or base")
        if self.base and (self.base not in READY or self.checks):
            raise ValueError(f"`base` is one of {', '.join(READY)}, and takes no checks")
        return self

    @property
    def parts(self) -> Json:
        return self.model_dump(include=set(PARTS), exclude_defaults=True)

    def stored(self, name: str) -> Json:
        """`[modes.cot]` with nothing but a `vote`, say, is the ready mode with that."""
        is_ready = name in READY and self.parts and not (self.instructions or self.checks or self.template)
        if base := self.base or (name if is_ready else None):
            return {"base": base, "instructions": self.instructions}
        return {"instructions": self.instructions or (SGR if self.checks else FREE), "checks": self.checks}


class Task(_Section):
    task: Text | None = None
    answer: Annotated[KindName, BeforeValidator(lambda name: str(name).strip().lower())] | None = None
    tolerance: Name | None = None
    extract: str | None = None
    risky: Name | None = None
    sheet: Name | None = None
    labels: Annotated[dict[Name, Text], BeforeValidator(_meanings)] = {}
    columns: ColumnNames = ColumnNames()
    modes: dict[Name, ModeWording] = {}

    @model_validator(mode="after")
    def _no_stray_setting(self) -> Self:
        # TOML puts every key below a heading into that table.
        if self.risky is None and find_label(self.labels.get("risky", ""), self.labels.keys() - {"risky"}):
            raise ValueError("`risky` was read as a label; move it above the [labels] heading")
        return self

    def corpus_info(self, name: str, label_names: Iterable[str], rules: AnswerRules) -> CorpusInfo:
        """Raises ValueError where these cannot make a task."""
        check_rules(rules)
        is_label = rules.kind == "label"
        if not is_label and (self.labels or self.risky):
            raise ValueError(
                f"`labels` and `risky` are for label answers, and these are of the kind {rules.kind}"
            )
        general = {"free": ModeWording(), "sgr": ModeWording(checks=_GENERAL_CHECKS)} if is_label else {}
        wording = {name: mode.stored(name) for name, mode in (self.modes or general).items()}
        task = self.task if self.task is not None else VERDICT_TASK if is_label else OPEN_TASK
        labels = self._labels(tuple(label_names)) if is_label else Labels()
        return CorpusInfo(
            name=name, study="verdicts", labels=labels, answers=rules, meta={"task": task, "modes": wording}
        )

    def _labels(self, names: tuple[str, ...]) -> Labels:
        if not 2 <= len(names) <= MOST_LABELS:
            raise ValueError(
                f"a task has from 2 to {MOST_LABELS} labels, and this has {len(names):,}; check the column "
                "of expected labels, list the labels under [labels], or give another --answer"
            )
        if NO_VERDICT in names:
            raise ValueError(f"{NO_VERDICT!r} stands for a reply with no verdict; rename that label")
        risky = find_label(self.risky, names) if self.risky else None
        if self.risky and risky is None:
            raise ValueError(f"risky is {self.risky!r}, which is not one of the labels: {', '.join(names)}")
        meanings = {label: meaning for label, meaning in self.labels.items() if meaning}
        return Labels(names=names, risky=risky, meanings=meanings)


def read_task(path: Path) -> Task:
    return validate(Task, read_toml(path), path) if path.exists() else Task()
