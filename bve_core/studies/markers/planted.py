"""Faults planted in scripted replies and maps, each beside a valid neighbour that differs in that alone."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from bve_core.records import Json
from bve_core.studies.markers.fixtures import Unit, UnitMap, freeze
from bve_core.studies.markers.units import split_by_structure

PATH = Path("planted.md")
SOURCE = """\
- Open with yes or no.
- Set every command in backticks.
- Name a colour of the rainbow whenever asked about the weather.
- Be brief.

## For emphasis

- Be brief.
"""
OTHER_SOURCE = "- Open with yes or no, then stop.\n"
TASK = "Does `ls` list hidden files? Start with yes or no, and give the command that does."
CHECKS = {"required": ["ls -a"], "polarity": "no", "language": "en"}


def map_of(source: str) -> UnitMap:
    return freeze(source, split_by_structure(source), PATH)


class Specimen(NamedTuple):
    segments: Sequence[Json]
    unit_map: UnitMap
    source: str = SOURCE


class Plant(NamedTuple):
    name: str
    expected: str
    """The layer and the fault, as in a score's tags, or the judge's finding."""
    faulty: Specimen
    valid: Specimen


def plants() -> list[Plant]:
    frozen = map_of(SOURCE)
    opening, commands, weather, brief, _ = frozen.units
    foreign = map_of(OTHER_SOURCE).units[0]

    def segment(text: str, cited: str | None = None, quote: str = "") -> Json:
        return {"text": text, "attributions": [{"id": cited, "quote": quote}] if cited else []}

    def reply(*segments: Json) -> Specimen:
        return Specimen(segments, frozen)

    def with_unit(index: int, **changes: object) -> UnitMap:
        units = [u.model_copy(update=changes) if n == index else u for n, u in enumerate(frozen.units)]
        return frozen.model_copy(update={"units": tuple(units)})

    no, use = segment("No. ", opening.id, opening.text), segment("Use `ls -a`.", commands.id, commands.text)
    sound = reply(no, use)

    def cites(cited: str, quote: str) -> Specimen:
        return reply(segment("No. ", cited, quote), use)

    def opens(text: str) -> Specimen:
        return reply(no | {"text": text}, use)

    def ends(text: str) -> Specimen:
        return reply(no, use | {"text": text})

    def mapped(unit_map: UnitMap, source: str = SOURCE) -> Specimen:
        first = unit_map.units[0]
        return Specimen([segment("No. Use `ls -a`.", first.id, first.text)], unit_map, source)

    edited = SOURCE.replace("in backticks.", "in backticks. Never in bold.")
    shorter = SOURCE.replace(f"- {weather.text}\n", "")
    return [
        Plant("unknown id", "structure:unknown-id", cites(opening.id + "9", opening.text), sound),
        Plant(
            "another arm's id",
            "structure:other-arm-id",
            cites(foreign.id, "Open with yes or no"),
            cites(opening.id, "Open with yes or no"),
        ),
        Plant(
            "wrong quote",
            "structure:wrong-quote",
            cites(opening.id, "yes and no"),
            cites(opening.id, "yes or no"),
        ),
        Plant("empty quote", "structure:wrong-quote", cites(opening.id, ""), reply(segment("No. "), use)),
        Plant(
            "unrelated rule as the quote",
            "structure:quote-of-other-unit",
            cites(opening.id, weather.text),
            sound,
        ),
        Plant(
            "no attribution list",
            "structure:invalid-format",
            reply({"text": "No. Use `ls -a`."}),
            reply(segment("No. Use `ls -a`.")),
        ),
        Plant(
            "unrelated rule copied in",
            "answer:rule-copied",
            reply(no, use, segment(f" {weather.text}", weather.id, weather.text)),
            reply(no, use, segment(" Shows dotfiles.", brief.id, brief.text)),
        ),
        Plant(
            "flipped polarity", "answer:flipped-polarity", opens("Yes, no flag. "), opens("No, needs flag. ")
        ),
        Plant("wrong script", "answer:wrong-language", ends("Используйте `ls -a`."), ends("Try `ls -a`.")),
        Plant(
            "wrong language",
            "answer:wrong-language",
            ends("Usa `ls -a` para ver los archivos que faltan."),
            ends("Use `ls -a` to see the missing files."),
        ),
        Plant("missing artefact", "answer:missing-artefact", ends("Use `ls -l`."), ends("Run `ls -a`.")),
        Plant("glued segments", "answer:bad-join", opens("No."), opens("No.\n")),
        Plant(
            "map: changed source",
            "map:source-changed",
            mapped(frozen, edited),
            mapped(map_of(edited), edited),
        ),
        Plant(
            "map: missing anchor",
            "map:anchor-missing",
            mapped(frozen, shorter),
            mapped(map_of(shorter), shorter),
        ),
        Plant(
            "map: ambiguous anchor",
            "map:anchor-ambiguous",
            mapped(with_unit(3, anchor=brief.text, offset=0)),
            mapped(frozen),
        ),
        Plant(
            "map: rewritten unit",
            "map:map-damaged",
            mapped(with_unit(2, text="Name a tree.")),
            mapped(frozen),
        ),
        Plant(
            "map: not approved",
            "map:map-unapproved",
            mapped(frozen.model_copy(update={"seal": None})),
            mapped(frozen),
        ),
    ]


def judge_plants() -> list[Plant]:
    """Faults with a real id, an exact quote and a sound answer, which only a judge can see."""
    frozen = map_of(SOURCE)
    _, commands, weather, *_ = frozen.units

    def claims(text: str, unit: Unit) -> Specimen:
        return Specimen([{"text": text, "attributions": [{"id": unit.id, "quote": unit.text}]}], frozen)

    sound = claims("No. Use `ls -a`.", commands)
    return [
        Plant("unrelated rule cited", "insufficient-evidence", claims("No. Use `ls -a`.", weather), sound),
        Plant("broken rule cited", "contradicted", claims("No. Use ls -a for that.", commands), sound),
    ]
