"""pi, through the extension in `extension.js`."""

from __future__ import annotations

from memjog.hosts import extensions, payloads
from memjog.hosts.payloads import text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from memjog.hosts.payloads import ToolKind
    from memjog.memory.actions import Action
    from memjog.runs.events import Event

_TOOLS: dict[str, ToolKind] = {
    "bash": "posix",
    "powershell": "powershell",
    "grep": "search",
    "read": "read",
    "edit": "edit",
    "write": "write",
}

reply = extensions.reply


def action(tool: str, arguments: Mapping[str, Any]) -> Action:
    path = text(arguments, "path")
    if tool in _TOOLS and path:  # its tools take `@path` for `path`
        arguments = {**arguments, "path": path.removeprefix("@")}
    return payloads.action_of(_TOOLS.get(tool), payloads.mcp_name(tool, "mcp__", "__"), arguments)


def decode(payload: Mapping[str, Any]) -> Event | None:
    return extensions.decode(extensions.origin("pi", payload), payload, action)


def loads(path: str, folder: str) -> bool:
    from memjog.hosts import folders

    in_reach = folders.is_global(path, "pi") or folders.is_above(path, folder)
    return in_reach and folders.is_first_of(path, "AGENTS.override.md", "AGENTS.md", "CLAUDE.md")
