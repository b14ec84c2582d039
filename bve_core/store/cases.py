"""Cases as the journals hold them, so that their corpus need not be on this machine."""

import json
from collections.abc import Sequence

from bve_core.records import Case
from bve_core.store.database import Database

AMONG = "case_hash IN (SELECT unnest(string_split(?, ' ')))"


def stored_cases(db: Database, hashes: Sequence[str]) -> list[Case]:
    rows = db.rows(
        f"""SELECT DISTINCT ON (case_hash) * EXCLUDE (shown_hash) RENAME (case_hash AS hash, case_id AS id)
            FROM cases WHERE {AMONG} ORDER BY case_id, case_hash""",
        [" ".join(hashes)],
    )
    return [Case(**row | {name: json.loads(row[name]) for name in ("shown", "truth")}) for row in rows]
