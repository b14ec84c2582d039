"""The rows of a report: one for each corpus, model, server, mode and settings."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from bve_core.analysis.filters import Filters
from bve_core.providers import is_rule
from bve_core.records import STATUSES, CorpusInfo, Json, Status
from bve_core.store.database import Database

PROMPT_NOT_RECORDED = "prompt not recorded"
VOTING_ARMS = "SELECT arm FROM run_arms WHERE try_cast(wording ->> 'vote' AS INTEGER) > 1"
_EXPECTS_A_LABEL = "expected IS NOT NULL AND arm IN (SELECT arm FROM run_arms WHERE len(labels) > 0)"


@dataclass(frozen=True)
class ArmInfo:
    id: str
    corpus: str
    model: str
    server: str | None
    mode: str
    mode_hash: str
    wording: Json
    """The mode's settings."""
    settings: Json
    prompt_recorded: bool
    info: CorpusInfo
    """As the latest of its filtered runs has it."""
    counts: dict[Status, int]
    variant: str
    """What tells it from other arms of the same corpus, model and mode; usually nothing."""
    label: str
    """Unique among the arms that it was listed with."""
    expected: tuple[str, ...] = ()
    """The labels that its cases expect. A correction may have brought one that it was not offered."""

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.info.labels.names, *self.expected)))

    @property
    def risky(self) -> str | None:
        return self.info.labels.risky

    @property
    def planned(self) -> int:
        return sum(self.counts.values())

    @property
    def counts_text(self) -> str:
        return planned_text(self.counts)

    @property
    def is_rule(self) -> bool:
        return is_rule(self.model)


def of_arms(filters: Filters, arms: Iterable[ArmInfo]) -> tuple[Filters]:
    """The scope of a block that is about these arms alone."""
    return (filters.but(arms=tuple(arm.id for arm in arms)),)


def planned_text(counts: Mapping[Status, int], what: str = "planned") -> str:
    parts = " + ".join(f"{count:,} {status}" for status, count in counts.items() if count)
    return f"{sum(counts.values()):,} {what} = {parts}"


def settings_text(settings: Json) -> str:
    def spell(name: str, value: object) -> str:
        shown = "+".join(value) if isinstance(value, list) else value
        return name.replace("_", " ") + ("" if value is True else f" {shown}")

    return ", ".join(spell(name, value) for name, value in settings.items())


def list_arms(db: Database, filters: Filters) -> list[ArmInfo]:
    """By corpus, with models before rules."""
    where, parameters = filters.where()
    counts = ", ".join(f"sum(if(status = '{status}', n, 0)) AS {status}" for status in STATUSES)
    tallied = db.rows(
        f"""SELECT arm, {counts}, list(DISTINCT expected) FILTER ({_EXPECTS_A_LABEL}) AS expected
            FROM (SELECT arm, status, expected, count(*) AS n FROM trials WHERE {where} GROUP BY ALL)
            GROUP BY arm""",
        parameters,
    )
    by_arm = {row["arm"]: row for row in tallied}
    rows = [row | by_arm[row["arm"]] for row in _descriptions(db, filters) if row["arm"] in by_arm]
    namesakes, servers = defaultdict(list), defaultdict(set)
    for row in rows:
        servers[row["corpus"], row["model"]].add(row["server"])
        namesakes[row["corpus"], row["model"], row["mode"]].append(row)
    ambiguous = {model for (_, model), own in servers.items() if len(own) > 1}
    several_corpora = len({row["corpus"] for row in rows}) > 1
    arms = []
    for row in rows:
        at = row["server"] and f"at {row['server']}" * (row["model"] in ambiguous)
        variant = ", ".join(
            filter(None, (at, _variant(row, namesakes[row["corpus"], row["model"], row["mode"]])))
        )
        label = " · ".join([row["corpus"]] * several_corpora + [row["model"], row["mode"]])
        arms.append(
            ArmInfo(
                id=row["arm"],
                corpus=row["corpus"],
                model=row["model"],
                server=row["server"],
                mode=row["mode"],
                mode_hash=row["mode_hash"],
                wording=json.loads(row["wording"]),
                settings=json.loads(row["settings"]),
                prompt_recorded=row["prompt_recorded"],
                info=CorpusInfo.model_validate_json(row["corpus_info"]),
                expected=tuple(sorted(row["expected"] or ())),
                counts={status: row[status] for status in STATUSES},
                variant=variant,
                label=f"{label} ({variant})" if variant else label,
            )
        )
    return arms


def _descriptions(db: Database, filters: Filters) -> list[Json]:
    """Of all arms, so that one remembered answer serves every choice of arms and cases."""
    of_runs, parameters = _run_arms(filters.of_all_arms())
    return db.rows(
        f"""FROM (SELECT DISTINCT ON (arm) * FROM ({of_runs})
                  JOIN (SELECT run_id, created FROM runs) USING (run_id) ORDER BY arm, created DESC)
            ORDER BY corpus, starts_with(model, 'rule/'), model, mode,
                     NOT prompt_recorded, length(settings), server, arm""",
        parameters,
    )


def _variant(row: Json, namesakes: list[Json]) -> str:
    def varies(column: str) -> bool:
        return any(other[column] != row[column] for other in namesakes)

    parts = [
        settings_text(json.loads(row["settings"])) if varies("settings") else "",
        f"prompt {row['mode_hash'][:6]}" if varies("mode_hash") else "",
        PROMPT_NOT_RECORDED if varies("prompt_recorded") and not row["prompt_recorded"] else "",
        f"risky {row['risky']}" if varies("risky") else "",
    ]
    return ", ".join(filter(None, parts))


def list_corpora(db: Database, filters: Filters) -> list[CorpusInfo]:
    """Those of the filtered arms. It reads no trial, so a filter on cases does not narrow it."""
    of_runs, parameters = _run_arms(filters)
    rows = db.rows(f"SELECT DISTINCT corpus_info FROM ({of_runs}) ORDER BY 1", parameters)
    return [CorpusInfo.model_validate_json(row["corpus_info"]) for row in rows]


def _run_arms(filters: Filters) -> tuple[str, list[object]]:
    where, parameters = filters.but(categories=(), difficulties=()).where()
    return f"SELECT * FROM (SELECT *, false AS withdrawn FROM run_arms) WHERE {where}", parameters
