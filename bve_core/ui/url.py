"""The URL is the state: widgets read it and write it, and links carry the filters along."""

from collections.abc import Callable, Sequence, Set
from typing import Any
from urllib.parse import parse_qs, urlencode

import streamlit as st

from bve_core.analysis.filters import Filters
from bve_core.analysis.trials import SHOWN
from bve_core.config import APP_ROOT
from bve_core.inputs.ids import natural_order
from bve_core.registry import DEFAULT_STUDY, STUDIES
from bve_core.reporting.charts.chart import link

PAGES = {"": "app.py"} | {
    script.stem.partition("_")[2]: f"pages/{script.name}"
    for script in sorted((APP_ROOT / "pages").glob("*_*.py"), key=lambda script: natural_order(script.name))
}
"""Each script by its path in the URL."""
_OF_ANY_STUDY = ("Compare", "Trials")
_ROOT = "./"
EXAMPLES = "examples"
# URL parameter: the field of Filters that it sets.
FILTER_PARAMETERS = {
    "corpus": "corpora",
    "model": "models",
    "mode": "modes",
    "trap": "categories",
    "difficulty": "difficulties",
    "run": "runs",
}


def title_of(path: str) -> str:
    return path.replace("_", " ") or "Overview"


def own_study(title: str) -> str:
    return next((name for name, entry in STUDIES.items() if title_of(entry.page) == title), DEFAULT_STUDY)


def study_of(title: str) -> str:
    """Compare and Trials show the study that the URL names."""
    named = st.query_params.get("study", "")
    return named if title in _OF_ANY_STUDY and named in STUDIES else own_study(title)


def filter_parameters() -> dict[str, list[str]]:
    given = set(st.query_params)
    return {name: st.query_params.get_all(name) for name in (*FILTER_PARAMETERS, EXAMPLES) if name in given}


def filters(study: str) -> Filters:
    chosen = {
        field: tuple(filter(None, st.query_params.get_all(name))) for name, field in FILTER_PARAMETERS.items()
    }
    return Filters(study, examples=EXAMPLES in st.query_params).but(**chosen)


def href(target: str) -> str:
    return addresses()(target)


def addresses() -> Callable[[str], str]:
    """`href` for many links, since each look at the page's own address takes a lock."""
    filters, study = filter_parameters(), st.query_params.get_all("study")

    def address(target: str) -> str:
        if target.startswith(_ROOT):
            return target
        path, _, query = target.partition("?")
        kept = filters | ({"study": study} if study and path in _OF_ANY_STUDY else {})
        parameters = kept | parse_qs(query)
        if path == "Trials" and _may_count_rules(parameters.keys()):
            parameters.setdefault("rules", [SHOWN])
        return f"{_ROOT}{path}?{urlencode(parameters, doseq=True)}"

    return address


def _may_count_rules(names: Set[str]) -> bool:
    """A count leads to all of its trials, though Trials leaves the rules' out unless it is asked."""
    narrowings = names - {*FILTER_PARAMETERS, EXAMPLES, "study", "trial"}
    return "arm" not in names and bool(narrowings or "run" in names)


def unfiltered(target: str) -> str:
    """A link that leaves the filters in force behind."""
    return _ROOT + target


def here(**changes: str | None) -> str:
    """A link to the view on screen, with these parameters set or dropped."""
    parameters = {name: st.query_params.get_all(name) for name in st.query_params} | changes
    return link(st.session_state["path"], **parameters)


def pin(name: str, default: str) -> str:
    """Writes a default into the address, so that new data or another filter does not change the view."""
    if not st.query_params.get(name):
        st.query_params[name] = default
    return st.query_params[name]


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
    chosen = pin(name, default) if default else st.query_params.get(name) or None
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


def toggle(label: str, name: str, forgets: Sequence[str] = ()) -> bool:
    return st.toggle(label, **_bound(name, name in st.query_params, forgets))


def text_input(label: str, name: str) -> str:
    return st.text_input(label, **_bound(name, st.query_params.get(name, "")))


def _bound(name: str, value: object, forgets: Sequence[str] = ()) -> dict[str, Any]:
    key = f"url-{name}"
    st.session_state[key] = value

    def write() -> None:
        set_parameter(name, "1" if st.session_state[key] is True else st.session_state[key])
        for other in forgets:
            set_parameter(other, None)

    return {"key": key, "on_change": write}
