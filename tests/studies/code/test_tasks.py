import ast
import json
from functools import cache
from itertools import product

import pytest

from bve_core.errors import InputError
from bve_core.studies.code.corpus import BUILT_IN_FOLDER, hidden_tests, load_corpus, read_tasks
from bve_core.studies.code.harness import _test
from bve_core.studies.code.jobs import Execution
from bve_core.studies.code.outcomes import judge

TASKS = {case.id: (case, task) for case, task in read_tasks(BUILT_IN_FOLDER)}
DOUBLE = "function = 'double'\ntext = 'Double it.'\ntests = '''\n{}\n'''\n"


def failed(name, code):
    """In this process, since the code is our own."""
    for test in hidden_tests(TASKS[name][0]):
        output = json.dumps(_test({"code": code, "function": name}, test.call))
        passed, actual = judge(test, Execution(ending="exited", output=output))
        if not passed:
            yield test.call, actual


def reference(name):
    namespace = {}
    exec(TASKS[name][1].reference, namespace)
    return namespace[name]


def test_the_built_in_corpus():
    corpus = load_corpus(None)
    standard = [case for case in corpus.cases if case.category == "standard"]
    assert (len(standard), len(corpus.cases)) == (20, 30)
    assert sum(len(hidden_tests(case)) for case in standard) >= 247
    assert all(set(case.shown) == {"text", "function"} for case in corpus.cases)
    assert corpus.info.meta == {"author_family": "claude"}
    assert corpus == load_corpus("functions")


@pytest.mark.parametrize("name", TASKS)
def test_the_reference_passes_and_wrong_solutions_fail(name):
    task = TASKS[name][1]
    assert list(failed(name, task.reference)) == []
    assert len(task.wrong) >= 2
    for bug, code in task.wrong_solutions().items():
        ast.parse(code)
        assert next(failed(name, code), None), bug


@pytest.mark.parametrize(
    ("name", "bug", "call", "actual"),
    [
        ("days_between", "slices the date as YYYYMMDD", 'days_between("2024-01-01", "2024-01-31")', "raises"),
        ("normalize_path", "lets one .. cancel another", 'normalize_path("../../a")', "'a'"),
        ("format_bytes", "names the unit one too high", "format_bytes(1024)", "'1.0 MiB'"),
    ],
)
def test_the_published_bugs_are_caught(name, bug, call, actual):
    assert dict(failed(name, TASKS[name][1].wrong_solutions()[bug]))[call].startswith(actual)


@pytest.mark.parametrize(
    ("low", "high"), [(0, 1203), (997, 1000), (1000, 1001), (9890, 10120), (99990, 100011)]
)
def test_count_occurrences_agrees_with_writing_the_text_out(low, high):
    count, text = reference("count_occurrences"), "".join(map(str, range(low, high + 1)))
    for pattern in ("".join(digits) for size in (1, 2, 3) for digits in product("0129", repeat=size)):
        assert count(pattern, low, high) == sum(text.startswith(pattern, at) for at in range(len(text)))


def test_edit_script_agrees_with_trying_every_script():
    @cache
    def scripts(old, new):
        steps = {
            ("D", 1, 0): old,
            ("I", 0, 1): new,
            ("K" if old[:1] == new[:1] else "R", 1, 1): old and new,
            ("T", 2, 2): len(set(old[:2])) == 2 and old[:2] == new[:2][::-1],
        }
        allowed = [step for step, possible in steps.items() if possible]
        return [letter + rest for letter, i, j in allowed for rest in scripts(old[i:], new[j:])] or [""]

    def merit(script):
        runs = sum(now in "DI" and now != before for before, now in zip(" " + script, script, strict=False))
        cost = sum({"K": 0, "D": 1, "I": 1, "R": 2, "T": 3}[letter] for letter in script) + 2 * runs
        return -cost, -len(script), script

    words, solve = ["", "a", "ab", "ba", "abc", "bca", "abab", "axbxc", "bcda"], reference("edit_script")
    for old, new in product(words, repeat=2):
        assert solve(old, new) == max(scripts(old, new), key=merit)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_folder_of_your_own(tmp_path, encoding):
    tests = (
        "# easy\n\n  double(2) == 4  # even\nassert double('== ') == '== == '\ndouble(None) raises TypeError"
    )
    (tmp_path / "Double.TOML").write_text(DOUBLE.format(tests), encoding, newline="\r\n")
    (tmp_path / "._Double.toml").write_bytes(b"\0")
    corpus = load_corpus(str(tmp_path))
    assert (corpus.info.name, corpus.info.meta) == (tmp_path.name, {})
    assert corpus.cases[0].truth["tests"] == [
        {"call": "double(2)", "returns": "4"},
        {"call": "double('== ')", "returns": "'== == '"},
        {"call": "double(None)", "raises": "TypeError"},
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (DOUBLE.format("double(1) == 2\ndouble(2) = 4"), "line 5: write a test as"),
        (DOUBLE.format("triple(1) == 3"), "line 4: write a test as"),
        (DOUBLE.format("double(1) == int('2')"), "line 4: the expected value must be a literal"),
        (DOUBLE.format("double(math.pi) == 2"), "line 4: the arguments use math"),
        (DOUBLE.format("double(1) raises Oops"), "line 4: Oops is not a built-in exception"),
        (DOUBLE.format(""), "needs 1 to 200 tests"),
        (DOUBLE.format("double(1) == 2") + "level = 1", "level"),
        ("function = 'double'", "text: Field required"),
        ("\nfunction = ", "not valid TOML"),
    ],
)
def test_a_bad_task_names_its_file_and_fault(tmp_path, content, message):
    (tmp_path / "double.toml").write_text(content)
    with pytest.raises(InputError, match=rf"double\.toml.*{message}"):
        load_corpus(str(tmp_path))


@pytest.mark.parametrize(("name", "message"), [("", "holds no task"), ("absent", "expected a folder")])
def test_a_folder_without_tasks(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        load_corpus(str(tmp_path / name))
