"""Importing a dropped file, and asking for what it lacks. Each field is a flag of `bve import`."""

import re
from collections.abc import Callable
from concurrent.futures import wait
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, get_args

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from bve_core.analysis.runs import list_runs
from bve_core.errors import InputError
from bve_core.intake.files import ImportOptions
from bve_core.intake.uploads import Upload
from bve_core.records import KindName
from bve_core.registry import DEFAULT_STUDY, STUDIES
from bve_core.runner.plan import build_settings
from bve_core.store.database import Database
from bve_core.study import AskedRules
from bve_core.ui import in_sight, text, url
from bve_core.ui.upload_attempt import Attempt, News
from bve_core.ui.upload_fields import FIELDS, flags_in, with_field_names

_MOMENT = 0.5
_DECISIONS = {
    "replace": f"{FIELDS['replace']}: it corrects that import",
    "again": f"{FIELDS['again']}: the model was asked again",
}
# What else to ask for beside a flag. A model's name is of little use in a corpus of its own.
_ALSO = {"again": "replace", "model": "corpus", "mode": "corpus"}


@dataclass
class _Dropped:
    file_id: str
    path: str
    """The page that it was dropped on."""
    attempt: Attempt | None = None
    refusal: str = ""
    is_seen: bool = False
    flags: set[str] = field(default_factory=set)
    """Those that the file's refusals have named."""

    def key(self, flag: str) -> str:
        return f"upload-{self.file_id}-{flag}"

    def refuse(self, error: InputError) -> None:
        named = flags_in(str(error))
        self.flags |= named | {_ALSO[flag] for flag in named & _ALSO.keys()}
        self.refusal, self.is_seen = f"Nothing was added. {with_field_names(str(error))}", False


def take_in(db: Database, file: UploadedFile) -> None:
    """A file is tried as soon as it is dropped, and again whenever its form is sent."""
    upload, dropped = Upload(file.name, file.getvalue()), st.session_state.get("dropped")
    if is_sent := dropped is None or dropped.file_id != file.file_id:
        dropped = st.session_state["dropped"] = _Dropped(file.file_id, st.session_state["path"])
    assert dropped is not None
    with st.container(key="upload-status"):
        if dropped.refusal and not dropped.attempt:
            text.show(dropped.refusal, "warning")
            if not dropped.is_seen:
                dropped.is_seen = True
                in_sight.scroll_to(".st-key-upload-status")
    if dropped.refusal and not upload.is_journal:
        is_sent = _form(db, dropped) and not dropped.attempt
    if is_sent:
        cases = [
            Upload(table.name, table.getvalue()) for table in st.session_state.get(dropped.key("table")) or ()
        ]
        try:
            dropped.attempt = Attempt(db.results, upload, _options(db, dropped), cases)
            wait([dropped.attempt.outcome], _MOMENT)
        except InputError as error:
            dropped.refuse(error)
        st.rerun()


def follow(dropped: _Dropped, attempt: Attempt, on_taken: Callable[[News], None]) -> None:
    """From the top of any page, since the drop zone may be gone by the time that the import ends."""
    is_waiting = st.session_state["path"] == dropped.path
    if not attempt.outcome.done():
        with st.container(key="upload-progress"):
            _show_progress(attempt)
            in_sight.scroll_to(".st-key-upload-progress")
        return
    dropped.attempt = None
    try:
        on_taken(news := attempt.outcome.result())
    except InputError as error:
        dropped.refuse(error)
        if not is_waiting:
            text.show(dropped.refusal, "warning")
        return
    if is_waiting:
        st.switch_page(url.PAGES[news.arrival.path], query_params=news.arrival.parameters)


@st.fragment(run_every=_MOMENT)
def _show_progress(attempt: Attempt) -> None:
    if attempt.outcome.done():
        st.rerun()
    doing = f"Scored {attempt.scored:,} of {attempt.planned:,}" if attempt.planned else "Checking every row"
    st.progress(attempt.scored / max(1, attempt.planned), doing)


def _options(db: Database, dropped: _Dropped) -> ImportOptions:
    def given(flag: str) -> Any:
        return st.session_state.get(dropped.key(flag)) or None

    def typed(flag: str) -> str | None:
        return (given(flag) or "").strip() or None

    return ImportOptions(
        build_settings({"withhold": [withheld] if (withheld := typed("withhold")) else None}),
        study=typed("study") or DEFAULT_STUDY,
        cases=_allowed_source(db, source) if (source := typed("cases")) else None,
        corpus=typed("corpus"),
        model=typed("model"),
        mode=typed("mode"),
        columns=[pair for pair in re.split(r"\s*[,;]\s*|\s*--map\s+", typed("map") or "") if pair],
        rules=AskedRules(given("answer"), typed("tolerance"), given("extract")),
        replace=given("replace") == "replace",
        again=given("replace") == "again",
        name=typed("name"),
        note=typed("note"),
        must_name=tuple(role for role in ("model", "mode") if role not in dropped.flags),
    )


def _sources(db: Database) -> list[str]:
    """The built-in corpora and the tables that earlier runs were given."""
    runs = [info.run for info in list_runs(db) if info.run.source]
    return sorted(
        {
            run.source
            for run in runs
            if run.source and (run.source == run.corpus.name or Path(run.source).exists())
        }
    )


def _allowed_source(db: Database, source: str) -> str:
    """The app has no accounts, so it must not read just any file of its owner's."""
    try:
        is_near = Path(source).expanduser().resolve().is_relative_to(Path.cwd().resolve())
    except (ValueError, RuntimeError, OSError):
        is_near = False
    if is_near or source in _sources(db):
        return source
    raise InputError(
        f"{source} is outside the folder that the app was started in. Drop the table for --cases."
    )


def _form(db: Database, dropped: _Dropped) -> bool:
    """Whether it was sent."""

    def cases(label: str, key: str) -> None:
        hint = "A built-in corpus, or a path in the app's folder"
        pick(label, _sources(db), placeholder=hint, key=key)
        label = "Or drop their table, with its TOML file if it has one"
        st.file_uploader(label, accept_multiple_files=True, key=dropped.key("table"))

    pick = partial(st.selectbox, index=None, accept_new_options=True)
    corpora = sorted({info.run.corpus.name for info in list_runs(db) if not info.example})
    fields: dict[str, Callable[..., object]] = {
        "replace": partial(st.selectbox, options=_DECISIONS, index=None, format_func=_DECISIONS.__getitem__),
        "model": partial(st.text_input, placeholder="Any name for the model that answered"),
        "mode": partial(st.text_input, placeholder="Any name for how it was asked, such as direct or cot"),
        "corpus": partial(
            pick, options=corpora, placeholder="Named after the file. Files of one corpus can be compared."
        ),
        "map": partial(st.text_input, placeholder="Such as reply=text, expected=gold"),
        "cases": cases,
        "answer": partial(st.selectbox, options=get_args(KindName), index=None, placeholder="Inferred"),
        "extract": partial(st.text_input, placeholder="A regular expression that finds the answer"),
        "tolerance": partial(st.text_input, placeholder="How far a number may be off, such as 0.01 or 1%"),
        "study": partial(st.selectbox, options=list(STUDIES)),
        "withhold": partial(st.text_input, placeholder="Those that the prompts left out"),
        "name": st.text_input,
        "note": partial(st.text_input, placeholder="How the answers were obtained"),
    }
    labels = FIELDS | {"replace": "How it stands to the earlier import"}
    with st.form(dropped.key("form"), border=False, width=640):
        asked, more = st.container(), st.expander("More options")
        for flag, draw in fields.items():
            with asked if flag in dropped.flags else more:
                draw(labels[flag], key=dropped.key(flag))
        return st.form_submit_button(
            "Import", type="primary", key=dropped.key("send"), disabled=bool(dropped.attempt)
        )
