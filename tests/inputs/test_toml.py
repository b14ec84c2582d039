from pathlib import Path

import pytest

from bve_core.errors import InputError
from bve_core.inputs.toml import parse_toml

PATH = Path("task.toml")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("blank", [" ", "\xa0", "\u202f", "\u3000", "\u200b"])
def test_any_blank_and_line_end_is_read_and_quoted_text_stays_as_typed(blank, end):
    text = '# Note\n[modes]~\n~~name~=~"a~b"~\nlist = [1,~2]\ntext = """\n~one\ntwo"""\n'
    assert parse_toml(text.replace("~", blank).replace("\n", end), PATH) == {
        "modes": {"name": f"a{blank}b", "list": [1, 2], "text": f"{blank}one\ntwo"}
    }


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("a = 1\nb = “x”", "line 2: .*column 5 holds U\\+201C left double quotation mark"),
        ("a = 1\rb\xa0c = 2", "line 2"),
        ("a = [", "end of document"),
    ],
)
def test_what_cannot_be_read_is_named(text, said):
    with pytest.raises(InputError, match=said):
        parse_toml(text, PATH)
