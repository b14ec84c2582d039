"""The built-in word problems, with number or choice answers."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bve_core.records import KindName

CORPORA: dict[str, "KindName"] = {"words": "number", "words-choice": "choice"}
COUNT, SEED = 216, 0
