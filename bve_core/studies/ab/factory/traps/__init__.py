"""The 33 trap types, a file for each family."""

from bve_core.studies.ab.factory.traps import (
    assignment,
    basic,
    inference,
    metric,
    quality,
    segments,
    time,
)

TRAPS_BY_NAME = {
    trap.name: trap
    for family in (assignment, inference, metric, time, segments, quality, basic)
    for trap in family.TYPES
}
