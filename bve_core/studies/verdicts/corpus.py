"""What `--cases` can name: a built-in corpus, a folder of A/B cases, or a table of the user's own."""

from pathlib import Path

from bve_core.errors import InputError
from bve_core.records import Corpus
from bve_core.studies.verdicts.folder_corpus import Truth, ab_case, ab_corpus, case_folders, read_folder
from bve_core.studies.verdicts.own.table_corpus import read_own, tables_in

BUILT_IN_NAMES = ("quick", "standard")


def load_corpus(source: str | None) -> Corpus:
    source = source or BUILT_IN_NAMES[0]
    path = Path(source).expanduser()
    if path.is_dir() and (case_folders(path) or not tables_in(path)):
        return read_folder(path)
    if path.exists():
        return read_own(path)
    if source in BUILT_IN_NAMES:
        return _generated(source)
    raise InputError(
        f"{source}: no such file or folder. The built-in corpora are {' and '.join(BUILT_IN_NAMES)}."
    )


def _generated(name: str) -> Corpus:
    from bve_core.studies.verdicts.factory import BUILT_IN

    made = BUILT_IN[name]()
    return ab_corpus(
        name, [ab_case(c.id, c.contract, c.data_csv, Truth.model_validate(c.truth)) for c in made]
    )
