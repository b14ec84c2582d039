"""Where a run stands, read from its journal. Replies are kept only for trials that are not finished."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from bve_core.records import STATUSES, UNSCORED, Call, Case, Status
from bve_core.store.journal import Journal, Note, Scored


@dataclass
class RunState:
    statuses: list[Status]
    cases: dict[str, Case] = field(default_factory=dict)
    replies: dict[int, dict[int, Call]] = field(default_factory=lambda: defaultdict(dict))
    """Answered calls by trial and step."""
    attempts: dict[int, Counter[int]] = field(default_factory=lambda: defaultdict(Counter))
    waiting: set[int] = field(default_factory=set)
    """Trials that are scored but still lack their judge."""
    prompts: set[str] = field(default_factory=set)
    notes: list[Note] = field(default_factory=list)
    spent: float = 0.0
    unaccounted: float = 0.0
    """The most that requests whose replies were lost can have cost. A budget counts it as spent."""
    budget: float | None = None
    """The last one given, until it has stopped the run."""
    unpriced_calls: int = 0

    @classmethod
    def read(cls, journal: Journal) -> "RunState":
        state = cls(["pending"] * journal.run.planned)
        for line in journal.lines():
            if line.call:
                state.add_call(line.call)
            elif line.scored:
                state.add_score(line.scored)
            elif line.case:
                state.cases[line.case.hash] = line.case
            elif line.prompt:
                state.prompts.add(line.prompt.hash)
            elif line.note:
                state.add_note(line.note)
        return state

    def add_call(self, call: Call) -> None:
        self.attempts[call.trial][call.step] += 1
        self.spent += call.cost or 0
        if call.reply:
            self.replies[call.trial][call.step] = call
            self.unpriced_calls += call.cost is None

    def add_note(self, note: Note) -> None:
        self.notes.append(note)
        self.unaccounted += note.data.get("unaccounted", 0)
        self.budget = note.data.get("budget", self.budget)

    def add_score(self, scored: Scored) -> None:
        self.statuses[scored.trial] = scored.score.status
        (self.waiting.add if scored.waiting else self.waiting.discard)(scored.trial)
        if not self.is_open(scored.trial):
            self.replies.pop(scored.trial, None)
            self.attempts.pop(scored.trial, None)

    def is_open(self, trial: int) -> bool:
        return self.statuses[trial] in UNSCORED or trial in self.waiting

    def open_count(self) -> int:
        return sum(map(self.is_open, range(len(self.statuses))))

    def counts(self) -> dict[Status, int]:
        counted = Counter(self.statuses)
        return {status: counted[status] for status in STATUSES}
