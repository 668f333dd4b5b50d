"""pi, through the extension in `wiring/pi.js`."""

from __future__ import annotations

from memjog.hosts import extensions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from memjog.delivery.events import Event
    from memjog.hosts.payloads import Action

TOOLS: dict[str, Action] = {"bash": "shell", "powershell": "shell", "read": "read", "edit": "write", "write": "write"}
OWN_TOOLS = "mcp__memjog__"

reply = extensions.reply


def decode(payload: Mapping[str, Any]) -> Event | None:
    if event := extensions.decode("pi", payload, TOOLS, OWN_TOOLS):  # its tools take `@path` for `path`
        event.reads = [path.removeprefix("@") for path in event.reads]
        event.writes = [path.removeprefix("@") for path in event.writes]
    return event


def loads(path: str, folder: str) -> bool:
    from memjog.hosts import folders

    in_reach = folders.is_global(path, "pi") or folders.is_above(path, folder)
    return in_reach and folders.is_first_of(path, "AGENTS.override.md", "AGENTS.md", "CLAUDE.md")
