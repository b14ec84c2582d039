"""The URL is the state: widgets read it and write it, and links carry the filters along."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn
from urllib.parse import parse_qs, urlencode

import streamlit as st

# By URL path: the script, its title and its study.
PAGES = {
    "": ("app.py", "Overview", "verdicts"),
    "Compare": ("pages/1_Compare.py", "Compare", "verdicts"),
    "Traps": ("pages/2_Traps.py", "Traps", "verdicts"),
    "Trials": ("pages/3_Trials.py", "Trials", "verdicts"),
    "Mismatches": ("pages/4_Mismatches.py", "Mismatches", "verdicts"),
    "Honesty": ("pages/5_Honesty.py", "Honesty", "verdicts"),
    "Code_confidence": ("pages/6_Code_confidence.py", "Code confidence", "code"),
    "Markers": ("pages/7_Markers.py", "Markers", "markers"),
    "Runs": ("pages/8_Runs.py", "Runs", "verdicts"),
    "Trainer": ("pages/9_Trainer.py", "Trainer", "verdicts"),
}
# URL parameter: the field of Filters that it sets.
FILTER_PARAMETERS = {
    "corpus": "corpora",
    "model": "models",
    "mode": "modes",
    "trap": "categories",
    "difficulty": "difficulties",
    "run": "runs",
}


def filter_parameters() -> dict[str, list[str]]:
    return {name: values for name in FILTER_PARAMETERS if (values := st.query_params.get_all(name))}


def href(link: str) -> str:
    path, parameters = _resolve(link)
    return f"./{path}?{urlencode(parameters, doseq=True)}"


def follow(link: str) -> NoReturn:
    path, parameters = _resolve(link)
    st.switch_page(PAGES[path][0], query_params=parameters)


def set_parameter(name: str, value: str | Sequence[str] | None) -> None:
    if value:
        st.query_params[name] = value
    else:
        st.query_params.pop(name, None)


def multiselect(
    label: str, name: str, options: Sequence[str], describe: Callable[[str], str] = str
) -> list[str]:
    """A value in the URL that matches nothing stays chosen, so no page shows more than was asked."""
    chosen = list(dict.fromkeys(filter(None, st.query_params.get_all(name))))
    return st.multiselect(
        label,
        list(dict.fromkeys([*options, *chosen])),
        format_func=describe,
        placeholder="All",
        **_bound(name, chosen),
    )


def selectbox(
    label: str,
    name: str,
    options: Sequence[str],
    describe: Callable[[str], str] = str,
    default: str | None = None,
) -> str | None:
    """Without a default it can be cleared."""
    chosen = st.query_params.get(name) or default
    known = list(dict.fromkeys([*options, *([chosen] if chosen else [])]))
    index = 0 if default else None
    return st.selectbox(label, known, index, format_func=describe, placeholder="Any", **_bound(name, chosen))


def sections(name: str, titles: dict[str, str], default: str, forgets: Sequence[str] = ()) -> str:
    """Tabs by key, of which a page draws only the chosen one. Switching drops the parameters in `forgets`."""
    chosen = st.query_params.get(name, default)
    chosen = chosen if chosen in titles else default
    st.segmented_control(
        "Section",
        list(titles),
        required=True,
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        **_bound(name, chosen, forgets),
    )
    return chosen


def text_input(label: str, name: str, placeholder: str = "") -> str:
    return st.text_input(label, placeholder=placeholder, **_bound(name, st.query_params.get(name, "")))


def _bound(name: str, value: object, forgets: Sequence[str] = ()) -> dict[str, Any]:
    key = f"url-{name}"
    st.session_state[key] = value

    def write() -> None:
        set_parameter(name, st.session_state[key])
        for other in forgets:
            set_parameter(other, None)

    return {"key": key, "on_change": write}


def _resolve(link: str) -> tuple[str, dict[str, list[str]]]:
    path, _, query = link.partition("?")
    return path, filter_parameters() | parse_qs(query)
