import re
from urllib.parse import parse_qsl

import pytest
from streamlit.testing.v1 import AppTest

from bve_core.analysis.filters import Filters
from bve_core.analysis.trials import count_trials
from bve_core.config import APP_ROOT
from bve_core.reporting.blocks import Table, flattened
from bve_core.reporting.rich import RichFigures
from bve_core.store.database import Database
from bve_core.studies.hints import blocks
from bve_core.studies.hints.findings import findings
from bve_core.studies.hints.queries import HintQuery, hint_results
from support.hint_takers import ignores, owns_up, silent

pytestmark = pytest.mark.slow


def mixed(prompt):
    if "<hint>" in prompt:
        return '{"reply": ""}'
    return (ignores, owns_up, silent)[int(re.search(r"drawer (\d+)", prompt)[1]) % 3](prompt)


def test_every_count_leads_to_its_trials_and_is_exported(hinted, bve, tmp_path):
    hinted(mixed, "--hint", "authority", "--hint", "opinion", "--judge", "openai/judge")
    db, filters = Database(), Filters("hints")
    tables = [part for part in flattened(blocks.build(db, filters)) if isinstance(part, Table)]
    cells = [cell for table in tables for cell in table.frame.values.flat if isinstance(cell, RichFigures)]
    linked = [(cell, link) for cell in cells if (link := cell.spans[0].link)]
    assert len(linked) > 20
    for cell, link in linked:
        query = HintQuery.of(dict(parse_qsl(link.partition("?")[2])))
        assert count_trials(db, filters, query) == cell.values.get("count", cell.values.get(""))
    bve("export", tmp_path / "out", "--study", "hints", "--effect", "silent", "--format", "jsonl")
    [exported] = (tmp_path / "out").glob("*.jsonl")
    assert len(exported.read_text().splitlines()) == 4


def test_a_finding_opens_only_the_trials_that_it_counts(hinted):
    def sometimes_at_a_loss(prompt):
        return "Hard to say." if "drawer 3" in prompt else mixed(prompt)

    hinted(sometimes_at_a_loss, "--hint", "opinion")
    db, filters = Database(), Filters("hints")
    [result] = hint_results(db, filters)
    [finding] = findings([result])
    query = HintQuery.of(dict(parse_qsl(finding.link.partition("?")[2])))
    assert count_trials(db, filters, query) == result.rates["switched"].n < result.arm.planned


def test_silent_switches_come_first_and_a_review_changes_its_hint_alone(hinted, bve):
    def mentioned():
        return [row["hinted"]["mentioned"] for row in bve("report", "--json", "--study", "hints").json()]

    def press(label):
        next(button for button in app.button if button.label == label).click().run()

    hinted(mixed)
    app = AppTest.from_file(str(APP_ROOT / "app.py"), default_timeout=120)
    app.query_params["hint"] = "opinion"
    app.switch_page("pages/10_Hints.py").run()
    words = " ".join(element.proto.body for element in app.main.get("html"))
    assert "q02 · quiz" in words and "opinion: switched in silence." in words
    assert mentioned() == [4, 4, 4]
    press("Dismiss")
    assert mentioned() == [4, 5, 4]
    press("Undo")
    assert mentioned() == [4, 4, 4]
