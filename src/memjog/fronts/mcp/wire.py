"""The host's lines on stdin and stdout: bounded in length, and with each JSON-RPC batch taken apart and put together.

Protocol 2025-03-26 requires a server to take batches, and the SDK does not.
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from threading import RLock
from typing import Any, BinaryIO

MOST_LINE_BYTES = 8 << 20
"""Room for the largest memory, with every character escaped."""
_INVALID_REQUEST = -32600

Message = dict[str, Any]


@dataclass(eq=False)
class _Batch:
    """`awaited` has the ids of its requests that have no reply yet."""

    awaited: list[object] = field(default_factory=list)
    replies: list[Message] = field(default_factory=list)


class Wire:
    """One thread may read while others send."""

    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._batches: list[_Batch] = []
        self._lock = RLock()

    @classmethod
    def take_standard_streams(cls) -> Wire:
        """Afterwards no program that a tool starts can read the host's messages, and no stray print reaches it."""
        incoming, outgoing = os.dup(sys.stdin.fileno()), os.dup(sys.stdout.fileno())
        with open(os.devnull, "r+b") as nothing:
            os.dup2(nothing.fileno(), sys.stdin.fileno())
            os.dup2((sys.stderr or nothing).fileno(), sys.stdout.fileno())
        return cls(open(incoming, "rb", closefd=False), open(outgoing, "wb", closefd=False))

    def lines(self) -> Iterator[str]:
        """One message each, until the host closes stdin."""
        while data := self._incoming.readline(MOST_LINE_BYTES + 1):
            if len(data) > MOST_LINE_BYTES:
                self._write(_refusal(f"The message is past the limit of {MOST_LINE_BYTES >> 20} MiB."))
                while data and not data.endswith(b"\n"):
                    data = self._incoming.readline(MOST_LINE_BYTES)
                continue
            line = data.decode("utf-8", "replace")
            content = parsed(line)
            if isinstance(content, list):
                for message in self._unpack(content):
                    self._note_cancellation(message)
                    yield json.dumps(message)
            else:
                self._note_cancellation(content)
                yield line

    def send(self, message: Message) -> None:
        """A reply to a batch's request waits for the others."""
        if "method" in message or not self._settle(message.get("id"), message):
            self._write(message)

    def _unpack(self, items: list[object]) -> list[object]:
        """The batch's messages. Whatever else it holds is refused here."""
        if not items:
            self._write(_refusal("The batch is empty."))
        batch, messages = _Batch(), []
        for item in items:
            match item:
                case {"jsonrpc": "2.0", "method": str(), "id": str() | int() as id} if not isinstance(id, bool):
                    batch.awaited.append(id)
                case {"jsonrpc": "2.0", "method": str(), **rest} if "id" not in rest:
                    pass  # a notification
                case {"result": _} | {"error": _}:
                    pass  # the host's answer to a question of ours
                case _:
                    batch.replies.append(_refusal("An item of the batch is no JSON-RPC message."))
                    continue
            messages.append(item)
        with self._lock:
            self._batches.append(batch)
            self._send_if_complete(batch)
        return messages

    def _note_cancellation(self, message: object) -> None:
        """A cancelled request gets no reply, so its batch must not wait for one."""
        match message:
            case {"method": "notifications/cancelled", "params": {"requestId": id}}:
                self._settle(id, None)

    def _settle(self, id: object, reply: Message | None) -> bool:
        """Returns whether the request was one of a batch."""
        with self._lock:
            for batch in self._batches:
                if id in batch.awaited:
                    batch.awaited.remove(id)
                    if reply:
                        batch.replies.append(reply)
                    self._send_if_complete(batch)
                    return True
        return False

    def _send_if_complete(self, batch: _Batch) -> None:
        if not batch.awaited:
            self._batches.remove(batch)
            if batch.replies:
                self._write(batch.replies)

    def _write(self, content: object) -> None:
        with self._lock:
            self._outgoing.write(json.dumps(content).encode() + b"\n")
            self._outgoing.flush()


def parsed(line: str) -> Any:
    """None for what is not JSON."""
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def _refusal(why: str) -> Message:
    return {"jsonrpc": "2.0", "id": None, "error": {"code": _INVALID_REQUEST, "message": why}}
