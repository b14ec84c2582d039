"""Showing text as typed. Streamlit's Markdown fetches images and reads `$…$` as maths, even in labels."""

import re
from collections.abc import Callable
from html import escape

import streamlit as st

from bve_core.reporting.rich import Prose, Span, WithMaths, spans_of
from bve_core.ui import url
from bve_core.ui.prose import MARKS, formatted

LONGEST_TEXT = 60_000
_STYLES = {
    "plain": "{text}",
    "bold": "<b>{text}</b>",
    "small": "<small>{text}</small>",
    "raised": '<sup class="bve-raised">{text}</sup>',
    **MARKS,
    "chip": '<span class="bve-chip" style="--colour: {colour}">{text}</span>',
    "shaded": '<span class="bve-segment" style="--colour: {colour}">{text}</span>',
    "verbatim": '<span class="bve-body">{text}</span>',
}


def safe(text: object) -> str:
    """As HTML. A browser would drop NUL silently, so it gets its symbol."""
    return escape(str(text)).replace("\0", "␀")


def literal(text: str) -> str:
    """For a label or message that Streamlit renders as Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))


def markup(text: str, address: Callable[[str], str] = url.href) -> str:
    """As HTML, with the styles and links of rich text."""
    if isinstance(text, WithMaths) and (html := formatted(text.spans, isinstance(text, Prose))):
        typed = f'<details><summary>As typed</summary><div class="bve-code">{safe(text)}</div></details>'
        return f'<div class="bve-prose">{html}{typed}</div>'

    def styled(span: Span) -> str:
        words, half = span.text, LONGEST_TEXT // 2
        if (cut := len(words) - LONGEST_TEXT) > 0:
            words = f"{words[:half]}\n… {cut:,} characters are left out here …\n{words[-half:]}"
        content = _STYLES[span.style].format(text=safe(words), colour=safe(span.colour))
        return f'<a href="{safe(address(span.link))}" target="_self">{content}</a>' if span.link else content

    return "".join(map(styled, spans_of(text)))


def show(text: str, kind: str = "body") -> None:
    """`kind` is that of a `Text` block, or failure."""
    tag = "h2" if kind == "heading" else "div"
    st.html(f'<{tag} class="bve-{kind}">{markup(text)}</{tag}>')
