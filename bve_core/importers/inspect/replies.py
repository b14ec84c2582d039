"""What the model was sent in a sample of an Inspect log, and what it replied."""

from bve_core.importers.inspect.log import ChatMessage, Output, Sample
from bve_core.providers.thinking import form_of
from bve_core.records import Finish, Message, Reply, Request, ToolCall, Usage, storable

_FINISHES: dict[str, Finish] = {
    "max_tokens": "truncated",
    "model_length": "truncated",
    "content_filter": "refused",
}


def reply_of(sample: Sample, model: str) -> Reply:
    """The last one, with the thinking and the tokens of all turns."""
    output = sample.output
    last = output.choices[0] if output.choices else None
    stop = last.stop_reason if last else "no_output"
    finish = _FINISHES.get(stop, "complete")
    if sample.limit and stop in ("no_output", "tool_calls"):
        stop, finish = f"{sample.limit.type}_limit", "truncated"
    turns = [turn for turn in sample.messages if turn.role == "assistant" and turn.source != "input"]
    final = last.message.thoughts if last else []
    earlier = [part for turn in turns for part in turn.thoughts if part not in final]
    thoughts = [*earlier, *final]
    thinking = "\n\n".join(filter(None, (part.readable for part in thoughts))) or None
    used = [call.usage for call in _calls(sample, model) if call.usage]
    usage = Usage(
        input=sum(tokens.input_tokens or 0 for tokens in used),
        output=sum(tokens.output_tokens or 0 for tokens in used),
        cache_read=sum(tokens.input_tokens_cache_read or 0 for tokens in used),
        cache_write=sum(tokens.input_tokens_cache_write or 0 for tokens in used),
    )
    return Reply(
        text=output.text,
        logprobs=last.logprobs if last and output.text == last.message.text else None,
        finish=finish,
        stop_reason=stop,
        thinking=thinking,
        thinking_form=form_of(
            thinking,
            output.model or model,
            withheld=bool(thoughts) or any(tokens.reasoning_tokens for tokens in used),
            summarised=any(part.readable and part.readable != part.reasoning.strip() for part in thoughts),
        ),
        served_model=output.model,
        usage=usage if used else None,
    )


def seconds_of(sample: Sample, model: str) -> float | None:
    times = [call.time for call in _calls(sample, model) if call.time is not None]
    return sum(times) if times else None


def prompt_of(sample: Sample) -> Request | None:
    """The conversation up to the last reply."""
    turns = [turn for turn in sample.messages if turn.role != "system"]
    while turns and turns[-1].role == "assistant" and turns[-1].source != "input":
        turns.pop()
    system = storable("\n\n".join(turn.text for turn in sample.messages if turn.role == "system"))
    return Request(messages=tuple(map(_message, turns)), system=system or None) if turns else None


def _message(turn: ChatMessage) -> Message:
    calls = (ToolCall(id=c.id, name=c.function, arguments=c.arguments) for c in turn.tool_calls or ())
    role = turn.role if turn.role != "system" else "user"
    return Message(role=role, text=storable(turn.shown), tool_calls=tuple(calls))


def _calls(sample: Sample, model: str) -> list[Output]:
    return [event.output for event in sample.events if event.model == model] or [sample.output]
