"""Flags figures and comparisons that an A/B case does not bear out. In doubt it says nothing."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache

from bve_core.mismatch.lexicon import word_lists
from bve_core.mismatch.reading import Flag
from bve_core.mismatch.text import ALPHA, opening_and_close
from bve_core.records import Json
from bve_core.studies.ab.reader.figures import Figures, figures_of
from bve_core.studies.ab.reader.words import DATA

MAX_FLAGS = 5
FALSE_COMPARISON, NOT_IN_CASE = 0.8, 0.6
ROUGHLY = 0.25
NEARBY = 28
"""Characters within which a metric's name claims a figure."""

_DIGITS = r"\d{1,6}(?:[.,]\d{1,9})?"
_HAS_FIGURE = re.compile(r"%|[.,]\d")
_CUT_OFF = re.compile(r"[.,](?:05|01|10?)(?!\d)")
_PERCENT = rf"(?<![\w.,%])([+−-]?)({_DIGITS}) ?%"
_P_VALUE = r"\bp(?:[- ]value)?(?: ?= ?| of | is )(0?[.,]\d{1,12})(?![\de%])"


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    parts = word_lists(DATA / "numbers.toml")["patterns"]
    link = rf"(?: ?\([^()]{{0,30}}\))?,?(?: (?:{parts['linking']}),?){{0,5}}"
    relation = rf"(?P<no> (?:does not|did not|not|не))? (?:(?P<above>{parts['above']})|{parts['below']})"
    naming = rf"(?: (?:{parts['naming']})){{0,5}}"
    says = r"\)?,?(?: (?:is|was|which|so|indicates?|indicating|means|shows|a|an|the|result|effect|it)){0,5} "
    null, significant = parts["not_significant"], parts["significant"]
    built = {
        "percent": _PERCENT,
        "p_value": _P_VALUE,
        "percent_comparison": rf"{_PERCENT}{link}{relation}{naming} \(?([+−-]?)({_DIGITS}) ?%",
        "p_comparison": rf"{_P_VALUE}\)?{link}{relation}{naming} \(?(0?[.,](?:05|01|10?))(?!\d| ?%)",
        "called_null": rf"{_P_VALUE}{says}{null}|{null} \({_P_VALUE}",
        "called_significant": rf"{_P_VALUE}{says}{significant}|\bis {significant} \({_P_VALUE}",
    }
    wanted = {name: parts[name] for name in ("worked_out", "rough", "bound", "part_of")} | built
    return {name: re.compile(pattern, re.IGNORECASE) for name, pattern in wanted.items()}


def number_flags(texts: dict[str, str], shown: Json) -> list[Flag]:
    figures = figures_of(shown)
    stats = shown.get("contract", {}).get("stats")
    alpha = stats.get("alpha") if isinstance(stats, dict) else None
    flags = []
    for field, text in texts.items():
        for sentence in filter(_HAS_FIGURE.search, opening_and_close(text)):
            problems = [(FALSE_COMPARISON, note) for note in _false_comparisons(sentence)]
            doubts = [(FALSE_COMPARISON, note) for note in _misjudged_p_values(sentence, alpha)]
            doubts += [(NOT_IN_CASE, note) for note in _absent_figures(sentence, figures)]
            if doubts and not _patterns()["worked_out"].search(sentence):
                problems += doubts
            flags += [Flag("number", strength, sentence, field, note) for strength, note in problems[:1]]
    return flags[:MAX_FLAGS]


def _false_comparisons(sentence: str) -> Iterator[str]:
    for found in _patterns()["percent_comparison"].finditer(sentence) if sentence.count("%") > 1 else ():
        left, right = _value(found[1] + found[2]), _value(found[5] + found[6])
        claims_above = bool(found["above"]) != bool(found["no"])
        # A drop is compared with its limit by size or by sign; the claim must fail on both readings.
        readings = [(left, right), (abs(left), abs(right))]
        if left < 0 and re.search("within|inside|в пределах", found[0]):
            readings = readings[1:]
        lead = sentence[: found.start()].lower()
        is_subject = not re.search(r"\b(?:by|from|to|if|whether|на|до|если) $", lead[-9:])
        if is_subject and all(a != b and (a > b) != claims_above for a, b in readings):
            yield f"{found[2]}% is {'below' if claims_above else 'above'} {found[6]}%, in fact."


def _misjudged_p_values(sentence: str, alpha: object) -> Iterator[str]:
    for found in _patterns()["p_comparison"].finditer(sentence) if _CUT_OFF.search(sentence) else ():
        left, right = _value(found[1]), _value(found[4])
        if left != right and (left > right) != (bool(found["above"]) != bool(found["no"])):
            yield f"p={found[1]} is {'above' if left > right else 'below'} {found[4]}, in fact."
    if "ignifican" not in sentence and "значим" not in sentence:
        return
    level = alpha if isinstance(alpha, float) else ALPHA
    for name, is_low in (("called_null", True), ("called_significant", False)):
        for found in _patterns()[name].finditer(sentence):
            p_value = _value(found[1] or found[2])
            if p_value != level and (p_value < level) == is_low and "either" not in sentence:
                yield f"p={p_value:g} is {'' if is_low else 'not '}significant at {level:g}."


def _absent_figures(sentence: str, figures: Figures) -> Iterator[str]:
    if figures.too_many:
        return
    patterns = _patterns()
    for found in patterns["p_value"].finditer(sentence):
        if figures.p_values and not _rounds_from(found[1], figures.p_values):
            yield f"The case has no p-value of {found[1]}."
    for found in patterns["percent"].finditer(sentence):
        sign, digits = found.groups()
        if _rounds_from(digits, figures.shown):
            if sign and _has_wrong_sign(sign, digits, figures):
                yield f"The table has {digits}% with the opposite sign."
            continue
        before = sentence[max(0, found.start() - NEARBY) : found.start()].lower()
        after = sentence[found.end() : found.end() + NEARBY // 2].lower()
        is_claim = sign or patterns["bound"].search(before + after)
        if not (is_claim or any(word in before + after for word in figures.metric_words)):
            continue
        slack = ROUGHLY if patterns["rough"].search(before) else 0
        if _value(digits) in (0, 100) or patterns["part_of"].match(after):
            continue
        if not any(_rounds_from(digits, values, slack) for values in (figures.shown, figures.derived)):
            yield f"{sign}{digits}% is not in the case, and does not follow from its table."


def _has_wrong_sign(sign: str, digits: str, figures: Figures) -> bool:
    """Only a figure copied to two decimals, of a metric where more is better, is surely the table's."""
    if figures.has_lower_is_better or not re.search(r"[.,]\d\d", digits):
        return False
    same, opposite = (figures.rises, figures.falls) if sign == "+" else (figures.falls, figures.rises)
    return _rounds_from(digits, opposite) and not _rounds_from(digits, same)


def _rounds_from(digits: str, ordered: list[float], slack: float = 0) -> bool:
    """Cutting digits off is as good as rounding them."""
    written = _value(digits)
    step = 10.0 ** -len(digits.replace(",", ".").partition(".")[2])
    low, high = written * (1 - slack) - step * 0.501, written * (1 + slack) + step * 0.999
    at = bisect_left(ordered, low)
    return at < len(ordered) and ordered[at] <= high


def _value(written: str) -> float:
    return float(written.replace(",", ".").replace("−", "-"))
