"""Codex. Its payloads are Claude Code's, less the exit status, which only its transcript tells."""

from __future__ import annotations

import os

from memjog.hosts import claude_dialect, payloads, tails, tasks
from memjog.hosts.codex import open_shells
from memjog.hosts.codex.prompts import request_in
from memjog.hosts.notes import begin_anew
from memjog.hosts.payloads import table
from memjog.memory.actions import ChangeFiles, RunCommand
from memjog.runs.events import AfterCall, BeforeCall, Prompt, Start

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from memjog.hosts.payloads import ToolKind
    from memjog.memory.actions import Action
    from memjog.runs.events import Event

_TOOLS: dict[str, ToolKind] = {"Bash": "shell", "apply_patch": "patch", "view_image": "read"}
_GENERIC = ("default", "explorer", "worker")

reply = claude_dialect.reply


def action(tool: str, arguments: Mapping[str, Any]) -> Action:
    return payloads.action_of(_TOOLS.get(tool), payloads.mcp_name(tool, "mcp__", "__"), arguments)


def decode(payload: Mapping[str, Any]) -> Event | None:
    event = claude_dialect.decode(claude_dialect.origin("codex", payload, _GENERIC), payload, action)
    if isinstance(event, Prompt):
        return event.but(text=request_in(event.text))
    if isinstance(event, BeforeCall) and isinstance(event.action, RunCommand):
        return event.but(opens_shell=open_shells.opens_one(event.action))
    return event


def complete(event: Event, payload: Mapping[str, Any], home: str) -> Event:
    match event:
        case Start(resumed=True) if _has_just_reverted(event.origin.transcript):
            return event.but(resumed=False)
        case Prompt() if _has_just_rolled_back(event.origin.transcript):
            begin_anew(home, event.origin)
        case BeforeCall(action=RunCommand() | ChangeFiles()):
            return event.but(batch=_batch(event))
        case AfterCall(action=RunCommand()):
            code = _exit_code(event)
            return event.but(failed=None if code is None else bool(code))
        case AfterCall(action=ChangeFiles()) if event.output.startswith("Exit code: "):
            return event.but(failed=not event.output.startswith("Exit code: 0"))
    return tasks.follow(event, home, _GENERIC)


def _has_just_reverted(transcript: str) -> bool:
    """After a rewind, the thread is resumed in a new file, whose name has a second id."""
    return "_" in os.path.basename(transcript) and _latest_prompt(tails.tail(transcript)[1]) < 0


def _has_just_rolled_back(transcript: str) -> bool:
    """Older versions rewind within the file."""
    tail = tails.tail(transcript)[1]
    return tail.rfind(b'"thread_rolled_back"') > _latest_prompt(tail)


def _latest_prompt(tail: bytes) -> int:
    return max(tail.rfind(b'"user_message"'), tail.rfind(b'"UserMessage"'))


def _batch(event: BeforeCall) -> str:
    """Where the transcript last counted tokens before this call, which it does once a batch has all its results."""
    start, tail = tails.tail(event.origin.transcript, tails.USUAL_BYTES + 2 * len(repr(event.action)))
    call = tail.find(f'"{event.call_id}"'.encode(errors="replace")) if event.call_id else -1
    if call < 0:  # a call from within a script, in code mode
        return ""
    count = tail.rfind(b'"token_count"', 0, call)
    return str(start + count) if count >= 0 or not start else ""


def _exit_code(event: AfterCall) -> int | None:
    """None if the transcript does not have it, as in an ephemeral run."""
    for record in tails.latest(event.origin.transcript, event.call_id, tails.USUAL_BYTES + 4 * len(event.output)):
        item = table(table(record.get("payload")).get("item"))
        if item.get("id") == event.call_id and isinstance(item.get("exit_code"), int):
            return int(item["exit_code"])
    return None


def loads(path: str, folder: str) -> bool:
    from memjog.hosts import folders

    in_reach = folders.is_global(path, "codex") or folders.is_in_the_repository(path, folder)
    return in_reach and folders.is_first_of(path, "AGENTS.override.md", "AGENTS.md")
