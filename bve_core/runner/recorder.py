"""Writing what happens in a run to its journal."""

from collections.abc import Callable
from dataclasses import dataclass

from bve_core.records import AskKey, Call, Json, Reply, Request, Score, Usage, ask_key
from bve_core.runner.state import RunState
from bve_core.store.journal import Line, Note, Prompt, Scored
from bve_core.store.jsonl import Appender, now


@dataclass(frozen=True)
class Question:
    """One step of a trial."""

    trial: int
    step: int
    role: str
    model: str
    request: Request
    mode: str = ""

    @property
    def key(self) -> AskKey:
        return ask_key(self.step, self.request.name)


class Recorder:
    def __init__(self, appender: Appender, state: RunState, on_warning: Callable[[str], None]) -> None:
        self.appender, self.state, self._on_warning = appender, state, on_warning
        self._warned: set[str] = set()

    def call(
        self,
        question: Question,
        *,
        reply: Reply | None = None,
        error: str | None = None,
        usage: Usage | None = None,
        latency: float | None = None,
        cost: float | None = None,
        with_prompt: bool = True,
    ) -> None:
        prompt_hash = question.request.hash if with_prompt else None
        if prompt_hash and prompt_hash not in self.state.prompts:
            self.appender.append(Line(prompt=Prompt(hash=prompt_hash, request=question.request)))
            self.state.prompts.add(prompt_hash)
        call = Call(
            trial=question.trial,
            step=question.step,
            attempt=self.state.attempts[question.trial][question.key] + 1,
            role=question.role,
            model=question.model,
            at=now(),
            prompt_hash=prompt_hash,
            reply=reply,
            error=error,
            usage=usage,
            latency=None if latency is None else round(latency, 3),
            cost=cost,
            name=question.request.name,
        )
        self.appender.append(Line(call=call))
        self.state.add_call(call)

    def sending(self, question: Question, most: float) -> None:
        """Written before the request leaves, so that a budget still counts it if this process is killed.

        A run without a budget writes none, so one that is given later misses the calls lost to a kill.
        """
        self.note("sending", "", {"trial": question.trial, "step": question.key, "most": most})

    def lost(self, question: Question, most: float, *, timed_out: bool = False) -> None:
        """The request may be charged for, and nothing says how much."""
        if most:
            step = {"trial": question.trial, "step": question.key}
            self.note("lost_call", "", step | {"unaccounted": most, "timed_out": timed_out})

    def score(self, trial: int, version: int, score: Score, *, waiting: bool = False) -> None:
        scored = Scored(trial=trial, version=version, score=score, waiting=waiting)
        self.appender.append(Line(scored=scored))
        self.state.add_score(scored)

    def note(self, kind: str, text: str, data: Json | None = None) -> None:
        note = Note(at=now(), kind=kind, text=text, data=data or {})
        self.appender.append(Line(note=note))
        self.state.add_note(note)

    def warn(self, topic: str, text: str) -> None:
        """Once for each topic."""
        if topic not in self._warned:
            self._warned.add(topic)
            self.note("warning", text)
            self._on_warning(text)
