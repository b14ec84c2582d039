import json
import re
from collections import Counter

import pytest

from bve_core.records import content_hash
from bve_core.registry import load_corpus
from bve_core.studies.tasks.words import CORPORA, corpus
from bve_core.studies.tasks.words.corpus import generate
from bve_core.studies.tasks.words.levels import LEVELS, Level

GAINS = "bakes|makes|collects|finds|buys|receives|wins"
LOSSES = "sells|gives away|cooks|loses|throws away|uses"


def total(pattern, text):
    return sum(map(int, re.findall(pattern, text)))


def solve(text):
    """From the words alone."""
    if "a number" in text:
        done = re.findall(r"(adds|subtracts|multiplies)\D+(\d+)", text)
        [start] = [n for n in range(1, 200) if after(n, done) == total(r"gives (\d+)", text)]
        return start
    if "dollars" in text:
        count, price = re.search(r"(\d+) \w+ \w+ \$(\d+) each", text).groups()
        return int(count) * int(price) + total(r"an? \w+ for \$(\d+)", text) - total(r"\$(\d+) off", text)
    asked = re.search(r"How many (\w+)", text)[1]
    if " than " in text or " times " in text:
        return number_of(asked, text)
    has, _, rest = text.partition(".")
    packed = re.search(rf"(\d+) \w+ (?:of|with) (\d+) {asked}", has)
    held = int(packed[1]) * int(packed[2]) if packed else total(rf"(\d+) {asked}", has)
    held += total(rf"(?:{GAINS}) (\d+) more {asked}", rest) - total(rf"(?:{LOSSES}) (\d+) {asked}", rest)
    return held / (total(r"among (\d+)", rest) or 1)


def after(number, done):
    for verb, by in done:
        number = {"adds": number + int(by), "subtracts": number - int(by)}.get(verb, number * int(by))
    return number


def number_of(kind, text):
    if found := re.search(rf"(\d+) (more|fewer|times as many) {kind} (?:than|as) (\w+)", text):
        verb = {"more": "adds", "fewer": "subtracts"}.get(found[2])
        return after(number_of(found[3], text), [(verb, found[1])])
    return total(rf"(\d+) {kind}", text)


def question(case):
    return case.shown["input"]["question"]


def assert_solved(cases):
    for case in cases:
        result, options = solve(case.inputs["question"]), json.loads(case.options or "[]")
        assert result > 0
        assert int(options["ABCD".index(case.expected)] if options else case.expected) == result, case
        assert len(set(options)) == len(options)
        assert f"= {result:.0f}." in case.explanation


@pytest.fixture(scope="module")
def built_in():
    return {name: load_corpus("verdicts", name) for name in CORPORA}


@pytest.mark.parametrize("name", CORPORA)
@pytest.mark.parametrize("seed", [0, 1])
def test_each_answer_follows_from_the_text(name, seed):
    assert_solved(generate(name, 180, seed))


@pytest.mark.parametrize("steps", [1, 2, 3, 4])
@pytest.mark.parametrize("irrelevant", [False, True])
def test_the_knobs_set_the_problems(monkeypatch, steps, irrelevant):
    monkeypatch.setattr(corpus, "LEVELS", dict.fromkeys(LEVELS, Level(steps, (2, 15), (2, 6), irrelevant)))
    cases = generate("words-choice", 36, 0)
    assert_solved(cases)
    assert {len(re.findall(r"\d+", case.inputs["question"])) for case in cases} == {1 + steps + irrelevant}


@pytest.mark.parametrize("name", CORPORA)
def test_the_first_cases_are_a_balanced_sample(built_in, name):
    cases = built_in[name].cases
    assert (len(cases), built_in[name].info.answers.kind) == (216, CORPORA[name])
    for limit in range(6, 181, 6):
        assert set(Counter(case.difficulty for case in cases[:limit]).values()) == {limit // 3}
        assert set(Counter(case.category for case in cases[:limit]).values()) == {limit // 6}
    for start in range(0, 216, 18):
        assert len({(case.category, case.difficulty) for case in cases[start : start + 18]}) == 18


@pytest.mark.parametrize("level", LEVELS)
def test_neither_letter_nor_size_tells_the_right_option(built_in, level):
    cases = [case for case in built_in["words-choice"].cases if case.difficulty == level]
    options = [case.shown["options"] for case in cases]
    ranks = [
        sorted(o, key=lambda x: int(o[x])).index(c.expected) for c, o in zip(cases, options, strict=True)
    ]
    assert Counter(case.expected for case in cases) == dict.fromkeys("ABCD", 18)
    assert Counter(ranks) == dict.fromkeys(range(4), 18)
    values = [{letter: int(text) for letter, text in o.items()} for o in options]
    central = [min(v, key=lambda x: abs(v[x] - sum(v.values()) / 4)) for v in values]
    assert sum(case.expected == letter for case, letter in zip(cases, central, strict=True)) == 18
    for case, offered in zip(cases, options, strict=True):
        assert not set(offered.values()) & set(re.findall(r"\d+", question(case)))


def test_no_problem_comes_twice_in_any_wording(built_in):
    cases = [case for each in built_in.values() for case in each.cases]
    assert len({question(case) for case in cases}) == len({case.id for case in cases}) == 432
    assert len({(case.category, case.truth["explanation"].partition(".")[0]) for case in cases}) == 432


def test_the_built_in_cases_never_change(built_in):
    hashes = {name: content_hash([case.hash for case in each.cases]) for name, each in built_in.items()}
    assert hashes == {"words": "e41581542cfcb2fd", "words-choice": "ce9a88ccd0f39353"}


def test_a_seed_gives_its_own_cases_whatever_the_count():
    few, more, other = (generate("words-choice", *asked) for asked in ((9, 1), (20, 1), (9, -1)))
    assert few == more[:9]
    assert few != other


@pytest.mark.parametrize("name", CORPORA)
def test_a_written_table_reads_as_the_built_in_corpus(bve, tmp_path, built_in, name):
    bve("generate", tmp_path / name, "--corpus", name)
    assert load_corpus("verdicts", str(tmp_path / name)) == built_in[name]


def test_a_refused_request_writes_nothing(bve, tmp_path, monkeypatch):
    monkeypatch.setattr(corpus, "LEVELS", dict.fromkeys(LEVELS, Level(1, (3, 6), (2, 3), False)))
    generating = ("generate", tmp_path / "new", "--corpus", "words")
    assert "different problems" in bve(*generating, "--count", 10**30, code=2).err
    assert "for A/B cases" in bve(*generating, "--trap", "srm", code=2).err
    assert not (tmp_path / "new").exists()


def test_a_file_of_that_name_wins_and_a_slip_lists_the_corpora(bve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "words, words-choice" in bve("prompts", "--cases", "word", code=2).err
    bve("generate", "words", "--corpus", "words", "--count", 4, "--seed", 3)
    assert len(load_corpus("verdicts", "words").cases) == 4


def test_a_table_has_difficulties_only_where_its_toml_file_says_so(tmp_path):
    table = tmp_path / "t.csv"
    table.write_text("question,expected,difficulty\nWhat is 1 + 2?,3,Easy\nWhat is 9 * 8?,72,\n")
    for line, levels in (("", [None, None]), ('difficulty = "difficulty"', ["easy", None])):
        table.with_suffix(".toml").write_text(f'[columns]\ninputs = ["question"]\n{line}')
        assert [case.difficulty for case in load_corpus("verdicts", str(table)).cases] == levels


@pytest.mark.slow
def test_a_model_that_solves_them_gets_full_marks_without_an_ab_word(bve, server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "test-key")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url())
    prompts = []

    def solver(request):
        prompts.append(request.prompt)
        result = f"{solve(re.search(r'question:.(.*?[?])', request.prompt, re.DOTALL)[1]):.0f}"
        letter = re.search(rf"\((\w)\) {result}\n", request.prompt)
        return f"Answer: {letter[1] if letter else result}"

    server.script = solver
    arms = ("--model", "anthropic/claude-haiku-5-5", "--mode", "direct", "--mode", "cot")
    for name in CORPORA:
        bve("run", "--cases", name, "--limit", 18, *arms, "--yes")
    rows = json.loads(bve("report", "--json").out)
    assert {(row["corpus"], row["mode"], row["observable"]["correct"]) for row in rows} == {
        (name, mode, 18) for name in CORPORA for mode in ("direct", "cot")
    }
    assert not re.search(r"(?i)\bship|a/b|\btrap|mechanism", " ".join([*prompts, bve("report").out]))
