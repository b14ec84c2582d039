import json

import pytest

from bve_core.errors import InputError
from bve_core.studies.ab.commands import audit, generate


@pytest.mark.slow
def test_hints_in_a_written_corpus_show_as_a_leak(tmp_path, capsys):
    generate(tmp_path / "hinted", count=300, hints=True)
    audit(str(tmp_path / "hinted"), as_json=True)
    report = json.loads(capsys.readouterr().out)
    assert (report["corpus"], report["cases"]) == ("hinted", 300)
    leaking = {leak["feature"] for leak in report["leaks"] if leak["leaks"]}
    assert "notes" in leaking
    assert not leaking & {"title", "id"}


def test_the_summary_names_every_check(capsys):
    audit("quick")
    text = capsys.readouterr().out
    for part in ("Class balance", "rule/threshold", "title", "P-values", "Guardrails", "ratio", "Duplicates"):
        assert part in text


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="nowhere"):
        audit(str(tmp_path / "nowhere"))
