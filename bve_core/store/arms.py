"""What makes the trials of several runs one row."""

from bve_core.records import Arm, Json, Mode, Run, content_hash

TABLE, INSPECT, TOOL = "imported_table", "inspect", "other_tool"
"""The keys that mark the settings of a mode whose prompts are not ours."""


def foreign_marks(mode: Mode) -> Json:
    return {key: mode.settings[key] for key in (TABLE, INSPECT, TOOL) if key in mode.settings}


def arm_id(run: Run, arm: Arm) -> str:
    # Another tool's prompt was what it was, whichever labels the file happened to hold.
    answers = run.corpus.answers.kind if foreign_marks(arm.mode) else sorted(run.corpus.labels.names)
    corpus = [run.corpus.study, run.corpus.name, answers, run.corpus.labels.risky]
    parts = [corpus, arm.model, mode_hash(arm.mode), arm.prompt_recorded, run.settings_of(arm)]
    return content_hash([*parts, *filter(None, [server(run, arm)])])[:12]


def mode_hash(mode: Mode) -> str:
    """Of the wording that the model was sent, as far as that is known."""
    marks = foreign_marks(mode)
    return Mode(name=mode.name, settings=marks).hash if marks else mode.hash


def server(run: Run, arm: Arm) -> str | None:
    """One name can stand for different models on different servers."""
    address = run.server_of(arm.model)
    return address and address.partition("://")[2].replace("localhost", "127.0.0.1", 1)
