"""The Python API. It shares its results folder, and its numbers, with the command line and the app."""

from bve_core.api.comparing import compare, figure
from bve_core.api.importing import import_answers
from bve_core.api.planning import plan
from bve_core.api.reading import report, trials
from bve_core.api.running import run

__all__ = ["compare", "figure", "import_answers", "plan", "report", "run", "trials"]
