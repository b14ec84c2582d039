"""A minimal Messages API that answers after a fixed wait. Usage: loopback.py SECONDS; it prints its port."""

import asyncio
import json
import re
import sys
from contextlib import suppress

ANSWER = {
    "verdict": "no_ship",
    "mechanism": "practically_small",
    "confidence": 0.9,
    "rationale": "The gain is significant, but its whole interval lies under the practical threshold. "
    "The guardrails hold and the segments agree. It is not worth launching.",
}


def response(input_tokens: int) -> bytes:
    message = {
        "id": "msg_benchmark",
        "type": "message",
        "role": "assistant",
        "model": "claude-haiku-4-5",
        "content": [{"type": "text", "text": json.dumps(ANSWER)}],
        "stop_reason": "end_turn",
        "usage": {"input_tokens": input_tokens, "output_tokens": 60},
    }
    body = json.dumps(message).encode()
    return b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n%s" % (
        len(body),
        body,
    )


async def serve(latency: float) -> None:
    async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while length := re.search(
                rb"content-length: (\d+)", (await reader.readuntil(b"\r\n\r\n")).lower()
            ):
                request = await reader.readexactly(int(length[1]))
                await asyncio.sleep(latency)
                writer.write(response(len(request) // 3))
        writer.close()

    server = await asyncio.start_server(converse, "127.0.0.1", 0, backlog=512)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(float(sys.argv[1])))
