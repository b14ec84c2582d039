"""One trial of any study, and the calls behind it."""

from collections import defaultdict
from collections.abc import Sequence

from bve_core.analysis.arms import PROMPT_NOT_RECORDED
from bve_core.analysis.trials import (
    SHOWN,
    Attempt,
    TrialDetail,
    TrialQuery,
    answers_to_case,
    attempts,
    trial_id,
)
from bve_core.answers.replies import json_objects
from bve_core.money import dollars
from bve_core.providers import is_rule
from bve_core.records import Json, Reply
from bve_core.registry import report_for
from bve_core.reporting.blocks import Block, Group, Row, Section, Sections, Text
from bve_core.reporting.charts.chart import link
from bve_core.reporting.rich import Prose, Rich, highlighted, linked
from bve_core.store.database import Database

_MOST_NAMED, _MOST_LINES = 10, 4
_LONGEST_BRIEF_CASE = 500


def is_brief(shown: Json) -> bool:
    """Whether a case can stand above its answers without pushing them off the screen."""
    return len(str(shown)) <= _LONGEST_BRIEF_CASE


def build(db: Database, trial: TrialDetail, query: TrialQuery | None = None) -> list[Block]:
    """`query` is that of the list which it was opened from."""
    query = query or TrialQuery()
    run, report = trial.run, report_for(trial.run.corpus).opened_from(query)
    source = f"Run {run.name}{' (rerun of chosen cases)' * run.rerun}. {run.obtained}"
    source += f" ({PROMPT_NOT_RECORDED})" * (not trial.prompt_recorded)
    others = [
        row
        for row in answers_to_case(db, trial.row["study"], trial.row["case_hash"])
        if trial_id(row) != trial.id and (query.rules == SHOWN or not is_rule(row["model"]))
    ]
    sections = [
        Section("source", "Source", lambda: [Text(source, "note")]),
        *report.more(db, trial, others),
        Section("raw", "Exact prompt and raw reply", lambda: _calls(db, trial)),
    ]
    return [
        Text(trial_title(trial.row), "heading"),
        *withheld_warning(trial),
        *([Text(f"No reply arrived. {error}", "warning")] if (error := trial.detail.get("error")) else []),
        *report.verdict(db, trial),
        *_other_verdicts(trial, others),
        *report.trial(trial),
        Sections("more", sections),
    ]


def by_model(rows: Sequence[Json]) -> list[Json]:
    """For rows of `answers_to_case`."""
    return sorted(rows, key=lambda row: (is_rule(row["model"]), row["model"], row["mode"], row["rerun"]))


def trial_title(row: Json) -> str:
    return " · ".join(row[part] for part in ("case_id", "corpus", "model", "mode"))


def withheld_warning(trial: TrialDetail, whom: str = "the model") -> list[Text]:
    fields = ", ".join(report_for(trial.run.corpus).withheld(trial))
    return [Text(f"Withheld from {whom}, though shown here: {fields}.", "warning")] if fields else []


def thinking(trial: TrialDetail, quotes: Sequence[str] = ()) -> list[Block]:
    form = None if is_rule(trial.row["model"]) else trial.row["thinking_form"]
    return thinking_blocks(trial.detail.get("thinking"), form, quotes)


def thinking_blocks(
    text: str | None, form: str | None, quotes: Sequence[str], *, to_check: bool = False
) -> list[Block]:
    """Open where something in it is marked, or is to be looked for."""
    if text:
        title = {"raw": "Thinking, raw", "summary": "Thinking, as the provider summarised it"}.get(
            form or "", "Thinking"
        )
        return [
            Group(
                [Text(Prose(highlighted(text, quotes)))],
                title,
                "unfolded" if quotes or to_check else "folded",
            )
        ]
    unread = {
        "hidden": "The model thought, but its thinking is hidden.",
        "absent": "No thinking came with the reply.",
    }
    return [Text(unread[form], "note")] if form in unread else []


def _other_verdicts(trial: TrialDetail, others: Sequence[Json]) -> list[Text]:
    """Each thing that was answered, the commonest first, with who answered it."""
    report, labels = report_for(trial.run.corpus), trial.run.corpus.labels.names
    modes_differ = any(row["mode"] != trial.row["mode"] for row in others)
    groups: dict[Rich, dict[str, Rich]] = defaultdict(dict)
    for row in by_model(others):
        name = row["model"] + f" · {row['mode']}" * modes_differ + " (rerun)" * row["rerun"]
        name += " (repeat)" * (row["arm"] == trial.row["arm"] and not row["rerun"])
        groups[report.gist(row, labels)].setdefault(name, linked(name, link(trial=trial_id(row))))
    parts: list[str] = []
    for gist, who in sorted(groups.items(), key=lambda group: -len(group[1])):
        named = [part for name in [*who.values()][:_MOST_NAMED] for part in (", ", name)][1:]
        more = f" and {len(who) - _MOST_NAMED} more" * (len(who) > _MOST_NAMED)
        parts += ["\n" if len(groups) <= _MOST_LINES else "   ", gist, " ", *named, more]
    return [Text(Rich("Others: ", *parts[1:]), "note")] if parts else []


def _calls(db: Database, trial: TrialDetail) -> list[Block]:
    span = report_for(trial.run.corpus).answer_span(trial)
    calls = [
        block
        for attempt in attempts(db, trial)
        for block in _attempt(attempt, span if attempt.reply == trial.reply else None)
    ]
    return calls or [Text("No call has been made yet.", "note")]


def _attempt(attempt: Attempt, span: tuple[int, int] | None) -> list[Block]:
    call, reply = attempt.call, attempt.reply
    step = f"Step {call['step'] + 1}" + f" ({call['name']})" * bool(call["name"])
    facts = [f"{step}, attempt {call['attempt']}", f"{call['role']}: {call['model']}"]
    if call["served_model"]:
        facts.append(f"served as {call['served_model']}")
    if call["latency"] is not None:
        facts.append(f"{call['latency']:.1f} s")
    if reply and (usage := reply.usage):
        facts.append(
            f"{usage.input + usage.cache_read + usage.cache_write:,} tokens in, {usage.output:,} out"
        )
        facts.append("cost unknown" if call["cost"] is None else dollars(call["cost"]))
    if reply and reply.stop_reason:
        facts.append(
            f"stopped: {reply.stop_reason}" + (f" ({reply.stop_details})" if reply.stop_details else "")
        )
    heading = Text(" · ".join(facts), "note")
    if reply is None:
        return [heading, Text(call["error"] or "No reply.", "warning")]
    absent = (
        "A rule reads the case, not a prompt."
        if is_rule(call["model"])
        else f"{PROMPT_NOT_RECORDED.capitalize()}."
    )
    return [
        heading,
        Row([Text(attempt.request.text if attempt.request else absent, "code"), Group(_reply(reply, span))]),
    ]


def _reply(reply: Reply, span: tuple[int, int] | None) -> list[Text]:
    if reply.from_fields and (raw := json_objects(reply.text)) and raw[0].get("raw_response"):
        note = "The raw reply. The answer was scored from the fields recorded beside it."
        return [Text(note, "note"), Text(str(raw[0]["raw_response"]), "code")]
    tools = [f"{tool.name}({tool.arguments})" for tool in reply.tool_calls]
    assembled = [Text("Assembled from the imported fields, not the model's raw text.", "note")]
    said = Rich(highlighted(reply.text, (), span), *(f"\n{tool}" for tool in tools))
    return [*assembled * reply.from_fields, Text(said if said.strip() else "(empty)", "code")]
