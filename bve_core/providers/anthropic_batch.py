"""Anthropic's Message Batches: half the price, answered within a day, in any order."""

import json
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from itertools import chain
from typing import Any, TypeVar
from urllib.parse import quote

import anthropic
import httpx2

from bve_core.errors import InputError
from bve_core.providers.access import Server
from bve_core.providers.anthropic import read_error, read_message
from bve_core.providers.base import CONNECT_SECONDS, CallError
from bve_core.providers.failures import translated_errors
from bve_core.records import Json, Reply, Request

MOST_REQUESTS = 100_000
# The API's limit is 256 MB; the rest is room for the SDK's own spelling of the body.
MOST_BYTES = 240_000_000
_AS_FILE: anthropic.RequestOptions = {"headers": {"Accept": "application/binary"}}
Item = TypeVar("Item")


def split(requests: Iterable[tuple[Item, Json]]) -> Iterator[list[tuple[Item, Json]]]:
    batch: list[tuple[Item, Json]] = []
    size = 0
    for item, body in requests:
        weight = len(json.dumps(body)) + 100
        if batch and (len(batch) == MOST_REQUESTS or size + weight > MOST_BYTES):
            yield batch
            batch, size = [], 0
        batch.append((item, body))
        size += weight
    if batch:
        yield batch


class Gone(InputError):
    """The server has no such batch, or no longer has its results."""


class Batches:
    def __init__(self, server: Server, timeout: float) -> None:
        self._server = server
        client = anthropic.Anthropic(
            **server.client_options(anthropic.omit),
            timeout=anthropic.Timeout(timeout, connect=CONNECT_SECONDS),
        )
        self._client, self._reading = client, client.messages.batches
        # Creating is not idempotent: a retry after a lost response would pay twice.
        self._creating = client.with_options(max_retries=0).messages.batches

    def submit(self, bodies: dict[str, Any]) -> str:
        with self._errors("The server has no Message Batches. Check the URL, or leave out --batch."):
            return self._creating.create(
                requests=[{"custom_id": key, "params": body} for key, body in bodies.items()]
            ).id

    def has_ended(self, batch_id: str) -> bool:
        with self._errors(f"The server has no batch {batch_id}: it was deleted, or sent with another key."):
            batch = self._reading.retrieve(batch_id)
        if batch.processing_status == "ended" and (batch.archived_at or not batch.results_url):
            raise Gone(f"The results of batch {batch_id} have expired.")
        return batch.processing_status == "ended"

    def results(self, batch_id: str) -> Iterator[tuple[str, Json]]:
        """Each request's id, with what `outcome` reads."""
        with self._errors(f"The results of batch {batch_id} have expired."):
            for line in self._result_lines(batch_id):
                yield line["custom_id"], line["result"]

    def outcome(self, sent: Json, request: Request, result: Json) -> Reply:
        """Raises as a live call would."""
        with translated_errors(anthropic, self._server, sent, request):
            if result["type"] == "succeeded":
                return read_message(result["message"])
            if result.get("error"):
                raise read_error(self._server, sent, request, result["error"])
            raise CallError(f"The batch request ended as {result['type']}.", retry=True)

    def created_since(self, moment: datetime, size: int) -> Iterator[str]:
        """The account's batches of this size, newest first."""
        with self._errors("The server does not list batches."):
            for batch in self._reading.list(limit=100):
                if batch.created_at < moment:
                    return
                counts = batch.request_counts
                if (
                    counts.processing + counts.succeeded + counts.errored + counts.canceled + counts.expired
                    == size
                ):
                    yield batch.id

    def _result_lines(self, batch_id: str) -> Iterator[Json]:
        # A gateway passes on the vendor's `results_url`, and the SDK would take the gateway's key there.
        is_vendor = self._server.vendor.owns(self._server.url)
        named = self._reading.retrieve(batch_id).results_url if is_vendor else None
        path = named or f"/v1/messages/batches/{quote(batch_id, safe='')}/results"
        with closing(
            self._client.get(path, cast_to=httpx2.Response, options=_AS_FILE, stream=True)
        ) as response:
            # Not `iter_lines`, which also splits at the line separators that a reply may hold.
            unfinished = b""
            for chunk in chain(response.iter_bytes(), [b"\n"]):
                *lines, unfinished = (unfinished + chunk).split(b"\n")
                yield from (json.loads(line) for line in lines if line.strip())

    @contextmanager
    def _errors(self, if_missing: str) -> Iterator[None]:
        with translated_errors(anthropic, self._server, {}):
            try:
                yield
            except anthropic.APIStatusError as error:
                if error.status_code in (404, 410) or (error.status_code == 400 and "expired" in str(error)):
                    raise Gone(if_missing) from None
                raise
