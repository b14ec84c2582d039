"""A/B cases in folders: `contract.json` and `data.csv` are shown, `truth.json` never is."""

import csv
import io
import re
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, RootModel, field_validator

from bve_core.answers.label import match_label
from bve_core.errors import InputError
from bve_core.inputs.files import read_json, validate
from bve_core.inputs.tables import Table, read_table
from bve_core.records import Case, Corpus, CorpusInfo, Json
from bve_core.studies.ab import vocabulary as ab
from bve_core.studies.ab.effects import EFFECT_COLUMNS, Contract, read_number
from bve_core.studies.ab.vocabulary import match_mechanism

_FILES = ("contract.json", "data.csv", "truth.json")
# The public corpus marks no probes, and its tables cannot show these. Any truth without `probe` is read so.
_UNOBSERVABLE = {"long_term_reversal", "novelty_effect"}
_DECIMAL_COMMA = re.compile(r"[<>+−-]?\d+,\d+(?:[eE][+-]?\d+)?\s?%?")
_COULD_BE_THOUSANDS = re.compile(r"[+−-]?[1-9]\d{0,2},\d{3}")


class Truth(BaseModel):
    expected_decision: str
    key_reasons: list[str] = []
    trap: str | None = None
    twin_of: str | None = None
    probe: bool | Literal["soft", "tempting"] | None = None
    role: str | None = None
    difficulty: str | None = None
    explanation: str | None = None
    human_rationale: str | None = None

    @field_validator("expected_decision")
    @classmethod
    def _known_verdict(cls, text: str) -> str:
        if label := match_label(text, ab.LABELS):
            return label
        raise ValueError(f"{text!r} is not one of {', '.join(ab.LABELS.names)}")


def ab_corpus(name: str, cases: list[Case]) -> Corpus:
    info = CorpusInfo(name=name, study="verdicts", labels=ab.LABELS)
    return Corpus(info=info, cases=tuple(sorted(cases, key=lambda case: case.id)))


def ab_case(case_id: str, contract: Json, table: str, truth: Truth, trap: str | None = None) -> Case:
    reasons = [match_mechanism(reason) for reason in truth.key_reasons]
    mechanism = next((reason for reason in reasons if reason != "none"), "none" if reasons else None)
    probe = bool(_UNOBSERVABLE & set(reasons)) if truth.probe is None else truth.probe
    scoring = {
        "mechanism": mechanism,
        "explanation": truth.explanation or truth.human_rationale,
        "twin_of": truth.twin_of,
        "role": truth.role,
    }
    return Case.of(
        case_id,
        {"contract": {name: value for name, value in contract.items() if name != "case_id"}, "table": table},
        truth={name: value for name, value in scoring.items() if value},
        expected=truth.expected_decision,
        category=truth.trap or trap or ("clean_uplift" if mechanism == "none" else mechanism),
        cluster=min(case_id, truth.twin_of or case_id),
        probe="unspecified" if probe is True else probe or None,
        difficulty=truth.difficulty,
    )


def case_folders(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if any((path / name).exists() for name in _FILES))


def read_folder(folder: Path) -> Corpus:
    homes = case_folders(folder)
    if not homes:
        problem = f"holds no case folders (each has {', '.join(_FILES)}); for a table, name the file itself"
        raise InputError.at(folder, None, problem)
    labels_file = folder / "_trap_labels.json"
    traps = (
        validate(RootModel[dict[str, str]], read_json(labels_file, 50), labels_file).root
        if labels_file.exists()
        else {}
    )
    contracts = [_read_contract(home / "contract.json") for home in homes]
    # Answers name a case as its contract does; copied folders that kept one id go by their own names.
    ids = [str(contract.get("case_id") or home.name) for contract, home in zip(contracts, homes, strict=True)]
    if len(set(ids)) < len(ids):
        ids = [home.name for home in homes]
    cases = []
    for case_id, home, contract in zip(ids, homes, contracts, strict=True):
        truth = validate(Truth, read_json(home / "truth.json"), home / "truth.json")
        trap = traps.get(case_id) or traps.get(home.name)
        cases.append(ab_case(case_id, contract, _read_data(home / "data.csv"), truth, trap))
    return ab_corpus(folder.resolve().name, cases)


def _read_contract(path: Path) -> Any:
    contract = read_json(path)
    validate(Contract, contract, path)
    return contract


def _read_data(path: Path) -> str:
    """The table as clean comma-separated text, with every digit as it was written."""
    wanted = "a `variant` or `segment` column"
    table = read_table(
        path, lambda names: len(names) > 1 and bool({"variant", "segment"} & set(names)), wanted, 5
    )
    if not table.rows:
        raise InputError.at(path, None, "the table has no rows")
    columns = [name for name in table.columns if name != "case_id"]
    decimal_commas = _uses_decimal_commas(table)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    for line, row in table.texts(table.columns):
        cells = [row[name] for name in columns]
        if not any(cells):
            continue
        if row.get("segment") == row.get("variant") == "":
            raise InputError.at(path, line, "the row has no segment and no variant; remove totals and notes")
        if decimal_commas:
            cells = [cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell for cell in cells]
        for name, cell in zip(columns, cells, strict=True):
            if name.endswith(EFFECT_COLUMNS):
                try:
                    read_number(cell)
                except ValueError:
                    raise InputError.at(
                        path, line, f"{name} is {cell!r}; write a number such as 0.012"
                    ) from None
        writer.writerow(cells)
    return text.getvalue()


def _uses_decimal_commas(table: Table) -> bool:
    cells = (cell for _, row in table.rows for cell in map(str.strip, row.values()) if "," in cell)
    return any(_DECIMAL_COMMA.fullmatch(cell) and not _COULD_BE_THOUSANDS.fullmatch(cell) for cell in cells)
