"""Scripted answers with a known number of fixed and broken cases."""

import json
from dataclasses import dataclass
from pathlib import Path

from bve_core.store.results import Results
from support.corpus import answer_lines, write_corpus, write_lines

VERDICTS = {"+": "ship", "-": "no_ship", "?": "investigate"}


@dataclass
class Bench:
    """A corpus whose every case should ship, so that `+` is a right answer and `-` or `?` a wrong one."""

    bve: object
    folder: Path

    @classmethod
    def of(cls, bve, folder, cases):
        return cls(bve, write_corpus(folder, ["ship"] * cases))

    def add(self, name, model="m", *, rerun=False, **modes):
        """Each mode is a string of answers, or several separated by spaces for repeats.

        The rationale differs by run, since an import skips an answer that is already stored.
        """
        lines = [
            line
            for mode, repeats in modes.items()
            for repeat, marks in enumerate(repeats.split())
            for line in answer_lines(
                [VERDICTS[mark] for mark in marks], model, mode, repeat=repeat, rationale=name
            )
        ]
        self.add_lines(name, lines)
        if rerun:
            mark_as_rerun(name)

    def add_lines(self, name, lines):
        answers = write_lines(self.folder.parent / f"{name}.jsonl", lines)
        self.bve("import", answers, "--cases", self.folder, "--name", name)


def mark_as_rerun(name):
    results = Results.default()
    path = results.get(name).path
    header, rest = path.read_text().split("\n", 1)
    line = json.loads(header)
    line["run"]["rerun"] = True
    path.write_text(f"{json.dumps(line)}\n{rest}")
    (results.folder / "bve.duckdb").unlink(missing_ok=True)


def run_id(name):
    return Results.default().get(name).run.id
