import pytest

from bve_core.studies.ab.catalogue import catalogue, example
from bve_core.studies.ab.vocabulary import TRAP_TYPES


def test_every_type_has_its_own_description():
    entries = catalogue()
    assert tuple(entries) == TRAP_TYPES
    texts = [
        text for entry in entries.values() for text in (entry.title, entry.what, entry.looks, entry.catch)
    ]
    assert len(set(filter(None, texts))) == 33 * 4


@pytest.mark.parametrize("name", TRAP_TYPES)
def test_an_example_is_a_trap_and_its_twin(name):
    trap, twin = example(name, 1, "easy")
    assert (trap.category, trap.truth["role"], trap.truth["twin_of"]) == (name, "trap", twin.id)
    assert trap.expected != twin.expected
