"""Word problems as a task: built in, or written out as a table and its TOML file."""

import csv
import json
import tomllib
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from zlib import crc32

from bve_core.errors import InputError
from bve_core.records import Corpus
from bve_core.studies.tasks.cases import build_corpus
from bve_core.studies.tasks.staging import staged
from bve_core.studies.tasks.task_file import Task
from bve_core.studies.tasks.words import CORPORA, COUNT, SEED
from bve_core.studies.tasks.words.dice import Dice
from bve_core.studies.tasks.words.families import FAMILIES, Draw, Problem
from bve_core.studies.tasks.words.levels import LEVELS, Level
from bve_core.studies.tasks.words.options import LETTERS, layouts, options_for
from bve_core.study import AskedRules, WrittenCase

_MOST_DRAWS = 5_000
_TASK = 'answer = "{}"\n\n[columns]\ndifficulty = "difficulty"\n'


def built_in(name: str, asked: AskedRules) -> Corpus:
    task = Task.model_validate(tomllib.loads(_TASK.format(CORPORA[name])))
    try:
        return build_corpus(name, generate(name, COUNT, SEED), task, asked)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None


def write_table(name: str, size: int, seed: int, folder: Path) -> None:
    rows = [
        {"id": case.id, **case.inputs}
        | ({"options": case.options} if case.options else {})
        | {role: getattr(case, role) for role in ("expected", "category", "difficulty", "explanation")}
        for case in generate(name, size, seed)
    ]
    with staged(folder) as staging:
        (staging / "cases.toml").write_bytes(_TASK.format(CORPORA[name]).encode())
        with (staging / "cases.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)


def generate(name: str, size: int, seed: int) -> list[WrittenCase]:
    """A larger size begins with the same cases. Two seeds may have a few problems in common."""
    cases = [case for _, case in zip(range(size), _cases(name, seed), strict=False)]
    if len(cases) < size:
        raise InputError(f"This seed gives {len(cases):,} different problems. Ask for no more than that.")
    return cases


def _cases(name: str, seed: int) -> Iterator[WrittenCase]:
    """Levels and families take turns, until one pairing of them has no new problem left."""
    dice, levels, seen = Dice(f"{name} {seed}"), list(LEVELS), set[str]()
    laid_out = {level: layouts(dice) for level in levels}
    for n in count():
        level, family = levels[n % len(levels)], FAMILIES[(n + n // len(FAMILIES)) % len(FAMILIES)]
        layout = next(laid_out[level])
        for problem in _candidates(name, family, LEVELS[level], dice, seen):
            options = options_for(problem, layout, dice) if CORPORA[name] == "choice" else []
            if options is not None:
                break
        else:
            return
        seen.add(_arithmetic(family, problem))
        yield WrittenCase(
            f"{name}, case {n + 1}",
            f"{name}-{n + 1:04d}",
            {"question": problem.question},
            LETTERS[layout.place] if options else str(problem.working.result),
            json.dumps([str(value) for value in options]) if options else "",
            family.__name__,
            explanation=problem.explanation,
            difficulty=level,
        )


def _candidates(
    name: str, family: Callable[[Draw], Problem], level: Level, dice: Dice, seen: set[str]
) -> Iterator[Problem]:
    for _ in range(_MOST_DRAWS):
        problem = family(Draw(dice, level))
        key = _arithmetic(family, problem)
        # Each piece of arithmetic belongs to one corpus, whatever the seeds.
        if problem.is_sound and key not in seen and crc32(key.encode()) % 2 == list(CORPORA).index(name):
            yield problem


def _arithmetic(family: Callable[[Draw], Problem], problem: Problem) -> str:
    """What makes two problems the same, in whatever words."""
    return f"{family.__name__} {problem.working.written()}"
