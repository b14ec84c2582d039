"""Setting a file's answers against earlier imports: which are new, already stored, or at odds with them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Literal, NamedTuple

from bve_core.errors import InputError
from bve_core.importers.base import is_foreign
from bve_core.intake.own_cases import RowCases
from bve_core.intake.placing import Placed
from bve_core.records import Arm, Case, Reply, Settings
from bve_core.store.arms import INSPECT, TOOL
from bve_core.store.earlier import EarlierRun

Decision = Literal["replace", "again"] | None
Subject = tuple[str, str]
"""A model and the name of a mode."""
Slot = tuple[str, int]
"""A case's id and a repeat."""


class Given(NamedTuple):
    """An answer without its text."""

    number: int
    """Its place among the file's answers."""
    arm: Arm
    case: Case
    repeat: int
    digest: bytes | None
    """None where the call failed."""


class _Held(NamedTuple):
    trial: int
    case_hash: str
    digest: bytes | None


@dataclass
class Overlap:
    new: list[Given] = field(default_factory=list)
    stored: int = 0
    holders: dict[str, dict[int, int]] = field(default_factory=dict)
    """By id, the runs that hold some of the file, each with the failed trial that an answer mends."""
    replaces: list[tuple[str, int]] = field(default_factory=list)
    replaced_trials: int = 0
    repeats: bool = False


def survey(answers: Iterable[Placed]) -> dict[Subject, dict[Slot, Given]]:
    """This is the pass in which every row is checked."""
    given: dict[Subject, dict[Slot, Given]] = defaultdict(dict)
    for number, (answer, case, arm, _) in enumerate(answers):
        slots, repeat = given[arm.model, arm.mode.name], answer.repeat or 0
        this = Given(number, arm, case, repeat, _digest(answer.reply, answer.latency))
        first = slots.setdefault((case.id, repeat), this)
        # A call that failed and was made again is one trial.
        if first.digest is None:
            slots[case.id, repeat] = this
        elif this.digest and (this.digest != first.digest or case is not first.case):
            other = next(placed for n, placed in enumerate(answers) if n == first.number).answer.where
            raise answer.error(
                f"a second answer for the case {case.id}, model and mode (see {other.rpartition(', ')[2]}); "
                "give each its own `repeat`, or name the column that tells them apart: --map mode=COLUMN"
            )
    return given


def compare_with_earlier(
    given: dict[Subject, dict[Slot, Given]],
    earlier: Sequence[EarlierRun],
    settings: Settings,
    decision: Decision,
    cases: RowCases,
    *,
    rules_asked: bool,
) -> Overlap:
    """Stored answers are read again where the user asks for other rules, or a longer file brings a label."""
    overlap, corpus, apart = Overlap(), cases.corpus.info, []
    left = {subject: dict(slots) for subject, slots in given.items()}
    clashes: dict[Subject, dict[Slot, str]] = defaultdict(dict)
    for run in earlier:
        if run.run.delivery != "import" or run.run.settings.chosen() != settings.chosen():
            continue
        other_rules = rules_asked and corpus.answers != run.run.corpus.answers
        for subject, (positions, held) in _held(run, given).items():
            slots = given[subject]
            shared = [slot for slot in held if slot in slots]
            differing = [slot for slot in shared if _other_reply(slots[slot], held[slot])]
            other_cases = any(slots[slot].case.hash != held[slot].case_hash for slot in shared)
            new_label = corpus.labels != run.run.corpus.labels and len(slots) > len(held) and not other_cases
            read_again = (other_rules or new_label) and not differing and len(shared) == len(held)
            overlaps = shared or any((run.run.id, position) in cases.corrected for position in positions)
            if (decision == "replace" and overlaps) or read_again:
                overlap.replaces += [(run.run.id, position) for position in positions]
                overlap.replaced_trials += len(held)
            elif differing or other_rules or other_cases:
                # Dropping what a second run happened to repeat would leave only what changed.
                clashes[subject].update(dict.fromkeys(differing + shared, run.run.name))
            elif shared:
                late = overlap.holders.setdefault(run.run.id, {})
                for slot in shared:
                    if (answer := left[subject].pop(slot, None)) and answer.digest and not held[slot].digest:
                        late[answer.number] = held[slot].trial
                    elif answer:
                        overlap.stored += 1
            if not overlaps:
                apart.append(run.run.name)
    if decision == "replace" and apart and not overlap.replaces:
        raise InputError(
            f"There is nothing to replace: this file has no trial in common with the run {apart[0]!r}. Leave "
            "--replace out to add it, and if that run was a mistake, archive it on the app's Runs page."
        )
    for (model, mode), slots in left.items():
        if clash := next((item for item in clashes[model, mode].items() if item[0] in slots), None):
            if decision != "again":
                raise InputError(
                    f"The run {clash[1]!r} already holds answers of {model} in the mode {mode}, and this "
                    f"file differs from it (as in {clash[0][0]}). Add --replace if it corrects that import, "
                    "--again if the model was asked again, or --model or --mode if it is another."
                )
            overlap.repeats = True
        overlap.new += slots.values()
    overlap.new.sort(key=lambda answer: answer.number)
    return overlap


def _digest(reply: Reply | None, latency: float | None) -> bytes | None:
    """A latency tells a second run that said the same from the first one imported again."""
    if reply is None:
        return None
    right = reply.grade and reply.grade.right
    said = f"{latency and round(latency, 3)} {reply.finish} {right} {reply.origin} {reply.text}"
    return blake2b(said.encode(), digest_size=8).digest()


def _other_reply(answer: Given, held: _Held) -> bool:
    return bool(answer.digest and held.digest and answer.digest != held.digest)


def _same_row(one: Arm, other: Arm) -> bool:
    """Given one model and mode name, only a known difference in the wording makes two rows."""
    if all(arm.prompt_recorded and not is_foreign(arm.mode) for arm in (one, other)):
        return one.mode.hash == other.mode.hash
    return all(one.mode.settings.get(mark) == other.mode.settings.get(mark) for mark in (INSPECT, TOOL))


def _held(
    run: EarlierRun, given: dict[Subject, dict[Slot, Given]]
) -> dict[Subject, tuple[list[int], dict[Slot, _Held]]]:
    """For each model and mode that the file has too: its arms in the run, and their trials."""
    subjects: dict[int, Subject] = {}
    found: dict[Subject, tuple[list[int], dict[Slot, _Held]]] = defaultdict(lambda: ([], {}))
    for position, arm in run.arms.items():
        subject = (arm.model, arm.mode.name)
        if subject in given and _same_row(arm, next(iter(given[subject].values())).arm):
            subjects[position] = subject
            found[subject][0].append(position)
    revisions = run.journal.revisions() if subjects else {}
    withdrawn = {planned for planned, case in revisions.items() if case is None}
    cases: dict[str, tuple[str, str]] = {}
    trials: dict[int, tuple[Subject, Slot, str]] = {}
    for line in run.journal.lines() if subjects else ():
        if line.case and line.case.hash not in withdrawn:
            cases[line.case.hash] = (line.case.id, line.case.hash)
        elif (trial := line.trial) and trial.arm in subjects and trial.case in cases:
            case_id, case_hash = cases[trial.case]
            trials[trial.number] = (subjects[trial.arm], (case_id, trial.repeat), case_hash)
        elif (call := line.call) and call.step == 0 and call.trial in trials:
            subject, slot, case_hash = trials[call.trial]
            found[subject][1][slot] = _Held(call.trial, case_hash, _digest(call.reply, call.latency))
    return found
