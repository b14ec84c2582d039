"""Fields of the rerun panel."""

from typing import Any


def kept(name: str) -> dict[str, Any]:
    """A field keeps what was put into it while the panel is closed."""
    return {"key": f"rerun-{name}", "persist_state": "session"}
