"""Telling the user where our own reading of a reply differs from the grade that another tool gave it."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path

from bve_core.intake.placing import Placed
from bve_core.records import READ_OTHERWISE, Run, Score

_LISTED, _LONGEST = 5, 40


@dataclass
class Disagreements:
    run: Run
    file: Path
    has_repeats: bool
    graded: int = 0
    count: int = 0
    first: list[str] = field(default_factory=list)

    def add(self, placed: Placed, score: Score) -> None:
        self.graded += "graded_by" in score.detail
        if READ_OTHERWISE not in score.tags:
            return
        self.count += 1
        if len(self.first) < _LISTED:
            detail = score.detail
            theirs = f" (it read {_quoted(detail['tool_answer'])})" if detail["tool_answer"] else ""
            ours = _quoted(detail["own_verdict"]) if detail["own_verdict"] else "no answer"
            self.first.append(
                f"  {self._place(placed)}: expects {_quoted(placed.case.expected or '')}, graded "
                f"{'right' if score.correct else 'wrong'}{theirs}; we read {ours}"
                + f" ({detail['own_status']})"
                * (detail["own_status"] in ("truncated", "refused"))
            )

    def _place(self, placed: Placed) -> str:
        """In the file's own terms, since its case may be stored under another file's id."""
        answer, parts = placed.answer, [placed.answer.where.removeprefix(f"{self.file}, ")]
        parts += [f"{answer.model} · {answer.mode}"] * (len(self.run.arms) > 1)
        if self.has_repeats and answer.repeat is not None:
            parts.append(f"repeat {answer.repeat + 1}")
        place = ", ".join(parts)
        return place if place.isprintable() else repr(place)

    def text(self) -> str:
        export = shlex.join(["bve", "export", "differences", "--run", self.run.name, "--tag", READ_OTHERWISE])
        opening = (
            f"Our own reading differs from the tool's grade on {self.count:,} of {self.graded:,} replies. "
            "The tool's grade counts."
        )
        return "\n".join([opening, *self.first, f"For all of them: {export} --format csv"])


def _quoted(text: str) -> str:
    """`repr` keeps a model's text from steering the terminal."""
    return repr(text[:_LONGEST] + "…" * (len(text) > _LONGEST))
