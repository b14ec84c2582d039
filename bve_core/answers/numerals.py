"""The ways in which a number is written, and the one way in which it is stored."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

_SCALES = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12, "k": 3, "K": 3, "M": 6}
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), 2)
}
_IN_WORDS = re.compile(
    rf"(?:({_TENS.replace(' ', '|')})[- ])?({'|'.join(NUMBER_WORDS)})\b"
    r"(?![- ](?:hundred|thousand|[mb]illion|half|third|quarter|fourth|fifth|and|or|of|point)|-)",
    re.IGNORECASE,
)
_MINUS = "-−–﹣－"
_GROUP = r"(?:,\\!|\{,\}|\\,|[,\u00a0\u2009\u202f ])"
_DECIMAL = (
    rf"(?:[1-9]\d{{0,2}}(?P<group>{_GROUP})\d{{3}}(?:(?P=group)\d{{3}})*+(?!\d)|\d++)(?:\.\d++)?|\.\d++"
)
_PLAIN = rf"[{_MINUS}]?\d{{1,60}}(?:\.\d{{1,60}})?"
_NUMERAL = re.compile(
    rf"""(?=[{_MINUS}\d.$€£¥₹\\]|minus|negative)
    (?<![A-Za-z\d_.^])(?<!\^\{{)(?<![\^][-−])(?<!\^\{{[-−])
    (?P<sign>(?<![)%])[{_MINUS}]|(?:minus|negative)[ ])?
    (?P<currency>\\?[$€£¥₹][ ]?(?P<late_sign>[{_MINUS}])?)?
    (?:
        (?:(?P<units>\d{{1,60}})[ ]?)?\\[dt]?frac
            (?:\{{[ ]?(?P<over>{_PLAIN})[ ]?\}}|(?P<over_digit>\d))
            (?:\{{[ ]?(?P<under>{_PLAIN})[ ]?\}}|(?P<under_digit>\d))
      | (?:(?P<mixed>\d{{1,60}})[ ](?=\d\d?/\d))?(?P<decimal>{_DECIMAL})
        (?:
            [ ]?[/⁄][ ]?(?P<divisor>{_PLAIN})(?!\d|,\d)
          | [eE](?P<exponent>[+{_MINUS}]?\d++)
          | [ ]?(?:[x×*·]|\\times|\\cdot)[ ]?10\^[{{(]?(?P<power>[+{_MINUS}]?\d++)[}})]?
        )?
    )
    (?:[ ]?(?P<scale>hundred|thousand|[mb]illion|trillion|(?<![ ])(?:k|(?(currency)[KM]|(?!))))\b)?
    (?P<more>(?:[.,:/]\d++)++|[ ]?(?:\\sqrt|\\pi\b|[√π])|\^(?!\{{?\\circ)|[²³½⅓⅔¼¾])?""",
    re.VERBOSE,
)
_GROUPING = re.compile(r"[^\d.]")
_MOST_DIGITS = 400


class Numeral(NamedTuple):
    value: Fraction | None
    """None for what only begins like a number: `3:45`, `1.2.3`, `2π`, `1/0`."""
    start: int
    end: int


def numerals(text: str) -> Iterator[Numeral]:
    return (Numeral(_value(found), *found.span()) for found in _NUMERAL.finditer(text))


def in_words(text: str, position: int) -> Numeral | None:
    """A whole number below a hundred that is spelled out at this position."""
    found = _IN_WORDS.match(text, position)
    if not found:
        return None
    return Numeral(
        Fraction(sum(NUMBER_WORDS.get(word.lower(), 0) for word in found.groups(""))), *found.span()
    )


def _value(found: re.Match[str]) -> Fraction | None:
    if found["more"] or len(found[0]) > _MOST_DIGITS:
        return None
    if found[0].isdecimal():
        return Fraction(int(found[0]))
    whole, _, decimals = found[0].partition(".")
    if (whole + decimals).isdecimal():
        return Fraction(int(whole + decimals), 10 ** len(decimals))
    divisor, per_divisor = _ratio(found["divisor"] or found["under"] or found["under_digit"] or "1")
    exponent = _ratio(found["exponent"] or found["power"] or "0")[0] + _SCALES.get(found["scale"], 0)
    if not divisor or abs(exponent) > _MOST_DIGITS:
        return None
    over, under = _ratio(found["decimal"] or found["over"] or found["over_digit"])
    over, under = over * per_divisor, under * divisor
    over += under * int(found["units"] or found["mixed"] or 0)
    sign = -1 if found["sign"] or found["late_sign"] else 1
    return Fraction(sign * over * 10 ** max(exponent, 0), under * 10 ** max(-exponent, 0))


def _ratio(digits: str) -> tuple[int, int]:
    """Whole numbers, because each step with a Fraction costs a reduction."""
    whole, _, decimals = _GROUPING.sub("", digits).partition(".")
    return int(whole + decimals) * (-1 if digits[0] in _MINUS else 1), 10 ** len(decimals)


def spelled(value: Fraction) -> str:
    """A plain decimal where one is exact, else a fraction in its lowest terms."""
    if value.denominator == 1:
        return str(value.numerator)
    places = value.denominator.bit_length()
    scaled, rest = divmod(abs(value.numerator) * 10**places, value.denominator)
    if rest:
        return str(value)
    digits = str(scaled).zfill(places + 1)
    return f"{'-' if value < 0 else ''}{digits[:-places]}.{digits[-places:]}".rstrip("0")
