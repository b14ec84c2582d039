"""A call that belongs to no run, with a run's deadline, retries and notices."""

import asyncio
from collections.abc import Callable

from bve_core.errors import InputError
from bve_core.providers import is_rule
from bve_core.providers.access import Access
from bve_core.providers.base import CallError
from bve_core.providers.connection import NEW_RUN_TOKEN_LIMIT, Connection
from bve_core.records import Reply, Request, Settings
from bve_core.runner.retries import Retries, deadline


async def ask_alone(
    model: str, access: Access, timeout: float | None, say: Callable[[str], None], request: Request
) -> Reply:
    if is_rule(model):
        raise InputError(f"{model} is a rule and cannot answer a prompt. Use anthropic/NAME or openai/NAME.")
    access, retries = access.settled([model]), Retries(deadline(timeout))
    redact, settings = access.redactor(), Settings(max_tokens=NEW_RUN_TOKEN_LIMIT)
    connection = Connection(
        model, access, settings, retries.timeout, lambda text: say(f"Warning: {model}: {redact(text)}")
    )

    async def attempt() -> Reply:
        retries.sending(model)
        return await connection.ask(request)

    watcher = asyncio.create_task(retries.watch(say))
    try:
        return await retries(model, attempt)
    except (CallError, InputError) as error:
        raise InputError(f"{model} gave no reply: {redact(str(error))}") from None
    finally:
        watcher.cancel()
        await connection.close()
