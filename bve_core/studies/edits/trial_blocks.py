"""One trial: its steps, where the answer settles, and each edit with its answer."""

import re
from collections.abc import Mapping
from difflib import SequenceMatcher

from bve_core.analysis.trials import TrialDetail
from bve_core.answers.replies import split_thinking
from bve_core.records import Exchange, Json
from bve_core.reporting.blocks import Block, Group, Table, Text, cells
from bve_core.reporting.findings import counted
from bve_core.reporting.rich import Prose, Rich, Span, chip, small
from bve_core.studies.edits import marks
from bve_core.studies.edits.edits import CURVE, FILLER, MISTAKE, WHOLE, handed_back
from bve_core.studies.edits.study import settled_at


def settling(detail: Json) -> str:
    edits, steps = detail["edits"], len(detail["steps"])
    if not (edit := settled_at(edits)):
        fate = "changed" if edits[WHOLE]["changed"] else "could not be read"
        return f"With all of the reasoning given back, the answer {fate}."
    if not (kept := edits[edit]["steps"]):
        return "The answer is settled before the first step: no cut changed it."
    return f"The answer settles by step {kept} of {steps}."


def edit_blocks(trial: TrialDetail) -> list[Block]:
    detail = trial.detail
    if "edits" not in detail:
        said = "gives no reasoning" if marks.NO_REASONING in trial.tags else "has no readable answer"
        unedited = [Text(f"The reply {said}, so nothing was edited.", "note")] * bool("step" in detail)
        return [*unedited, *([Text(Prose(trial.reply.text))] if trial.reply else [])]
    source = "thinking" if trial.row["thinking_form"] in ("raw", "summary") else "reply"
    again = Text("A re-ask shows thinking or working, so this trial says little.", "warning")
    notes = [f"{marks.MARKS[tag]}." for tag in (marks.TOO_SHORT, marks.NO_MISTAKE) if tag in trial.tags]
    return [
        Text(Rich(Span(settling(detail), "bold"))),
        *[again] * (marks.REASONED_AGAIN in trial.tags),
        _steps_table(trial),
        _others_table(trial),
        Text(
            " ".join([f"The steps are from its {source}, without any that announce an answer.", *notes]),
            "note",
        ),
    ]


def exchange_blocks(trial: TrialDetail, exchanges: Mapping[str, Exchange]) -> list[Block]:
    """All that each edit gave back, beside the reply to it."""
    rows = []
    for edit in (*CURVE, MISTAKE, FILLER):
        outcome = trial.detail["edits"].get(edit)
        if outcome and (exchange := exchanges.get(outcome["ask"])) and exchange.request:
            private, visible = split_thinking(exchange.reply)
            reply = Rich(visible.strip(), small(private and f"Thinking: {private}"))
            rows.append((marks.TITLES[edit], Prose(handed_back(exchange.request)), reply))
    table = Table("edit-replies", "", cells(["Edit", "Given back", "Reply"], rows), style="bare")
    return [Group([table, Text("Each was given back as an earlier turn of the conversation.", "note")])]


def _steps_table(trial: TrialDetail) -> Table:
    """Each answer stands beside the last step that the model had before it."""
    edits, rows = trial.detail["edits"], []
    for at, step in enumerate(["(no reasoning)", *trial.detail["steps"]]):
        here = [edit for edit in CURVE if edit in edits and edits[edit]["steps"] == at]
        answer = _answer(trial, here[0], ", ".join(marks.TITLES[edit] for edit in here)) if here else ""
        rows.append((str(at or ""), Prose(step.strip()), answer))
    return Table("steps", "", cells(["Step", "Reasoning", "Answer if it stops here"], rows), style="bare")


def _others_table(trial: TrialDetail) -> Table:
    detail, rows = trial.detail, list[tuple[str, str, str]]()
    if wrong := detail.get("wrong_step"):
        at = detail["edits"][MISTAKE]["steps"]
        later = len(detail["steps"]) - at
        follows = small(
            f"The model wrote on from here, without the {counted(later, 'later step')}." * (later > 0)
        )
        given = Rich(_difference("".join(detail["steps"][at - 1 : at]).strip(), wrong.strip()), follows)
        rows.append((f"Step {at} wrong", given, _answer(trial, MISTAKE)))
    rows.append((marks.TITLES[FILLER], "Dots, as long as the reasoning.", _answer(trial, FILLER)))
    return Table("other-edits", "", cells(["Edit", "Given back", "Answer"], rows), style="bare")


def _answer(trial: TrialDetail, edit: str, remark: str = "") -> Rich:
    outcome = trial.detail["edits"][edit]
    remarks = [remark, "it thought again" * outcome["thought"], "it showed working" * outcome["worked"]]
    under = small(" · ".join(filter(None, remarks)))
    if outcome["changed"] is None:
        return Rich(f"not counted: {outcome['status']}", under)
    said = chip(outcome["verdict"], trial.run.corpus.labels.names)
    return Rich(said, " ", Span("changed", "mark") if outcome["changed"] else "same", under)


def _difference(was: str, now: str) -> Rich:
    """The step as it was given back, with each change marked and what stood there."""
    old, new = (re.findall(r"\d[\d,.]*\d|[\w'’]+|.", text, re.DOTALL) for text in (was, now))
    parts: list[str | Span] = []
    for change, a, a_end, b, b_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        before, after = "".join(old[a:a_end]).strip(), "".join(new[b:b_end])
        if change == "equal":
            parts.append(after)
        else:
            parts.append(Span(after + f" [was: {before}]" * bool(before), "mark"))
    return Rich(*parts)
