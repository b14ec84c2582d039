"""What a rerun starts from."""

from dataclasses import dataclass

from bve_core.records import CorpusInfo, Mode, Run, Settings

ORIGIN = "origin"
"""The kind of the note that says which runs and arms a rerun started from."""


@dataclass(frozen=True)
class Source:
    """The selected trials that share a corpus and settings, as one rerun must."""

    corpus: CorpusInfo
    settings: Settings
    runs: tuple[Run, ...]
    arms: tuple[str, ...]
    models: tuple[str, ...]
    modes: tuple[Mode, ...]
