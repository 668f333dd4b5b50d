"""Cursor, by its documentation alone.

Nothing is documented to add text to a prompt, so a prompt is only a `turn`: a memory recorded as
given there would never be read. For the same reason a briefing lost to compaction comes with the
next tool result.
"""

from __future__ import annotations

import os

from memjog.delivery.events import Event
from memjog.delivery.receipts import note_compaction
from memjog.hosts import payloads
from memjog.hosts.payloads import table, text
from memjog.store.files import memjog_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from memjog.delivery.events import Delivery, Kind
    from memjog.hosts.payloads import Action

KINDS: dict[str, Kind] = {
    "sessionStart": "start",
    "beforeSubmitPrompt": "turn",
    "preToolUse": "before",
    "postToolUse": "after",
    "preCompact": "compact",
}
_TOOLS: dict[str, Action] = {"Shell": "shell", "Read": "read", "Write": "write", "Edit": "write", "Delete": "write"}
_OWN_TOOLS = ("save_memory", "read_memory", "search_memory", "list_memories", "delete_memory")


def decode(payload: Mapping[str, Any]) -> Event | None:
    name = text(payload, "hook_event_name")
    if name == "beforeShellExecution":
        name, payload = "preToolUse", {**payload, "tool_name": "Shell", "tool_input": dict(payload)}
    if not (kind := KINDS.get(name)):
        return None
    roots = payload.get("workspace_roots")
    root = roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""
    event = Event(
        kind,
        host="cursor",
        session=text(payload, "conversation_id", "session_id"),
        folder=text(payload, "cwd") or root,
        project=root,
        begins="always" if kind == "start" else "",
    )
    tool, arguments = text(payload, "tool_name"), table(payload.get("tool_input"))
    if tool == "Shell" and (result := table(payload.get("tool_output"))).get("exitCode"):
        event.failed, event.output = True, "\n".join(text(result, key) for key in ("output", "stdout", "stderr"))
    if (own := tool.removeprefix("MCP:")) in _OWN_TOOLS:
        payloads.describe_own_call(event, own, arguments)
    else:
        payloads.describe_call(event, _TOOLS.get(tool), arguments)
    if kind == "compact":
        note_compaction(memjog_home(), event.session)
    return event


def reply(payload: Mapping[str, Any], delivery: Delivery) -> Mapping[str, Any] | None:
    if delivery.hold:
        return {"permission": "deny", "agent_message": delivery.text, "user_message": delivery.text}
    return {"additional_context": delivery.text} if delivery.text else None


def loads(path: str, folder: str) -> bool:
    from memjog.hosts import folders

    return os.path.basename(path) in ("AGENTS.md", ".cursorrules") and folders.is_in_the_repository(path, folder)
