"""promptfoo's tests as cases: the vars are the question, and an assertion may name the answer."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from bve_core.importers.promptfoo.output import Assertion, Result
from bve_core.inputs.tables import as_input, cell_text
from bve_core.records import Json, content_hash, storable
from bve_core.study import WrittenCase

_MATCHES = ("equals", "contains", "icontains", "starts-with", "contains-any", "icontains-any")
_OF_THE_CALL = ("latency", "cost", "perplexity", "finish-reason")
_CUE = re.compile(r"\A(?:(?:the )?(?:final )?answer(?::| is)|####) *", re.IGNORECASE)
_VAR = re.compile(r"""(?:\{\{\s*|\bvars(?:\.get\(["']|\.|\[["']))(\w+)""")
_NAMES_AN_ANSWER = re.compile("expect|answer|label|target|gold|reference|truth|correct", re.IGNORECASE)
_LONGEST_CHECK = 300


class Tests:
    def __init__(self, results: Iterable[Result], default_vars: Json) -> None:
        self._default_vars = default_vars
        checked: set[str] = set()
        shown_more_often: Counter[str] = Counter()
        first: dict[str, dict[str, int]] = defaultdict(dict)
        for result in results:
            checked.update(name for assertion in result.assertions for name in _vars_in(assertion))
            for name, value in result.vars.items():
                shown_more_often[name] += 1 if _is_shown(cell_text(value).strip(), result.prompt.raw) else -1
            (of_vars, test), number = self._hashes(result), result.test_idx or 0
            first[of_vars][test] = min(number, first[of_vars].get(test, number))
        self._answer_vars = {n for n in checked if _NAMES_AN_ANSWER.search(n) or shown_more_often[n] < 0}
        # Tests that share their vars are numbered in the order of the configuration.
        self._places = {
            (of_vars, test): place
            for of_vars, tests in first.items()
            for place, test in enumerate(sorted(tests, key=tests.__getitem__), 1)
        }
        self._cases: dict[tuple[str, str], WrittenCase] = {}

    def case(self, result: Result, where: str) -> WrittenCase:
        """One object for all results of a test. Its id comes from its vars, so it is the same in any file."""
        key = self._hashes(result)
        # An error of an early release lists no assertion.
        if key not in self._cases or (result.assertions and not self._cases[key].explanation):
            own, test, place = self._own_vars(result), result.test_case, self._places[key]
            inputs = {storable(n): as_input(cell_text(own[n])) for n in own if n not in self._answer_vars}
            category = (test.metadata or {}).get("category", own.get("category"))
            about = filter(None, [test.description, *map(_described, result.assertions)])
            self._cases[key] = WrittenCase(
                where,
                f"test-{key[0][:10]}" + f"-{place}" * (place > 1),
                inputs if any(inputs.values()) else {},
                self._expected(result),
                category=cell_text(category) if isinstance(category, str) else "",
                explanation=cell_text("\n".join(about)),
                graded=True,
            )
        return self._cases[key]

    def _own_vars(self, result: Result) -> Json:
        """Those that all tests are given belong to the prompt, and those with _ to promptfoo."""
        own = (item for item in result.vars.items() if item not in self._default_vars.items())
        return {name: value for name, value in sorted(own) if not name.startswith("_")}

    def _hashes(self, result: Result) -> tuple[str, str]:
        test = result.test_case
        whole = content_hash([test.description, [(a.type, a.value) for a in test.assertions or ()]])
        return content_hash(self._own_vars(result) or whole), whole

    def _expected(self, result: Result) -> str:
        """Empty where the assertions name no one answer."""
        wanted = [a for a in result.assertions if not a.type.startswith("not-")]
        named = {name for a in wanted for name in _vars_in(a)} & self._answer_vars & result.vars.keys()
        if len(named) == 1:
            return cell_text(result.vars[named.pop()]).strip()
        checks = [a for a in wanted if a.type == "equals"] or [
            a for a in wanted if a.type not in _OF_THE_CALL
        ]
        if len(checks) != 1 or checks[0].type not in _MATCHES:
            return ""
        text = _filled(cell_text(checks[0].value), result.vars).strip()
        return "" if "{{" in text or text.startswith("file://") else _CUE.sub("", text)


def is_judged(result: Result) -> bool:
    """By more than one match with the expected answer."""
    return len(result.assertions) != 1 or result.assertions[0].type not in _MATCHES


def _vars_in(assertion: Assertion) -> list[str]:
    return _VAR.findall(cell_text(assertion.value))


def _is_shown(text: str, prompt: str) -> bool:
    """A chat prompt is JSON."""
    return text in prompt or json.dumps(text, ensure_ascii=False)[1:-1] in prompt


def _filled(template: str, values: Mapping[str, object]) -> str:
    return re.sub(r"\{\{\s*(\w+)\s*\}\}", lambda found: cell_text(values.get(found[1], found[0])), template)


def _described(assertion: Assertion) -> str:
    return f"Asserts {assertion.type} {cell_text(assertion.value)[:_LONGEST_CHECK]}".strip()
