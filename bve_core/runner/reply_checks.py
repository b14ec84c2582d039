"""Signs, in a run's replies, that a model did not get a request as it was sent."""

from collections import Counter

from bve_core.answers.replies import parts_of
from bve_core.providers.thinking import stored_form
from bve_core.records import Reply, Request
from bve_core.runner.estimate import input_tokens
from bve_core.runner.recorder import Question, Recorder


class ReplyChecks:
    def __init__(self, recorder: Recorder) -> None:
        self._warn = recorder.warn
        self._asked_to_think: Counter[str] = Counter()
        self._thought: set[str] = set()

    def check(self, question: Question, reply: Reply) -> None:
        model, request = question.model, question.request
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
