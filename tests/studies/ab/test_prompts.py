import json

from support.corpus import write_corpus


def prompt(bve, corpus, *flags):
    return bve("prompts", "--cases", corpus, *flags).lines()[0]["prompt"]


def test_the_prompt_keeps_the_deciding_digits_and_nothing_that_tells(bve, tmp_path):
    corpus = write_corpus(tmp_path / "secret_folder", ["no_ship"])
    (corpus / "case_000" / "policy.json").write_text(json.dumps({"hint": "house policy"}))
    text = prompt(bve, corpus, "--mode", "free")
    assert all(
        shown in text for shown in ("0.0049", "0.005", "50123", "50077", "Layout 0.", "An ordinary week.")
    )
    assert not any(
        hidden in text for hidden in ("case_", "secret_folder", "only to the scorer", "house policy")
    )


def test_the_modes_differ_only_after_the_case_and_checks_come_first(bve, corpus):
    free, sgr = (prompt(bve, corpus, "--mode", mode) for mode in ("free", "sgr"))
    assert free.split("\n\n")[:-2] == sgr.split("\n\n")[:-2]
    asked = list(json.loads(free.splitlines()[-1]).items())
    checks, *rest = json.loads(sgr.splitlines()[-1]).items()
    assert rest == asked
    assert list(checks[1]) == ["significance", "practical", "guardrails", "segments", "reversal_risk"]


def test_withheld_fields_leave_the_prompt_and_a_misspelt_one_is_refused(bve, corpus):
    text = prompt(bve, corpus, "--mode", "free", "--withhold", "title,notes")
    assert "Layout" not in text and "ordinary week" not in text
    assert "'titel'" in bve("prompts", "--cases", corpus, "--mode", "free", "--withhold", "titel", code=2).err
