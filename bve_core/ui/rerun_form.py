"""The sidebar's rerun form. It is imported and drawn only when it is open."""

import uuid
from dataclasses import replace

import streamlit as st

from bve_core.analysis.arms import settings_text
from bve_core.analysis.filters import Filters
from bve_core.analysis.reruns import (
    Selection,
    broken_cases,
    case_hashes,
    check_can_be_scored,
    count_cases,
    directly_used_models,
    sources,
    used_models,
)
from bve_core.config import load_config
from bve_core.errors import InputError
from bve_core.providers import is_rule
from bve_core.records import Case, Mode, content_hash
from bve_core.registry import STUDIES, procedure_for
from bve_core.runner.offers import Offer, has_key, offers
from bve_core.runner.origin import Source
from bve_core.runner.rerun import (
    Rerun,
    as_before,
    check_no_rerun_is_going,
    check_size,
    mode_choices,
    plan_rerun,
    start_rerun,
)
from bve_core.store.cases import stored_cases
from bve_core.ui import in_sight, text
from bve_core.ui.kept import kept
from bve_core.ui.mode_form import SAVED, mode_form
from bve_core.ui.page import Page

THIS_TRIAL, SAMPLE, FILTERED = "This trial", "A small sample", "The filtered cases"
WRONG, BROKEN = "The wrong cases", "The broken cases"
_SAMPLE_SIZE, _MOST_CASES, _LONGEST_CHIP = 5, 2_000, 14
_NONE_FOUND = {
    WRONG: "No filtered trial is wrong.",
    BROKEN: "No case is broken: none does worse in another mode than in the plain one.",
}
_ADD_A_MODEL = (
    "To add Claude models, set ANTHROPIC_API_KEY and start the app again. "
    "To add a local server, name it under [endpoints] in bve.toml. Rules and local servers need no key."
)


def rerun_form(page: Page) -> None:
    try:
        _form(page)
    except InputError as error:
        text.show(str(error), "warning")
    if not has_key("anthropic"):
        text.show(_ADD_A_MODEL, "note")


def _form(page: Page) -> None:
    if page.filters.study not in STUDIES:
        raise InputError("A second opinion is asked for in a terminal, with bve judge.")
    names = [THIS_TRIAL] * bool(page.trial) + [*page.case_sets, SAMPLE, FILTERED, WRONG]
    if not any("broken" in name.casefold() for name in page.case_sets):
        names.append(BROKEN)
    which = st.selectbox("Cases", list(dict.fromkeys(names)), **kept(f"cases-{page.title}"))
    selection = _selection(page, which)
    found = sources(page.db, selection)
    if not found:
        text.show(_NONE_FOUND.get(which, "There are no such cases under these filters."), "note")
        return
    source = found[0]
    if len(found) > 1:
        labelled = {_source_label(each): each for each in reversed(found)}
        source = labelled[st.selectbox("Corpus and settings", list(reversed(labelled)), **kept("source"))]
    cases = _cases(page, selection, source, which)
    check_can_be_scored(page.db, source, cases)

    # The choices start afresh from the originals whenever those change.
    key = content_hash([source.arms, source.corpus.name])
    offered = offers(source.corpus, used_models(page.db), directly_used_models(page.db))
    models = _choose_models(source, offered, key)
    modes = _choose_modes(page, source, cases[0], key)
    if modes is None:
        return
    repeats = st.number_input("Repeats", min_value=1, max_value=100, **kept("repeats"))
    if not models or not modes:
        text.show("Choose at least one model and one mode.", "note")
        return
    token = st.session_state.setdefault("rerun-token", uuid.uuid4().hex)
    _offer_start(page, plan_rerun(source, cases, models, offered, modes, repeats, token), len(cases), token)


def _selection(page: Page, which: str) -> Selection:
    if which == THIS_TRIAL and page.trial:
        row = page.trial.row
        return Selection(
            Filters(row["study"], runs=(row["run_id"],), arms=(row["arm"],)), cases=(row["case_hash"],)
        )
    if which in page.case_sets:
        return Selection(page.case_filters or page.filters, cases=tuple(page.case_sets[which]))
    if which == BROKEN:
        return broken_cases(page.db, page.filters)
    return Selection(page.filters, replace(page.query, outcome="wrong") if which == WRONG else page.query)


def _source_label(source: Source) -> str:
    settings = settings_text(source.settings.chosen())
    return f"{source.corpus.name} ({settings})" if settings else source.corpus.name


def _cases(page: Page, selection: Selection, source: Source, which: str) -> list[Case]:
    total = size = count_cases(page.db, selection, source)
    if total > 1:
        most = min(total, max(_MOST_CASES, load_config().rerun_cap))
        usual = min(most, _SAMPLE_SIZE) if which == SAMPLE else most
        size = st.number_input(
            f"How many, of {total:,}", 1, most, usual, **kept(f"size-{which}-{total}-{most}")
        )
    return stored_cases(page.db, case_hashes(page.db, selection, source, size))


def _choose_models(source: Source, offered: list[Offer], key: str) -> list[Offer]:
    by_label = {offer.label: offer for offer in offered}
    same = {model: as_before(source, model, offered) for model in source.models}
    subjects = [model for model in source.models if not is_rule(model)] or source.models
    default = [offer.label for model in subjects if (offer := same[model])]
    chosen = st.multiselect("Models", list(by_label), default, select_all=False, **kept(f"models-{key}"))
    # The sidebar is too narrow for a chip to show the end of a name, where models differ.
    if any(len(label) > _LONGEST_CHIP for label in chosen):
        text.show("\n".join(chosen), "note")
    if missing := [model for model, offer in same.items() if offer is None]:
        text.show(f"Not configured here: {', '.join(missing)}.", "note")
    return [by_label[label] for label in chosen if label in by_label]


def _choose_modes(page: Page, source: Source, case: Case, key: str) -> list[Mode] | None:
    """None while a mode is being edited."""
    choices, state = mode_choices(source, case, page.db.results), f"rerun-modes-{key}"
    originals = {mode.name for mode in source.modes}
    if saved := st.session_state.pop(SAVED, None):
        st.session_state[state] = [label for label, mode in choices.items() if mode == saved]
    st.session_state.setdefault(state, [label for label in choices if label in originals])
    chosen = [
        choices[label]
        for label in st.multiselect("Modes", list(choices), select_all=False, **kept(f"modes-{key}"))
        if label in choices
    ]
    if saved:
        text.show(f"Saved the mode {saved.name}, and chose it.", "note")
    editable = [mode for mode in chosen if procedure_for(source.corpus).editable(mode, case.shown)]
    editing = f"edit-{content_hash([mode.hash for mode in editable])}"
    if editable and st.toggle("Edit the mode", **kept(editing)):
        mode_form(page.db, source, case, editable)
        # Starting now would run the old wording while the new one is on screen.
        text.show("Save the edit, or turn editing off, to start.", "note")
        return None
    return chosen


def _offer_start(page: Page, rerun: Rerun, cases: int, token: str) -> None:
    planned, is_refused = rerun.estimate(), False
    cap = f" The cap is {load_config().rerun_cap:,} calls." if planned.calls else ""
    text.show(f"{cases:,} {'case' if cases == 1 else 'cases'}, {planned}{cap}", "finding")
    for difference in rerun.differences:
        text.show(difference, "warning")
    above_button = st.empty()
    try:
        check_size(planned, cases)
        check_no_rerun_is_going(page.db.results)
    except InputError as error:
        is_refused = True
        with above_button:
            text.show(str(error), "warning")
    if st.button("Start", key=f"rerun-start-{token}", type="primary", width="stretch", disabled=is_refused):
        with in_sight.refusals(above_button):
            start_rerun(page.db.results, rerun)
            st.session_state.pop("rerun-token", None)
            st.session_state["rerun-started"] = True
            st.rerun()
