"""Options that differ in their numbers, set against the numbers that the reasoning arrives at."""

import re
from collections.abc import Mapping

from bve_core.mismatch.choice.asking import asks_for_the_odd_one
from bve_core.mismatch.choice.numeric_options import NumericOption, borne_out, is_in_order
from bve_core.mismatch.choice.rounding import measure_of
from bve_core.mismatch.quantities import Quantity, Role
from bve_core.mismatch.reading import COUNTED_FROM, Flag, Reading, Reasoning
from bve_core.mismatch.text import CHECKS
from bve_core.mismatch.working import CONCLUDES, Working

_WEAK, _EXACTLY = 0.3, 0.01
_BY_ELIMINATION = re.compile(r"\bonly (?:option|choice|answer)\b|\b[Oo]ption \(?[A-Z]\b")


def by_values(working: Working, reasoning: Reasoning, options: Mapping[str, NumericOption]) -> Reading:
    if working.closing is None or asks_for_the_odd_one(reasoning.question):
        return Reading()
    closing = working.steps[working.closing]
    final = working.found_in(closing)
    last = [n for n in closing.results if n.start >= final[0].start or _is_new(n, working)]
    if turns := [turn.start() for turn in CONCLUDES.finditer(closing.plain, 0, final[-1].start)]:
        last = [number for number in last if number.start > turns[-1]]
    # A power or a root may be written only for the sake of its parts.
    last += closing.numbers if not final[-1].step and "^" in final[-1].written else []
    last += [number for step in working.steps[working.closing + 1 :] for number in step.results]
    on_closing = borne_out(options, last)
    has_parts = not all(option.is_single for option in options.values())
    mentioned = [number for step in working.steps for number in step.results]
    on_any = borne_out(options, mentioned) if has_parts else {}
    supports = [k for k, option in options.items() if all((on_closing if option.is_single else on_any)[k])]
    # All of an option's parts may turn up on the way to a result that it does not hold.
    if final[-1].role is Role.WORKED_OUT and working.fit(closing) > 0:
        supports = [letter for letter in supports if any(on_closing[letter])]
    in_order = [k for k in supports if not options[k].is_single and is_in_order(options[k], mentioned)]
    swapped = [k for k in supports if in_order and not options[k].is_single and k not in in_order]
    supports = [letter for letter in supports if letter not in swapped]

    sureness = _sureness(working, working.closing, options)
    on_rivals = borne_out(options, _rival_results(working, working.closing), within=_EXACTLY)
    results = len({number.value for step in working.steps for number in working.found_in(step)})
    # Of the flags that count, those on a sum that answers the question are most often real.
    lead = 0.08 * working.fit(closing) + 0.06 * (
        final[-1].role is Role.WORKED_OUT and final[-1].value not in working.given
    )
    on_earlier = borne_out(options, mentioned, within=_EXACTLY) if not has_parts else on_any
    against = {}
    for letter in options.keys() - supports:
        option = options[letter]
        if letter in swapped:
            strength = 0.55
        elif option.is_single:
            strength = _WEAK if all(on_rivals[letter]) else sureness
        elif (
            not supports
            and len({n.value for n in final}) < len(option.parts)
            and _stops_early(on_any[letter], on_closing[letter])
        ):
            strength = _WEAK if results <= sum(on_any[letter]) + 1 else min(sureness, COUNTED_FROM)
        else:
            strength = sureness - 0.15 * sum(on_any[letter]) / len(option.parts)
        if strength >= COUNTED_FROM:
            strength += 0 if option.is_single and all(on_earlier[letter]) else lead
        note = f"The reasoning arrives at {final[-1].written}, and {letter} is {reasoning.options[letter]}"
        against[letter] = Flag("result", round(strength, 2), closing.text, closing.field, note)
    return Reading(tuple(supports), against, True, closing.text, final[-1].written)


def _sureness(working: Working, closing: int, options: Mapping[str, NumericOption]) -> float:
    """That the closing number is the result: most where it is worked out, and nothing comes after it."""
    step, later = working.steps[closing], working.steps[closing + 1 :]
    sureness = 0.85 - 0.1 * min(len(later), 2)
    if all(number.role is not Role.WORKED_OUT for each in working.steps for number in working.found_in(each)):
        sureness -= 0.2
        if working.fit(step) < 0.3 and not CONCLUDES.search(step.plain):
            sureness -= 0.1 if any(map(str.isdigit, step.plain)) else 0.2
    # A length is only a step towards options that are times.
    found = {measure_of(number) for number in working.found_in(step)}
    wanted = {measure_of(part) for option in options.values() for part in option.parts} - {None}
    if wanted and None not in found and wanted.isdisjoint(found):
        sureness -= 0.4
    return sureness - 0.3 * any(
        _BY_ELIMINATION.search(each.plain) and "closest" not in each.plain for each in later
    )


def _rival_results(working: Working, closing: int) -> list[Quantity]:
    """Those of earlier steps that answer the question better than the last, which may only check them."""
    last = working.steps[closing]
    fit = working.fit(last)
    checks = working.found_in(last)[-1].value in working.given or bool(CHECKS.search(last.plain))
    used = {number.value for number in last.numbers if not checks}
    return [
        number
        for step in working.steps[:closing]
        if working.fit(step) > fit or checks
        for number in working.found_in(step)
        if _is_new(number, working) and number.value not in used
    ]


def _is_new(number: Quantity, working: Working) -> bool:
    return number.role is Role.WORKED_OUT or number.value not in working.given


def _stops_early(borne: list[bool], closed_on: list[bool]) -> bool:
    """A reasoning that ends at one part says nothing of the parts after it."""
    done = [*borne, False].index(False)
    return any(closed_on[:done]) and not any(borne[done:])
