"""Writing a mode in the sidebar. A Streamlit form would lose its fields with the panel, so there is none."""

import json
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, get_args

import streamlit as st

from bve_core.analysis.reruns import used_modes
from bve_core.errors import InputError
from bve_core.inputs.files import parse_json
from bve_core.intake.uploads import Upload, as_file
from bve_core.modes import INSTRUCTIONS, MOST_SHOTS, MOST_VOTES, TEMPLATE
from bve_core.records import Case, Effort, Json, Mode
from bve_core.registry import procedure_for
from bve_core.runner.origin import Source
from bve_core.runner.saved_modes import edited_mode, save_mode
from bve_core.runner.trial import first_request
from bve_core.store.database import Database
from bve_core.ui import in_sight, text
from bve_core.ui.kept import kept

SAVED = "rerun-saved-mode"
_Field = Callable[[str], dict[str, Any]]


def mode_form(db: Database, source: Source, case: Case, modes: Sequence[Mode]) -> None:
    by_hash, study = {mode.hash: mode for mode in modes}, procedure_for(source.corpus)
    base = modes[0]
    if len(modes) > 1:
        base = by_hash[
            st.selectbox("Start from", list(by_hash), format_func=lambda h: by_hash[h].name, **kept("base"))
        ]
    now = study.editable(base, case.shown)

    def field(name: str) -> dict[str, Any]:
        return kept(f"{name}-{base.hash}")

    parts = _wording(now, field) | (_examples(now, field) if "examples" in now else {})
    parts |= _calling(now, field) if "vote" in now else {}
    name = st.text_input("Name of the new mode", f"{base.name}-edited", **field("name"))

    def edited() -> tuple[Mode, str]:
        with ExitStack() as files:
            given = parts | {"params": _params(parts.get("params") or "")}
            if isinstance(upload := given.get("examples"), Upload):
                given["examples"] = files.enter_context(as_file(upload))
            mode = edited_mode(source.corpus, case, base, name, given)
        return mode, first_request(study, case.shown, mode, source.settings).text

    shows_prompt = st.toggle("Show a case's prompt", **kept("preview"))
    above_button = st.empty()
    if shows_prompt:
        with in_sight.refusals(above_button), above_button:
            text.show(edited()[1], "code")
    if st.button("Save as a new mode", width="stretch"):
        with in_sight.refusals(above_button):
            taken = used_modes(db, source.corpus)
            st.session_state[SAVED] = save_mode(db.results, source.corpus, base, edited()[0], taken)
            st.rerun()


def _wording(now: Json, field: _Field) -> Json:
    parts: Json = {}
    if "system" in now:
        parts["system"] = st.text_area("System prompt", now["system"] or "", 68, **field("system"))
    if TEMPLATE in now and (INSTRUCTIONS not in now or st.toggle("Write the whole prompt", **field("whole"))):
        return parts | {TEMPLATE: st.text_area("Template", now[TEMPLATE], 240, **field(TEMPLATE))}
    return parts | {
        INSTRUCTIONS: st.text_area("Instructions", now[INSTRUCTIONS], 140, **field(INSTRUCTIONS)).strip()
    }


def _examples(now: Json, field: _Field) -> Json:
    file = st.file_uploader("Table of solved examples", key=field("examples")["key"])
    if not (examples := Upload(file.name, file.getvalue()) if file else now["examples"]):
        return {}
    return {
        "examples": examples,
        "shots": st.number_input("Shots", 0, MOST_SHOTS, now["shots"], placeholder="All", **field("shots")),
        "example": st.text_area("Layout of an example", now["example"] or "", 68, **field("example")) or None,
    }


def _calling(now: Json, field: _Field) -> Json:
    efforts = [None, *get_args(Effort)]
    written = json.dumps(now["params"], ensure_ascii=False) if now["params"] else ""
    return {
        "effort": st.selectbox(
            "Thinking effort",
            efforts,
            efforts.index(now["effort"]),
            lambda e: e or "the model's own",
            **field("effort"),
        ),
        "vote": st.number_input("Replies that vote", 1, MOST_VOTES, now["vote"] or 1, **field("vote")),
        "params": st.text_input("Parameters", written, placeholder='{"top_p": 0.9}', **field("params")),
    }


def _params(written: str) -> Json:
    params = parse_json(written.strip() or "{}", Path("Parameters"))
    if not isinstance(params, dict):
        raise InputError('Write the parameters as one JSON object, such as {"top_p": 0.9}.')
    return params
