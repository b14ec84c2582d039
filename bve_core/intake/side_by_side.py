"""Importing several files so that each stays a side of its own, whatever they call their models and modes."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from bve_core.errors import InputError
from bve_core.importers import importer_for, open_file
from bve_core.importers.base import LIMIT_MB, ImportedAnswer, Importer, OwnCases, Told
from bve_core.importers.table.answers import AnswerTable
from bve_core.importers.table.roles import WANTED, is_header
from bve_core.importers.table.rows import UNNAMED
from bve_core.inputs.column_names import column_name
from bve_core.inputs.tables import TABLE_SUFFIXES, read_table, table_name
from bve_core.intake.files import ImportOptions, import_opened
from bve_core.intake.matching import KnownCases, written_clues
from bve_core.intake.overlap import Subject
from bve_core.records import Corpus, storable
from bve_core.runner.execute import Observer
from bve_core.runner.plan import load_cases
from bve_core.store.naming import free_name
from bve_core.store.results import Results

# Advice that only `bve import` can follow.
_FOR_IMPORT = re.compile(
    r"--(model|mode|corpus|replace|again)\b|bve export|is already stored|archive this run"
)
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z])|(?=\n)")
_LEAST_AGREEMENT = 0.75
_SUFFIXES = (*TABLE_SUFFIXES, ".json", ".eval", ".gz", ".zip")


class StoredFile(NamedTuple):
    path: Path
    corpus: str
    subjects: Mapping[Subject, Subject]
    """What the file calls each of its models and modes, and what that is stored as."""
    is_table: bool
    has_options: bool


class _Renamed(Importer):
    """Another importer's file, with the names that `subjects` gives."""

    recognises = staticmethod(AnswerTable.recognises)

    def __init__(self, importer: Importer, options: ImportOptions) -> None:
        super().__init__(importer.path, importer.told)
        self.origin, self.has_prompts = importer.origin, importer.has_prompts
        self.remarks = [remark for remark in importer.remarks if not _FOR_IMPORT.search(remark)]
        self._importer, self.own = importer, importer.cases()
        if self.own:
            named = [(model, mode) for model, mode, _ in self.own.rounds]
        else:
            corpus = load_cases(options.study, options.cases, options.settings, asked=options.rules)
            named = [(answer.model, answer.mode) for answer in importer.answers(corpus)]
        self.subjects = {subject: subject for subject in named}

    def stored_in(self, corpus: str) -> StoredFile:
        has_options = self.own is not None and all(case.options for case in self.own.cases)
        return StoredFile(
            self.path, corpus, self.subjects, isinstance(self._importer, AnswerTable), has_options
        )

    def cases(self) -> OwnCases | None:
        if self.own is None:
            return None
        rounds = {(*self.subjects[key[:2]], key[2]): rows for key, rows in self.own.rounds.items()}
        return self.own._replace(rounds=rounds)

    def answers(self, corpus: Corpus) -> Iterator[ImportedAnswer]:
        for answer in self._importer.answers(corpus):
            model, mode = self.subjects[answer.model, answer.mode]
            yield answer._replace(model=model, mode=mode)


def import_side_by_side(
    paths: Sequence[Path], results: Results, options: ImportOptions, observer: Observer, *, one_corpus: bool
) -> list[StoredFile]:
    """Into a folder that holds none of them yet. Files share a corpus if they share cases."""
    files = [
        _Renamed(open_file(path, told), options)
        for path, told in zip(paths, _told_of_each(paths, options), strict=True)
    ]
    groups = [files] if one_corpus or options.cases else _with_cases_in_common(files)
    stored: dict[_Renamed, StoredFile] = {}
    for group in groups:
        _name_apart(group, has_own_modes=options.cases is not None)
        corpus = options.corpus or _corpus_name(group, options, {file.corpus for file in stored.values()})
        for file in group:
            try:
                imported = import_opened(
                    file, results, replace(options, corpus=corpus), _about(file, observer)
                )
            except InputError as error:
                problem = _without_advice(str(error))
                if file is not group[0] and not options.cases and not _shared(group[0], file):
                    problem = f"{no_case_in_common(stored[group[0]], file.stored_in(''))}\n{problem}"
                raise InputError(problem) from None
            assert imported.journal is not None
            stored[file] = file.stored_in(imported.journal.run.corpus.name)
    return [stored[file] for file in files]


def no_case_in_common(first: StoredFile, second: StoredFile) -> str:
    opening = f"{first.path} and {second.path} have no case in common."
    if first.has_options != second.has_options:
        closed, other = (first, second) if first.has_options else (second, first)
        return (
            f"{opening} {closed.path} is multiple choice and {other.path} lists no options, "
            "so even the same question expects another answer."
        )
    advice = (
        " If a column was misread, name it with --map. To pair by id alone, as for a translation, "
        "add --map input=."
    )
    rule = "Cases are paired by their questions or ids, and must expect the same answer."
    return f"{opening} {rule}{advice * (first.is_table or second.is_table)}"


def namesake_files(first: Path, second: Path) -> tuple[dict[str, list[Path]], list[Path]]:
    """Of two folders: the two files of each task, and the files that only one of them has."""
    one, other = (
        {
            path.name: path
            for path in folder.glob("[!.]*")
            if path.suffix.lower() in _SUFFIXES and path.is_file()
        }
        for folder in (first, second)
    )
    tasks: dict[str, list[Path]] = {}
    for name in sorted(one.keys() & other.keys()):
        task = table_name(one[name])
        tasks[_as_name(name if task in tasks else task)] = [one.pop(name), other.pop(name)]
    if not tasks:
        raise InputError(f"{first} and {second} hold no files of the same name. Name one file of each.")
    return tasks, sorted([*one.values(), *other.values()])


def _told_of_each(paths: Sequence[Path], options: ImportOptions) -> list[Told]:
    """A --map applies to the tables that have its column."""
    named = {pair: column_name(pair.partition("=")[2]) for pair in options.columns}
    wanted, plain = Told(columns={"input": list(named.values())}), replace(options, columns=()).told
    applied = []
    for path in paths:
        has = set()
        if named and importer_for(path, plain) is AnswerTable:
            has = {
                "",
                *read_table(path, lambda row: is_header(row, wanted), WANTED, LIMIT_MB, strays=[]).columns,
            }
        applied.append([pair for pair, column in named.items() if column in has])
    for pair in named:
        if not any(pair in pairs for pairs in applied):
            raise InputError(f"--map {pair}: none of the files is a table with that column.")
    return [replace(options, columns=pairs).told for pairs in applied]


def _with_cases_in_common(files: Sequence[_Renamed]) -> list[list[_Renamed]]:
    groups: list[list[_Renamed]] = []
    for file in files:
        shared = [_shared(group[0], file) for group in groups]
        if any(shared):
            groups[shared.index(max(shared))].append(file)
        else:
            groups.append([file])
    return groups


def _shared(first: _Renamed, second: _Renamed) -> int:
    """How many cases match, if those mostly expect the same. Ids and row numbers also match by chance."""
    if not (first.own and second.own):
        return first.own is second.own
    one, other = (
        [own.cases[row] for row in next(iter(own.rounds.values()))] for own in (first.own, second.own)
    )
    known = KnownCases()
    expected = {known.add_new(written_clues(case)): case.expected for case in one}
    clues = list(map(written_clues, other))
    agree = [
        known.has_question(found, clue.question) or _bare(expected[found]) == _bare(case.expected)
        for case, clue, found in zip(other, clues, known.match(clues), strict=True)
        if found
    ]
    return len(agree) if sum(agree) >= _LEAST_AGREEMENT * len(agree) else 0


def _bare(answer: str) -> str:
    return answer.strip("(). ").casefold()


def _name_apart(group: Sequence[_Renamed], *, has_own_modes: bool) -> None:
    """A file's name stands in for a mode that it does not name, or that another file has too."""
    uses = Counter(subject for file in group for subject in file.subjects)
    # With its ending, a file's name cannot pass for a mode of the corpus.
    labels = _labels([file.path for file in group], whole_names=has_own_modes)
    tasks = [file.own.corpus for file in group if file.own and file.own.corpus in table_name(file.path)]
    if len(set(tasks)) == len(group) and not has_own_modes:
        labels = list(map(_as_name, tasks))
    for file, label in zip(group, labels, strict=True):
        for model, mode in file.subjects if group[1:] else ():
            if mode == UNNAMED["mode"] and (uses[model, mode] > 1 or model == UNNAMED["model"]):
                file.subjects[model, mode] = model, label
            elif uses[model, mode] > 1 and file.own and not has_own_modes:
                file.subjects[model, mode] = model, f"{mode} ({label})"
            elif uses[model, mode] > 1:
                file.subjects[model, mode] = f"{model} ({label})", mode


def _labels(paths: Sequence[Path], *, whole_names: bool) -> list[str]:
    """The least of each path that tells it from the others."""
    parts = [path.absolute().parts for path in paths]
    start, end = _alike(parts), _alike([each[::-1] for each in parts])
    choices = [
        [table_name(path) for path in paths],
        ["/".join(each[start : len(each) - end]) for each in parts],
        [path.name for path in paths],
        ["/".join(each[start:]) for each in parts],
        [f"{path.name} {number}" for number, path in enumerate(paths, start=1)],
    ]
    labels = next(names for names in choices[2 * whole_names :] if len(set(names) - {""}) == len(paths))
    return list(map(_as_name, labels))


def _alike(parts: Sequence[Sequence[str]]) -> int:
    """How many leading parts all have in common."""
    return len(list(takewhile(lambda names: len(set(names)) == 1, zip(*parts, strict=False))))


def _corpus_name(group: Sequence[_Renamed], options: ImportOptions, taken: set[str]) -> str | None:
    """None where the cases are not the files' own."""
    names = {file.own.corpus for file in group if file.own}
    if options.cases or not names:
        return None
    name, path = names.pop() if len(names) == 1 else "shared cases", group[0].path
    if name in taken and name != table_name(path):
        name = f"{name} ({table_name(path)})"
    return _as_name(free_name(name, str(path), taken))


def _as_name(text: str) -> str:
    return "".join(sign if sign.isprintable() else "?" for sign in storable(text))


def _about(file: Importer, observer: Observer) -> Observer:
    return replace(
        observer,
        on_news=lambda text: observer.on_news(f"{file.path}: {_without_advice(text)}"),
        on_warning=lambda text: observer.on_warning(f"{file.path}: {_without_advice(text)}"),
    )


def _without_advice(text: str) -> str:
    first, *rest = _SENTENCE_END.split(text)
    return " ".join([first, *(part for part in rest if not _FOR_IMPORT.search(part))]).replace(" \n", "\n")
