"""A loopback server that speaks both providers' protocols and says what a test tells it to."""

import json
import math
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_ANTHROPIC_STOPS = {"complete": "end_turn", "truncated": "max_tokens", "refused": "refusal"}
_OPENAI_STOPS = {"complete": "stop", "truncated": "length", "refused": "content_filter"}
_TRICKLE_PAUSE = 0.02


def answer(verdict="no_ship", mechanism="none", confidence=0.9, rationale="Scripted.", **first):
    fields = {"verdict": verdict, "mechanism": mechanism, "confidence": confidence, "rationale": rationale}
    return json.dumps(first | fields)


@dataclass
class Scripted:
    text: str = ""
    finish: str = "complete"
    thinking: str | None = None
    tokens: list | None = None
    """Pairs of a token and its probability, sent where the request asks for log-probabilities."""
    tool_calls: list = field(default_factory=list)
    """Pairs of a name and its arguments."""
    input_tokens: int | None = None
    cached_tokens: int = 0
    output_tokens: int = 50
    model: str | None = None
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    trickle: float = 0
    """Seconds for which blanks are sent ahead of the body, as aggregators do to keep a connection open."""
    raw: bytes | None = None
    """Sent in place of a well-formed body."""


def sent_as(body, status=200):
    return Scripted(status=status, raw=json.dumps(body).encode())


@dataclass
class Received:
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        contents = [self.body.get("system", ""), *(turn["content"] for turn in self.body["messages"])]
        return "\n".join(text if isinstance(text, str) else json.dumps(text) for text in contents if text)


class ScriptedServer(ThreadingHTTPServer):
    """Set `script` to a function from a Received to a Scripted, or to the reply's text."""

    request_queue_size = 256
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = lambda request: answer()
        self.requests = []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def url(self, provider="anthropic"):
        return f"http://127.0.0.1:{self.server_port}" + ("/v1" if provider == "openai" else "")

    def stop(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients that a test kills hang up in mid-reply."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request = Received(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        self.server.requests.append(request)
        reply = self.server.script(request)
        reply = Scripted(reply) if isinstance(reply, str) else reply
        time.sleep(reply.delay)
        if reply.status != 200:
            payload = {"type": "error", "error": {"type": "error", "message": reply.text}}
        else:
            payload = (completion if "chat/completions" in self.path else message)(request, reply)
        data = json.dumps(payload).encode() if reply.raw is None else reply.raw
        blanks = round(reply.trickle / _TRICKLE_PAUSE)
        self.send_response(reply.status)
        for name, value in {
            "content-type": "application/json",
            "content-length": blanks + len(data),
            **reply.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        for _ in range(blanks):
            self.wfile.write(b" ")
            time.sleep(_TRICKLE_PAUSE)
        self.wfile.write(data)

    def log_message(self, *args):
        pass


def _fresh_tokens(request, reply):
    return len(request.prompt) // 3 if reply.input_tokens is None else reply.input_tokens


def message(request, reply):
    content = (
        [{"type": "thinking", "thinking": reply.thinking, "signature": "signed"}] if reply.thinking else []
    )
    content += [{"type": "text", "text": reply.text}] if reply.text else []
    content += [
        {"type": "tool_use", "id": f"tool_{n}", "name": name, "input": arguments}
        for n, (name, arguments) in enumerate(reply.tool_calls)
    ]
    return {
        "id": "msg_scripted",
        "type": "message",
        "role": "assistant",
        "model": reply.model or request.body["model"],
        "content": content,
        "stop_reason": "tool_use" if reply.tool_calls else _ANTHROPIC_STOPS.get(reply.finish, reply.finish),
        "usage": {
            "input_tokens": _fresh_tokens(request, reply),
            "cache_read_input_tokens": reply.cached_tokens,
            "output_tokens": reply.output_tokens,
        },
    }


def logprobs(tokens):
    """A token is text, or bytes where it holds part of a character."""
    written = [(token.encode() if isinstance(token, str) else token, chance) for token, chance in tokens]
    return {
        "content": [
            {"token": token.decode(errors="replace"), "bytes": list(token), "logprob": math.log(chance)}
            for token, chance in written
        ]
    }


def completion(request, reply):
    weighed = {"logprobs": logprobs(reply.tokens)} if reply.tokens and request.body.get("logprobs") else {}
    said = {"role": "assistant", "content": reply.text or None, "reasoning_content": reply.thinking}
    if reply.tool_calls:
        said["tool_calls"] = [
            {
                "id": f"tool_{n}",
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(arguments)},
            }
            for n, (name, arguments) in enumerate(reply.tool_calls)
        ]
    finish = "tool_calls" if reply.tool_calls else _OPENAI_STOPS.get(reply.finish, reply.finish)
    return {
        "id": "completion_scripted",
        "object": "chat.completion",
        "created": 0,
        "model": reply.model or request.body["model"],
        "choices": [{"index": 0, "message": said, "finish_reason": finish} | weighed],
        "usage": {
            "prompt_tokens": _fresh_tokens(request, reply) + reply.cached_tokens,
            "prompt_tokens_details": {"cached_tokens": reply.cached_tokens},
            "completion_tokens": reply.output_tokens,
        },
    }
