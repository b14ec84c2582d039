"""Overview: what did we find?"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from bve_core.analysis.arms import of_arms
from bve_core.analysis.compare import Comparison
from bve_core.analysis.filters import Filters
from bve_core.reporting.blocks import Block, Row, Section, Sections, Text
from bve_core.reporting.compare import family_blocks
from bve_core.reporting.provenance import counts_table, sources_table
from bve_core.store.database import Database
from bve_core.studies.tasks.accuracy_charts import accuracy_chart, confusion_chart
from bve_core.studies.tasks.lead import Results, findings, gather
from bve_core.studies.tasks.mismatches.charts import causes_chart
from bve_core.studies.tasks.mismatches.queries import cause_counts
from bve_core.studies.tasks.score_tables import mistake_name, probes_table, ranking_table, scores_table
from bve_core.studies.tasks.scores import arm_scores, cost_per_trial
from bve_core.studies.tasks.tradeoff_charts import cost_chart, safety_chart


def build(db: Database, filters: Filters) -> list[Block]:
    results = gather(db, filters)
    if not results.rows:
        return [Text("No trials match the filters.", "finding")]
    arms = [row.arm for row in results.rows]

    def accounting() -> list[Block]:
        return [counts_table(arms), sources_table(db, filters)]

    if not any(results.tallies[arm.id]["scored"].any() for arm in arms):
        return [
            Text("No trial has been scored yet. The Runs page says why, and can resume.", "finding"),
            *accounting(),
        ]
    measured = any(row.rate.n for row in results.rows)
    offered = [
        (measured, Section("ranking", "Ranking", partial(_ranking, results))),
        (results.comparisons, Section("modes", "Mode changes", partial(_modes, results.comparisons))),
        (True, Section("scores", "All scores", partial(_scores, db, filters))),
        (measured, Section("mistakes", "Mistakes", partial(_mistakes, db, filters))),
        (measured, Section("trade-offs", "Trade-offs", partial(_trade_offs, db, filters))),
        (True, Section("sources", "Counts and sources", accounting)),
    ]
    sections = Sections("section", [section for applies, section in offered if applies])
    return [*findings(db, filters, results), sections]


def _ranking(results: Results) -> list[Block]:
    chart = accuracy_chart([(row.arm, row.rate) for row in results.rows])
    return [chart, ranking_table(results.rows, results.tallies), *_coverage_note(results)]


def _modes(comparisons: Sequence[Comparison]) -> list[Block]:
    return family_blocks(comparisons, "mode-changes", "What the mode changed")


def _scores(db: Database, filters: Filters) -> list[Block]:
    scores = arm_scores(db, filters)
    probed = [s for s in scores if s.rates["not_shipped"].n]
    return [scores_table(scores), *([probes_table(probed, filters)] if probed else [])]


def _mistakes(db: Database, filters: Filters) -> list[Block]:
    scores, causes = arm_scores(db, filters), cause_counts(db, filters)
    blocks: list[Block] = []
    if models := [s.arm for s in scores if not s.arm.is_rule and s.arm.id in causes]:
        blocks.append(replace(causes_chart(models, causes), scope=of_arms(filters, models)))
    if matrices := [confusion_chart(s, filters) for s in scores if s.rates["accuracy"].n and s.confusion]:
        blocks += [Text("Confusion matrices", "heading"), Row(matrices)]
    return blocks or [Text("No model gave a wrong answer.")]


def _trade_offs(db: Database, filters: Filters) -> list[Block]:
    measured = [s for s in arm_scores(db, filters) if s.rates["accuracy"].n]
    scope = of_arms(filters, (s.arm for s in measured))
    cost = replace(cost_chart(measured, cost_per_trial(db, filters)), scope=scope)
    if risking := [s.arm for s in measured if s.rates["wrong_ship"].n]:
        return [
            Row(
                [
                    replace(safety_chart(measured, mistake_name(measured)), scope=of_arms(filters, risking)),
                    cost,
                ]
            )
        ]
    return [cost]


def _coverage_note(results: Results) -> list[Text]:
    uneven = []
    for corpus, rows in groupby(results.rows, lambda row: row.arm.corpus):
        tallies = [results.tallies[row.arm.id] for row in rows if row.rate.n]
        sizes = {tally["place"][tally["trials"] > 0].tobytes(): tally.cases for tally in tallies}
        if len(sizes) > 1:
            uneven.append(f"{corpus}: {', '.join(f'{size:,}' for size in sorted(set(sizes.values())))} cases")
    text = (
        f"The rows cover different cases ({'; '.join(uneven)}), so their rates are not like for like. "
        "The ranks are: they set two rows against each other only on the cases that both have."
    )
    return [Text(text, "warning")] if uneven else []
