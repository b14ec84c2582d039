"""Reads which A/B verdicts a reasoning supports. It is given neither the verdict nor the truth."""

from bve_core.mismatch.reading import Flag, Reading, Reasoning
from bve_core.studies.ab.reader.features import Passage, describe
from bve_core.studies.ab.reader.weights import Weights, shipped_weights
from bve_core.studies.ab.vocabulary import INVESTIGATE, LABELS, NO_SHIP, SHIP

# A verdict is ruled out when its share of the support is below a cut-off. The cut-off depends on how many
# verdicts the text's recommendation leaves open: "reject it" one, "do not launch" two, no advice all three.
CUT_OFFS = {1: 0.12, 2: 0.08, 3: 0.08}
UNDECIDED_CUT_OFF = 0.02
"""For a text that calls two choices defensible."""
BRIEF_RATIONALE = 100
"""Characters. Where so short a rationale says nothing, the checks carry the argument."""

LEAVES_OPEN = {
    ("LAUNCH", "for"): {SHIP},
    ("REJECT", "for"): {NO_SHIP},
    ("EXAMINE", "for"): {INVESTIGATE},
    ("DEFER", "for"): {NO_SHIP, INVESTIGATE},
    ("LAUNCH", "against"): {NO_SHIP, INVESTIGATE},
    ("LAUNCH", "not_yet"): {NO_SHIP, INVESTIGATE},
    ("REJECT", "against"): {SHIP, INVESTIGATE},
    ("REJECT", "not_yet"): {SHIP, INVESTIGATE},
    ("EXAMINE", "against"): {SHIP, NO_SHIP},
    ("DEFER", "against"): {SHIP, NO_SHIP},
}

Advice = tuple[Passage, set[str]]


def read_ab(reasoning: Reasoning, weights: Weights | None = None) -> Reading:
    rationale, checks, weights = reasoning.rationale, reasoning.checks, weights or shipped_weights()
    reading = _read(rationale, checks, weights)
    defers_to_checks = checks and 0 < len(rationale) < BRIEF_RATIONALE and not reading.supports
    return _read("", checks, weights) if defers_to_checks else reading


def _read(rationale: str, checks: dict[str, str], weights: Weights) -> Reading:
    passages, features = describe(rationale, checks)
    if not any(feature[0] in "ck" for feature in features):
        return Reading()
    shares = dict(zip(LABELS.names, weights.shares(features), strict=True))
    best = max(shares, key=shares.__getitem__)
    advice = _advice_for(best, passages)
    cut_off = CUT_OFFS[len(advice[0][1]) if advice else len(shares)]
    if "cEITHER" in features:
        cut_off = UNDECIDED_CUT_OFF
    supports = tuple(verdict for verdict, share in shares.items() if share >= cut_off)
    if len(supports) == len(shares):
        return Reading()

    against = {}
    said = " or ".join(supports)
    totals: list[dict[str, int]] = []
    for verdict in (name for name in shares if name not in supports):
        strength = round(1 - shares[verdict] / cut_off / 2, 3)
        if stated := next((passage for passage, left_open in advice if verdict not in left_open), None):
            note = f"The reasoning recommends {said}, not {verdict}."
            against[verdict] = Flag("recommendation", strength, stated.text, stated.field, note)
            continue
        totals = totals or [
            dict(zip(LABELS.names, weights.totals(set(passage.features)), strict=True))
            for passage in passages
        ]
        leads = [total[best] - total[verdict] for total in totals]
        telling = passages[leads.index(max(leads))]
        note = f"The findings point to {said}, not to {verdict}."
        against[verdict] = Flag("findings", strength, telling.text, telling.field, note)
    quote = advice[0][0].text if advice else max(against.values(), key=lambda flag: flag.strength).quote
    return Reading(supports, against, bool(advice), quote)


def _advice_for(verdict: str, passages: list[Passage]) -> list[Advice]:
    """The recommendations that agree with a verdict: the most specific first, then the latest."""
    found = [
        (passage, left_open)
        for passage in reversed(passages)
        for stance in passage.stances
        if verdict in (left_open := LEAVES_OPEN.get((stance.action, stance.attitude), set()))
        and (stance.firm or (stance.action, stance.attitude) == ("LAUNCH", "against"))
    ]
    return sorted(found, key=lambda advice: (advice[0].field != "rationale", len(advice[1])))
