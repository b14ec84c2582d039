import pytest

from bve_core.ui.upload_fields import flags_in, with_field_names


@pytest.mark.parametrize(
    ("message", "shown", "flags"),
    [
        ("give --model and --mode", "give “Model” and “Mode”", {"model", "mode"}),
        ("add --map reply=COLUMN", "add “Columns”: reply=COLUMN", {"map"}),
        ("Finish it with `bve run --name a`.", "Finish it with `bve run --name a`.", set()),
        ("the id a--model, or --model-name", "the id a--model, or --model-name", set()),
    ],
)
def test_a_message_names_the_fields_of_the_form(message, shown, flags):
    assert (with_field_names(message), flags_in(message)) == (shown, flags)
