"""Does an answer's reasoning agree with its verdict, and why is a wrong answer wrong?"""

from bve_core.studies.verdicts.mismatch.assessment import Assessment, assess
from bve_core.studies.verdicts.mismatch.diagnosis import CAUSES
from bve_core.studies.verdicts.mismatch.reading import Flag

__all__ = ["CAUSES", "Assessment", "Flag", "assess"]
