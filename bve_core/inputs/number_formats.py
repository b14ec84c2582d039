"""A spreadsheet's number in the form that its cell shows. No digit is rounded away."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

_TOKEN = re.compile(r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|General|[#0?](?:[#0?,.]*[#0?])?|\.[#0?]+|.', re.IGNORECASE)


class _Form(NamedTuple):
    before: str
    digits: str
    after: str
    percent: bool


def formatted(value: float, number_format: str) -> str:
    plain = str(value) if isinstance(value, int) else f"{value:.15g}"
    form = _form(number_format)
    if form is None:
        return plain
    whole, _, decimals = form.digits.partition(".")
    if not (form.before or form.after):
        return plain.zfill(len(whole)) if re.fullmatch("0+", form.digits) and plain.isdecimal() else plain
    number = abs(Decimal(plain)).scaleb(2 * form.percent).normalize()
    places = max(decimals.count("0"), -int(number.as_tuple().exponent))
    width = max(1, whole.count("0")) + bool(places) + places
    digits = f"{number:0{width}{',' * (',' in whole)}.{places}f}"
    return f"{'-' * (value < 0)}{form.before}{digits}{form.after}".strip()


@lru_cache(maxsize=256)
def _form(number_format: str) -> _Form | None:
    """Of the section for positive numbers. None for fractions, exponents, scaling and conditions."""
    sides, digits, percent = ["", ""], "", False
    for token in _TOKEN.findall(number_format):
        if token == ";":
            break
        if token[0] in "#0?." or token.lower() == "general":
            if digits:
                return None
            digits = token
        elif token in (",", "@") or token[:2] in ("[<", "[>", "[="):
            return None
        else:
            percent |= token == "%"
            sides[bool(digits)] += _literal(token)
    return _Form(sides[0].lstrip(), digits, sides[1].rstrip(), percent) if digits else None


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if token[0] in "_*[":
        return ""
    return token[1:] if token[0] == "\\" else token.strip('"')
