"""Giving each imported answer its case and its arm."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from bve_core.errors import InputError
from bve_core.importers.base import ImportedAnswer, Importer, is_foreign
from bve_core.intake.matching import Clues, KnownCases
from bve_core.intake.own_cases import RowCases
from bve_core.providers.redaction import Redactor
from bve_core.records import Arm, Case, Json, Mode, Reply, Request, Settings, storable
from bve_core.registry import study_for
from bve_core.runner.calls import clean_reply
from bve_core.runner.modes import available_modes, named_modes, pick_mode
from bve_core.runner.trial import first_request
from bve_core.store.arms import TABLE
from bve_core.store.results import Results


class Placed(NamedTuple):
    answer: ImportedAnswer
    case: Case
    arm: Arm
    prompt: Request | None


class Placer:
    """Reads the file anew each time that it is gone through, so that no reply is kept."""

    def __init__(self, importer: Importer, cases: RowCases, results: Results, settings: Settings) -> None:
        self.corpus, self._of_row, self._reworded = cases.corpus, cases.of_row, cases.reworded
        self.settings, self.file, self._importer = settings, importer.path, importer
        self._named = named_modes(self.corpus.info, results)
        self._available = available_modes(self.corpus.info, results)
        self._letters = cases.letters
        self._study, self._redact = study_for(self.corpus.info), Redactor()
        self._cases: dict[str, Case] = {}
        self._ids = KnownCases()
        self._foreign_modes: dict[str, Mode] = {}
        self._arms: dict[tuple[str, str, bool], Arm] = {}

    def __iter__(self) -> Iterator[Placed]:
        for answer in self._importer.answers(self.corpus):
            try:
                case = self._case(answer.case_id) if answer.row is None else self._of_row[answer.row]
                mode, prompt = self._as_asked(answer, case)
            except InputError as error:
                raise answer.error(str(error)) from None
            # A row without its prompt must not part from the others of its file.
            recorded = self._importer.has_prompts if is_foreign(mode) else prompt is not None
            key = (answer.model, mode.hash, recorded)
            if not prompt and answer.row is not None and (words := self._reworded.get(answer.row)):
                prompt = Request.of(words)
            if key not in self._arms:
                self._arms[key] = Arm(model=storable(answer.model), mode=mode, prompt_recorded=recorded)
            if answer.reply:
                cleaned = answer._replace(
                    reply=clean_reply(self._against(answer.reply, case, answer.row), self._redact)
                )
            else:
                cleaned = answer._replace(failure=storable(self._redact(answer.failure)))
            yield Placed(cleaned, case, self._arms[key], prompt)

    def _case(self, written: str) -> Case:
        if not self._cases:
            self._cases = {case.id: case for case in self.corpus.cases}
            for case_id in self._cases:
                self._ids.add(Clues(case_id))
        if found := self._ids.with_id(written):
            return self._cases[found]
        raise InputError(f"the corpus {self.corpus.info.name!r} has no case {written!r}; check --cases")

    def _as_asked(self, answer: ImportedAnswer, case: Case) -> tuple[Mode, Request | None]:
        """A mode is its name and its wording, so under another prompt it is none of the corpus's."""
        if answer.asked:
            return self._foreign(answer.mode, answer.asked), answer.prompt
        try:
            # Anyone may call a prompt `cot`, so only its hash shows that it was the ready mode.
            mode = pick_mode(answer.mode, self._available if answer.prompt_hash else self._named)
        except InputError:
            if not answer.prompt_hash:
                with suppress(InputError):
                    return self._foreign(answer.mode, {TABLE: True}), answer.prompt
            raise
        if not (answer.prompt_hash or answer.prompt):
            return mode, None
        ours = first_request(self._study, case.shown, mode, self.settings)
        if answer.prompt_hash not in (None, ours.hash):
            raise InputError(
                f"prompt_hash differs from that of today's {mode.name} prompt for {case.id}: "
                "the case, mode or settings changed. Give the flags that `bve prompts` had"
            )
        if answer.prompt_hash or (answer.prompt and answer.prompt.text.strip() == ours.text.strip()):
            return mode, ours
        with suppress(InputError):
            return self._foreign(mode.name, {TABLE: True}), answer.prompt
        return mode, None

    def _foreign(self, name: str, asked: Json) -> Mode:
        if name not in self._foreign_modes:
            self._foreign_modes[name] = self._study.foreign_mode(self.corpus.info, name, asked)
        return self._foreign_modes[name]

    def _against(self, reply: Reply, case: Case, row: int | None) -> Reply:
        changes: Json = {}
        if reply.grade:
            changes["grade"] = reply.grade.model_copy(update={"expected": case.expected})
        if row is not None and row in self._letters:
            changes["letters"] = self._letters[row]
        return reply.model_copy(update=changes) if changes else reply
