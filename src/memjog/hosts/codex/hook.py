"""Codex. Its payloads are Claude Code's, less the exit status, which only its transcript tells."""

from __future__ import annotations

import os

from memjog.hosts import payloads
from memjog.hosts.claude import hook as claude
from memjog.hosts.payloads import table, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from memjog.delivery.events import Event
    from memjog.hosts.payloads import Action

_TOOLS: dict[str, Action] = {"Bash": "shell", "apply_patch": "patch", "view_image": "read"}
_GENERIC = ("default", "explorer", "worker")
_TAIL_BYTES = 128_000
_SIGNS_OF_FAILURE = ("error", "fail", "fatal", "traceback", "exception", "denied", "refused", "not found", "no such")

reply = payloads.claude_style_reply


def decode(payload: Mapping[str, Any]) -> Event | None:
    event = claude.decode_common("codex", payload, _GENERIC)
    if event and event.kind in ("before", "after"):
        claude.describe_call(event, payload, _TOOLS)
        if event.kind == "before" and (event.command or event.writes):
            event.batch = _batch(event)
        elif event.command:
            event.output = text(payload, "tool_response")
            code = _exit_code(event)
            event.may_have_failed = code is None
            event.failed = _looks_failed(event.output) if code is None else bool(code)
    return event


def _batch(event: Event) -> str:
    """Where the transcript last counted tokens before this call, which it does once a batch has all its results."""
    start, tail = _tail(event.transcript, _TAIL_BYTES + 2 * len(event.call))
    call = tail.find(f'"{event.call_id}"'.encode(errors="replace")) if event.call_id else -1
    if call < 0:  # a call from within a script, in code mode
        return ""
    count = tail.rfind(b'"token_count"', 0, call)
    return str(start + count) if count >= 0 or not start else ""


def _exit_code(event: Event) -> int | None:
    """None if the transcript does not have it, as in an ephemeral run."""
    _, tail = _tail(event.transcript, _TAIL_BYTES + 4 * len(event.output))
    call_id = event.call_id.encode(errors="replace")
    for line in reversed(tail.split(b"\n")):
        if b'"CommandExecution"' in line and call_id in line:
            item = table(table(table(line.decode("utf-8", "replace")).get("payload")).get("item"))
            if item.get("id") == event.call_id and isinstance(item.get("exit_code"), int):
                return int(item["exit_code"])
    return None


def _looks_failed(output: str) -> bool:
    ending = output[-2_000:].lower()
    return any(sign in ending for sign in _SIGNS_OF_FAILURE)


def _tail(path: str, size: int) -> tuple[int, bytes]:
    """The end of a file and its offset; nothing if it cannot be read."""
    if not os.path.isfile(path):
        return 0, b""
    try:
        with open(path, "rb") as file:
            return file.seek(max(0, os.fstat(file.fileno()).st_size - size)), file.read()
    except OSError:
        return 0, b""


def loads(path: str, folder: str) -> bool:
    from memjog.hosts import folders

    in_reach = folders.is_global(path, "codex") or folders.is_in_the_repository(path, folder)
    return in_reach and folders.is_first_of(path, "AGENTS.override.md", "AGENTS.md")
