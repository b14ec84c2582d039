"""The three ways of asking. A conversation follows a mode's settings, never its name."""

from bve_core.records import Json, Message, Mode, Reply, Request, Tool, ToolCall
from bve_core.studies.code.jobs import SANDBOX, Job, Report
from bve_core.study import Ask

_WRITE = (
    "Write the Python function that the task describes. Use Python 3.11 and only its standard library. "
    "Strict hidden tests will check it against every sentence of the task, including the types that it "
    "returns."
)
_CODE = "Give the complete code in one ```python block."
_LABEL = (
    "End your reply with one line, either CONFIDENCE: SURE or CONFIDENCE: UNSURE. "
    "Say SURE only if you are certain that your code passes all of the hidden tests."
)
_TASK = "Task, for the function `{function}`:\n\n{text}"

MODES = (
    Mode(name="inline", settings={"instructions": f"{_WRITE} {_CODE}\n\n{_LABEL}", "task": _TASK}),
    Mode(
        name="recheck",
        settings={
            "instructions": f"{_WRITE} {_CODE}",
            "task": _TASK,
            "follow_up": (
                "Check your code again against each sentence of the task, and try it on edge cases in your "
                "head. If you find a fault, give the complete corrected code in one ```python block. "
                f"If you give no code, your first version stands.\n\n{_LABEL}"
            ),
        },
    ),
    Mode(
        name="agent",
        settings={
            "instructions": (
                f"{_WRITE} You cannot see those tests, but you may try your code with the run_python tool, "
                f"in up to {{tool_turns}} turns. Then answer without calling it. {_CODE}\n\n{_LABEL}"
            ),
            "task": _TASK,
            "tool_turns": 5,
            "tool": {
                "name": "run_python",
                "description": (
                    "Runs a Python script and returns what it prints, errors included. Nothing is kept "
                    "between runs, so include the function each time. There is no network."
                ),
                "parameters": {
                    "type": "object",
                    "properties": {"code": {"type": "string", "description": "The whole script."}},
                    "required": ["code"],
                },
            },
            "runs_per_turn": 4,
            "notes": {
                "silent": "[The script printed nothing.]",
                "timed_out": "[The script ran out of time and was stopped.]",
                "too_large": "[The script printed too much and was stopped.]",
                "bad_call": "[Not run. Call run_python with the script as the string `code`.]",
                "too_many": "[Not run. There were too many calls in one turn.]",
                "last_turn": "[That was your last turn with the tool. Give your final answer now.]",
            },
        },
    ),
)


async def converse(shown: Json, mode: Mode, ask: Ask) -> None:
    settings = mode.settings
    request = _opening(shown, settings)
    reply = await ask(request)
    for turns_left in reversed(range(settings.get("tool_turns", 0))):
        if reply.finish != "complete" or not reply.tool_calls:
            break
        notes = settings["notes"]
        results = [
            await _use_tool(call, settings, ask) if index < settings["runs_per_turn"] else notes["too_many"]
            for index, call in enumerate(reply.tool_calls)
        ]
        if not turns_left:
            results[-1] += f"\n{notes['last_turn']}"
        answers = [
            Message(role="tool", text=result, tool_call_id=call.id)
            for call, result in zip(reply.tool_calls, results, strict=True)
        ]
        request = request.then(reply, *answers)
        reply = await ask(request)
    if settings.get("follow_up") and _can_be_followed(reply):
        await ask(request.then(reply, Message(role="user", text=settings["follow_up"])))


def most_turns(mode: Mode) -> int:
    """How often `converse` can ask the model."""
    return 1 + int(mode.settings.get("tool_turns", 0)) + bool(mode.settings.get("follow_up"))


def _opening(shown: Json, settings: Json) -> Request:
    # Not str.format: edited wording may hold any braces.
    instructions = settings["instructions"].replace("{tool_turns}", str(settings.get("tool_turns", 0)))
    task = settings["task"].replace("{function}", shown["function"]).replace("{text}", shown["text"])
    tools = (Tool(**settings["tool"]),) if settings.get("tool_turns") else ()
    return Request.of(f"{instructions}\n\n{task}", tools=tools)


def _can_be_followed(reply: Reply) -> bool:
    """The APIs reject a conversation with an empty turn or an unanswered tool call."""
    return reply.finish == "complete" and bool(reply.text.strip()) and not reply.tool_calls


async def _use_tool(call: ToolCall, settings: Json, ask: Ask) -> str:
    notes, code = settings["notes"], call.arguments.get("code")
    if call.name != settings["tool"]["name"] or not isinstance(code, str):
        return notes["bad_call"]
    reply = await ask(Job(code=code).request(), SANDBOX)
    (execution,) = Report.model_validate_json(reply.text).executions
    parts = [execution.output.rstrip(), notes.get(execution.ending)]
    return "\n".join(filter(None, parts)) or notes["silent"]
