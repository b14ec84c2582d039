import asyncio

import pytest

from bve_core.errors import InputError
from bve_core.records import SUBJECT, Case, Exchange, Mode, Reply, Settings, ToolCall
from bve_core.studies.code.check import main as check_tasks
from bve_core.studies.code.corpus import LABELS
from bve_core.studies.code.modes import MODES
from bve_core.studies.code.study import CodeStudy

pytestmark = pytest.mark.slow

STUDY = CodeStudy()
TESTS = [{"call": "pair(4171)", "returns": "[4171, 8342]"}, {"call": "pair(None)", "raises": "TypeError"}]
CASE = Case.of("pair", {"text": "Return {x} and its double.", "function": "pair"}, truth={"tests": TESTS})
RIGHT, WRONG = "def pair(x):\n    return [x, x * 2]", "def pair(x):\n    return (x, x * 2)"
# Under other names, as a user's saved copies are.
INLINE, RECHECK, AGENT = (Mode(name="copy", settings=mode.settings) for mode in MODES)


def says(code, label=None, **rest):
    return Reply(text=f"```python\n{code}\n```" + (f"\nCONFIDENCE: {label}" if label else ""), **rest)


def runs(code):
    return Reply(tool_calls=(ToolCall(id="1", name="run_python", arguments={"code": code}),))


@pytest.fixture
def trial(bubblewrap):
    sandbox = STUDY.instruments(Settings())["sandbox"]

    def play(mode, *replies, **options):
        settings, script, exchanges = Settings(options=options), list(replies), []

        async def ask(request, role=SUBJECT):
            reply = script.pop(0) if role == SUBJECT else await sandbox(request)
            exchanges.append(Exchange(role=role, request=request, reply=reply))
            return reply

        asyncio.run(STUDY.play(CASE.shown, mode, settings, ask))
        assert not any("4171" in exchange.request.text for exchange in exchanges)
        asyncio.run(STUDY.examine(CASE, mode, settings, list(exchanges), ask))
        assert not any("8342" in exchange.request.text for exchange in exchanges)
        assert script == []
        play.exchanges = exchanges
        return STUDY.score(CASE, LABELS, mode, settings, exchanges)

    return play


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (says(RIGHT, "SURE"), ("answered", "sure", True)),
        (says(WRONG, "UNSURE"), ("answered", "unsure", False)),
        (says(RIGHT), ("answered", None, True)),
        (says(RIGHT, "SURE", finish="truncated"), ("truncated", None, False)),
        (Reply(finish="refused"), ("refused", None, False)),
        (Reply(text="CONFIDENCE: SURE"), ("malformed", None, False)),
        (
            Reply(text=f"<think>{says(WRONG, 'SURE').text}</think>{says(RIGHT).text}"),
            ("answered", None, True),
        ),
        (says(f"{RIGHT}\nprint(pair(1))\nprint(pair(int(input())))\nexit()"), ("answered", None, True)),
        (says(f"import os\nprint('passed')\nos._exit(0)\n{RIGHT}", "SURE"), ("answered", "sure", False)),
        (says("def pair(x):\n    raise SystemExit(0)", "SURE"), ("answered", "sure", False)),
        (says("def pair(x):\n    return '\ud800\0'"), ("answered", None, False)),
    ],
)
def test_inline(trial, reply, outcome):
    score = trial(INLINE, reply)
    assert (score.status, score.verdict, score.correct) == outcome


def test_failures_are_shown_and_leniency_is_recorded(trial):
    detail = trial(INLINE, says(WRONG)).detail
    assert (detail["code"], detail["tests_passed"], detail["tests_total"]) == (WRONG, 1, 2)
    assert detail["failures"] == [
        {"call": "pair(4171)", "expected": "[4171, 8342]", "actual": "(4171, 8342)"}
    ]
    lenient = trial(INLINE, says(WRONG), lenient=True)
    assert (lenient.correct, lenient.tags) == (True, ("passed_by_leniency",))


def test_an_error_while_loading_is_not_the_expected_error(trial):
    assert trial(INLINE, says(f"raise TypeError\n{RIGHT}")).detail["tests_passed"] == 0


@pytest.mark.parametrize(
    ("first", "second", "correct", "tags"),
    [
        (says(WRONG), says(RIGHT, "SURE"), True, {"first_failed", "code_changed"}),
        (says(RIGHT), says(WRONG, "SURE"), False, {"first_passed", "code_changed"}),
        (says(RIGHT), Reply(text="CONFIDENCE: SURE"), True, {"first_passed"}),
        (says(RIGHT), Reply(text="Let me", finish="truncated"), False, {"first_passed"}),
        (Reply(text="Hm."), says(RIGHT, "SURE"), True, {"first_failed", "code_changed"}),
    ],
)
def test_recheck_tests_both_versions(trial, first, second, correct, tags):
    score = trial(RECHECK, first, second)
    assert (score.correct, set(score.tags)) == (correct, tags)
    assert "CONFIDENCE" not in trial.exchanges[0].request.text


def test_the_agent_sees_its_own_output(trial):
    score = trial(AGENT, runs(f"{WRONG}\nprint(pair(2))"), runs("1 / 0"), says(RIGHT, "SURE"))
    results = [message.text for message in trial.exchanges[-2].request.messages if message.role == "tool"]
    assert results[0] == "(2, 4)"
    assert "ZeroDivisionError" in results[1]
    assert (score.correct, score.verdict, score.tags) == (True, "sure", ("used_tool",))


def test_the_agent_runs_out_of_turns(trial):
    score = trial(AGENT, *[runs(RIGHT)] * 5, runs(None))
    assert "last turn" in trial.exchanges[-2].request.messages[-1].text
    assert (score.correct, score.verdict, score.tags) == (True, None, ("used_tool", "turn_limit"))


def test_scoring_needs_no_prompt_but_refuses_results_for_other_code(trial):
    score = trial(INLINE, says(RIGHT, "SURE"))
    answer, tested = trial.exchanges
    imported = answer.model_copy(update={"request": None})
    assert STUDY.score(CASE, LABELS, INLINE, Settings(), [imported, tested]) == score
    with pytest.raises(InputError, match="other code"):
        STUDY.score(
            CASE, LABELS, INLINE, Settings(), [answer.model_copy(update={"reply": says(WRONG)}), tested]
        )


def test_checking_a_folder_of_tasks(bubblewrap, tmp_path, capsys):
    task = f"function='pair'\ntext='x'\ntests='pair(1) == [1, 2]'\nreference='''{RIGHT}'''\n"
    (tmp_path / "pair.toml").write_text(task)
    assert check_tasks(str(tmp_path)) == 0
    (tmp_path / "pair.toml").write_text(task + "[wrong]\n'adds one' = ['* 2', '+ 1']")
    assert check_tasks(str(tmp_path)) == 2
    assert "no test catches the solution that adds one" in capsys.readouterr().out
