"""Claude Code."""

from __future__ import annotations

import os

from memjog.hosts import claude_dialect, payloads
from memjog.memory.actions import CallTool
from memjog.runs.events import BeforeCall, Delivery, ModelCalled, Prompt, Stop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from memjog.hosts.payloads import ToolKind
    from memjog.memory.actions import Action
    from memjog.runs.events import Event

_TOOLS: dict[str, ToolKind] = {
    "Bash": "shell",
    "PowerShell": "shell",
    "Read": "read",
    "Edit": "edit",
    "MultiEdit": "edit",
    "NotebookEdit": "edit",
    "Write": "write",
}
_GENERIC = (
    *("general-purpose", "claude", "fork", "Explore", "Plan", "Bash"),
    *("claude-code-guide", "statusline-setup", "workflow-subagent"),
)
_PLUGIN_TOOLS = "mcp__plugin_"


def action(tool: str, arguments: Mapping[str, Any]) -> Action:
    if tool.startswith(_PLUGIN_TOOLS):  # the server is named PLUGIN_SERVER
        name = payloads.mcp_name(tool, _PLUGIN_TOOLS, "__")
        server, _, rest = name.partition("/")
        names = [f"{server[at + 1 :]}/{rest}" for at, sign in enumerate(server[:200]) if sign == "_"]
        return CallTool((names or [name])[0], arguments, (*names[1:], f"plugin_{name}"))
    if tool == "Grep" and arguments.get("output_mode") == "content" and (path := payloads.text(arguments, "path")):
        return CallTool(tool, arguments, reads=(path,))
    return payloads.action_of(_TOOLS.get(tool), payloads.mcp_name(tool, "mcp__", "__"), arguments)


def decode(payload: Mapping[str, Any]) -> Event | None:
    if _is_from_another_host(payload):
        return None
    origin = claude_dialect.origin("claude", payload, _GENERIC).but(project=os.environ.get("CLAUDE_PROJECT_DIR", ""))
    event = claude_dialect.decode(origin, payload, action)
    if isinstance(event, Prompt):
        if event.text.startswith("<task-notification>"):  # a background task reporting, not the person
            return ModelCalled(origin)
        return event.but(mentions=payloads.mentions(event.text))
    if isinstance(event, BeforeCall):
        # Only the real program reports each batch; a replay of some payloads does not.
        reports, attended = bool(os.environ.get("CLAUDECODE")), os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"
        return event.but(reports=reports, can_ask=attended)
    return event


def reply(event: Event, payload: Mapping[str, Any], delivery: Delivery) -> Mapping[str, Any] | None:
    """At a stop, added context sends the agent back just as `block` does, and the person sees no error banner."""
    if isinstance(event, Stop):
        delivery = Delivery(delivery.text, notice=delivery.notice)
    return claude_dialect.reply(event, payload, delivery)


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
            imported = payloads.mentions(opened.read(200_000))
    except OSError:
        return False
    return any(os.path.normpath(os.path.join(parent, os.path.expanduser(name))) == path for name in imported)
