"""Anthropic's Message Batches: half the price, answered within a day, in any order."""

import json
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, TypeVar

import anthropic

from bve_core.providers.access import api_key
from bve_core.providers.anthropic import read_message, translated_errors
from bve_core.records import Json, Reply

MOST_REQUESTS = 100_000
# The API's limit is 256 MB; the rest is room for the SDK's own spelling of the body.
MOST_BYTES = 240_000_000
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


class Batches:
    def __init__(self, base_url: str | None) -> None:
        client = anthropic.Anthropic(api_key=api_key("anthropic", base_url), base_url=base_url)
        self._reading = client.messages.batches
        # Creating is not idempotent: a retry after a lost response would pay twice.
        self._creating = client.with_options(max_retries=0).messages.batches

    def submit(self, bodies: dict[str, Any]) -> str:
        with translated_errors("batches"):
            return self._creating.create(
                requests=[{"custom_id": key, "params": body} for key, body in bodies.items()]
            ).id

    def has_ended(self, batch_id: str) -> bool:
        with translated_errors("batches"):
            return self._reading.retrieve(batch_id).processing_status == "ended"

    def results(self, batch_id: str) -> Iterator[tuple[str, Reply | str]]:
        """Each request's id, with its reply or with why it has none."""
        with translated_errors("batches"):
            for line in self._reading.results(batch_id):
                result: Json = line.result.to_dict(warnings=False)
                if result["type"] == "succeeded":
                    yield line.custom_id, read_message(result["message"])
                else:
                    yield (
                        line.custom_id,
                        f"The batch request ended as {result['type']}. {result.get('error', '')}".strip(),
                    )

    def created_since(self, moment: datetime, size: int) -> Iterator[str]:
        """The account's batches of this size, newest first."""
        with translated_errors("batches"):
            for batch in self._reading.list(limit=100):
                if batch.created_at < moment:
                    return
                counts = batch.request_counts
                if (
                    counts.processing + counts.succeeded + counts.errored + counts.canceled + counts.expired
                    == size
                ):
                    yield batch.id
