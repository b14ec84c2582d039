"""What the journals say of each arm beyond its trials: its mode's settings, and its corpus."""

from dataclasses import dataclass

from bve_core.analysis.filters import Filters
from bve_core.records import Json, Run
from bve_core.store.database import Database


@dataclass(frozen=True)
class Design:
    mode_settings: Json
    corpus_meta: Json


def designs(db: Database, filters: Filters) -> dict[str, Design]:
    """By arm, from the latest of its filtered runs."""
    where, parameters = filters.where()
    rows = db.rows(
        f"""SELECT DISTINCT ON (arm) arm, position, header FROM run_arms
            SEMI JOIN (SELECT DISTINCT run_id, arm FROM trials WHERE {where}) USING (run_id, arm)
            JOIN runs USING (run_id) ORDER BY arm, created DESC""",
        parameters,
    )
    runs = {header: Run.model_validate_json(header) for header in {row["header"] for row in rows}}
    return {
        row["arm"]: Design((run := runs[row["header"]]).arms[row["position"]].mode.settings, run.corpus.meta)
        for row in rows
    }
