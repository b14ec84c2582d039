from bve_core.records import Message, Request


def test_a_changed_copy_has_its_own_hash_and_text():
    first = Request.of("first")
    assert (first.text, len(first.hash)) == ("first", 16)
    copy = first.model_copy(update={"messages": (Message(role="user", text="second"),)})
    assert (copy.text, copy.hash) == ("second", Request.of("second").hash)
