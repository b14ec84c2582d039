"""One cause for each wrong answer."""

CAUSES = {
    "no_verdict": "No verdict could be read from the reply",
    "decoupled": "The reasoning recommends the right verdict, and the answer gives another",
    "misread_number": "The reasoning rests on a number or comparison that the case does not bear out",
    "over_cautious": "Found the deciding fact and still deferred",
    "collapsed_investigate": "Rejected a change that needed investigating",
    "false_alarm": "Held back a clean case",
    "missed_trap": "Missed the trap",
    "other": "Wrong for another reason",
}
