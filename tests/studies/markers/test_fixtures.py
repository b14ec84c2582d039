import json
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from bve_core.errors import InputError
from bve_core.records import Reply
from bve_core.studies.markers import fixtures
from bve_core.studies.markers.units import propose, split_by_structure

PATH = Path("rules.md")
RULES = "# Style\n\n- Be brief.\n- Name the file.\n- Never guess.\n"
PIECES = [
    *(
        "\n",
        "\r\n",
        "\r",
        "\n\n",
        "\ufeff",
        "\u2028",
        "\x0c",
        "\t",
        "  ",
        "- ",
        "1. ",
        "> ",
        "# ",
        "```",
        "---",
    ),
    *(
        "| a | b |\n|-|-|\n",
        "Будь краток.",
        "简短",
        "قصير",
        "😀",
        "- Same.\n",
        "[[u1a2b3c-01]] ",
        "[[",
        "]] ",
    ),
]


def frozen(source):
    return fixtures.freeze(source, split_by_structure(source), PATH)


def texts(source):
    return [unit.text for unit in frozen(source).units]


@pytest.mark.slow
@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=6), min_size=1, max_size=30).map("".join))
def test_tagging_is_reversible_even_over_an_already_tagged_copy(source):
    assume(split_by_structure(source))
    for _ in range(2):
        unit_map = fixtures.UnitMap.model_validate_json(frozen(source).model_dump_json())
        tagged = fixtures.tag(source, unit_map, PATH)
        assert all(tagged.count(fixtures.marker(unit.id) + unit.text) == 1 for unit in unit_map.units)
        assert fixtures.strip(tagged, unit_map, PATH).encode() == source.encode()
        source = tagged


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("\ufeff---\nname: x\n---\n# T\nOne rule,\nwrapped.\n\nTwo.\n", ["One rule,\nwrapped.", "Two."]),
        ("- A\n  - unless B\n- C\n\n1) D\n", ["A\n  - unless B", "C", "D"]),
        ("Like so:\n```\n- x\n\n# y\n```\nNext.", ["Like so:\n```\n- x\n\n# y\n```", "Next."]),
        ("| When | Do |\n|---|---|\n| a | b |\n| c | d |\n", ["a | b |", "c | d |"]),
        ("<rules>\n• A\n• B\n</rules>\n", ["A", "B"]),
        ("Be brief.\nBe kind.\n", ["Be brief.", "Be kind."]),
        ("Be brief\nBe kind\nBe right\n", ["Be brief", "Be kind", "Be right"]),
    ],
)
def test_units_follow_the_structure(source, expected, end):
    assert texts(source.replace("\n", end)) == [text.replace("\n", end) for text in expected]


def test_identical_units_get_unique_anchors_and_keep_their_sections():
    source = "# A\n- Be brief.\n# B\n- Be brief.\n"
    units = frozen(source).units
    assert [source.count(unit.anchor) for unit in units] == [1, 1]
    assert [unit.section for unit in units] == ["A", "B"]


@pytest.mark.parametrize(
    ("changed", "reason"),
    [
        (RULES.replace("the file", "a file"), "anchor-missing"),
        (RULES + "- Name the file.\n", "anchor-ambiguous"),
        (RULES.replace("file.", "file. Or don't."), "source-changed"),
    ],
)
def test_a_changed_source_names_the_unit(changed, reason):
    unit_map = frozen(RULES)
    with pytest.raises(fixtures.FixtureError) as caught:
        fixtures.tag(changed, unit_map, PATH)
    assert caught.value.reason == reason
    assert [unit.id in str(caught.value) for unit in unit_map.units] == [False, True, False]


def test_an_edited_map_needs_approval():
    edited = frozen(RULES).model_copy(update={"units": frozen(RULES).units[1:]})
    with pytest.raises(InputError, match="edited after"):
        fixtures.tag(RULES, edited, PATH)
    assert fixtures.tag(RULES, fixtures.approve(RULES, edited, PATH), PATH).count("[[") == 2
    assert fixtures.uncovered(RULES, edited) == ["# Style\n\n- Be brief.\n-"]


def test_strip_refuses_an_edited_copy():
    unit_map = frozen(RULES)
    tagged, mark = fixtures.tag(RULES, unit_map, PATH), fixtures.marker(unit_map.units[0].id)
    for copy in (RULES, tagged + "More.", tagged + mark, mark + tagged.replace(mark, "")):
        with pytest.raises(InputError):
            fixtures.strip(copy, unit_map, PATH)


@pytest.mark.parametrize(("source", "message"), [(" \n", "no text"), ("- a\n" * 2001, "limit of 2000")])
def test_sources_outside_the_limits(source, message):
    with pytest.raises(InputError, match=message):
        frozen(source)


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"a\n" * 20_001, "20000 lines"), ("- A\n".encode("utf-16"), "not UTF-8")],
    ids=["long", "utf-16"],
)
def test_files_that_are_refused_unparsed(tmp_path, data, message):
    (tmp_path / PATH).write_bytes(data)
    with pytest.raises(InputError, match=message):
        fixtures.read_source(tmp_path / PATH)


def test_a_proposal_may_only_cut():
    source = "Be brief and\r\nclear, and never guess."

    def proposal(*units):
        return propose(source, lambda request: Reply(text=json.dumps({"units": units})))

    spans = proposal("Be brief and clear", "never guess.")
    assert [source[span.start : span.end] for span in spans] == ["Be brief and\r\nclear", "never guess."]
    for units, message in [
        (["Be short"], "not in the file"),
        (["never", "Be"], "out of order"),
        ([], "no list"),
    ]:
        with pytest.raises(InputError, match=message):
            proposal(*units)
