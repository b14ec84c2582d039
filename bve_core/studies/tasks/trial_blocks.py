"""A task's trial: its reasoning beside its verdict, the truth, and the other answers to its case."""

from collections import Counter
from collections.abc import Sequence

from bve_core.analysis.trials import TrialDetail, attempts, details, trial_id
from bve_core.answers.lettering import relettered
from bve_core.answers.replies import split_thinking
from bve_core.providers import is_rule
from bve_core.records import Json
from bve_core.reporting.blocks import UNDEFINED, Block, Facts, Group, Table, Text, cells, humanised
from bve_core.reporting.charts.chart import link
from bve_core.reporting.findings import outcome
from bve_core.reporting.rich import Prose, Rich, chip, highlighted, linked, small
from bve_core.reporting.trial import by_model, thinking
from bve_core.store.database import Database
from bve_core.studies.tasks.mismatches import flag_blocks
from bve_core.studies.tasks.scoring import read_trial
from bve_core.studies.tasks.terms import terms_of
from bve_core.studies.tasks.votes import VOTES

_AROUND, _LONGEST_BESIDE = 24, 1000


def verdict_facts(trial: TrialDetail) -> Facts:
    row, labels = trial.row, trial.run.corpus.labels.names
    facts = {
        "Verdict": chip(row["verdict"], labels),
        "Truth": Rich(
            chip(row["expected"], labels), *(f" or {too}" for too in trial.truth.get("accepted", ())[1:])
        ),
        "Outcome": outcome(row),
    }
    if votes := trial.detail.get(VOTES):
        facts["Vote"] = _vote_count(votes)
    if grader := trial.detail.get("graded_by"):
        if row["expected"] is None:
            del facts["Truth"]
        facts["Graded by"] = grader
        if theirs := trial.detail["tool_answer"]:
            facts["It read"] = theirs
        facts["We read"] = trial.detail["own_verdict"] or f"no answer ({trial.detail['own_status']})"
    if trial.reply and (letters := trial.reply.letters):
        facts["Shuffled"] = ", ".join(
            f"the reply's {own} is {its}" for own, its in letters.items() if own != its
        )
    if row["confidence"] is not None:
        facts["Confidence"] = f"{row['confidence']:.2f}"
    if row["probability"] is not None:
        facts["Probability"] = f"{row['probability']:.3g}"
    if row["mechanism"]:
        facts["Mechanism"] = row["mechanism"]
    return Facts(facts)


def reading_blocks(trial: TrialDetail) -> list[Block]:
    """What the detector makes of the answer, then the reasoning."""
    return [*flag_blocks.remarks(trial), *reasoning_blocks(trial), *_remarks(trial)]


def reasoning_blocks(trial: TrialDetail) -> list[Block]:
    """With the sentences that a flag or an admission rests on marked, each in its own text."""
    detail, flags, blocks = trial.detail, flag_blocks.flags_of(trial), []
    in_thinking = [flag.quote for flag in flags if flag.field == "thinking"]
    quotes = [flag.quote for flag in flags if flag.field not in ("thinking", "mechanism")]
    if admission := detail.get("admission"):
        is_private = admission in detail.get("thinking", "") and admission not in detail.get("rationale", "")
        (in_thinking if is_private else quotes).extend([admission, detail.get("quote", "")])
    if checks := detail.get("checks"):
        rows = [(humanised(name), Prose(highlighted(found, quotes))) for name, found in checks.items()]
        blocks.append(Table("checks", "Checks", cells(["Check", "Finding"], rows), style="bare"))
    return [*blocks, *_reply(trial, quotes), *thinking(trial, in_thinking)]


def answer_span(trial: TrialDetail) -> tuple[int, int] | None:
    """Found afresh, so a score of an earlier release has one too, unless it was read otherwise."""
    if not trial.reply or trial.reply.from_fields or is_rule(trial.row["model"]):
        return None
    answer = read_trial(trial.reply, trial.shown, trial.run.corpus, trial.mode).answer
    verdict = answer.verdict and relettered(answer.verdict, trial.reply.letters)
    return answer.span if verdict == trial.detail.get("own_verdict", trial.row["verdict"]) else None


def vote_blocks(db: Database, trial: TrialDetail) -> list[Block]:
    replies = {attempt.call["step"]: attempt.reply for attempt in attempts(db, trial) if attempt.reply}
    labels, rows = trial.run.corpus.labels.names, []
    for step, vote in enumerate(trial.detail[VOTES]):
        said = chip(vote["verdict"], labels) if vote["verdict"] else f"no vote: {vote['status']}"
        private, visible = split_thinking(replies[step]) if step in replies else (None, "")
        rows.append((str(step + 1), said, Prose(visible.strip()), Prose(private or "")))
    frame = cells(["Reply", "Answer", "Text", "Thinking"], rows)
    if not any(row[3] for row in rows):
        del frame["Thinking"]
    return [Table("votes", "", frame, style="bare")]


def captioned(caption: str, text: str) -> Group:
    return Group([Text(caption, "note"), Text(text)], frame="tight")


def truth_blocks(trial: TrialDetail) -> list[Block]:
    row, truth = trial.row, trial.truth
    twin = truth.get("twin_of")
    facts = {
        "Category": row["category"],
        "True mechanism": truth.get("mechanism"),
        "Role": truth.get("role"),
        "Probe": row["probe"] and row["probe"].replace("unspecified", "yes"),
        "Difficulty": row["difficulty"],
        "Twin": twin and linked(twin, link(case=twin, arm=row["arm"])),
    }
    known, explanation = {name: value for name, value in facts.items() if value}, truth.get("explanation", "")
    panel = Group([Facts(known), Text(explanation)], "The truth, which the model never saw", "border")
    return [panel] if known or explanation else []


def answers_block(db: Database, title: str, answers: Sequence[Json], labels: Sequence[str]) -> Group:
    """For rows of `answers_to_case`."""
    answers = by_model(answers)
    rationales = [detail.get("rationale", "") for detail in details(db, answers)]
    rows = [
        (
            Rich(
                linked(f"{row['model']} · {row['mode']}", link(trial=trial_id(row))),
                small("rerun: " * row["rerun"] + row["run_name"]),
            ),
            chip(row["verdict"], labels),
            outcome(row) + "\nflagged" * bool(row["mismatch"]),
            UNDEFINED if row["confidence"] is None else f"{row['confidence']:.2f}",
            Prose(rationale[:_LONGEST_BESIDE], "…" * (len(rationale) > _LONGEST_BESIDE)),
        )
        for row, rationale in zip(answers, rationales, strict=True)
    ]
    frame = cells(["Model and mode", "Verdict", "Outcome", "Confidence", "Rationale"], rows)
    if all(row["confidence"] is None for row in answers):
        del frame["Confidence"]
    return Group([Table("answers", "", frame, style="bare")], title)


def _vote_count(votes: Sequence[Json]) -> str:
    counts = Counter(vote["with"] for vote in votes if vote["with"] is not None)
    most, second, *_ = [*sorted(counts.values(), reverse=True), 0, 0]
    return f"{most} of {len(votes)}" + ", a tie that goes to the earliest" * (0 < most == second)


def _reply(trial: TrialDetail, quotes: Sequence[str]) -> list[Block]:
    """Prose is shown whole. Of JSON, the rationale is, and the place where the answer stands."""
    reply, rationale, span = trial.reply, trial.detail.get("rationale"), answer_span(trial)
    reasons: list[Block] = []
    if rationale:
        reasons.append(captioned("Rationale", Prose(highlighted(rationale, quotes))))
    if not reply or reply.from_fields or is_rule(trial.row["model"]):
        return reasons
    visible = split_thinking(reply)[1].strip()
    start = reply.text.rfind(visible)
    end = start + len(visible)
    is_json = visible.startswith(("{", "```")) and bool(rationale or trial.detail.get("checks"))
    if span and is_json:
        start, end = max(start, span[0] - _AROUND), min(end, span[1] + _AROUND)
    elif is_json or not visible:
        return reasons
    inside = (span[0] - start, span[1] - start) if span and start <= span[0] < end else None
    text = highlighted(reply.text[start:end] if start >= 0 else visible, () if is_json else quotes, inside)
    if is_json:
        return [*reasons, Text(Rich("Read from: …", text, "…"), "excerpt")]
    return [captioned("Reply, with what was read as its answer marked" if inside else "Reply", Prose(text))]


def _remarks(trial: TrialDetail) -> list[Text]:
    terms, cause = terms_of(trial.run.corpus), trial.row["cause"]
    remarks = [f"Why it is wrong: {terms.causes.get(cause, humanised(cause))}."] if cause else []
    remarks += [
        f"{terms.tags[tag]}." for tag in trial.tags if tag in terms.tags and tag != "mechanism_misfit"
    ]
    return [Text(" ".join(remarks), "note")] if remarks else []
