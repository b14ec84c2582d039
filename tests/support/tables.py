"""Tables of answers that hold their own cases."""

from bve_core.store.database import Database


def sums(replies, **more):
    """Case n asks for n + n. A reply of `+` is right, and one of `-` is wrong."""
    said = [{"+": f"{2 * n}", "-": "-1"}.get(reply, reply) for n, reply in enumerate(replies)]
    return [
        {"question": f"What is {n} + {n}?", "target": 2 * n, "output": reply, **more}
        for n, reply in enumerate(said)
    ]


def numbered(rows):
    return [{"id": number, **row} for number, row in enumerate(rows)]


def stored(columns):
    rows = Database().rows(
        f"SELECT {columns} FROM headline_trials JOIN cases USING (case_hash) ORDER BY trial"
    )
    return [row[0] if len(row) == 1 else row for row in (tuple(row.values()) for row in rows)]


def scores(bve):
    """How many are right and of how many, by model and mode."""
    rows = bve("report", "--json").json()
    found = {(r["model"], r["mode"]): (r["observable"]["correct"], r["observable"]["n"]) for r in rows}
    assert len(found) == len(rows)
    return found
