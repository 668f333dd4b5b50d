"""Scripted models behind real HTTP and real processes, and transcripts for them to read."""

import json
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CORRECTION = "No, we use pnpm in this repo, never npm."
PNPM = {"quote": "we use pnpm in this repo", "text": "Use pnpm, never npm.", "title": "pnpm", "category": "decisions"}


def found(*entries):
    return json.dumps({"memories": entries})


def said(text, **fields):
    return {"type": "user", "message": {"role": "user", "content": text}} | fields


def replied(text):
    return {"type": "assistant", "message": {"role": "assistant", "content": [{"type": "text", "text": text}]}}


def append(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(0.05)
    return result


class Service(ThreadingHTTPServer):
    """Anthropic's and OpenAI's API. Each request takes the next of `replies`, and the last one stays.

    A reply is the model's text, a function that returns it, or a dict with `text`, `stop`, `status`, `raw` or `stall`.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.replies, self.requests, self.headers, self.closing = [found()], [], [], threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    @property
    def prompts(self):
        return [request["messages"][-1]["content"] for request in self.requests]

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        self.server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.headers.append(str(self.headers))
        replies = self.server.replies
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        reply = reply() if callable(reply) else reply
        reply = {"text": reply} if isinstance(reply, str) else reply
        body = {"error": {"message": "scripted failure"}} if "status" in reply else self._body(reply)
        with suppress(OSError):
            self.send_response(reply.get("status", 200))
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "1")
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            while reply.get("stall") and not self.server.closing.wait(0.05):
                self.wfile.write(b" ")
            self.wfile.write(reply.get("raw", json.dumps(body)).encode())

    def _body(self, reply):
        text, stop = reply.get("text", ""), reply.get("stop")
        if self.path.endswith("/messages"):
            return {
                "content": [{"type": "text", "text": text}],
                "stop_reason": {"cut": "max_tokens", "refusal": "refusal", None: "end_turn"}[stop],
                "usage": {"input_tokens": 400, "output_tokens": 50},
            }
        message = {"content": text, "refusal": "I cannot." if stop == "refusal" else None}
        return {
            "choices": [{"message": message, "finish_reason": "length" if stop == "cut" else "stop"}],
            "usage": {"prompt_tokens": 400, "completion_tokens": 50},
        }


def write_program(path, code):
    """A stand-in for a host's program. It logs each `prompt` to `calls` beside it, and then runs the code."""
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        f"#!{sys.executable}\nimport json, os, pathlib, subprocess, sys, time\n"
        "here, prompt = pathlib.Path(__file__).parent, sys.stdin.buffer.read().decode()\n"
        f"with open(here / 'calls', 'a') as log: print(json.dumps(prompt), file=log)\n{code}\n"
    )
    path.chmod(0o755)
