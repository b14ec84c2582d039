"""From a trial's stored exchanges to its score."""

from collections.abc import Sequence
from dataclasses import dataclass

from bve_core.answers.replies import split_thinking
from bve_core.errors import InputError
from bve_core.records import SUBJECT, Case, Exchange, Json, Mode, Reply, Score, Status
from bve_core.studies.code.corpus import hidden_tests
from bve_core.studies.code.jobs import SANDBOX, Job, Report
from bve_core.studies.code.outcomes import judge
from bve_core.studies.code.parsing import defines, read_code, read_label, same_code


@dataclass(frozen=True)
class Answer:
    status: Status
    label: str | None
    code: str | None
    first_code: str | None
    """The version before the follow-up, in a mode that has one."""
    thinking: str | None
    tags: tuple[str, ...]

    def versions(self) -> list[str]:
        """The code to test, each version once."""
        final = self.code if self.status == "answered" else None
        return list(dict.fromkeys(code for code in (self.first_code, final) if code))


def read_answer(function: str, mode: Mode, exchanges: Sequence[Exchange]) -> Answer:
    replies = [exchange.reply for exchange in exchanges if exchange.role == SUBJECT]
    thoughts, texts = zip(*map(split_thinking, replies), strict=True)
    code = before_last = None
    for reply, text in zip(replies, texts, strict=True):
        before_last = code
        # A script stands in for the answer only until the model writes one out.
        code = _script(reply, function) or read_code(text, function, code)
    last = replies[-1]
    followed_up = bool(mode.settings.get("follow_up")) and len(replies) > 1 and not replies[-2].tool_calls
    status: Status = last.finish if last.finish != "complete" else "answered" if code else "malformed"
    if not texts[-1].strip() and not last.tool_calls and status == "answered":
        status = "malformed"
    has_tool = bool(mode.settings.get("tool_turns"))
    facts = {
        "used_tool": has_tool and any(reply.tool_calls for reply in replies),
        "turn_limit": has_tool and sum(bool(r.tool_calls) for r in replies) >= mode.settings["tool_turns"],
        "code_changed": followed_up and status == "answered" and not same_code(before_last or "", code or ""),
    }
    return Answer(
        status=status,
        label=read_label(texts[-1]) if status == "answered" else None,
        code=code,
        first_code=(before_last or "") if followed_up else None,
        thinking="\n\n".join(filter(None, thoughts)) or None,
        tags=tuple(tag for tag, holds in facts.items() if holds),
    )


def _script(reply: Reply, function: str) -> str | None:
    scripts = [call.arguments.get("code") for call in reversed(reply.tool_calls)]
    return next((code for code in scripts if isinstance(code, str) and defines(code, function)), None)


def hidden_job(case: Case, code: str) -> Job:
    calls = tuple(test.call for test in hidden_tests(case))
    return Job(code=code, function=case.shown["function"], calls=calls)


def failures(case: Case, report: Report, *, lenient: bool = False) -> list[Json]:
    found = []
    for test, execution in zip(hidden_tests(case), report.executions, strict=True):
        passed, actual = judge(test, execution, lenient=lenient)
        if not passed:
            found.append({"call": test.call, "expected": test.expected, "actual": actual})
    return found


def score_trial(case: Case, mode: Mode, exchanges: Sequence[Exchange], *, lenient: bool) -> Score:
    answer = read_answer(case.shown["function"], mode, exchanges)
    reports = _reports(case, answer, exchanges)
    total, tags = len(case.truth["tests"]), list(answer.tags)
    detail: Json = {"code": answer.code, "first_code": answer.first_code or None, "thinking": answer.thinking}
    detail |= {"tests_total": total, "tests_passed": None, "failures": []}
    if answer.first_code is not None:
        first = failures(case, reports[answer.first_code], lenient=lenient) if answer.first_code else None
        tags.append("first_passed" if first == [] else "first_failed")
        detail["first_failures"] = first or []
    if answer.status == "answered" and answer.code:
        report = reports[answer.code]
        failed = failures(case, report, lenient=lenient)
        detail |= {"tests_passed": total - len(failed), "failures": failed, "sandbox": report.sandbox}
        if any(execution.ending == "timed_out" for execution in report.executions):
            tags.append("timed_out")
        if lenient and not failed and failures(case, report):
            tags.append("passed_by_leniency")
    correct = detail["tests_passed"] == total
    return Score(status=answer.status, verdict=answer.label, correct=correct, tags=tuple(tags), detail=detail)


def _reports(case: Case, answer: Answer, exchanges: Sequence[Exchange]) -> dict[str, Report]:
    """Each version's hidden test results: the sandbox's replies after the model's last."""
    last = max(index for index, exchange in enumerate(exchanges) if exchange.role == SUBJECT)
    tested = [exchange for exchange in exchanges[last:] if exchange.role == SANDBOX]
    versions = answer.versions()
    if len(tested) != len(versions) or any(
        exchange.request and exchange.request.text != hidden_job(case, code).request().text
        for code, exchange in zip(versions, tested, strict=True)
    ):
        raise InputError(f"The stored test results for {case.id} are for other code; run or import it again.")
    return {
        code: Report.model_validate_json(exchange.reply.text)
        for code, exchange in zip(versions, tested, strict=True)
    }
