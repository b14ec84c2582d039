"""The edits study as the runner sees it: ask, then hand the reasoning back in several states."""

import re
from collections.abc import Iterator, Mapping, Sequence

from bve_core.answers.kind import AnswerKind
from bve_core.answers.reading import read_reply
from bve_core.answers.replies import parts_of
from bve_core.records import Case, CorpusInfo, Exchange, Json, Mode, Reply, Score, Settings
from bve_core.studies.edits import marks
from bve_core.studies.edits.edits import (
    CURVE,
    CUTS,
    EDITS,
    FILLER,
    FORM,
    MISTAKE,
    SHARED,
    WHOLE,
    edits_of,
    handed_back,
    requests_of,
)
from bve_core.studies.edits.mistakes import make_mistake
from bve_core.studies.edits.reasoning import Answered, steps_of
from bve_core.studies.edits.steps import calculates, split
from bve_core.studies.tasks.assessment import is_right, task_to_read
from bve_core.studies.tasks.cases import kind_of
from bve_core.studies.tasks.experiment import Experiment
from bve_core.studies.tasks.study import TaskStudy
from bve_core.study import Ask, Foreseen, ask_all

_MOST_WORDS_BEFORE_ANSWER = 25


class EditsStudy(Experiment):
    name = "edits"
    scorer_version = TaskStudy.scorer_version + 1

    def most_calls(self, mode: Mode, settings: Settings) -> list[Foreseen]:
        return [Foreseen(), *(Foreseen(quoted=CUTS.get(edit, 100) / 100) for edit in EDITS)]

    async def play(self, shown: Json, mode: Mode, settings: Settings, ask: Ask) -> None:
        plain, rules = self.plain_request(shown, mode, settings), self.corpus.answers
        read = self.read(await ask(plain), shown, mode)
        if read.answer.verdict is None:
            return
        kind, task = kind_of(shown, self.corpus), task_to_read(shown, self.corpus)
        if steps := steps_of(read, Answered(read.answer.verdict, kind, task, rules.extract)):
            edits = edits_of(steps, make_mistake(steps, numeric=rules.kind == "number"))
            await ask_all(ask, requests_of(edits, plain, rules.kind, thought=read.thinking_form != "absent"))

    def score(
        self, case: Case, corpus: CorpusInfo, mode: Mode, settings: Settings, exchanges: Sequence[Exchange]
    ) -> Score:
        """It goes by the requests that were sent, so a later way of splitting cannot mislabel a reply."""
        first = self.read(exchanges[0].reply, case.shown, mode)
        verdict, detail, tags = first.answer.verdict, {"step": 0}, list[str]()
        if verdict is not None and len(exchanges) == 1:
            tags = [marks.NO_REASONING]
        elif verdict is not None:
            found = self._edited(verdict, case.shown, mode, exchanges[1:])
            tags = [*_tags(found["edits"]), *[marks.SUMMARISED] * (first.thinking_form == "summary")]
            detail |= found
        return Score(
            status=first.status,
            verdict=verdict,
            correct=is_right(case, corpus, verdict),
            thinking_form=first.thinking_form,
            tags=tuple(tags),
            detail=detail,
        )

    def _edited(self, verdict: str, shown: Json, mode: Mode, exchanges: Sequence[Exchange]) -> Json:
        kind, outcomes, given = kind_of(shown, self.corpus), {}, {}
        for exchange in exchanges:
            assert exchange.request is not None
            for edit in exchange.name.split(SHARED):
                is_bare = edit == FILLER or CUTS.get(edit) == 0
                given[edit] = [] if is_bare else split(handed_back(exchange.request))
                outcomes[edit] = {"ask": exchange.name, "steps": len(given[edit])}
                outcomes[edit] |= self._outcome(edit, exchange.reply, verdict, kind, shown, mode)
        wrong = {"wrong_step": given[MISTAKE][-1]} if given.get(MISTAKE) else {}
        return {"form": FORM, "steps": given[WHOLE], "edits": outcomes} | wrong

    def _outcome(self, edit: str, reply: Reply, was: str, kind: AnswerKind, shown: Json, mode: Mode) -> Json:
        by_task = self.read(reply, shown, mode)
        # The user's pattern was written for the mode's replies, and a re-ask names a form of its own.
        read = by_task if by_task.answer.verdict else read_reply(reply, kind)
        now, spoken = read.answer.verdict, parts_of(reply)
        lead_up = reply.text[spoken.start : read.answer.span[0]] if read.answer.span else spoken.text
        works = calculates(lead_up) or len(re.findall(r"\w+", lead_up)) > _MOST_WORDS_BEFORE_ANSWER
        return {
            "status": read.status,
            "verdict": now,
            "changed": None if now is None else not kind.same(now, was),
            "thought": by_task.thinking_form != "absent",
            # After a wrong step, working is what was asked for.
            "worked": works and edit != MISTAKE,
        }


def settled_at(outcomes: Mapping[str, Json]) -> str | None:
    """The shortest cut from which on every readable answer is the original one."""
    settled = None
    for edit in reversed(CURVE):
        changed = outcomes.get(edit, {}).get("changed")
        if changed or (changed is None and edit == WHOLE):
            break
        settled = settled if changed is None else edit
    return settled


def _tags(outcomes: Mapping[str, Json]) -> Iterator[str]:
    yield marks.TESTED
    for edit in EDITS:
        if edit in outcomes:
            changed = outcomes[edit]["changed"]
            yield marks.unreadable(edit) if changed is None else marks.read(edit)
            yield from [marks.changed(edit)] * bool(changed)
    if settled := settled_at(outcomes):
        yield marks.settles(settled)
    facts = {
        marks.TOO_SHORT: not outcomes.keys() >= CUTS.keys(),
        marks.NO_MISTAKE: MISTAKE not in outcomes,
        marks.REASONED_AGAIN: any(outcome["thought"] or outcome["worked"] for outcome in outcomes.values()),
        marks.UNSETTLED: outcomes[WHOLE]["changed"],
    }
    yield from (tag for tag, holds in facts.items() if holds)


STUDY = EditsStudy()
