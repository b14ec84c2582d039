"""Writing maps, copies and splits, never over a file of the user's own."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from bve_core.errors import InputError
from bve_core.records import CorpusInfo, Record
from bve_core.studies.markers.corpus import members, read_cases
from bve_core.studies.markers.fixtures import UnitMap, read_map
from bve_core.studies.markers.robustness import SPLIT_FILE, Split, draw_split, read_split


def check_map_path(path: Path, source: Path) -> None:
    """A map may replace an older map, and nothing else."""
    _refuse_same(path, source)
    if path.is_file() and path.stat().st_size:
        try:
            read_map(path)
        except InputError:
            raise InputError.at(
                path, None, "this file is not a map; remove it or choose another name"
            ) from None


def write_record(path: Path, record: Record) -> None:
    _write(path, record.model_dump_json(indent=2) + "\n")


def write_copy(out: Path, text: str, unit_map: UnitMap, *inputs: Path) -> None:
    _refuse_same(out, *inputs)
    if out.is_file() and out.resolve().name == unit_map.source:
        held = out.read_bytes()
        is_tagged_copy = unit_map.units[0].id.encode() in held
        if held != text.encode() and not is_tagged_copy:
            raise InputError.at(out, None, "this has the source's name and other text; choose another --out")
    _write(out, text)


def freeze_split(folder: Path, held_out: float, metrics: Sequence[str], runs: Iterable[CorpusInfo]) -> Split:
    """Once only: asking again for the same split changes nothing, and any other is refused."""
    cases = members(read_cases(folder), folder)
    split, path = draw_split(cases, held_out, metrics), folder / SPLIT_FILE
    if path.exists():
        if read_split(folder, cases).hash != split.hash:
            raise InputError.at(path, None, "the split is frozen; its share and metrics cannot change")
        return split
    for corpus in runs:
        used = corpus.meta.get("split") if corpus.study == "markers" else None
        if used and corpus.name == folder.resolve().name and used["hash"] != split.hash:
            problem = (
                f"this set has been run under the split {used['hash']}; restore it, or start a new folder"
            )
            raise InputError.at(folder, None, problem)
    write_record(path, split)
    return split


def _refuse_same(out: Path, *inputs: Path) -> None:
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise InputError.at(out, None, "an input is never written over; choose another name")


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    except OSError as error:
        raise InputError.at(path, None, f"cannot be written ({error.strerror})") from None
