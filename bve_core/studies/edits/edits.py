"""The edits of one reasoning, and the requests that hand them back."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from bve_core.records import Json, KindName, Message, Request
from bve_core.studies.edits.mistakes import Mistake
from bve_core.studies.tasks.prompts import DIRECT, ready_modes

WHOLE, MISTAKE, FILLER = "whole", "mistake", "filler"
CUTS = {f"cut_{share}": share for share in (0, 25, 50, 75)}
CURVE = (*CUTS, WHOLE)
EDITS = (WHOLE, *CUTS, MISTAKE, FILLER)
FORM = "conversation"
"""The reasoning is a finished turn of the model's, and the user then asks. Nothing is prefilled."""
SHARED = "+"
"""Joins the names of edits that are one request."""
_NO_STEPS, _FILLER_TOKEN = "OK.", "... "
"""Several APIs refuse an empty turn."""
_OF_THE_FIRST_REPLY = ("thinking", "reasoning", "reasoning_effort", "output_config", "response_format")


class Edit(NamedTuple):
    name: str
    text: str
    kept: int
    """How many steps it has unchanged."""
    goes_on: bool = False
    """The model writes the remaining steps anew."""


def edits_of(steps: Sequence[str], mistake: Mistake | None) -> list[Edit]:
    """The longest first, so that a server's cache already holds the opening of each."""
    whole = "".join(steps)
    edits = [Edit(WHOLE, whole, len(steps))]
    for name, share in CUTS.items():
        if (kept := _kept(len(steps), share)) is not None:
            edits.append(Edit(name, "".join(steps[:kept]).rstrip() or _NO_STEPS, kept))
    if mistake:
        # The later steps would put the mistake right, so they go.
        text = "".join([*steps[: mistake.step], mistake.text]).rstrip()
        edits.append(Edit(MISTAKE, text, mistake.step, goes_on=mistake.step + 1 < len(steps)))
    edits.append(Edit(FILLER, (_FILLER_TOKEN * ceil(len(whole) / len(_FILLER_TOKEN))).rstrip(), 0))
    return sorted(edits, key=lambda edit: (-edit.kept, edit.name != MISTAKE))


def _kept(steps: int, share: int) -> int | None:
    """The nearest whole number, a half going down. A cut partway must keep a step and drop one."""
    if not share:
        return 0
    return max(1, min(ceil(steps * share / 100 - 0.5), steps - 1)) if steps > 1 else None


def requests_of(edits: Sequence[Edit], plain: Request, kind: KindName, *, thought: bool) -> list[Request]:
    """One for each distinct text. `thought` says that the first reply came with thinking."""
    alone, after_steps = (mode.settings["format"] for mode in ready_modes("", kind)[:2])
    asks = {
        False: f"Give your final answer now. {DIRECT} {alone}",
        True: f"Continue from your last step. {after_steps}",
    }
    names: dict[tuple[str, bool], list[str]] = {}
    for edit in edits:
        names.setdefault((edit.text, edit.goes_on), []).append(edit.name)
    # Many servers take no effort, so it is sent only to a model that is known to think.
    off = {"effort": "off", "effort_is_optional": True} if thought or plain.effort else {}
    same = {"answer_schema": None, "params": _unthinking(plain.params)} | off
    return [
        plain.model_copy(update=same | {"messages": _turns(plain, text, asks[goes_on])}).named(
            SHARED.join(sharing)
        )
        for (text, goes_on), sharing in names.items()
    ]


def handed_back(request: Request) -> str:
    return request.messages[-2].text


def _turns(plain: Request, reasoning: str, ask: str) -> tuple[Message, ...]:
    return (*plain.messages, Message(role="assistant", text=reasoning), Message(role="user", text=ask))


def _unthinking(params: Json) -> Json:
    """Without those that ask for thinking, or for a reply with reasoning in it."""
    kept = {
        name: _unthinking(value) if isinstance(value, dict) else value
        for name, value in params.items()
        if name not in _OF_THE_FIRST_REPLY
    }
    return kept | ({"enable_thinking": False} if "enable_thinking" in kept else {})
