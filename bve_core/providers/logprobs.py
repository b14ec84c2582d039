"""The log-probabilities of a reply's tokens: fitting them to its text, packing them, and reading a span's."""

import math
import re
import struct
from base64 import b64decode, b64encode
from collections.abc import Iterable
from typing import Any

from bve_core.records import Reply, storable

_PIECE = struct.Struct("<Be")
"""A token's bytes in the text, and its log-probability to three digits. NaN is unknown."""
_LONGEST, _LOWEST = 255, -9999.0
_SPECIAL = re.compile(r"<[|\uff5c].*>|</s>|<eos>|<end_of_turn>|<turn\|>")
_Token = tuple[bytes, float]
_Piece = tuple[int, float]


def packed(text: str, logprobs: Any, *, after_thinking: bool) -> str | None:
    """From a chat completion's `logprobs`. What does not spell the text is unknown, and never an error."""
    try:
        tokens = _tokens(logprobs["content"])
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        return None
    whole = storable(text).encode()
    said = whole.rstrip()
    # Some servers list the thinking's tokens first, and some garble those that hold part of a character.
    head = [] if after_thinking else _spelling(said, tokens)
    rest = said[_size(head) :]
    tail = _spelling(rest[::-1], ((token[::-1], value) for token, value in reversed(tokens[len(head) :])))
    if not (head or tail):
        return None
    pieces = [*head, (len(rest) - _size(tail), math.nan), *tail[::-1], (len(whole) - len(said), math.nan)]
    return b64encode(
        b"".join(
            _PIECE.pack(min(size - done, _LONGEST), value if size <= _LONGEST else math.nan)
            for size, value in pieces
            for done in range(0, size, _LONGEST)
        )
    ).decode()


def probability_of(reply: Reply, span: tuple[int, int]) -> float | None:
    """Of all the tokens that hold a part of these characters of the reply's text.

    It is as good as the server's: llama-server reports one value for a character of several tokens.
    """
    try:
        pieces = list(_PIECE.iter_unpack(b64decode(reply.logprobs or "")))
    except (ValueError, struct.error):
        return None
    # Hiding a key in the text moves what follows it.
    if not pieces or _size(pieces) != len(storable(reply.text).encode()):
        return None
    start, end = (len(storable(reply.text[:place]).encode()) for place in span)
    total, position = 0.0, 0
    for size, value in pieces:
        if position < end and start < position + size:
            total += value
        position += size
    return float(f"{math.exp(total):.10g}") if total <= 0 and start < end else None


def _tokens(entries: Iterable[Any]) -> list[_Token]:
    """Without the spaces and marks that end a turn. An empty token is the start of the next character."""
    tokens, owed = [], 0.0
    for entry in entries:
        written = bytes(list(entry.get("bytes") or ())) or storable(entry["token"]).encode()
        owed += math.nan if entry["logprob"] is None else entry["logprob"]
        if written:
            tokens.append((written, math.nan if math.isnan(owed) else max(_LOWEST, min(owed, 0))))
            owed = 0.0
    while tokens and (tokens[-1][0].isspace() or _SPECIAL.fullmatch(tokens[-1][0].decode(errors="replace"))):
        tokens.pop()
    return tokens[:-1] + [(written.rstrip(), value) for written, value in tokens[-1:]]


def _spelling(text: bytes, tokens: Iterable[_Token]) -> list[_Piece]:
    """The tokens for as long as they spell the text. The last may run past its end."""
    pieces, position = [], 0
    for token, value in tokens:
        part = text[position : position + len(token)]
        if not part or not token.startswith(part):
            break
        pieces.append((len(part), value))
        position += len(part)
    return pieces


def _size(pieces: Iterable[_Piece]) -> int:
    return sum(size for size, _ in pieces)
