"""The upload form's names for the flags of `bve import`, in which the importers' messages speak."""

import re

FIELDS = {
    "replace": "Correction",
    "again": "Repeat",
    "model": "Model",
    "mode": "Mode",
    "corpus": "Corpus",
    "map": "Columns",
    "cases": "Cases",
    "answer": "Kind of answer",
    "extract": "Answer pattern",
    "tolerance": "Tolerance",
    "study": "Study",
    "withhold": "Withheld fields",
    "name": "Run name",
    "note": "Note",
}
# A command that is quoted for the terminal keeps its flags.
_FLAG = re.compile(rf"`bve [^`]*`|(?<![\w-])--(?P<flag>{'|'.join(FIELDS)})(?![\w-])(?P<valued>(?= \w+=| '))?")


def flags_in(message: str) -> set[str]:
    return {found["flag"] for found in _FLAG.finditer(message) if found["flag"]}


def with_field_names(message: str) -> str:
    def named(found: re.Match[str]) -> str:
        return (
            f"“{FIELDS[found['flag']]}”{':' * (found['valued'] is not None)}" if found["flag"] else found[0]
        )

    return _FLAG.sub(named, message)
