# For editors and type checkers, which cannot follow the lazy loading in __init__.py.
from bve_core.api import compare, figure, import_answers, plan, report, run, trials
from bve_core.errors import InputError

__all__ = ["InputError", "compare", "figure", "import_answers", "plan", "report", "run", "trials"]
