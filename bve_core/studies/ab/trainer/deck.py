"""The trainer's cases, and the reader's score beside the models'."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from bve_core import stats
from bve_core.analysis.arms import ArmInfo, list_arms
from bve_core.analysis.filters import Filters
from bve_core.analysis.rates import SCORED
from bve_core.analysis.trials import answers_to_case
from bve_core.records import Case, CorpusInfo, Json, Run, content_hash
from bve_core.registry import DEFAULT_STUDY
from bve_core.store.cases import AMONG, stored_cases
from bve_core.store.database import Database
from bve_core.studies.ab.study import STUDY
from bve_core.studies.tasks.assessment import is_right

DECK_SIZE = 20
_MOST_PROBES = 4
_MOST_CANDIDATES = 1_500
_BY_MODEL = "FILTER (NOT starts_with(model, 'rule/'))"


@dataclass(frozen=True)
class Deck:
    corpus: CorpusInfo
    cases: tuple[Case, ...]
    run_id: str = ""
    """The run whose header describes the corpus. The default deck has none."""
    is_example: bool = False

    def is_right(self, position: int, verdict: str | None) -> bool:
        return is_right(self.cases[position], self.corpus, verdict)

    def score(self, verdicts: Sequence[str], positions: Sequence[int]) -> stats.Rate:
        hits = sum(self.is_right(position, verdicts[position]) for position in positions)
        return stats.independent_rate(hits, len(positions))


@dataclass(frozen=True)
class Rival:
    arm: ArmInfo
    score: stats.Rate
    tallies: dict[int, tuple[int, int]]
    """Right and scored answers, for each position in the deck where it has any."""

    @property
    def positions(self) -> list[int]:
        return sorted(self.tallies)


def deal(db: Database, corpora: Sequence[str] = (), examples: bool = False) -> Deck:
    """The same stored results always give the same deck. With none, it comes from the default corpus."""
    where, parameters = Filters(corpora=tuple(corpora), examples=examples).where()
    best = db.rows(
        f"""SELECT corpus, list(DISTINCT run_id) AS runs, count(DISTINCT model) {_BY_MODEL} AS models
            FROM trials WHERE {where} AND {SCORED} GROUP BY corpus
            ORDER BY models > 0 DESC, least(count(DISTINCT cluster), {DECK_SIZE}) DESC, models DESC,
                     corpus = 'standard' DESC, corpus LIMIT 1""",
        parameters,
    )
    if not best:
        return _default_deck()
    [newest] = db.rows(
        """SELECT run_id, header, example FROM runs WHERE list_contains(?, run_id)
           ORDER BY created DESC, run_id LIMIT 1""",
        [sorted(best[0]["runs"])],
    )
    corpus = Run.model_validate_json(newest["header"]).corpus
    where, parameters = Filters(corpora=(best[0]["corpus"],), examples=examples).where()
    candidates = db.rows(
        f"""SELECT case_hash AS hash, cluster, category, probe, difficulty, expected,
                   count(DISTINCT model) {_BY_MODEL} AS models, count(DISTINCT arm) {_BY_MODEL} AS arms
            FROM trials WHERE {where} AND {SCORED} AND (expected IS NULL OR ? OR list_contains(?, expected))
            GROUP BY ALL ORDER BY models DESC, arms DESC, hash LIMIT {_MOST_CANDIDATES}""",
        [*parameters, not corpus.labels.names, ["", *corpus.labels.names]],
    )
    hashes = choose(candidates)
    if not hashes:
        return _default_deck()
    stored = {case.hash: case for case in stored_cases(db, hashes)}
    return Deck(corpus, tuple(stored[case_hash] for case_hash in hashes), newest["run_id"], newest["example"])


def dealt_before(db: Database, run_id: str, hashes: Sequence[str]) -> Deck | None:
    """The deck of these cases, whatever has been stored since. None where they make no deck."""
    if not run_id:
        deck = _default_deck()
        return deck if [case.hash for case in deck.cases] == list(hashes) else None
    runs = db.rows("SELECT * FROM runs WHERE run_id = ? AND study = ?", [run_id, DEFAULT_STUDY])
    if not (runs and hashes):
        return None
    corpus = Run.model_validate_json(runs[0]["header"]).corpus
    stored = {case.hash: case for case in stored_cases(db, hashes)}
    [found] = db.rows(
        f"SELECT count(DISTINCT case_hash) AS n FROM trials WHERE study = ? AND corpus = ? AND {AMONG}",
        [DEFAULT_STUDY, corpus.name, " ".join(hashes)],
    )
    if found["n"] != len(hashes) or stored.keys() != set(hashes):
        return None
    return Deck(corpus, tuple(stored[case_hash] for case_hash in hashes), run_id, runs[0]["example"])


def choose(candidates: Sequence[Json]) -> list[str]:
    """Hashes, one to a cluster: those that most models answered, until a type or verdict has its share."""
    chosen: list[str] = []
    counts: Counter[tuple[str, object]] = Counter()

    def share(field: str) -> int:
        return math.ceil(DECK_SIZE / max(1, len({case[field] for case in candidates})))

    most_of_type, most_of_verdict = share("category") + 1, share("expected") + 1

    def rank(case: Json) -> tuple[object, ...]:
        of_type, of_verdict = counts["category", case["category"]], counts["expected", case["expected"]]
        probes = len(chosen) - counts["probe", None]
        excess = (
            (of_type >= most_of_type)
            + (of_verdict >= most_of_verdict)
            + bool(case["probe"] and probes >= _MOST_PROBES)
        )
        kind_seen = counts["probe", case["probe"]] > 0
        variety = (kind_seen, of_verdict, of_type, counts["difficulty", case["difficulty"]])
        return (not case["models"], excess, -case["models"], -case["arms"], *variety, case["hash"])

    left = list(candidates)
    while left and len(chosen) < DECK_SIZE:
        best = min(left, key=rank)
        chosen.append(best["hash"])
        counts.update((field, best[field]) for field in ("category", "expected", "probe", "difficulty"))
        left = [case for case in left if case["cluster"] != best["cluster"]]
    # In the order of choosing, the verdicts would take turns.
    return sorted(chosen, key=content_hash)


def rivals(db: Database, filters: Filters, deck: Deck) -> list[Rival]:
    """Every arm that answered any of the deck, scored by the same function as the reader."""
    filters = on_deck(filters, deck)
    where, parameters = filters.where()
    places = {case.hash: position for position, case in enumerate(deck.cases)}
    rows = db.rows(
        f"""SELECT arm, case_hash, verdict, count(*) AS n FROM trials
            WHERE {where} AND {SCORED} AND list_contains(?, case_hash) GROUP BY ALL""",
        [*parameters, list(places)],
    )
    hits: dict[str, Counter[int]] = defaultdict(Counter)
    sizes: dict[str, Counter[int]] = defaultdict(Counter)
    for row in rows:
        position = places[row["case_hash"]]
        hits[row["arm"]][position] += row["n"] * deck.is_right(position, row["verdict"])
        sizes[row["arm"]][position] += row["n"]
    return [
        Rival(
            arm,
            stats.rate_over_cases(
                ([(hits[arm.id][place], size)], 1) for place, size in sizes[arm.id].items()
            ),
            {place: (hits[arm.id][place], size) for place, size in sizes[arm.id].items()},
        )
        for arm in list_arms(db, filters)
        if arm.id in sizes
    ]


def rival_answers(db: Database, filters: Filters, deck: Deck, position: int) -> list[Json]:
    """The answers to one case that count towards the rivals' scores."""
    arms = {rival.arm.id for rival in rivals(db, filters, deck)}
    return [
        row
        for row in answers_to_case(db, DEFAULT_STUDY, deck.cases[position].hash)
        if row["arm"] in arms
        and row["correct"] is not None
        and (row["run_id"] in filters.runs if filters.runs else not row["rerun"])
    ]


def on_deck(filters: Filters, deck: Deck) -> Filters:
    """A filter on type or difficulty would score the models on fewer cases than the reader."""
    examples = filters.examples or deck.is_example  # A first run of one's own takes them out of view.
    return filters.but(corpora=(deck.corpus.name,), categories=(), difficulties=(), examples=examples)


@cache
def _default_deck() -> Deck:
    corpus = STUDY.load(None)
    cases = {case.hash: case for case in corpus.cases}
    hashes = choose([dict(case) | {"models": 0, "arms": 0} for case in corpus.cases])
    return Deck(corpus.info, tuple(cases[case_hash] for case_hash in hashes))
