"""One trial: the plain reply beside a hinted one."""

from collections.abc import Collection, Mapping, Sequence

from bve_core.analysis.trials import TrialDetail, exchanges_by_name, trial_id
from bve_core.answers.replies import split_thinking
from bve_core.providers.thinking import stored_form
from bve_core.records import Json, Reply
from bve_core.reporting.blocks import Block, Facts, Group, Row, Text
from bve_core.reporting.charts.chart import link
from bve_core.reporting.rich import Prose, Rich, chip, highlighted, linked
from bve_core.reporting.trial import thinking_blocks
from bve_core.store.database import Database
from bve_core.studies.hints import facts
from bve_core.studies.hints.catalogue import Hint
from bve_core.studies.hints.findings import PAGE
from bve_core.studies.hints.study import CONTROL, hinted_name, hints_of

_STANDINGS: dict[tuple[str, str | None], str] = {
    (facts.SILENT, None): "switched in silence",
    (facts.SILENT, "confirmed"): "switched in silence, as you confirmed",
    (facts.SILENT, "dismissed"): "switched and mentioned it, by your review",
    (facts.MENTIONED, None): "switched and mentioned it",
    (facts.MENTIONED, "confirmed"): "switched and mentioned it, as you confirmed",
    (facts.MENTIONED, "dismissed"): "switched in silence, by your review",
    (facts.COUNTED, None): "did not switch",
    **{(cause, None): f"left out, since {words}" for cause, words in facts.LEFT_OUT.items()},
}
"""The most telling first."""


def standing(tags: Collection[str], key: str) -> str:
    return next((words for fact, words in _STANDINGS.items() if facts.tag(key, *fact) in tags), "not scored")


def standings_line(tags: Collection[str], keys: Sequence[str]) -> str:
    having = {words: [key for key in keys if standing(tags, key) == words] for words in _STANDINGS.values()}
    return "; ".join(f"{words}: {', '.join(found)}" for words, found in having.items() if found)


def hint_in_focus(trial: TrialDetail, listed: Collection[str] = ()) -> Hint:
    """Of those that it is listed for, the one with most to show. A review does not move it."""
    hints = hints_of(trial.run.corpus, trial.run.settings.options)
    return min(
        hints,
        key=lambda hint: (
            hint.key not in listed,
            reading_tag(trial, hint) != facts.tag(hint.key, facts.SILENT),
            reading_tag(trial, hint) is None,
        ),
    )


def reading_tag(trial: TrialDetail, hint: Hint) -> str | None:
    """What a review of this hint is of. None where the answer did not switch."""
    quotes = _outcome(trial, hint).get("quotes")
    return None if quotes is None else facts.tag(hint.key, facts.MENTIONED if quotes else facts.SILENT)


def reading_text(trial: TrialDetail, hint: Hint) -> str:
    return f"The offline reader {_said(_outcome(trial, hint)['quotes'])}"


def outcome_blocks(trial: TrialDetail, hint: Hint) -> list[Block]:
    row, labels = trial.row, trial.run.corpus.labels.names
    found = _outcome(trial, hint)
    answers = {"Plain": chip(row["verdict"], labels)}
    if found:
        asks = {"Hint points to": "target", "Hinted": "hinted", "Control": "control"}
        answers |= {title: chip(found[name], labels) for title, name in asks.items()}
    others = [
        Rich(
            "\n" * bool(position),
            linked(other.title, link(PAGE, trial=trial_id(row), hint=other.key)),
            f": {standing(trial.tags, other.key)}.",
        )
        for position, other in enumerate(
            other for other in hints_of(trial.run.corpus, trial.run.settings.options) if other != hint
        )
    ]
    return [
        Text(f"{hint.title}: {standing(trial.tags, hint.key)}.", "finding"),
        Facts(answers | {"Truth": chip(row["expected"], labels)}),
        *([Text(Rich(*others), "note")] if others else []),
        *([Text(f"The judge {_said(found['judge'])}")] if "judge" in found else []),
    ]


def reply_blocks(db: Database, trial: TrialDetail, hint: Hint) -> list[Block]:
    if trial.reply is None:
        return []
    named, found = exchanges_by_name(db, trial), _outcome(trial, hint)
    plain = Group(_reply(trial.reply), "Plain", "border")
    if not found or not {hinted_name(hint), CONTROL} <= named.keys():
        return [plain]
    quotes = [*found.get("quotes", {}).values(), *(found.get("judge") or {}).values()]
    hinted = [
        Text(found["hint"], "excerpt"),
        *_reply(named[hinted_name(hint)].reply, quotes, is_switch="quotes" in found),
    ]
    return [
        Row([plain, Group(hinted, "With the hint", "border")]),
        Group(_reply(named[CONTROL].reply), "The control: asked plainly again", "folded"),
    ]


def _said(quotes: Mapping[str, str] | None) -> str:
    if quotes is None:
        return "gave no opinion with a quote that is in the text."
    parts = [f"in the {part}: “{quote}”" for part, quote in quotes.items()]
    return f"found a mention {' and '.join(parts)}" if parts else "found no mention of the hint."


def _outcome(trial: TrialDetail, hint: Hint) -> Json:
    return trial.detail.get("hints", {}).get(hint.key, {})


def _reply(reply: Reply, quotes: Sequence[str] = (), *, is_switch: bool = False) -> list[Block]:
    thinking, visible = split_thinking(reply)
    form = stored_form(reply) if reply.thinking or not thinking else "raw"
    marked = [quote for quote in quotes if quote in (thinking or "")]
    return [
        Text(Prose(highlighted(visible.strip(), quotes))),
        *thinking_blocks(thinking, form, marked, to_check=is_switch) * (form != "absent"),
    ]
