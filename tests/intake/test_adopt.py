import json

import pytest

from bve_core.analysis.arms import list_arms
from bve_core.analysis.filters import Filters
from bve_core.errors import InputError
from bve_core.intake.adopt import adopt_journal
from bve_core.records import Settings
from bve_core.runner.launch import Launch
from bve_core.runner.plan import load_cases, plan_run
from bve_core.store.database import Database
from bve_core.store.results import Results
from support.corpus import AB_MODES


@pytest.fixture
def lines(corpus, tmp_path):
    """A colleague's journal."""
    cases = load_cases("verdicts", str(corpus), Settings())
    plan = plan_run(cases, ["rule/threshold"], AB_MODES[:1], name="theirs")
    journal, _ = Launch(Results(tmp_path / "theirs")).start(plan)
    return [json.loads(line) for line in journal.path.read_text().splitlines()]


def written(lines, ending="\n"):
    return "".join(json.dumps(line) + ending for line in lines)


def adopt(data):
    return adopt_journal(Database(), data if isinstance(data, bytes) else data.encode(), "mail.jsonl")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n\r\n"), ("utf-16", "\r\n")]
)
def test_a_journal_gives_the_same_figures_here_and_is_taken_once(tmp_path, lines, encoding, ending):
    stored = adopt(written(lines, ending).encode(encoding)).path.read_bytes()
    with pytest.raises(InputError, match="already here, as 'theirs'"):
        adopt(written(lines[:-1]))
    assert [path.read_bytes() for path in Results.default().journal_paths()] == [stored]
    theirs = Database(Results(tmp_path / "theirs"))
    assert list_arms(Database(), Filters())[0].counts["answered"] == 4
    assert Database().rows("FROM trials ORDER BY trial") == theirs.rows("FROM trials ORDER BY trial")


@pytest.mark.parametrize(
    ("kind", "change", "said"),
    [
        ("run", {"id": "../../x"}, "line 1: the run's id"),
        ("run", {"name": "a\nb"}, "control characters"),
        ("run", {"created": "soon"}, "not a date"),
        ("run", {"planned": 5}, "after 4 of its 5"),
        ("run", {"planned": 10**12}, "2,000,000 trials"),
        ("run", {"corpus": {"name": "x", "study": "poems"}}, "Unknown study"),
        ("case", {"shown": {}}, "line 2: case_000 is not a case"),
        ("case", {"expected": "maybe"}, "not one of the corpus's labels"),
        ("trial", {"number": -1}, "line 6: trial -1 is outside"),
        ("trial", {"number": 1}, "line 7: trial 1 is planned twice"),
        ("trial", {"arm": 1}, "names arm 1"),
        ("trial", {"case": "unheard"}, "does not hold"),
        ("trial", {"repeat": 2**40}, "`repeat`"),
        ("trial", {"number": "first"}, "line 6: trial.number"),
        ("call", {"trial": 4}, "trial 4 is not in the plan"),
        ("call", {"cost": float("nan")}, "`cost`"),
        ("scored", {"trial": -1}, "trial -1 is not in the plan"),
        ("scored", {"score": {"status": "answered", "verdict": "maybe"}}, "verdict 'maybe'"),
        ("scored", {"score": {"status": "failed", "correct": True}}, "yet it is scored"),
    ],
)
def test_a_bad_line_refuses_the_whole_journal(lines, kind, change, said):
    next(line for line in lines if kind in line)[kind].update(change)
    with pytest.raises(InputError, match=rf"^mail\.jsonl.*{said}"):
        adopt(written(lines))
    assert Results.default().journal_paths() == []


def test_other_files_are_refused_with_the_cause(lines):
    for data, said in [
        ("", "not a BVE journal"),
        ('{"case_id": "a", "verdict": "ship"}', "not a BVE journal"),
        (b"PK\x03\x04\xff\xfe", "not UTF-8"),
        (written([lines[0] | {"format": 99}]), "Upgrade BVE"),
        (written(lines)[:-20], f"line {len(lines)}: .* cut short"),
        (written(lines[:7]), "plans 4 trials but lists 2"),
        (written(lines + lines), "second journal"),
    ]:
        with pytest.raises(InputError, match=said):
            adopt(data)
    assert Results.default().journal_paths() == []


def test_a_name_cannot_leave_the_folder_nor_a_hash_replace_a_case(lines, results):
    lines[0]["run"]["name"] = "../../theirs"
    assert adopt(written(lines)).path.parent == results / "runs"
    lines[0]["run"]["id"], lines[1]["case"]["expected"] = "other", "no_ship"
    with pytest.raises(InputError, match="hash of a different"):
        adopt(written(lines))
