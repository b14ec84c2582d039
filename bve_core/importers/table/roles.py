"""What each column of a table of answers is for."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from bve_core.errors import InputError
from bve_core.importers.base import Told
from bve_core.inputs.column_names import EXPECTED, INPUTS, REPLIES, column_name, option_columns
from bve_core.inputs.tables import Table, cell_text

# Within a role, earlier groups win. Within a group, two columns that differ are a question for the user.
_USUAL = {
    "reply": REPLIES,
    "verdict": ("verdict",),
    "expected": (*EXPECTED, "target targets reference references", "label class answer answers"),
    "id": (
        "case_id",
        "question_id problem_id sample_id example_id item_id doc_id qid",
        "id",
        "uid idx index",
    ),
    "options": ("options choices",),
    "prompt": ("model_input full_prompt", "prompt", "messages", "chat_history"),
    "thinking": ("thinking", "reasoning_content"),
    "finish": ("finish", "finish_reason", "stop_reason done_reason"),
    "error": ("error", "error_message exception"),
    "model": ("model", "model_name", "generator model_id"),
    "mode": ("mode", "prompt_mode technique"),
    "repeat": ("repeat", "epoch repetition"),
    "category": ("category", "trap trap_type", "topic"),
    "rationale": ("rationale", "reasoning"),
    "confidence": ("confidence",),
    "mechanism": ("mechanism",),
    "checks": ("checks",),
}
# These may be someone's reading of the reply, so they count only where the table has nothing fuller.
_READINGS = (
    "prediction predictions model_prediction model_answer",
    "predicted predicted_answer predicted_label pred",
)
_WITH_VERDICT = ("rationale", "confidence", "mechanism", "checks")
_BACKGROUND = ("context", "passage", "document", "title", "evidence")
ROLES = ("input", *_USUAL)
WANTED = "a column of replies, such as `reply` or `output` (for another name, add --map reply=COLUMN)"


@dataclass(frozen=True)
class Roles:
    of: dict[str, str]
    """The column of each role that has one."""
    inputs: list[str]
    option_columns: list[str]
    """Where each option has a column to itself."""

    @property
    def used(self) -> set[str]:
        return {*self.of.values(), *self.inputs, *self.option_columns}

    def __str__(self) -> str:
        several = {"input": self.inputs, "options": self.option_columns}
        named = {role: "+".join(names) for role, names in several.items() if names} | self.of
        return ", ".join(f"{role}={name}" for role, name in named.items())


def parse_map(pairs: Iterable[str]) -> dict[str, list[str]]:
    """From `ROLE=COLUMN`. `ROLE=` says that the table has no such column."""
    columns: dict[str, list[str]] = {}
    for pair in pairs:
        written, equals, name = pair.partition("=")
        role = column_name(written)
        if not equals or role not in ROLES:
            raise InputError(f"--map takes ROLE=COLUMN, not {pair!r}. The roles: {', '.join(ROLES)}.")
        columns.setdefault(role, []).extend(filter(None, [column_name(name)]))
        if role != "input" and columns[role][1:]:
            raise InputError(f"--map names two columns for {role}.")
    return columns


def _names(groups: Iterable[str]) -> list[str]:
    return " ".join(groups).split()


def is_header(names: Sequence[str], told: Told) -> bool:
    mapped = {name for columns in told.columns.values() for name in columns}
    usual = _names((*REPLIES, *_READINGS, *_USUAL["expected"], "verdict error case_id"))
    return bool(mapped.union(usual).intersection(names))


def assign(table: Table, told: Told) -> Roles:
    return _Assignment(table, told).roles()


class _Assignment:
    def __init__(self, table: Table, told: Told) -> None:
        self._table, self._told = table, told
        self._of = {role: names[0] for role, names in told.columns.items() if names and role != "input"}
        self._inputs = list(told.columns.get("input", ()))

    def roles(self) -> Roles:
        self._check_map()
        of = self._of
        self._find_answer()
        for role, groups in _USUAL.items():
            if role != "reply" and ("verdict" in of or role not in (*_WITH_VERDICT, "verdict")):
                self._find(role, self._prompt_names() if role == "prompt" else groups)
        if "verdict" not in of:
            self._find("thinking", ["reasoning"])
        if {"question", "problem", "input", "prompt"} & set(self._table.columns):
            self._find("category", ["subject"])
        inputs = self._inputs if "input" in self._told.columns else self._usual_inputs()
        if self._prompt_is_question(inputs):
            inputs.append(of.pop("prompt"))
        return Roles(
            of, inputs, [] if "options" in {*of, *self._told.columns} else option_columns(self._free())
        )

    def _check_map(self) -> None:
        for name in (*self._inputs, *self._of.values()):
            if name not in self._table.columns:
                raise self._error(
                    f"--map names a column {name!r}, but it has: {', '.join(self._table.columns)}"
                )
        for role in ("reply", "verdict", "expected", "thinking"):
            others = [*self._inputs, *(name for other, name in self._of.items() if other != role)]
            if self._of.get(role) in others and (role == "expected" or self._of[role] in self._inputs):
                raise self._error(f"--map gives {self._of[role]!r} the role {role} and another")

    def _find_answer(self) -> None:
        of = self._of
        if "verdict" not in of:
            self._find("reply", REPLIES)
        if of.get("reply") == "output" and "reply" not in self._told.columns:
            self._check_output_is_reply()
        # Beside a raw reply of another name, `verdict` is often a grader's.
        if of.get("reply") in (None, "reply", "raw_response") or "case_id" in self._free():
            self._find("verdict", _USUAL["verdict"])
        if not {"reply", "verdict"} & of.keys():
            role = "verdict" if {"rationale", "reasoning", "confidence"} & set(self._free()) else "reply"
            self._find(role, [*_READINGS, *["answer"] * self._answer_is_the_models()])
        if not ({"reply", "verdict"} & of.keys() or all(row.get("error") for _, row in self._table.rows)):
            raise self._error(f"needs {WANTED}; it has: {', '.join(self._table.columns)}")

    def _check_output_is_reply(self) -> None:
        """Instruction data sets call the right answer `output`."""
        rival = next((name for name in _names(_READINGS) if name in self._free()), None)
        if rival and "expected" not in self._of and not set(_names(_USUAL["expected"])) & set(self._free()):
            advice = "add --map expected=output, or --map reply=output"
            raise self._error(f"beside {rival!r}, 'output' could be the reply or the right answer; {advice}")

    def _answer_is_the_models(self) -> bool:
        """Only where the right answer is elsewhere, and no column of another name could hold the replies."""
        others = set(self._free()) - {"answer"}
        elsewhere = (
            self._told.cases_named or "expected" in self._of or others & set(_names(_USUAL["expected"]))
        )
        unknown = others - {*INPUTS.split(), *_names(sum(_USUAL.values(), ())), "prompt_hash"}
        top = [row for _, row in islice(self._table.rows, 20)]
        is_text = (re.search(r"[^\W\d]", cell_text(row.get(name))) for name in unknown for row in top)
        return bool(elsewhere) and not any(is_text)

    def _find(self, role: str, groups: Iterable[str]) -> None:
        if role in self._of or role in self._told.columns:
            return
        free = self._free()
        for group in groups:
            found = [name for name in group.split() if name in free and self._is_filled(name)]
            if rival := next((name for name in found[1:] if not self._same(found[0], name)), None):
                advice = f"add --map {role}={found[0]} or --map {role}={rival}"
                raise self._error(f"both {found[0]!r} and {rival!r} could be the {role} column; {advice}")
            if found:
                self._of[role] = found[0]
                return
        # A column with nothing in it has its role all the same, where no other takes it.
        if role in ("reply", "verdict", "error"):
            self._of.update((role, name) for name in _names(groups)[::-1] if name in free)

    def _prompt_names(self) -> list[str]:
        """What is the same for every case, such as `n/a` or a template, is not what any of them was asked."""
        names = [name for name in _names(_USUAL["prompt"]) if name in self._table.columns]
        questions = [name for name in self._inputs or self._usual_inputs() if name not in names]
        return [name for name in names if self._varies(name) or not any(map(self._varies, questions))]

    def _usual_inputs(self) -> list[str]:
        hidden = [self._of[role] for role in ("reply", "verdict", "expected") if role in self._of]
        names = [name for name in self._free() if name in INPUTS.split() and name != "prompt"]
        names = [name for name in names if self._is_filled(name)]
        names = [name for name in names if not any(self._same(name, other) for other in hidden)]
        if {"input", "question"} <= set(names) and self._holds("input", "question"):
            names.remove("input")
            self._of.setdefault("prompt", "input")
        return names

    def _prompt_is_question(self, inputs: list[str]) -> bool:
        """It is, where the other inputs are only a background that it does not hold."""
        if self._of.get("prompt") != "prompt" or self._told.columns.keys() & {"input", "prompt"}:
            return False
        return bool(inputs) and all(
            name in _BACKGROUND and not self._holds("prompt", name) for name in inputs
        )

    def _free(self) -> list[str]:
        return [name for name in self._table.columns if name not in (*self._of.values(), *self._inputs)]

    def _texts(self, *names: str) -> Iterable[list[str]]:
        return ([cell_text(row.get(name)).strip() for name in names] for _, row in self._table.rows)

    def _is_filled(self, name: str) -> bool:
        return any(text for [text] in self._texts(name))

    def _varies(self, name: str) -> bool:
        [[first]] = islice(self._texts(name), 1)
        return any(text != first for [text] in self._texts(name))

    def _same(self, name: str, other: str) -> bool:
        return all(a == b for a, b in self._texts(name, other))

    def _holds(self, name: str, other: str) -> bool:
        return all(b in a for a, b in self._texts(name, other))

    def _error(self, problem: str) -> InputError:
        return InputError.at(self._table.path, None, problem)


def stated_above(about: Mapping[str, object], role: str) -> str | None:
    """A model or mode that the object around the rows names."""
    values = (about.get(name) for name in _names(_USUAL[role]))
    return next((value.strip() for value in values if isinstance(value, str) and value.strip()), None)
