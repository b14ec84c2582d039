"""Showing text as typed. Streamlit's Markdown fetches images and reads `$…$` as maths, even in labels."""

import re
from collections.abc import Iterable, Mapping, Sequence
from html import escape

import streamlit as st

from bve_core.charts.chart import GREY, verdict_colours
from bve_core.records import NO_VERDICT

LONGEST_TEXT = 60_000


def safe(text: object) -> str:
    """As HTML. A browser would drop NUL silently, so it gets its symbol."""
    return escape(str(text)).replace("\0", "␀")


def literal(text: str) -> str:
    """For a label or message that Streamlit renders as Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))


def show(text: str, kind: str = "body") -> None:
    """`kind` is body, note, title, heading, finding, warning or code."""
    if len(text) > LONGEST_TEXT:
        text = f"{text[:LONGEST_TEXT]}\n… and {len(text) - LONGEST_TEXT:,} more characters."
    tag = "h2" if kind == "heading" else "div"
    st.html(f'<{tag} class="bve-{kind}">{safe(text)}</{tag}>')


def highlighted(text: str, quotes: Iterable[str]) -> str:
    """As HTML, with each quote marked."""
    pattern = "|".join(re.escape(quote) for quote in sorted(filter(None, quotes), key=len, reverse=True))
    pieces = re.split(f"({pattern})", text) if pattern else [text]
    return "".join(
        f"<mark>{safe(piece)}</mark>" if odd % 2 else safe(piece) for odd, piece in enumerate(pieces)
    )


def chip(verdict: str | None, labels: Sequence[str]) -> str:
    """As HTML, in the verdict's one colour."""
    colour = verdict_colours(labels).get(verdict or NO_VERDICT, GREY)
    return f'<span class="bve-chip" style="--colour: {colour}">{safe(verdict or "no verdict")}</span>'


def show_facts(facts: Mapping[str, str]) -> None:
    """A line of small captions over values, which are HTML."""
    items = "".join(f"<div><small>{safe(name)}</small>{value}</div>" for name, value in facts.items())
    st.html(f'<div class="bve-facts">{items}</div>')


def show_html_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """The cells are HTML. Short ones are kept on one line."""

    def cell(content: str) -> str:
        longest = max(map(len, re.sub(r"<(?!small)[^>]*>", "", content).split("<small>")))
        return f'<td class="short">{content}</td>' if longest <= 22 else f"<td>{content}</td>"

    head = "".join(f"<th>{safe(column)}</th>" for column in columns)
    body = "".join(f"<tr>{''.join(map(cell, row))}</tr>" for row in rows)
    st.html(
        f'<div class="bve-scroll"><table class="bve-table">'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )
