"""Cursor, by its documentation alone.

Nothing is documented to add text to a prompt, so a prompt is only a `ModelCalled`: a memory recorded as
given there would never be read. For the same reason a briefing lost to compaction comes with the
next tool result.
"""

from __future__ import annotations

import os

from memjog.hosts import payloads
from memjog.hosts.payloads import table, text
from memjog.memory.actions import CallTool, RunCommand
from memjog.runs.events import AfterCall, BeforeCall, Compact, ModelCalled, Origin, Start, Stop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from memjog.hosts.payloads import ToolKind
    from memjog.memory.actions import Action
    from memjog.runs.events import Delivery, Event

_TOOLS: dict[str, ToolKind] = {
    "Shell": "shell",
    "Read": "read",
    "Write": "write",
    "Edit": "edit",
    "StrReplace": "edit",
    "EditNotebook": "edit",
    "Delete": "remove",
}
_OWN_TOOLS = ("save_memory", "read_memory", "search_memory", "list_memories", "delete_memory")


def action(tool: str, arguments: Mapping[str, Any]) -> Action:
    """Only one of Cursor's events says which server an MCP tool is of, so here that is left empty."""
    if tool == "Grep" and arguments.get("output_mode", "content") == "content":
        return payloads.action_of("search", tool, arguments)
    name = tool.removeprefix("MCP:")
    server = "memjog/" if name in _OWN_TOOLS else "/" if name != tool else ""
    return payloads.action_of(_TOOLS.get(tool), server + name, arguments)


def decode(payload: Mapping[str, Any]) -> Event | None:
    roots = payload.get("workspace_roots")
    root = roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""
    if os.name == "nt" and root[2:3] == ":":  # as in /c:/Users
        root = root.removeprefix("/")
    session = text(payload, "conversation_id", "session_id")
    origin = Origin("cursor", session, folder=text(payload, "cwd") or root, project=root)
    name = text(payload, "hook_event_name")
    match name:
        case "sessionStart":
            return Start(origin)
        case "beforeSubmitPrompt":
            return ModelCalled(origin, prompted=True, text=text(payload, "prompt"))
        case "beforeShellExecution":
            return BeforeCall(*payloads.placed(origin, action("Shell", payload)))
        case "beforeMCPExecution" if text(payload, "tool_name") not in _OWN_TOOLS:
            server, tool = text(payload, "mcp_server_name"), text(payload, "tool_name")
            return BeforeCall(origin, CallTool(f"{server}/{tool}", table(payload.get("tool_input"))))
        case "preToolUse" | "postToolUse" | "postToolUseFailure":
            return _call(name, origin, payload)
        case "preCompact":
            return Compact(origin, restarts=False)
        case "stop" if payload.get("status", "completed") == "completed":
            return Stop(origin)
    return None


def _call(name: str, origin: Origin, payload: Mapping[str, Any]) -> Event | None:
    origin, act = payloads.placed(origin, action(text(payload, "tool_name"), table(payload.get("tool_input"))))
    if name == "preToolUse":  # an MCP call comes again with its server's name, and is judged then
        return None if isinstance(act, CallTool) and act.name.startswith("/") else BeforeCall(origin, act)
    if name == "postToolUseFailure":
        if payload.get("failure_type") == "permission_denied":  # it never ran
            return None
        finished = not payload.get("is_interrupt")
        return AfterCall(origin, act, failed=True, output=text(payload, "error_message"), finished=finished)
    result = table(payload.get("tool_output")) if isinstance(act, RunCommand) else {}
    output = "\n".join(filter(None, (text(result, key) for key in ("output", "stdout", "stderr"))))
    return AfterCall(origin, act, failed=bool(result.get("exitCode")), output=output)


def reply(event: Event, payload: Mapping[str, Any], delivery: Delivery) -> Mapping[str, Any] | None:
    if isinstance(event, Stop):
        return {"followup_message": delivery.text} if delivery.hold else None
    if isinstance(event, ModelCalled):
        return {"continue": True}
    if delivery.hold:
        return {"permission": "deny", "agent_message": delivery.text, "user_message": delivery.text}
    return {"additional_context": delivery.text} if delivery.text else None


def loads(path: str, folder: str) -> bool:
    from memjog.hosts import folders

    return os.path.basename(path) in ("AGENTS.md", ".cursorrules") and folders.is_in_the_repository(path, folder)
