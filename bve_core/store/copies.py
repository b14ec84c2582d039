"""Cases that show a model the same thing are one piece of evidence, whatever their ids."""

import duckdb
import pyarrow

_LINKS = """
    SELECT corpus, list(DISTINCT cluster ORDER BY cluster)
    FROM (SELECT DISTINCT corpus, case_hash FROM trials WHERE NOT withdrawn) JOIN cases USING (case_hash)
    GROUP BY corpus, shown_hash HAVING count(DISTINCT cluster) > 1 ORDER BY ALL"""
_UPDATE = """
    UPDATE trials SET cluster = wanted FROM (
        SELECT corpus, case_hash, coalesce(joined, cluster) AS wanted
        FROM (SELECT DISTINCT corpus, case_hash FROM trials) JOIN cases USING (case_hash)
        LEFT JOIN copies USING (corpus, cluster)
    ) AS one WHERE (trials.corpus, trials.case_hash) = (one.corpus, one.case_hash) AND cluster <> wanted"""
_COLUMNS = pyarrow.schema(dict.fromkeys(("corpus", "cluster", "joined"), pyarrow.string()))


def join_copies(db: duckdb.DuckDBPyConnection) -> None:
    """Sets `trials.cluster`. `cases.cluster` stays as the case declares it."""
    rows = []
    if links := db.sql(_LINKS).fetchall():
        from scipy.cluster.hierarchy import DisjointSet

        groups = DisjointSet((corpus, name) for corpus, names in links for name in names)
        for corpus, (first, *others) in links:
            for other in others:
                groups.merge((corpus, first), (corpus, other))
        rows = [{"corpus": one[0], "cluster": one[1], "joined": groups[one][1]} for one in groups]
    db.register("copies", pyarrow.Table.from_pylist(rows, _COLUMNS))
    db.execute(_UPDATE)
    db.unregister("copies")
