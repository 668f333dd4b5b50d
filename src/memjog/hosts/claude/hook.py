"""Claude Code."""

from __future__ import annotations

import os

from memjog.delivery.events import Event
from memjog.hosts import payloads
from memjog.hosts.payloads import table, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from memjog.delivery.events import Kind
    from memjog.hosts.payloads import Action

KINDS: dict[str, Kind] = {
    "SessionStart": "start",
    "SubagentStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before",
    "PostToolUse": "after",
    "PostToolUseFailure": "after",
    "PostToolBatch": "turn",
    "PreCompact": "compact",
    "Stop": "stop",
}
TOOLS: dict[str, Action] = {
    "Bash": "shell",
    "PowerShell": "shell",
    "Read": "read",
    "Edit": "write",
    "MultiEdit": "write",
    "NotebookEdit": "write",
    "Write": "write",
}
OWN_TOOLS = "mcp__memjog__"
_GENERIC = (
    *("general-purpose", "claude", "fork", "Explore", "Plan", "Bash"),
    *("claude-code-guide", "statusline-setup", "workflow-subagent"),
)

reply = payloads.claude_style_reply


def decode(payload: Mapping[str, Any]) -> Event | None:
    if _is_from_another_host(payload) or not (event := decode_common("claude", payload, _GENERIC)):
        return None
    event.project = os.environ.get("CLAUDE_PROJECT_DIR", "")
    event.turns = bool(os.environ.get("CLAUDECODE"))  # the real program, rather than a replay of some payloads
    if event.prompt.startswith("<task-notification>"):  # a background task reporting, not the person
        event.kind, event.prompt = "turn", ""
    elif event.kind == "prompt":
        event.reads = payloads.mentioned_files(event.prompt, event.folder)
    elif event.kind in ("before", "after"):
        event.failed = payload["hook_event_name"] == "PostToolUseFailure"
        event.output = "" if payload.get("is_interrupt") else text(payload, "error")
        describe_call(event, payload, TOOLS)
    return event


def decode_common(host: str, payload: Mapping[str, Any], generic: tuple[str, ...]) -> Event | None:
    """The part of this wire format that Codex shares."""
    if not (kind := KINDS.get(text(payload, "hook_event_name"))):
        return None
    event = Event(
        kind,
        host=host,
        session=text(payload, "session_id"),
        subagent=text(payload, "agent_id"),
        agent=payloads.role(text(payload, "agent_type"), generic),
        folder=text(payload, "cwd"),
        transcript=text(payload, "transcript_path"),
        prompt=text(payload, "prompt") if kind == "prompt" else "",
        call_id=text(payload, "tool_use_id"),
    )
    if kind == "start":  # a resumed run is given its earlier briefing again by the host
        event.begins = "unless-briefed" if payload.get("source") == "resume" else "always"
    return None if event.subagent and kind in ("prompt", "compact", "stop") else event


def describe_call(event: Event, payload: Mapping[str, Any], tools: Mapping[str, Action]) -> None:
    tool, arguments = text(payload, "tool_name"), table(payload.get("tool_input"))
    if tool.startswith(OWN_TOOLS):
        payloads.describe_own_call(event, tool.removeprefix(OWN_TOOLS), arguments)
    else:
        payloads.describe_call(event, tools.get(tool), arguments)


def _is_from_another_host(payload: Mapping[str, Any]) -> bool:
    """Cursor and Copilot run the hooks in Claude Code's settings, beside their own."""
    return "cursor_version" in payload or ("timestamp" in payload and not os.environ.get("CLAUDECODE"))


def loads(path: str, folder: str) -> bool:
    from memjog.hosts import folders

    parent, name = os.path.split(path)
    if name.startswith("CLAUDE"):
        return folders.is_global(path, "claude") or folders.is_on_the_way(path, folder) or parent.endswith(".claude")
    own = [os.path.join(parent, *parts) for parts in (["CLAUDE.md"], [".claude", "CLAUDE.md"])]
    if present := [file for file in own if os.path.isfile(file)]:
        return any(_imports(file, path) for file in present)
    return name == "AGENTS.md" and folders.is_in_the_repository(path, folder)


def _imports(file: str, path: str) -> bool:
    """Whether the file pulls the other in with `@path`."""
    parent = os.path.dirname(file)
    try:
        with open(file, encoding="utf-8-sig", errors="replace") as opened:
            imported = payloads.mentioned_files(opened.read(200_000), parent)
    except OSError:
        return False
    return any(os.path.normpath(os.path.join(parent, os.path.expanduser(name))) == path for name in imported)
