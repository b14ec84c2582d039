"""Where a run stands, read from its journal. Replies are kept only for trials that are not finished."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from bve_core.records import STATUSES, UNSCORED, AskKey, Call, Case, Status
from bve_core.store.journal import Journal, Note, Scored


@dataclass
class RunState:
    statuses: list[Status]
    cases: dict[str, Case] = field(default_factory=dict)
    replies: dict[int, dict[AskKey, Call]] = field(default_factory=lambda: defaultdict(dict))
    """Answered calls by trial and ask."""
    attempts: dict[int, Counter[AskKey]] = field(default_factory=lambda: defaultdict(Counter))
    waiting: set[int] = field(default_factory=set)
    """Trials that are scored but still lack their judge."""
    prompts: set[str] = field(default_factory=set)
    notes: list[Note] = field(default_factory=list)
    spent: float = 0.0
    unaccounted: float = 0.0
    """The most that requests whose replies were lost can have cost. A budget counts it as spent."""
    budget: float | None = None
    """The last one given."""
    budget_reached: bool = False
    dearest: dict[str, float] = field(default_factory=dict)
    """The most that one call has cost, by model."""
    in_flight: dict[tuple[int, AskKey], float] = field(default_factory=dict)
    """What was set aside, by trial and ask, for requests that have left and have no outcome yet."""
    unpriced_calls: int = 0
    errors: dict[int, str] = field(default_factory=dict)
    """The last error of each open trial that has met one since the journal was read."""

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
        state._lose_calls_in_flight()
        state.errors.clear()
        return state

    def add_call(self, call: Call) -> None:
        self.attempts[call.trial][call.key] += 1
        self.in_flight.pop((call.trial, call.key), None)
        if call.cost:
            self.spent += call.cost
            self.dearest[call.model] = max(call.cost, self.dearest.get(call.model, 0))
        if call.reply:
            self.replies[call.trial][call.key] = call
            self.unpriced_calls += call.cost is None
            self.errors.pop(call.trial, None)
        elif call.error:
            self.errors[call.trial] = call.error

    def add_note(self, note: Note) -> None:
        data = note.data
        if note.kind == "sending":
            step = data["trial"], data["step"]
            self.unaccounted += self.in_flight.get(step, 0)
            self.in_flight[step] = data["most"]
            return
        self.notes.append(note)
        self.unaccounted += data.get("unaccounted", 0)
        if note.kind == "lost_call" and "trial" in data:
            self.in_flight.pop((data["trial"], data["step"]), None)
        elif note.kind == "budget_reached":
            self.budget_reached = True
        elif note.kind == "budget" and (data.get("budget") is not None or data.get("lifted")):
            self.budget, self.budget_reached = data.get("budget"), False
            self._lose_calls_in_flight()

    def add_score(self, scored: Scored) -> None:
        self.statuses[scored.trial] = scored.score.status
        (self.waiting.add if scored.waiting else self.waiting.discard)(scored.trial)
        if scored.score.status == "failed":
            self.errors[scored.trial] = str(scored.score.detail.get("error", ""))
        if not self.is_open(scored.trial):
            self.errors.pop(scored.trial, None)
            self.replies.pop(scored.trial, None)
            self.attempts.pop(scored.trial, None)

    def is_open(self, trial: int) -> bool:
        return self.statuses[trial] in UNSCORED or trial in self.waiting

    def open_count(self) -> int:
        return sum(map(self.is_open, range(len(self.statuses))))

    def counts(self) -> dict[Status, int]:
        counted = Counter(self.statuses)
        return {status: counted[status] for status in STATUSES}

    def _lose_calls_in_flight(self) -> None:
        """The process that sent them has ended."""
        self.unaccounted += sum(self.in_flight.values())
        self.in_flight.clear()
