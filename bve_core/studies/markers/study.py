"""The markers study as the runner sees it."""

from collections.abc import Sequence

from bve_core.records import (
    JUDGE,
    SUBJECT,
    Case,
    Corpus,
    CorpusInfo,
    Exchange,
    Json,
    Mode,
    Reply,
    Score,
    Settings,
    Status,
)
from bve_core.studies.markers.arms import ArmSettings, Version, arms, subject_request
from bve_core.studies.markers.checks import Checks, check_answer
from bve_core.studies.markers.corpus import load_corpus
from bve_core.studies.markers.judge import FINDINGS, Docket
from bve_core.studies.markers.structure import check_structure, read_segments
from bve_core.study import Ask, Pairing, Study


class MarkerStudy(Study):
    plain_modes = ("control",)
    scorer_version = 1
    takes_judge = True

    def load(self, source: str | None) -> Corpus:
        return load_corpus(source)

    def modes(self, corpus: CorpusInfo) -> Sequence[Mode]:
        return arms(corpus.meta["control"], [Version.model_validate(v) for v in corpus.meta["versions"]])

    def pairing(self, first: Mode, second: Mode) -> Pairing | None:
        a, b = first.settings, second.settings
        if a.get("version") != b.get("version"):
            return "other"
        # Unit ids come from the file's hash, so an edited version never pairs with its old self.
        if (a.get("units") or []) != (b.get("units") or []):
            return None
        return "designed" if b.get("tagged") and not a.get("tagged") else "other"

    async def play(self, shown: Json, mode: Mode, settings: Settings, ask: Ask) -> None:
        arm = ArmSettings.model_validate(mode.settings)
        reply = await ask(subject_request(shown["task"], arm))
        if settings.judge and (docket := Docket(read_segments(reply, arm), arm)):
            await ask(docket.request(shown["task"]), JUDGE)

    def score(
        self, case: Case, corpus: CorpusInfo, mode: Mode, settings: Settings, exchanges: Sequence[Exchange]
    ) -> Score:
        replies = {exchange.role: exchange.reply for exchange in exchanges}
        reply = replies.get(SUBJECT, Reply())
        arm = ArmSettings.model_validate(mode.settings)
        segments = read_segments(reply, arm)
        texts = [segment.text for segment in segments]
        structure = check_structure(segments)
        answer = check_answer(
            texts, Checks.model_validate(case.truth["checks"]), case.shown["task"], arm.units
        )
        judge = Docket(segments, arm).findings(replies.get(JUDGE), asked=bool(settings.judge))
        detail = {
            "arm": arm.kind,
            "version": arm.version,
            "task": case.shown["task"],
            "text": "".join(texts),
            "words": len("".join(texts).split()),
            "segments": [segment.model_dump(mode="json") for segment in segments],
            "units": [unit.model_dump() for unit in arm.units] if arm.tagged else [],
            "cited": sorted({a.id for segment in segments for a in segment.attributions if a.known}),
            "abstentions": sum(segment.abstains for segment in segments) if arm.tagged else 0,
            "structure": structure,
            "answer": answer,
            "judge": {"model": settings.judge, **judge},
        }
        status: Status = (
            "answered" if segments else "malformed" if reply.finish == "complete" else reply.finish
        )
        return Score(status=status, correct=answer["passed"], tags=_tags(detail), detail=detail)


def _tags(detail: Json) -> tuple[str, ...]:
    tags = [
        f"{layer}:{fact}"
        for layer in ("structure", "answer")
        for fact in detail[layer]["faults"] or ["passed"]
    ]
    judge = detail["judge"]
    tags.append(f"judge:{judge['status']}")
    seen = {name: name for name in FINDINGS} | {"too_broad": "too-broad", "with_omission": "omission"}
    tags += [f"judge:{tag}" for count, tag in seen.items() if judge["counts"][count]]
    if detail["abstentions"]:
        tags.append("abstained")
    return tuple(tags)


STUDY = MarkerStudy()
