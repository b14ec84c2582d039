import csv
import io
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from bve_core.errors import InputError
from bve_core.inputs import json_stream
from bve_core.inputs.number_formats import formatted
from bve_core.inputs.tables import read_table


def read(path, limit_mb=5):
    table = read_table(path, lambda names: bool({"label", "target"} & set(names)), "a label", limit_mb)
    first, *others = table.columns
    return [(row[first], *(row[name] for name in others)) for _, row in table.texts(others, [first])]


@pytest.fixture
def rows_of(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text)
        return read(tmp_path / name)

    return write


@pytest.mark.parametrize(
    "texts",
    [
        ['"Best film ever, they said', "Dull.", 'and so it ends."', "Fine."],
        ['"Brilliant" is the wrong word', '"Quoted"'],
        ['"Never closed', "Fine."],
    ],
)
def test_a_quote_in_a_plain_tsv_is_a_quote(rows_of, texts):
    found = rows_of("t.tsv", "text\tlabel\n" + "".join(f"{text}\tx\n" for text in texts))
    assert found == [(text, "x") for text in texts]


@pytest.mark.parametrize("order", [1, -1])
def test_a_tsv_from_a_spreadsheet_is_unquoted(tmp_path, order):
    rows = [["text", "label"], ['He said "no"', "x"], ["if a:\n\treturn", "y"], ["two\nlines", "z"]]
    with (tmp_path / "t.tsv").open("w", newline="") as file:
        csv.writer(file, delimiter="\t").writerows(row[::order] for row in rows)
    assert read(tmp_path / "t.tsv") == [tuple(row[::order]) for row in rows[1:]]


@pytest.mark.parametrize("header", ["text,label", "review,label"])
def test_remarks_above_the_header_are_not_the_header(rows_of, header):
    assert rows_of("t.csv", f"Target,Q3 tickets\nOwner,Data team\n{header}\na,x\n") == [("a", "x")]


def test_a_label_that_is_spelled_like_a_column_is_data(rows_of):
    assert rows_of("t.csv", "word,label\ntext,target\nb,target\n") == [("text", "target"), ("b", "target")]
    with pytest.raises(InputError, match="line 1: this row and line 2"):
        rows_of("t.csv", "Target,sales\nreview,label\na,x\n")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", 'text,label\n    x = 1,a\n"\n\tx = 1 ",b\nx = 1,c\n'),
        ("t.tsv", 'text\tlabel\n    x = 1\ta\n"\tx = 1"\tb\nx = 1\tc\n'),
        (
            "t.json",
            json.dumps(
                [{"text": f"{i}x = 1", "label": x} for i, x in zip(("    ", "\t", ""), "abc", strict=True)]
            ),
        ),
    ],
)
def test_inputs_keep_their_indentation(rows_of, name, text):
    assert rows_of(name, text) == [("    x = 1", "a"), ("\tx = 1", "b"), ("x = 1", "c")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", 'text, label\n"    x = 1", a\n x = 1, b\n'),
        ("t.csv", 'text, label\n "    x = 1", "a"\n x = 1, "b"\n'),
        ("t.csv", "text, label\n    x = 1, a\nx = 1, b\n"),
        ("t.csv", 'text,label\n"     x = 1 ", a \n x = 1 , b \n'),
        ("t.tsv", 'text\t label\n"    x = 1"\t a\n x = 1\t b\n'),
        ("t.jsonl", '{"text": "    x = 1", "label": " a"}\n{"text": "x = 1", "label": " b"}\n'),
    ],
)
def test_indentation_is_kept_among_padded_cells(rows_of, name, text):
    assert rows_of(name, text) == [("    x = 1", "a"), ("x = 1", "b")]


def test_padding_is_no_indentation(rows_of):
    assert rows_of("t.csv", 'text, label\n a, x\n "b, c", y\n') == [("a", "x"), ("b, c", "y")]


@pytest.mark.parametrize(
    ("value", "form", "shown"),
    [
        (12, r"0\%", "12%"),
        (12, '0"%"', "12%"),
        (0.125, "0.0%_)", "12.5%"),
        (0.12, "0.0%", "12.0%"),
        (0.126, "0%", "12.6%"),
        (1234.5, '"$"#,##0.00', "$1,234.50"),
        (-3, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "-$3.00"),
        (3.5, "#,##0.00\\ [$€-407]", "3.50 €"),
        (1000, '0 "kg"', "1000 kg"),
        (42, "00000", "00042"),
        (1234.5678, "#,##0.00", "1234.5678"),
        (1500, '#,##0,"k"', "1500"),
        (0.75, "# ?/?", "0.75"),
        (1e-7, "General", "1e-07"),
    ],
)
def test_a_number_keeps_its_form_and_its_digits(value, form, shown):
    assert formatted(value, form) == shown


def test_an_error_cell_is_refused_where_it_is_used(tmp_path):
    book = Workbook()
    for row in (["text", "label", "spare"], ["a", "x", "#REF!"], ["b", "#N/A"]):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    rows = read_table(tmp_path / "t.xlsx", lambda names: "label" in names, "", 5).texts(["text", "label"])
    assert next(rows) == (2, {"text": "a", "label": "x"})
    with pytest.raises(InputError, match="line 3: B3 holds the error #N/A"):
        next(rows)


ROWS = [{"text": "a", "label": 1}, {"text": "b", "label": False}]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(ROWS, indent=1),
        json.dumps({"about": "x", "authors": [{"name": "n"}], "rows": ROWS, "count": 2}),
        "\n".join(json.dumps(row, indent=1) for row in ROWS),
    ],
)
def test_rows_are_found_in_any_json(rows_of, text):
    assert rows_of("t.json", text) == [("a", "1"), ("b", "false")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"text": "a", "label": 1}\n{"text": "b"\n{"text": "c", "label": 1}\n', "line 2: not valid JSON"),
        ('[\n{"text": "a", "label": 1},\n{"text": b}\n]', r"line 3: .*column 10"),
        ('{"rows": [\n{"text": "a", "label": 1}', "line 2: .*cut short"),
        ('[{"text": "a", "label": 1},\n"b"]', "line 2: expected one JSON object"),
        (json.dumps({"train": ROWS, "test": ROWS}), "both 'train' and 'test'"),
        ('[{"label": ' + "[" * 600 + "]" * 600 + "}]", "nested too deeply"),
    ],
)
def test_broken_json_is_refused_at_its_line(rows_of, text, message):
    with pytest.raises(InputError, match=message):
        rows_of("t.json", text)


@pytest.mark.slow
@given(st.lists(st.floats(allow_nan=False) | st.integers() | st.text()), st.integers(1, 9))
def test_no_value_is_cut_at_the_end_of_a_chunk(values, chunk):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_stream, "_CHUNK", chunk)
        found = list(json_stream.JsonStream(io.StringIO(json.dumps(values, indent=0)), None).items())
    assert found == list(enumerate(values, start=2))


def test_a_zip_holds_one_table_within_the_limit(tmp_path):
    def zipped(**members):
        with zipfile.ZipFile(tmp_path / "t.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in {"__MACOSX/d/._t.csv": "\0", "README.md": "", **members}.items():
                archive.writestr(name, text)
        return tmp_path / "t.zip"

    assert read(zipped(**{"d/t.csv": "text,label\na,x\n"})) == [("a", "x")]
    with pytest.raises(InputError, match=r"several tables \(a.csv, b.json\)"):
        read(zipped(**{"a.csv": "", "b.json": ""}))
    with pytest.raises(InputError, match="unpacks to more than the limit of 1 MB"):
        read(zipped(**{"a.csv": "a" * 1_000_001}), 1)
    (tmp_path / "t.zip").write_bytes(zipped(**{"a.csv": "a"}).read_bytes()[:60])
    with pytest.raises(InputError, match="cannot be unpacked"):
        read(tmp_path / "t.zip")


def test_a_legacy_code_page_is_refused_at_its_line(tmp_path):
    (tmp_path / "t.csv").write_bytes(b"text,label\n" + b"a,x\n" * 9000 + "café,y\n".encode("cp1252"))
    with pytest.raises(InputError, match="line 9002: the text is not UTF-8"):
        read(tmp_path / "t.csv")
