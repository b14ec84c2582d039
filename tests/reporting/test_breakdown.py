import csv
import json

import pytest
from scipy.stats import binomtest

import bve_core
from support.corpus import write_lines

pytestmark = pytest.mark.slow

# By name: the cases that the second side fixes, breaks and leaves right.
PARTS = {"algebra": (12, 1, 3), "biology": (0, 6, 4), "chemistry": (2, 2, 6)}


def table(path, parts, side="mode", names=("direct", "cot")):
    lines = []
    for part, (fixed, broken, kept) in parts.items():
        for number, rights in enumerate([(0, 1)] * fixed + [(1, 0)] * broken + [(1, 1)] * kept):
            case = {
                "id": f"{part}{number}",
                "question": f"{part} {number}?",
                "expected": "7",
                "category": part,
            }
            lines += [
                case | {"model": "m", "mode": "direct", side: name, "reply": f"Answer: {7 if right else 8}"}
                for name, right in zip(names, rights, strict=True)
            ]
    return write_lines(path, lines)


def holm_by_hand():
    p = {name: binomtest(fixed, fixed + broken).pvalue for name, (fixed, broken, _) in PARTS.items()}
    assert p["algebra"] < p["biology"] < 0.05 < 2 * p["biology"]
    return pytest.approx([3 * p["algebra"], 2 * p["biology"], 1])


def read_csv(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_each_category_has_its_change_adjusted_across_categories(bve, tmp_path):
    lines = table(tmp_path / "exam.jsonl", PARTS | {"": (1, 0, 1)})
    bve("import", lines)
    rows = bve("compare", "--by", "category", "--json").json()
    assert [(row["category"], row["n"]) for row in rows] == [
        ("algebra", 16),
        ("biology", 10),
        ("chemistry", 10),
    ]
    assert [row["difference"] for row in rows] == pytest.approx([11 / 16, -0.6, 0])
    assert [row["p_holm"] for row in rows] == holm_by_hand()
    assert bve_core.compare(by="category").to_dict("records") == rows
    said = " ".join(bve("compare", "--by", "category").out.split())
    assert "cot does better than direct in 1 of 3 categories." in said
    assert "Left out: 2 cases without a category." in said
    assert bve_core.figure("compare", by="category").data[0].marker.symbol == (
        "circle-open",
        "circle-open",
        "circle",
    )
    bve("export", tmp_path / "out", "--view", "compare", "--format", "csv")
    exported = sorted(read_csv(tmp_path / "out/compare/categories.csv"), key=lambda row: row["Category"])
    assert [float(row["p after Holm"]) for row in exported] == holm_by_hand()


def test_cases_without_categories_cannot_be_broken_down(bve, tmp_path):
    bve("import", table(tmp_path / "exam.jsonl", {"": (1, 0, 1)}))
    assert "no category" in bve("compare", "--by", "category", code=2).err
    with pytest.raises(bve_core.InputError, match="not by 'colour'"):
        bve_core.compare(by="colour")


@pytest.mark.parametrize("side, names", [("mode", ("direct", "cot")), ("model", ("old", "new"))])
def test_many_tasks_make_one_table_and_one_plot_in_every_door(bve, tmp_path, side, names):
    for task, counts in PARTS.items():
        bve("import", table(tmp_path / f"{task}.jsonl", {task: counts}, side, names))
    a, b = names
    assert [row["p_holm"] for row in bve("compare", "--json").json()] == holm_by_hand()
    said = " ".join(bve("compare").out.split())
    assert f"{b} does better than {a} in 1 of 3 tasks." in said and "biology 10 100.0 40.0 −60.0" in said
    bve("export", tmp_path / "out", "--a", a, "--b", b, "--format", "csv,tex")
    rows = read_csv(tmp_path / "out/compare/tasks.csv")
    assert [(row["Task"], float(row[f"{b}, %"])) for row in rows] == list(
        zip(PARTS, (93.75, 40, 80), strict=True)
    )
    assert [float(row["p after Holm"]) for row in rows] == holm_by_hand()
    assert "chemistry" in (tmp_path / "out/compare/tasks.tex").read_text()
    figure = bve_core.figure("compare", a=a, b=b)
    assert figure.data[0].x == pytest.approx([68.75, -60, 0]) and "by task" in json.dumps(figure.to_dict())
