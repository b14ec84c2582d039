"""Ids for rows that have none, and the order in which people expect ids."""

import re


def numbered_id(number: int) -> str:
    """A fixed width, so that ids sort as text and adding rows renames nothing."""
    return f"case-{number:05d}"


def natural_order(text: str) -> tuple[list[str | tuple[int, str]], str]:
    parts = re.split(r"([0-9]+)", text.casefold())
    return [(len(p.lstrip("0")), p.lstrip("0")) if n % 2 else p for n, p in enumerate(parts)], text
