"""Signs, in a run's replies, that a model did not get a request as it was sent."""

from collections import Counter

from bve_core.answers.replies import parts_of
from bve_core.providers.base import MaybeSetting, SettingRefused
from bve_core.providers.thinking import stored_form
from bve_core.records import Reply, Request
from bve_core.runner.estimate import input_tokens
from bve_core.runner.recorder import Question, Recorder

_MOST_REFUSALS = 10


class ReplyChecks:
    def __init__(self, recorder: Recorder) -> None:
        self._warn = recorder.warn
        self._asked_to_think: Counter[str] = Counter()
        self._thought: set[str] = set()
        self._state = recorder.state
        self._answered: set[tuple[str, str]] = set()
        self._refused: Counter[tuple[str, str]] = Counter()

    def check_failure(self, question: Question, error: Exception) -> None:
        """A server that turns down every request of a mode, whatever its case, will not take the mode."""
        arm = question.model, question.mode
        # Those that failed before a resume may be the few that a filter blocks.
        is_new = self._state.attempts[question.trial][question.key] == 1
        if isinstance(error, MaybeSetting) and is_new and arm not in self._answered:
            self._refused[arm] += 1
            if self._refused[arm] >= _MOST_REFUSALS:
                raise SettingRefused(
                    f"Mode {question.mode}: the server refused its first {_MOST_REFUSALS} requests to "
                    f"{question.model}, perhaps for {error.settings}. Change the mode. ({error})"
                )

    def check(self, question: Question, reply: Reply) -> None:
        model, request = question.model, question.request
        self._answered.add((model, question.mode))
        if problem := _token_problem(request, reply):
            self._warn(f"tokens {model}", f"{model}: {problem}")
        if request.effort is None:
            return
        arm = f'{model} in mode {question.mode}, with effort = "{request.effort}"'
        if request.effort != "off":
            self._asked_to_think[arm] += 1
            if _shows_thinking(request, reply):
                self._thought.add(arm)
        elif _shows_thinking(request, reply):
            self._warn(arm, f"{arm}: thinking came back, so the server did not turn it off.")

    def conclude(self) -> None:
        """A model may pass over thinking on an easy case, so only all of its replies together tell."""
        for arm, replies in self._asked_to_think.items():
            if arm not in self._thought:
                seen = f"no thinking came back in {replies:,} {'reply' if replies == 1 else 'replies'}"
                self._warn(arm, f"{arm}: {seen}. The server may ignore the setting.")


def _shows_thinking(request: Request, reply: Reply) -> bool:
    # Tags that the prompt itself asks for are part of the answer.
    tags_are_asked_for = "<think" in request.text
    return stored_form(reply) != "absent" or (not tags_are_asked_for and bool(parts_of(reply).thinking))


def _token_problem(request: Request, reply: Reply) -> str | None:
    """Wide bounds, since tokenizers differ; beyond them the model did not get the prompt as it was sent."""
    if reply.usage is None:
        return None
    counted = reply.usage.input + reply.usage.cache_read + reply.usage.cache_write
    expected = input_tokens(request)
    said = f"the server counted {counted:,} input tokens for a prompt of about {expected:,}"
    if 0 < counted < expected / 2.5 - 20:
        return f"{said}. The prompt may have been cut; check the server's context size."
    if counted > expected * 2.5 + (1000 if request.tools else 300):
        return f"{said}. The prompt may have been wrapped in other instructions."
    return None
