"""What `--cases` can name: a built-in corpus, a folder of A/B cases, or a table of the user's own."""

from pathlib import Path

from bve_core.errors import InputError
from bve_core.records import Corpus
from bve_core.studies.verdicts.folder_corpus import Truth, ab_case, ab_corpus, read_folder

BUILT_IN_NAMES = ("quick", "standard")


def load_corpus(source: str | None) -> Corpus:
    source = source or BUILT_IN_NAMES[0]
    path = Path(source).expanduser()
    if path.is_dir():
        return read_folder(path)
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
