import json
import re
from itertools import cycle

import pytest

import bve_core
from bve_core.analysis.trials import load_trial
from bve_core.errors import InputError
from bve_core.records import Settings
from bve_core.registry import procedure_for, report_for
from bve_core.runner.modes import available_modes
from bve_core.runner.plan import load_cases
from bve_core.runner.saved_modes import edited_mode, save_mode
from bve_core.runner.trial import first_request
from bve_core.store.database import Database
from bve_core.store.results import Results
from support.server import Scripted

SUMS = "question,expected\nWhat is 2+2?,4\nWhat is 3+4?,7\n"
SOLVED = (
    "question,answer,reasoning\nWhat is 1+1?,2,One and one.\n WHAT is 2 + 2,4,Two twos.\nWhat is 5+5?,10,\n"
)
LETTERED = 'question,options,expected\nWhich is red?,"[""sky"", ""blood""]",B\n'


@pytest.fixture
def task(tmp_path):
    def write(toml, cases=SUMS, solved=SOLVED):
        for name, text in {"cases.csv": cases, "task.toml": toml, "solved.csv": solved}.items():
            (tmp_path / name).write_text(text)
        return tmp_path / "cases.csv"

    return write


@pytest.fixture
def prompts(bve, task):
    def show(toml, *tables, mode="m"):
        return [
            line["prompt"] for line in bve("prompts", "--cases", task(toml, *tables), "--mode", mode).lines()
        ]

    return show


@pytest.fixture
def ask(bve, server):
    def run(cases, *modes, flags=(), provider="openai", code=0):
        where = ["--model", f"{provider}/scripted", "--base-url", server.url(provider), "--concurrency", 1]
        return bve(
            "run", "--cases", cases, *(f"--mode={mode}" for mode in modes), *where, "--yes", *flags, code=code
        )

    return run


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_what_the_mode_says_is_what_is_sent(bve, task, server, ask, provider):
    cases = task(
        '[modes.m]\nsystem = "Be exact."\ntemplate = " Q: {Question}\\n"\nparams = { top_p = 0.9 }',
        'question,expected\n"Is {question} $1 or \\1 {examples}?",4\n',
    )
    ask(cases, "m", provider=provider)
    [request], sent = server.requests, " Q: Is {question} $1 or \\1 {examples}?\n"
    assert (request.prompt, request.body["top_p"]) == (f"Be exact.\n{sent}", 0.9)
    [line] = bve("prompts", "--cases", cases, "--mode", "m").lines()
    assert (line["system"], line["messages"][0]["content"], line["params"]) == (
        "Be exact.",
        sent,
        {"top_p": 0.9},
    )


def test_other_braces_are_text(prompts):
    template = r"""'{question} {"answer": {"n": 1}} \boxed{answer} x^{2} {{name}} {}'"""
    assert (
        prompts(f"[modes.m]\ntemplate = {template}")[0]
        == r'What is 2+2? {"answer": {"n": 1}} \boxed{answer} x^{2} {name} {}'
    )


@pytest.mark.parametrize(
    ("mode", "said"),
    [
        ('template = "{question} {Expected}"', "the expected column"),
        ('template = "{question} {nosuch}"', "{nosuch}, which is no column"),
        ('template = "{{question}}"', "shows nothing of the case"),
        ('template = ""', "shows nothing of the case"),
        ('template = "{question}"\ninstructions = "x"', "the whole prompt"),
        ('template = "{examples}{question}"', "names no table"),
        ('template = "{question}"\nexamples = "solved.csv"', "would not be shown"),
        ('examples = "solved.csv"\nshots = 4', "its table holds 3"),
        ("vote = true", "vote"),
        ("temperature = 0.7", "params = { temperature"),
        (r'template = "{question} \boxed{}"', "single quotes"),
        ('examples = "nosuch.csv"', "nosuch.csv"),
        ('examples = "solved.csv"\nexample = "{question} {steps}"', "need a column 'steps'"),
        ("shots = 2", "need a table"),
        ('effort = "lots"', "effort"),
        ("vote = 0", "vote"),
        ('base = "nosuch"', "`base` is one of"),
        ('params = { model = "other" }', "model"),
    ],
)
def test_a_mode_that_cannot_be_meant_is_refused(bve, task, mode, said):
    assert said in " ".join(
        bve("prompts", "--cases", task(f"[modes.m]\n{mode}"), "--mode", "m", code=2).err.split()
    )


def test_an_example_never_shows_the_case_and_another_stands_in(prompts):
    first, second = prompts(
        '[modes.m]\ntemplate = "Add.\\n{examples}\\nQ: {question}\\nGo."\nexamples = "solved.csv"\nshots = 2'
    )
    one = "Add.\nQ: What is 1+1?\nOne and one.\nAnswer: 2\n\n"
    assert first == f"{one}Q: What is 5+5?\nAnswer: 10\n\nQ: What is 2+2?\nGo."
    assert "Two twos." in second
    assert "5+5" not in second


def test_the_cases_can_be_their_own_examples(prompts):
    toml = '[modes.m]\nbase = "direct"\nexamples = "cases.csv"\nexample = "{question} = {expected}"'
    assert [re.findall(r".+ = \d", prompt) for prompt in prompts(toml)] == [
        ["What is 3+4? = 7"],
        ["What is 2+2? = 4"],
    ]


def test_shuffled_options_do_not_hide_that_an_example_is_the_case(prompts):
    solved = "question,choices,answer\nWhich is red?,blood | grass,blood\nWhich is red?,snow | ruby,ruby\n"
    [prompt] = prompts(
        '[modes.m]\ntemplate = "{examples}{question}\\n{options}"\nexamples = "solved.csv"', LETTERED, solved
    )
    assert prompt == "Which is red?\n(A) snow\n(B) ruby\nAnswer: B\nWhich is red?\n(A) sky\n(B) blood"


def test_a_direct_mode_shows_no_working(prompts):
    assert "One and one" not in prompts('[modes.direct]\nexamples = "solved.csv"', mode="direct")[0]
    assert "One and one" in prompts('[modes.cot]\nexamples = "solved.csv"', mode="cot")[0]


def test_a_folder_may_hold_the_examples_beside_a_table_of_any_name(bve, task, tmp_path):
    task('[modes.m]\nexamples = "solved.csv"').rename(tmp_path / "sums.csv")
    assert len(bve("prompts", "--cases", tmp_path, "--mode", "m").lines()) == 2


@pytest.mark.slow
def test_a_template_may_show_a_further_column_without_disturbing_other_modes(bve, task, server, ask):
    table, inputs = "question,hint,expected\nWhat is 2+2?,even,4\n", '[columns]\ninputs = ["question"]\n'
    server.script = lambda request: "Answer: 4" if "even" in request.prompt else "Answer: 5"
    ask(task(inputs, table), "direct")
    hinted = inputs + '[modes.m]\ntemplate = "{question} {hint}"'
    ask(task(hinted, table), "m")
    [row] = bve("compare", "--json").json()
    assert (row["n"], row["difference"]) == (1, 1)
    assert "withdrawn" in ask(task(hinted, table.replace("even", "odd")), "m").err


def test_templates_settle_which_columns_are_inputs_but_not_for_other_modes(bve, task, prompts):
    table, toml = (
        "question,hint,notes,expected\nWhat is 2+2?,even,it is 4,4\n",
        '[modes.m]\ntemplate = "{question} {hint}"',
    )
    assert prompts(toml, table) == ["What is 2+2? even"]
    assert "Unknown mode" in bve("prompts", "--cases", task(toml, table), "--mode", "direct", code=2).err


@pytest.mark.parametrize("cases", [SUMS, LETTERED, "text,label\nWin!,spam\nLunch?,ham\n"])
def test_the_ready_modes_differ_only_in_how_they_ask(prompts, cases):
    names = ("direct", "cot", "json-answer-first", "json-answer-last")
    direct, cot, first, last = (
        prompts('[modes.m]\ninstructions = "x"', cases, mode=name)[0] for name in names
    )
    assert "JSON" not in direct + cot
    assert len({prompt.rpartition("\n\n")[0] for prompt in (cot, first, last)}) == 1
    assert [list(json.loads(prompt.splitlines()[-1])) for prompt in (first, last)] == [
        ["answer", "reasoning"],
        ["reasoning", "answer"],
    ]


def test_an_imported_cot_is_not_taken_for_the_ready_mode(bve, task, tmp_path):
    cases = task("", "id,text,label\na,Win!,spam\nb,Lunch?,ham\n")
    (answers := tmp_path / "answers.csv").write_text("id,reply\na,spam\nb,ham\n")
    bve("import", answers, "--cases", cases, "--model", "m", "--mode", "CoT")
    [arm] = Results.default().own_journals()[0].run.arms
    assert (arm.mode.name, arm.mode.settings.get("imported_table")) == ("CoT", True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("replies", "verdict", "status", "shown", "count"),
    [
        (["Answer: 5", "So.\nAnswer: 4.0", "Answer: 4"], "4", "answered", 1, "2 of 3"),
        (
            ["No idea.", "Answer: 5", "Answer: 4"],
            "5",
            "answered",
            1,
            "1 of 3, a tie that goes to the earliest",
        ),
        (
            ["No idea.", Scripted("So", "truncated"), Scripted("And", "truncated")],
            None,
            "truncated",
            1,
            "0 of 3",
        ),
    ],
)
def test_a_vote_is_one_trial_and_each_reply_can_be_read(
    bve, task, server, ask, replies, verdict, status, shown, count
):
    script = cycle(replies)
    server.script = lambda request: next(script)
    assert "1 trial, 3 calls" in ask(task("[modes.cot]\nvote = 3"), "cot", flags=["--limit", 1]).err
    assert len({json.dumps(request.body) for request in server.requests}) == 1
    db = Database()
    trial = load_trial(db, f"{Results.default().own_journals()[0].run.id}:0")
    texts = [getattr(reply, "text", reply) for reply in replies]
    assert (trial.row["verdict"], trial.row["status"], trial.reply.text) == (verdict, status, texts[shown])
    report = report_for(trial.run.corpus)
    assert report.verdict(db, trial)[0].values["Vote"] == count
    assert list(report.more(db, trial, [])[0].build()[0].frame["Text"]) == texts
    assert list(bve_core.trials()["reply"]) == [texts[shown]]
    assert "0 changed" in bve("rescore").err


@pytest.mark.slow
def test_a_vote_is_answered_offline_in_two_rounds(bve, task, tmp_path):
    cases, answers = task("[modes.cot]\nvote = 3"), tmp_path / "answers.jsonl"

    def answer(lines, replies, *flags):
        rows = [line | {"model": "m", "reply": reply} for line, reply in zip(lines, replies, strict=False)]
        answers.write_text("\n".join(map(json.dumps, rows)))
        bve("import", answers, *flags)

    answer(
        bve("prompts", "--cases", cases, "--mode", "cot").lines(),
        ["Answer: 5"],
        "--cases",
        cases,
        "--name",
        "v",
    )
    rest = bve("prompts", "--run", "v").lines()
    for _ in range(2):
        answer(rest, ["Answer: 4"], "--run", "v")
    assert bve("report", "--json").json()[0]["pending"] == 1
    answer(rest, ["Answer: 4", "Answer: 4"], "--run", "v")
    assert bve("report", "--json").json()[0]["observable"]["correct"] == 1


def test_a_saved_mode_keeps_its_parts_and_follows_the_task(task, prompts, tmp_path):
    corpus, results = load_cases("verdicts", str(task('task = "Old."')), Settings()), Results.default()
    info, case, base = corpus.info, corpus.cases[0], available_modes(corpus.info, results)["cot"]
    parts = {"instructions": "Add.", "system": "Be exact.", "examples": tmp_path / "solved.csv", "shots": 1}
    save_mode(results, info, base, edited_mode(info, case, base, "mine", parts), [])
    save_mode(results, info, base, edited_mode(info, case, base, "bare", {"template": "{question}"}), [])
    prompt = prompts('task = "New."', mode="mine")[0]
    assert [part in prompt for part in ("Be exact.", "New.", "1+1", "Add.", "Old.")] == [True] * 4 + [False]
    assert prompts("", mode="bare")[0] == "What is 2+2?"
    with pytest.raises(InputError, match="no column"):
        edited_mode(info, case, base, "leak", {"template": "{question} {expected}"})


@pytest.mark.parametrize("source", ["quick", None])
def test_a_composed_mode_written_out_as_a_template_sends_the_same(task, source):
    toml = 'task = "Mind {this}."\n[modes.m]\nchecks = ["colour"]'
    corpus = load_cases("verdicts", source or str(task(toml, LETTERED)), Settings())
    study, case = procedure_for(corpus.info), corpus.cases[0]
    for base in available_modes(corpus.info, Results.default()).values():
        written = edited_mode(
            corpus.info, case, base, "t", {"template": study.editable(base, case.shown)["template"]}
        )
        assert len({first_request(study, case.shown, mode, Settings()).text for mode in (base, written)}) == 1


@pytest.mark.slow
def test_one_command_says_whether_json_hurts_and_leaves_no_mode_out(task, server, ask):
    cases = task(
        "[modes.voted]\nvote = 2", "question,expected\n" + "".join(f"What is {n}+0?,{n}\n" for n in range(12))
    )
    server.script = lambda request: (
        '{"answer": "99"}'
        if '"reasoning"' in request.prompt
        else f"Answer: {re.search('is ([0-9]+)', request.prompt)[1]}"
    )
    said = " ".join(ask(cases, "cot", "json-answer-last", "voted").err.split())
    assert re.search(r"json-answer-last hurts \S+ on \S+ 100% → 0%", said)
    assert "No clear difference between cot and voted" in said


def test_another_hint_does_not_make_an_example_another_case(prompts):
    toml = '[modes.m]\ntemplate = "{examples}{question} ({hint})"\nexamples = "solved.csv"'
    table = "question,hint,expected\nWhat is 6*7?,{},42\nWhat is 1+1?,easy,2\n"
    assert "42" not in prompts(toml, table.format("weeks"), table.format("sevens"))[0]


def test_a_template_shows_a_worked_solution_only_as_a_listed_input(bve, task, prompts):
    table, toml = "question,solution,answer\nQ1,so 11,11\n", '[modes.m]\ntemplate = "{question} {solution}"\n'
    assert "give the answer away" in bve("prompts", "--cases", task(toml, table), "--mode", "m", code=2).err
    assert prompts(toml + '[columns]\ninputs = ["question", "solution"]', table) == ["Q1 so 11"]


def test_working_above_an_examples_answer_is_shown(prompts):
    solved = 'question,answer\nTwice 9?,"9*2=18.\n#### 18"\n'
    assert (
        "9*2=18.\nAnswer: 18" in prompts('[modes.m]\nbase = "cot"\nexamples = "solved.csv"', SUMS, solved)[0]
    )


@pytest.mark.parametrize(
    ("mode", "error", "named", "calls"),
    [
        ('system = "S"', "System role not supported", "refuses the system prompt", 1),
        # Each is also tried without log-probabilities.
        ("params = { top_k = 5 }", "Invalid request", "perhaps for top_k in params", 20),
    ],
)
def test_a_mode_that_the_server_turns_down_stops_the_run(task, server, ask, mode, error, named, calls):
    server.script = lambda request: Scripted(error, status=400)
    assert named in ask(task(f"[modes.m]\n{mode}"), "m", flags=["--repeats", 20], code=2).err
    assert len(server.requests) == calls
