from random import Random

import pytest

from bve_core.analysis.filters import Filters
from bve_core.analysis.reruns import Selection, case_hashes, sources
from bve_core.runner.rerun import mode_choices
from bve_core.store.cases import stored_cases
from bve_core.store.database import Database
from bve_core.studies.tasks.prompts import READY
from support.corpus import write_lines
from support.tables import numbered, scores, stored, sums

pytestmark = pytest.mark.slow


@pytest.fixture
def take(bve, tmp_path):
    def run(mode, rows, *flags, code=0):
        path = write_lines(tmp_path / f"{mode}.jsonl", rows)
        return bve("import", path, "--corpus", "c", "--model", "m", "--mode", mode, *flags, code=code).err

    return run


@pytest.fixture
def paired(bve):
    def read():
        [row] = bve("compare", "--a", "a", "--b", "b", "--json").json()
        return row["n"], row["fixed"], row["broken"], row["left_out"]

    return read


def reworded(rows):
    return [row | {"question": f"Think. {row['question']}"} for row in rows]


FIRST, SECOND = sums("++--+-"), sums("+-+++-")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (FIRST, reworded(SECOND)),
        (FIRST, SECOND[::-1]),
        (numbered(FIRST), reworded(numbered(SECOND))[::-1]),
        (numbered(FIRST), numbered(SECOND[::-1])),
        (numbered(FIRST), SECOND[::-1]),
        (FIRST, numbered(reworded(SECOND))),
    ],
)
def test_rows_pair_by_id_question_or_place(take, paired, first, second):
    take("a", first)
    take("b", second)
    assert paired() == (6, 2, 1, 0)


def test_modes_in_one_file_pair_too(bve, tmp_path, paired):
    rows = [row | {"mode": "a"} for row in FIRST] + [row | {"mode": "b"} for row in reworded(SECOND)]
    bve("import", write_lines(tmp_path / "t.jsonl", rows))
    assert paired() == (6, 2, 1, 0)
    assert sum("Think." in row["request"] for row in Database().rows("SELECT request FROM prompts")) == 6


def test_an_inserted_row_shifts_no_other(take, paired):
    take("a", FIRST)
    take("b", [{"question": "What is 0 * 5?", "target": 0, "output": "0"}, *SECOND])
    assert paired() == (6, 2, 1, 1)


def test_a_question_that_comes_twice_is_two_cases(take, paired):
    take("a", FIRST + FIRST[:1])
    take("b", SECOND + FIRST[:1])
    assert paired() == (7, 2, 1, 0)


def test_each_file_keeps_its_own_expected_answer(take, paired, bve):
    take("a", numbered(FIRST))
    second = numbered(SECOND)
    second[5]["target"] = -1
    assert "not paired: 5." in take("b", second)
    assert scores(bve) == {("m", "a"): (3, 6), ("m", "b"): (5, 6)}
    assert paired() == (5, 2, 1, 2)


def test_other_cases_are_refused_even_where_most_agree_by_chance(take):
    def mail(word, spam):
        return [{"text": f"{word} {n}", "label": n in spam, "output": "false"} for n in range(60)]

    take("a", mail("Offer", {1, 2, 3, 4}))
    assert "not the corpus's cases: 8 of 60" in take("b", mail("Lunch", {11, 12, 13, 14}), code=2)


def test_a_later_file_is_read_as_its_corpus_is(take):
    pets = [
        {"id": n, "text": f"Pet {n}", "label": x, "output": "cat"} for n, x in enumerate(["cat", "dog"] * 3)
    ]
    take("a", pets)
    take("b", pets[1:2])
    take("c", [pets[0] | {"id": 9, "text": "Another", "label": "fish", "output": "fish"}])
    assert {("b", "cat", False), ("c", "fish", True)} < set(stored("mode, verdict, correct"))


def test_rows_find_their_cases_in_a_table(bve, tmp_path):
    table = tmp_path / "sums.csv"
    table.write_text("question,answer\n" + "".join(f"{r['question']},{r['target']}\n" for r in FIRST))
    rows = [*SECOND[:0:-1], SECOND[0] | {"target": 1}]
    said = bve("import", write_lines(tmp_path / "t.jsonl", rows), "--cases", table, "--model", "m").err
    assert "whose own are used: case-00001." in said
    assert scores(bve) == {("m", "default"): (4, 6)}


def test_shuffled_options_are_read_against_their_own_file(take):
    def rows(options, reply):
        return [
            {"id": n, "question": f"q{n}", "options": options, "answer": "B", "output": reply}
            for n in range(3)
        ]

    take("a", rows(["cat", "dog", "cow"], "dog"))
    assert "options in another order" in take("b", rows(["cow", "cat", "dog"], "cat"))
    assert Database().rows("SELECT count_if(correct) AS n FROM trials") == [{"n": 6}]


def test_numbers_after_a_file_of_zeros_and_ones_are_numbers(take):
    def rows(answers):
        return [{"id": a, "question": f"q{a}", "answer": a, "output": f"It makes ${a:,}."} for a in answers]

    take("a", rows([1, 0]))
    assert "Answer kind: number" in take("b", rows([1, 0, 12, 1500, 7]))
    assert Database().rows("SELECT count_if(correct) AS n FROM trials WHERE mode = 'b'") == [{"n": 5}]


def test_a_rerun_never_asks_under_the_name_of_another_tools_prompt(take):
    take("cot", FIRST)
    db, selection = Database(), Selection(Filters())
    [source] = sources(db, selection)
    [case] = stored_cases(db, case_hashes(db, selection, source, 1))
    offered = mode_choices(source, case, db.results)
    assert list(offered) == list(READY) and "step by step" in offered["cot"].settings["instructions"]


def comments(numbers, labels, *, with_ids, template="Comment {}"):
    rows = [
        {"text": template.format(f"w{n}a w{n}b"), "label": label, "output": "fine"}
        for n, label in zip(numbers, labels, strict=True)
    ]
    return numbered(rows) if with_ids else rows


LINED_UP = ["toxic"] * 4 + ["fine"] * 4


@pytest.mark.parametrize("with_ids", [False, True])
@pytest.mark.parametrize("labels", [LINED_UP, LINED_UP[::-1]])
@pytest.mark.parametrize("order", ["a1 b2 a2 b1", "a1 b1 b2 a2", "b2 a2 a1 b1"])
def test_halves_pair_by_their_questions_in_any_order(take, bve, paired, with_ids, labels, order):
    halves = {
        "1": comments(range(8), LINED_UP, with_ids=with_ids),
        "2": comments(range(8, 16), labels, with_ids=with_ids),
    }
    for mode, half in order.split():
        take(mode, halves[half], "--again")
    assert "already stored" in take("b", halves["2"])
    assert scores(bve) == {("m", "a"): (8, 16), ("m", "b"): (8, 16)}
    assert paired() == (16, 0, 0, 0)


@pytest.mark.parametrize("with_ids", [False, True])
@pytest.mark.parametrize(
    ("template", "shared"), [("Comment {}", 2), ("Comment {}", 7), ("Judge: {}. Go.", 6)]
)
def test_only_the_questions_in_common_are_paired(take, paired, with_ids, template, shared):
    numbers = [*range(shared), *range(20, 28 - shared)]
    first = comments(range(8), LINED_UP, with_ids=with_ids)
    take("a", first)
    take("b", comments(numbers, LINED_UP, with_ids=with_ids, template=template))
    assert paired() == (shared, 0, 0, 2 * (8 - shared))


def test_formulas_of_the_same_few_symbols_are_told_apart(take, paired):
    def formulas(seed, template):
        terms = (Random(f"{seed} {n}").choices("123456789", k=12) for n in range(20))
        return [{"question": template.format(" + ".join(t)), "label": "big", "output": "big"} for t in terms]

    take("a", formulas(1, "Is {} big?"), "--answer", "text")
    take("b", formulas(1, "Think: {}. How large?"))
    take("c", formulas(2, "Is {} big?"))
    assert paired()[0] == 20
    assert len(set(stored("case_hash"))) == 40


def test_a_translation_pairs_by_id_once_its_question_is_left_out(take, paired, bve, tmp_path):
    first, second = (comments(range(n, n + 8), LINED_UP, with_ids=True) for n in (0, 8))
    table = write_lines(tmp_path / "t.jsonl", [{k: row[k] for k in ("id", "text", "label")} for row in first])
    assert "line 1: the case '0' asks another" in take("b", second, "--cases", table, code=2)
    take("a", first)
    take("b", second, "--map", "input=")
    assert paired() == (8, 0, 0, 0)


def deeds(start, stop, template="{}"):
    asked = [
        f'Is it plausible? "{who} {deed}."'
        for who in ("Ann Lee", "Bo Kim", "Cy Orr", "Di Fox", "Ed Yu", "Flo Ray")
        for deed in ("scored a goal", "hit a home run", "made a dunk", "won the set")
    ]
    rows = [
        {
            "question": template.format(text),
            "target": "no" if n % 2 else "yes",
            "output": "no" if n % 3 else "yes",
        }
        for n, text in enumerate(asked)
    ]
    return numbered(rows[start:stop])


@pytest.mark.parametrize("template", ["{}", "Hot?\nyes\n\nNow this.\n\n{} Think step by step."])
@pytest.mark.parametrize("order", ["ab", "ba"])
def test_a_question_under_another_id_wins_over_the_ids(take, paired, template, order):
    for mode in order:
        take(mode, deeds(0, 12) if mode == "a" else deeds(8, 20, template))
    assert paired() == (4, 0, 0, 16)


def test_questions_of_the_same_few_parts_are_no_rewording(take):
    take("a", deeds(0, 12))
    take("b", deeds(12, 24))
    assert len(set(stored("case_hash"))) == 24
