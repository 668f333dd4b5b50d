"""Claude Code."""

from __future__ import annotations

import os

from memjog.delivery.events import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from memjog.delivery.events import Delivery, Kind

_KINDS: dict[str, Kind] = {
    "SessionStart": "start",
    "SubagentStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before",
    "PostToolUse": "after",
    "PostToolUseFailure": "after",
}


def decode(payload: Mapping[str, Any]) -> Event | None:
    if not (kind := _KINDS.get(payload.get("hook_event_name", ""))):
        return None
    tool, given = payload.get("tool_name"), payload.get("tool_input") or {}
    event = Event(
        kind,
        host="claude",
        session=payload.get("session_id", ""),
        subagent=payload.get("agent_id", ""),
        folder=payload.get("cwd", ""),
        project=os.environ.get("CLAUDE_PROJECT_DIR", ""),
        prompt=payload.get("prompt", ""),
        command=given.get("command", "") if tool == "Bash" else "",
        reads=[given["file_path"]] if tool == "Read" else [],
        writes=[given["file_path"]] if tool in ("Edit", "Write") else [],
        output=payload.get("error", ""),
        failed="error" in payload,
    )
    if kind == "start":
        event.begins = "unless-briefed" if payload.get("source") == "resume" else "always"
    return event


def reply(payload: Mapping[str, Any], delivery: Delivery) -> Mapping[str, Any] | None:
    if not delivery.text:
        return None
    denial = {"permissionDecision": "deny", "permissionDecisionReason": delivery.text}
    output = denial if delivery.hold else {"additionalContext": delivery.text}
    return {"hookSpecificOutput": {"hookEventName": payload["hook_event_name"], **output}}


def loads(path: str, folder: str) -> bool:
    return os.path.basename(path).startswith("CLAUDE")
