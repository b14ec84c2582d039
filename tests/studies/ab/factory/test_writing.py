import json

import pytest

from bve_core.errors import InputError
from bve_core.studies.ab.factory import generate, write_cases


@pytest.mark.parametrize("name", ["", "new/nested"])
def test_cases_are_written_as_folders(tmp_path, name):
    cases, folder = generate(3, 1), tmp_path / name
    write_cases(cases, folder)
    assert sorted(path.name for path in folder.iterdir()) == [case.id for case in cases]
    for case in cases:
        assert json.loads((folder / case.id / "contract.json").read_bytes()) == case.contract
        assert json.loads((folder / case.id / "truth.json").read_bytes()) == case.truth
        assert (folder / case.id / "data.csv").read_bytes() == case.data_csv.encode()


@pytest.mark.parametrize(
    ("name", "message"),
    [("", "not empty"), ("mine.txt", "is a file"), ("mine.txt/below", "cannot be written")],
)
def test_nothing_of_the_users_is_overwritten(tmp_path, name, message):
    (tmp_path / "mine.txt").write_text("keep")
    with pytest.raises(InputError, match=message):
        write_cases(generate(2, 1), tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["keep"]


def test_an_interruption_leaves_nothing(tmp_path):
    def interrupted():
        yield from generate(2, 1)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_cases(interrupted(), tmp_path / "corpus")
    assert not list(tmp_path.iterdir())
