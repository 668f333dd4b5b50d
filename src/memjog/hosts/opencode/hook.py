"""opencode, through the plugin in `extension.js`. A fork of it gives its own name as `host`."""

from __future__ import annotations

import os

from memjog.hosts import extensions, payloads
from memjog.hosts.payloads import text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from memjog.hosts.payloads import ToolKind
    from memjog.memory.actions import Action, Shell
    from memjog.runs.events import Event

_TOOLS: dict[str, ToolKind] = {
    "grep": "search",
    "read": "read",
    "edit": "edit",
    "multiedit": "edit",
    "write": "write",
    "apply_patch": "patch",
    "patch": "patch",
}
_GENERIC = ("general", "explore", "scout", "build", "plan", "code")

reply = extensions.reply


def action(tool: str, arguments: Mapping[str, Any]) -> Action:
    if tool in ("bash", "shell"):
        return payloads.action_of(_shell(), tool, arguments)
    if tool == "background_process" and "command" in arguments:  # Kilo's
        return payloads.action_of(_shell(), tool, {**arguments, "background": True})
    return payloads.joined_action(_TOOLS.get(tool), tool, "_", arguments)


def _shell() -> Shell:
    """Whatever its tool is called, it runs the person's shell, or else the system's."""
    chosen = os.environ.get("SHELL", "").lower()
    if not chosen:
        return payloads.native_shell()
    return "powershell" if chosen.removesuffix(".exe").endswith(("pwsh", "powershell")) else "posix"


def decode(payload: Mapping[str, Any], host: str = "opencode") -> Event | None:
    data = os.environ.get("XDG_DATA_HOME") or os.path.join(os.path.expanduser("~"), ".local", "share")
    transcript, agent = os.path.join(data, host, f"{host}.db"), payloads.role(text(payload, "agent"), _GENERIC)
    origin = extensions.origin(host, payload).but(transcript=transcript, agent=agent)
    return extensions.decode(origin, payload, action)


def loads(path: str, folder: str, host: str = "opencode") -> bool:
    from memjog.hosts import folders

    if folders.is_global(path, "claude"):
        return not os.path.isfile(os.path.join(folders.settings_folder(host), "AGENTS.md"))
    in_reach = folders.is_global(path, host) or folders.is_on_the_way(path, folder)
    return in_reach and folders.is_first_of(path, "AGENTS.md", "CLAUDE.md")
