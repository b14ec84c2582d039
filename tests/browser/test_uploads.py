import json

from playwright.sync_api import expect

from bve_core.store.results import Results
from support.app import choose, serve, settle, visit

SUMS = "question,target,output\nWhat is 17 * 3?,51,51\nWhat is 12 * 12?,144,124\nWhat is 91 / 7?,13,13\n"
ZONE = "Drop a file of answers"


def drop(tab, name, contents, zone=0):
    file = {"name": name, "mimeType": "text/plain", "buffer": contents.encode()}
    tab.get_by_test_id("stMain").locator("input[type=file]").nth(zone).set_input_files(file)


def add_another(tab, name, contents):
    settle(tab)
    tab.get_by_role("link", name="Add your answers").click()
    expect(tab.get_by_test_id("stMain")).to_contain_text("you are asked for it")
    settle(tab)
    drop(tab, name, contents)


def send(tab, **flags):
    for flag, value in flags.items():
        tab.get_by_test_id("stForm").get_by_label(flag.title(), exact=True).fill(value)
    tab.get_by_role("button", name="Import", exact=True).click()


def asked_for(tab):
    settle(tab)
    return tab.get_by_test_id("stForm").locator('[data-testid="stWidgetLabel"]:visible').all_inner_texts()


def test_a_dropped_file_is_scored_once_what_it_lacks_is_given(tab, bve, results):
    def correct():
        return [row["observable"]["correct"] for row in bve("report", "--json", "--corpus", "sums").json()]

    with serve(results) as app:
        main = visit(tab, f"{app}/")
        drop(tab, "sums.csv", SUMS)
        expect(main).to_contain_text(
            "Nothing was added. sums.csv: names no model and no mode; give “Model” and “Mode”"
        )
        assert asked_for(tab) == ["Model", "Mode", "Corpus"]
        send(tab, model="mine", mode="direct")
        expect(main).to_contain_text("to the corpus sums: 3 trials = 3 answered")
        assert "corpus=sums" in tab.url and correct() == [2]

        add_another(tab, "sums.csv", SUMS.replace("124", "144"))
        send(tab, model="mine", mode="direct")
        expect(main).to_contain_text("already holds answers of mine")
        settle(tab)
        choose(tab, "How it stands to the earlier import", "Correction: it corrects that import")
        send(tab)
        expect(main).to_contain_text("to the corpus sums")
        assert correct() == [3]

        add_another(tab, "replies.csv", "id,model,mode,output\na,mine,cot,10\nb,mine,cot,21\n")
        expect(main).to_contain_text("no column holds the expected answers")
        settle(tab)
        drop(tab, "quiz.csv", "id,question,expected\na,One?,10\nb,Two?,20\nc,Three?,30\n", zone=1)
        expect(main).to_contain_text("quiz.csv")
        settle(tab)
        send(tab)
        expect(main).to_contain_text("to the corpus quiz: 2 trials")

        journal = Results.default().journal_paths()[0].read_text()
        add_another(tab, "mailed.jsonl", journal)
        expect(main).to_contain_text("already here")
        header, rest = journal.split("\n", 1)
        theirs = json.loads(header)["run"] | {"id": "theirs", "name": "theirs", "rerun": True, "replaces": []}
        headline = bve("report", "--json").json()
        drop(tab, "mailed.jsonl", json.dumps({"format": 1, "run": theirs}) + "\n" + rest)
        expect(main).to_contain_text("It is a rerun, so it enters no figure")
        settle(tab)
        assert "show=theirs" in tab.url and bve("report", "--json").json() == headline


def test_a_read_only_app_takes_no_file_and_changes_no_run(tab, bve, results, corpus):
    bve("run", "--cases", corpus, "--model", "rule/threshold", "--mode", "free", "--name", "first")
    with serve(results, "--read-only") as app:
        main = visit(tab, f"{app}/Runs?add=1")
        expect(tab.get_by_test_id("stSidebar")).to_contain_text("Read-only")
        expect(main).not_to_contain_text(ZONE)
        main.get_by_role("link", name="first").click()
        expect(main).to_contain_text("What became of each planned trial")
        for control in ("Rerun", "Archive", "+ Add your answers"):
            expect(tab.get_by_text(control, exact=True)).to_have_count(0)
