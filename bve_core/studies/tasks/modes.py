"""A task's modes, from what its TOML file or the sidebar says of them."""

from collections.abc import Collection
from pathlib import Path

from bve_core.modes import INSTRUCTIONS, MOST_SHOTS, TEMPLATE, with_parts
from bve_core.providers.params import check_params
from bve_core.records import CorpusInfo, Json, Mode
from bve_core.studies.tasks.prompts import READY, build_mode, open_mode, ready_modes, with_verdicts
from bve_core.studies.tasks.shots import needed
from bve_core.studies.tasks.solved import read_examples
from bve_core.studies.tasks.task_file import ColumnNames
from bve_core.studies.tasks.templates import EXAMPLES, EXPECTED, EXPLANATION, OPTIONS, case_lines, names_in


def own_modes(corpus: CorpusInfo) -> list[Mode]:
    declared = [_declared(corpus, name, said) for name, said in corpus.meta["modes"].items()]
    return declared or ready_for(corpus)[:2]


def ready_for(corpus: CorpusInfo) -> list[Mode]:
    task, kind, labels = corpus.meta["task"], corpus.answers.kind, corpus.labels
    return ready_modes(with_verdicts(task, labels) if kind == "label" else task, kind, labels.names)


def checked_parts(
    parts: Json, corpus: CorpusInfo, shown: Json, columns: Collection[str], names: ColumnNames
) -> Json:
    """`examples` is a table's path or the rows of one. Raises ValueError with words for the user."""
    check_params(parts.get("params", {}))
    template, shots, has_examples = parts.get(TEMPLATE), parts.get("shots"), bool(parts.get(EXAMPLES))
    if template is not None:
        _check_names("the template", template, columns, [EXAMPLES])
        has_place = EXAMPLES in names_in(template)
        if has_place and not has_examples and shots != 0:
            raise ValueError("the template has {examples}, but the mode names no table of `examples`")
        if has_examples and not has_place and shots != 0:
            raise ValueError("the template has no {examples}, so the examples would not be shown")
    if not has_examples:
        if shots or parts.get("example"):
            raise ValueError("`shots` and `example` need a table of `examples`")
        return parts
    rows = parts[EXAMPLES]
    if isinstance(rows, Path):
        layout = parts.get("example") or (template and case_lines(template, columns))
        wanted = names_in(layout, columns) if layout else list(shown["input"])
        rows = read_examples(rows, corpus, shown, wanted, names)
    if "example" in parts:
        held = [name for part in rows[0]["shown"].values() for name in part] + [OPTIONS] * (
            OPTIONS in columns
        )
        _check_names("`example`", parts["example"], held, [EXPECTED, EXPLANATION])
    shots = len(rows) if shots is None else shots
    if shots > len(rows):
        raise ValueError(f"it asks for {shots:,} shots, but its table holds {len(rows):,}")
    if shots > MOST_SHOTS:
        raise ValueError(f"give `shots`: a prompt holds at most {MOST_SHOTS:,} examples")
    return parts | {EXAMPLES: needed(rows, shots), "shots": shots}


def _check_names(what: str, template: str, columns: Collection[str], also: list[str]) -> None:
    names = names_in(template, columns)
    if unknown := [name for name in names if name not in (*columns, *also)]:
        known = ", ".join(f"{{{name}}}" for name in columns)
        raise ValueError(
            f"{what} names {{{unknown[0]}}}, which is no column that a model may see. It can name {known}; "
            f"to send the braces themselves, write {{{{{unknown[0]}}}}}"
        )
    if not set(names) - set(also):
        raise ValueError(
            f"{what} shows nothing of the case; name a column, such as {{{next(iter(columns))}}}"
        )


def _declared(corpus: CorpusInfo, name: str, said: Json) -> Mode:
    if base := said.get("base"):
        frame = ready_for(corpus)[READY.index(base)]
    else:
        frame = _in_json(corpus, name, said[INSTRUCTIONS], said["checks"])
    return with_parts(frame, name, said | {INSTRUCTIONS: said[INSTRUCTIONS] or frame.settings[INSTRUCTIONS]})


def _in_json(corpus: CorpusInfo, name: str, instructions: str, checks: dict[str, str]) -> Mode:
    task, kind = corpus.meta["task"], corpus.answers.kind
    if kind == "label":
        return build_mode(name, task, corpus.labels, instructions, checks)
    return open_mode(name, task, kind, instructions, checks)
