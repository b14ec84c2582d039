"""`bve markers`: maps, tagged copies, the frozen split and the checker's calibration."""

import asyncio
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bve_core.errors import InputError
from bve_core.terminal.options import BaseUrl, KeyEnv, Timeout

if TYPE_CHECKING:
    from bve_core.records import Reply, Request

app = typer.Typer(
    help="Prepare instruction files for the markers study.", rich_markup_mode=None, no_args_is_help=True
)
COMMANDS = typer.Typer()
COMMANDS.add_typer(app, name="markers")

File = Annotated[Path, typer.Argument(help="The instructions, as text or Markdown. Never modified.")]
Map = Annotated[Path, typer.Option("--map", help="The map of the file's units, as JSON.")]
Out = Annotated[Path, typer.Option("--out", help="Where to write the copy.")]


@app.command()
def freeze(file: File, map_path: Map) -> None:
    """Split a file into units by its structure, and write their frozen map."""
    from bve_core.studies.markers import fixtures, outputs, units

    source = fixtures.read_source(file)
    outputs.check_map_path(map_path, file)
    unit_map = fixtures.freeze(source, units.split_by_structure(source), file)
    outputs.write_record(map_path, unit_map)
    _say(f"Froze {len(unit_map.units)} unit(s) in {map_path}.")
    if len(unit_map.units) == 1:
        _say("If that unit holds several rules, `bve markers propose` has a model cut it.")


@app.command()
def propose(
    file: File,
    map_path: Map,
    model: Annotated[str, typer.Option(help="anthropic/NAME or openai/NAME. It is called once.")],
    base_url: BaseUrl = None,
    key_env: KeyEnv = None,
    timeout: Timeout = None,
) -> None:
    """Have a model cut unstructured prose into units. The map is unusable until it is approved."""
    from bve_core.studies.markers import fixtures, outputs, units

    source = fixtures.read_source(file)
    outputs.check_map_path(map_path, file)
    if not source.strip():
        raise InputError.at(file, None, "there is no text to split into units")
    spans = units.propose(source, _asker(model, base_url, key_env, timeout))
    outputs.write_record(map_path, fixtures.freeze(source, spans, file, proposed_by=model))
    _say(f"Wrote {len(spans)} proposed unit(s) to {map_path}. Review them with `bve markers approve`.")


@app.command()
def approve(
    file: File,
    map_path: Map,
    yes: Annotated[bool, typer.Option("--yes", help="Approve without being asked.")] = False,
) -> None:
    """Show a proposed or edited map, and freeze it if you agree."""
    from bve_core.studies.markers import fixtures, outputs

    source = fixtures.read_source(file)
    unit_map = fixtures.approve(source, fixtures.read_map(map_path), file)
    for unit in unit_map.units:
        _say(f"{unit.id}  {unit.text!r}")
    for text in fixtures.uncovered(source, unit_map):
        _say(f"(in no unit)  {text!r}")
    if not yes and not sys.stdin.isatty():
        raise InputError("There is no terminal to ask on. Pass --yes to approve this map.")
    if not yes and not typer.confirm("Approve these units?", err=True):
        raise InputError("The map was not approved.")
    outputs.write_record(map_path, unit_map)
    _say(f"Froze {len(unit_map.units)} unit(s) in {map_path}.")


@app.command()
def tag(file: File, map_path: Map, out: Out) -> None:
    """Write a copy of the file with an id before each unit."""
    from bve_core.studies.markers import fixtures, outputs

    unit_map = fixtures.read_map(map_path)
    outputs.write_copy(
        out, fixtures.tag(fixtures.read_source(file), unit_map, file), unit_map, file, map_path
    )


@app.command()
def strip(file: Annotated[Path, typer.Argument(help="The tagged copy.")], map_path: Map, out: Out) -> None:
    """Take the ids out of a tagged copy, giving the source byte for byte."""
    from bve_core.studies.markers import fixtures, outputs

    unit_map = fixtures.read_map(map_path)
    tagged = fixtures.read_source(file, limit_mb=2 * fixtures.SOURCE_LIMIT_MB)
    outputs.write_copy(out, fixtures.strip(tagged, unit_map, file), unit_map, file, map_path)


@app.command()
def split(
    folder: Annotated[Path, typer.Argument(help="An experiment whose cases have families.")],
    held_out: Annotated[float, typer.Option(help="The share of families to hold out.")] = 0.5,
    metric: Annotated[
        list[str] | None, typer.Option(help="A main metric: answer-checks or structure. Both by default.")
    ] = None,
) -> None:
    """Freeze the split of families into development and held-out, with its main metrics."""
    from bve_core.store.results import Results
    from bve_core.studies.markers.outputs import freeze_split
    from bve_core.studies.markers.robustness import METRICS

    corpora = [journal.run.corpus for journal in Results.default().own_journals()]
    print(json.dumps(freeze_split(folder, held_out, metric or list(METRICS), corpora).summary(), indent=2))


@app.command()
def calibrate(
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    judge: Annotated[str | None, typer.Option(help="Also try this judge, in four calls.")] = None,
    base_url: BaseUrl = None,
    key_env: KeyEnv = None,
    timeout: Timeout = None,
) -> None:
    """Try the checker and three baselines on planted faults and their valid neighbours."""
    from rich.console import Console
    from rich.table import Column, Table

    from bve_core.studies.markers import calibration

    report = calibration.calibrate()
    if judge:
        findings = calibration.try_judge(_asker(judge, base_url, key_env, timeout))
        report["judge"] = {"model": judge, "faults": findings}
    if as_json:
        print(json.dumps(report, indent=2))
        return
    faults = Table(
        "Planted fault", Column("Rejected for", no_wrap=True), "As expected", "Neighbour", box=None
    )
    for row in report["faults"]:
        expected = "yes" if row["found"] == [row["expected"]] else "NO"
        neighbour = ", ".join(row["neighbour_found"]) or "accepted"
        faults.add_row(row["fault"], ", ".join(row["found"]) or "accepted", expected, neighbour)
    matrix = Table(
        Column(no_wrap=True),
        "Faulty, rejected",
        "Faulty, accepted",
        "Valid, rejected",
        "Valid, accepted",
        box=None,
    )
    for name, counts in report["confusion"].items():
        matrix.add_row(name, *(f"{count}/{report['planted']}" for count in counts.values()))
    console = Console(markup=False, highlight=False)
    console.print(faults, "", matrix, "")
    if judge:
        judged = Table("Planted for the judge", "Expected", "Found", "Neighbour", box=None)
        for row in report["judge"]["faults"]:
            judged.add_row(*(value or "no finding" for value in row.values()))
        console.print(judged, "")
    print(report["scope"])


def _asker(
    model: str, base_url: list[str] | None, key_env: list[str] | None, timeout: float | None
) -> Callable[["Request"], "Reply"]:
    from bve_core.runner.lone_call import ask_alone
    from bve_core.terminal.servers import build_access

    access = build_access([model], base_url, key_env)
    return lambda request: asyncio.run(ask_alone(model, access, timeout, _say, request))


def _say(message: str) -> None:
    print(message, file=sys.stderr)
