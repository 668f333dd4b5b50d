"""A scripted model server for driving real coding agents in tests (stdlib only).

One port speaks four wire formats, chosen by URL path: Anthropic Messages, OpenAI
Responses, OpenAI Chat Completions and Gemini generateContent.

A script is a list of steps. Each agent-loop request consumes the next one:

    {"say": "text"}                        a final answer
    {"tool": "Read", "args": {...}}        a function call
    {"tool": "apply_patch", "raw": "..."}  a free-form call (Responses only)
    {"together": [call, call]}             several calls in one answer

Optional keys:
    "namespace"     the tool's namespace (Responses only)
    "input_tokens"  usage to report; a large number provokes auto-compaction
    "lane"          serve this step only to requests whose *user* text contains the
                    word, so a subagent can have a script of its own

Housekeeping requests (titles, summaries) consume no step and are answered SIDE_REPLY.
"""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SIDE_REPLY = "<summary>SCRIPTED-SUMMARY: work so far.</summary>"
END_REPLY = "SCRIPT-EXHAUSTED"
# Some hosts keep their tools declared on housekeeping calls, so spot those by wording.
SIDE_WORDING = re.compile(
    r"detailed summary of (the|this) conversation|CONTEXT CHECKPOINT COMPACTION"
    r"|single-line task title|SUGGESTION MODE"
)


def strings(value):
    """Yield every string nested in a JSON value."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def conversation(body):
    """The list of messages in a request of any wire format."""
    items = body.get("messages") or body.get("input") or body.get("contents") or []
    return items if isinstance(items, list) else [{"role": "user", "content": items}]


def text_of(request):
    """All the text in one logged request, for `marker in text_of(request)` checks."""
    return "\n".join(strings(request["body"]))


def _user_texts(body):
    return [
        "\n".join(strings(item))
        for item in conversation(body)
        if item.get("role") == "user" or item.get("type") == "agent_message"
    ]


def _declares_tools(body):
    inline = [item["tools"] for item in conversation(body) if item.get("tools")]
    return any(strings([body.get("tools"), inline]))


# Each encoder returns (whole response, stream events) for one step.


def _calls(step, n):
    """The step's tool calls, each with a number for its id."""
    return list(enumerate(step.get("together") or [step] * ("tool" in step), n))


def _anthropic(step, n, model):
    blocks, events = [], []
    for index, (number, call) in enumerate(_calls(step, n) or [(n, None)]):
        if call:
            start = {"type": "tool_use", "id": f"toolu_{number}", "name": call["tool"], "input": {}}
            blocks.append({**start, "input": call["args"]})
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call["args"])}
        else:
            start = {"type": "text", "text": ""}
            blocks.append({**start, "text": step["say"]})
            delta = {"type": "text_delta", "text": step["say"]}
        events += [
            {"type": "content_block_start", "index": index, "content_block": start},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    stop = {"stop_reason": "end_turn" if "say" in step else "tool_use", "stop_sequence": None}
    usage = {"input_tokens": step["input_tokens"], "output_tokens": 10}
    message = {"id": f"msg_{n}", "type": "message", "role": "assistant", "model": model, "usage": usage}
    return {**message, "content": blocks, **stop}, [
        {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}},
        *events,
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(step, n, model):
    items = []
    for number, call in _calls(step, n):
        item = {"call_id": f"call_{number}", "name": call["tool"]}
        if "raw" in call:
            item.update(type="custom_tool_call", id=f"ctc_{number}", input=call["raw"])
        else:
            item.update(type="function_call", id=f"fc_{number}", arguments=json.dumps(call["args"]))
        if "namespace" in call:
            item["namespace"] = call["namespace"]
        items.append(item)
    if not items:
        content = [{"type": "output_text", "text": step["say"], "annotations": []}]
        items = [{"type": "message", "id": f"msg_{n}", "role": "assistant", "content": content}]
    tokens = step["input_tokens"]
    usage = {"input_tokens": tokens, "output_tokens": 10, "total_tokens": tokens + 10}
    response = {"id": f"resp_{n}", "model": model, "status": "completed", "output": items, "usage": usage}
    return response, [
        {"type": "response.created", "response": {"id": response["id"]}},
        *({"type": "response.output_item.done", "output_index": i, "item": item} for i, item in enumerate(items)),
        {"type": "response.completed", "response": response},
    ]


def _chat(step, n, model):
    message = {"role": "assistant", "content": step.get("say")}
    for index, (number, call) in enumerate(_calls(step, n)):
        function = {"name": call["tool"], "arguments": json.dumps(call["args"])}
        entry = {"index": index, "id": f"call_{number}", "type": "function", "function": function}
        message.setdefault("tool_calls", []).append(entry)
    finish = "stop" if "say" in step else "tool_calls"
    tokens = step["input_tokens"]
    usage = {"prompt_tokens": tokens, "completion_tokens": 10, "total_tokens": tokens + 10}
    head = {"id": f"chatcmpl-{n}", "object": "chat.completion.chunk", "created": 0, "model": model}
    choice = {"index": 0, "message": message, "finish_reason": finish}
    return {**head, "object": "chat.completion", "choices": [choice], "usage": usage}, [
        {**head, "choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage},
        "[DONE]",
    ]


def _gemini(step, n, model):
    parts = [{"functionCall": {"name": call["tool"], "args": call["args"]}} for _, call in _calls(step, n)]
    parts = parts or [{"text": step["say"]}]
    tokens = step["input_tokens"]
    response = {
        "candidates": [{"index": 0, "content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": tokens, "candidatesTokenCount": 10, "totalTokenCount": tokens + 10},
    }
    return response, [response]


_ENCODERS = {
    "/messages": _anthropic,
    "/responses": _responses,
    "/chat/completions": _chat,
    ":generateContent": _gemini,
    ":streamGenerateContent": _gemini,
}


class ScriptedModel(ThreadingHTTPServer):
    """`with ScriptedModel(steps) as model:` serves on model.url and fills model.requests."""

    def __init__(self, steps, port=0, toolless_is_side=True):
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.steps = list(steps)
        self.requests = []
        self._lanes = sorted({step["lane"] for step in self.steps if "lane" in step})
        self._toolless_is_side = toolless_is_side
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def answer(self, path, body):
        """Log one request and pick the step that answers it."""
        texts = _user_texts(body)
        side = bool(texts and SIDE_WORDING.search(texts[-1]))
        side = side or (self._toolless_is_side and not _declares_tools(body))
        lane = next((name for name in self._lanes if any(name in text for text in texts)), None)
        with self._lock:
            step = None if side else next((s for s in self.steps if s.get("lane") == lane), None)
            if step is None:
                step = {"say": SIDE_REPLY if side else END_REPLY}
            else:
                self.steps.remove(step)
            kind = "side" if side else lane or "main"
            self.requests.append({"time": time.time(), "path": path, "kind": kind, "body": body, "reply": step})
        return {"input_tokens": 100, **step}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def do_GET(self):
        self._send(404, "{}")

    def do_HEAD(self):
        self._send(200, "")

    def do_POST(self):
        raw = self._read_body()
        path = self.path.partition("?")[0]
        if path.endswith(("/count_tokens", ":countTokens")):
            return self._send(200, json.dumps({"input_tokens": 100, "totalTokens": 100}))
        encode = next((fn for suffix, fn in _ENCODERS.items() if path.endswith(suffix)), None)
        if encode is None:
            return self._send(404, "{}")
        body = json.loads(raw)
        # Ids must stay unique when a later run resumes the session, hence the clock.
        whole, events = encode(self.server.answer(path, body), time.time_ns() // 1000, body.get("model"))
        if body.get("stream") or path.endswith(":streamGenerateContent"):
            return self._send(200, "".join(map(_sse, events)), "text/event-stream")
        return self._send(200, json.dumps(whole))

    def _read_body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        data = b""
        while size := int(self.rfile.readline(), 16):
            data += self.rfile.read(size)
            self.rfile.readline()
        self.rfile.readline()
        return data

    def _send(self, status, text, content_type="application/json"):
        data = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


def _sse(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
