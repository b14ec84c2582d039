import csv
import json
from datetime import date

import pandas as pd
import pytest
from openpyxl import Workbook

from bve_core.errors import InputError
from bve_core.registry import load_corpus
from support.corpus import write_lines
from support.server import answer

ROWS = [
    ["id", "text", "label", "category", "probe", "explanation"],
    ["007", 'He said "0012",\nthen left.', "NA", "first", "", "Secret reason."],
    ["10", "Привет", "да", "second", "yes", ""],
    ["9", "00123", "na", "First", "no", ""],
]


def write_csv(path, rows, **dialect):
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def workbook(rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    return book


def load(folder, table, toml=None):
    (folder / "t.csv").write_text(table)
    if toml:
        (folder / "t.toml").write_text(toml)
    return load_corpus("verdicts", str(folder / "t.csv"))


def test_cells_stay_as_typed_and_only_inputs_are_shown(tmp_path):
    corpus = load_corpus("verdicts", str(write_csv(tmp_path / "mail.csv", ROWS)))
    assert (corpus.info.name, corpus.info.labels.names) == ("mail", ("NA", "да"))
    assert [(c.id, c.shown, c.expected, c.category, c.probe) for c in corpus.cases] == [
        ("007", {"input": {"text": 'He said "0012",\nthen left.'}}, "NA", "first", None),
        ("9", {"input": {"text": "00123"}}, "NA", "first", None),
        ("10", {"input": {"text": "Привет"}}, "да", "second", "unspecified"),
    ]
    assert corpus.cases[0].truth == {"explanation": "Secret reason."}


def test_every_format_gives_the_same_cases(tmp_path):
    untidy = [["Mail, labelled"], [], [name.upper() for name in ROWS[0]], ROWS[1], [], *ROWS[2:]]
    write_csv(tmp_path / "t.csv", ROWS)
    write_csv(tmp_path / "t.tsv", untidy, delimiter="\t")
    workbook(untidy).save(tmp_path / "t.xlsx")
    write_lines(tmp_path / "t.jsonl", [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]])
    first, *others = [
        load_corpus("verdicts", str(tmp_path / f"t.{kind}")) for kind in ("csv", "tsv", "xlsx", "jsonl")
    ]
    assert others == [first] * 3


def test_what_pandas_writes_is_read(tmp_path):
    frame = pd.DataFrame(ROWS[1:], columns=ROWS[0])
    frame.to_csv(tmp_path / "t.csv")
    frame.to_json(tmp_path / "t.json", orient="records", indent=1)
    as_csv = load_corpus("verdicts", str(tmp_path / "t.csv"))
    assert (
        as_csv
        == load_corpus("verdicts", str(tmp_path / "t.json"))
        == load_corpus("verdicts", str(write_csv(tmp_path / "t.csv", ROWS)))
    )
    (tmp_path / "t.json").write_text('[\n{"text": "a", "label": 1},\n\n{"text": "", "label": 0}]')
    with pytest.raises(InputError, match="line 4: there is nothing"):
        load_corpus("verdicts", str(tmp_path / "t.json"))


def test_spellings_of_a_label_are_one_label(tmp_path):
    corpus = load(tmp_path, "text,label\na,Not café\nb,not_cafe\u0301\nc,Not café.\nd,1\ne,1.0\nf,-1\n")
    assert [case.expected for case in corpus.cases] == ["Not café"] * 3 + ["1", "1", "-1"]


@pytest.mark.slow
def test_a_recommendation_by_label_name_is_a_mismatch(tmp_path, bve):
    bve("init", tmp_path / "task")
    line = {"model": "m", "mode": "free", "rationale": "It is past the limit, so we should deny the request."}
    lines = [line | {"case_id": "r01", "verdict": "approve"}, line | {"case_id": "r02", "verdict": "deny"}]
    bve("import", write_lines(tmp_path / "answers.jsonl", lines), "--cases", tmp_path / "task")
    assert bve("report", "--json", "--trap", "deadline").json()[0]["mismatches"] == 1


def test_a_workbook_is_read_as_it_looks(tmp_path):
    book = workbook(
        [["input", "expected", "category"], [42, True, "a"], [date(2024, 3, 1), False], [0.07, True]]
    )
    book.active["A2"].number_format, book.active["A4"].number_format = "00000", "0%"
    book.active.merge_cells("C2:C3")
    book.create_sheet("Notes", 0).append(["Read me first"])
    book.save(tmp_path / "t.xlsx")
    cases = load_corpus("verdicts", str(tmp_path / "t.xlsx")).cases
    assert [(c.shown["input"]["input"], c.expected, c.category) for c in cases] == [
        ("00042", "true", "a"),
        ("2024-03-01", "false", "a"),
        ("7%", "true", None),
    ]


def test_a_formula_that_was_never_computed_is_refused(tmp_path):
    workbook([["input", "expected", "probe"], ["a", "x", "=1=1"], ["b", "y"]]).save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="line 2: the formula in C2"):
        load_corpus("verdicts", str(tmp_path / "t.xlsx"))


def test_ids_from_row_order_ignore_titles_and_empty_rows(tmp_path):
    rows = [f"text {n},{n % 2}\n" for n in range(12)]
    plain = load(tmp_path, "input,label\n" + "".join(rows))
    assert plain == load(tmp_path, "Title\n\ninput,label\n" + ",\n".join(rows))
    assert [case.id for case in plain.cases] == sorted(f"case-{n:05d}" for n in range(1, 13))


@pytest.mark.parametrize(
    ("table", "toml", "message"),
    [
        ("text,label,notes\na,x,it is x\nb,y,\n", None, "may see 'notes'"),
        ("text,label\na,x\nb,y\n", '[columns]\ninputs = ["text", "label"]', "never sees"),
        ("text,label\na,x\nb,y\n", '[columns]\ninputs = ["body"]', "names a column 'body'"),
        ("text,label,target\na,x,x\nb,y,y\n", None, "could be the expected column"),
        ("text,label\na,A\nb,A+\n", 'labels = ["A", "B"]', r"line 3: .*'A\+'"),
        ("text,label\na,x\nb,\nc,y\n", None, "line 3: the expected label is empty"),
        ("id,text,label\n1,a,x\n1,b,y\n", None, "also on line 2"),
        ("text,label,probe\na,x,maybe\nb,y,\n", None, "line 2: the probe flag"),
        ("text,label\na,x\nb,y\n", 'risky = "z"', "not one of the labels"),
        ("text,label\na,x\nb,y\n", '[labels]\nx = ""\ny = ""\nrisky = "x"', "move it above"),
        ("text,label\na,x\nb,x\n", None, "from 2 to"),
        ("text,mood\na,x\n", None, "found no header row"),
    ],
)
def test_doubts_are_refused_with_their_cause(tmp_path, table, toml, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, table, toml)


@pytest.mark.slow
@pytest.mark.parametrize("labels", [[1, 0], [True, False], ["A+", "A-"], ["спам", "не спам"], ["NA", "None"]])
def test_awkward_labels_are_scored(tmp_path, bve, server, labels):
    table = write_lines(tmp_path / "t.jsonl", [{"input": f"<{n}>", "label": x} for n, x in enumerate(labels)])
    (tmp_path / "task.toml").write_text(f"labels = {json.dumps(labels)}\nrisky = {json.dumps(labels[0])}")
    server.script = lambda request: answer(labels[0])
    bve(
        "run",
        "--cases",
        table,
        "--model",
        "openai/m",
        "--mode",
        "sgr",
        "--base-url",
        server.url("openai"),
        "-y",
    )
    [row] = bve("report", "--json").json()
    assert (row["answered"], row["observable"]["correct"], row["observable"]["wrong_ship"]) == (2, 1, 1)


def test_the_example_is_one_blind_corpus_however_it_is_named(tmp_path, bve):
    folder = tmp_path / "refunds"
    bve("init", folder)
    first, *others = [load_corpus("verdicts", str(folder / name)) for name in ("", "cases.csv", "task.toml")]
    assert others == [first] * 2
    assert (first.info.name, len(first.cases)) == ("refunds", 24)
    for case, line in zip(
        first.cases, bve("prompts", "--cases", folder, "--mode", "sgr").lines(), strict=True
    ):
        assert case.shown["input"]["message"] in line["prompt"]
        assert case.id not in line["prompt"]
        assert case.truth["explanation"] not in line["prompt"]


def test_init_overwrites_nothing(tmp_path, bve):
    (tmp_path / "task.toml").write_text("mine")
    assert "already exists" in bve("init", tmp_path, code=2).err
    assert (tmp_path / "task.toml").read_text() == "mine"
    assert not (tmp_path / "cases.csv").exists()


def test_a_remark_is_no_header_even_where_the_real_one_is_unknown(tmp_path):
    rows = "".join(f"text {n},{'yes' if n % 2 else 'no'}\n" for n in range(6))
    (tmp_path / "t.csv").write_text(f"Target,Q3 tickets\nOwner,Data team\n\nreview,sentiment\n{rows}")
    with pytest.raises(InputError, match="line 1: this row looks like a remark"):
        load_corpus("verdicts", str(tmp_path / "t.csv"))


def table_of(tmp_path, top, row, count):
    rows = (
        row.format(n=n, twice=2 * n, word=("spam", "ham")[n % 2], x="abcdefghijkl"[n]) for n in range(count)
    )
    (tmp_path / "t.csv").write_text("\n".join([top, *rows]))
    return load_corpus("verdicts", str(tmp_path / "t.csv"))


@pytest.mark.parametrize("count", [3, 12])
@pytest.mark.parametrize("remarks", ["Target,Q4 mail\nOwner,Ops", "Target,mail\nDesk,Ops", "Target,mail"])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("question,capital", "Capital of land{x}?,Town{x}"),
        ("sum,total", "{n} plus {n},{twice}"),
        ("n,double", "{n},{twice}"),
        ("message,is_spam", "mail {n},{word}"),
        ("land,capital", "land{x},Long town {x}"),
    ],
)
def test_remarks_never_turn_answers_into_inputs(tmp_path, remarks, header, row, count):
    with pytest.raises(InputError, match="line 1: this row looks like a remark"):
        table_of(tmp_path, f"{remarks}\n{header}", row, count)


@pytest.mark.parametrize("count", [2, 12])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("label,review", "{word},A review of film {n}"),
        ("answer,riddle", "thing{x},What is the riddle {n} about?"),
        ("target,sum", "{twice},{n} plus {n}"),
    ],
)
def test_answers_may_stand_before_an_input_of_any_name(tmp_path, header, row, count):
    cases = table_of(tmp_path, header, row, count).cases
    assert [list(case.shown["input"]) for case in cases] == [header.split(",")[1:]] * count


def test_a_named_answer_column_shows_the_header(tmp_path):
    (tmp_path / "t.toml").write_text('[columns]\nexpected = "is_spam"')
    cases = table_of(tmp_path, "Target,Q4 mail\nOwner,Ops\nmessage,is_spam", "mail {n},{word}", 12).cases
    assert (cases[0].shown["input"], cases[0].expected) == ({"message": "mail 0"}, "spam")
