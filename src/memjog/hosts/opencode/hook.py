"""opencode, through the plugin in `wiring/opencode.js`."""

from __future__ import annotations

import os

from memjog.hosts import extensions, payloads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from memjog.delivery.events import Event
    from memjog.hosts.payloads import Action

TOOLS: dict[str, Action] = {
    "bash": "shell",
    "read": "read",
    "edit": "write",
    "multiedit": "write",
    "write": "write",
    "apply_patch": "patch",
    "patch": "patch",
}
OWN_TOOLS = "memjog_"
_GENERIC = ("general", "explore", "scout", "build", "plan")

reply = extensions.reply


def decode(payload: Mapping[str, Any]) -> Event | None:
    if event := extensions.decode("opencode", payload, TOOLS, OWN_TOOLS):
        data = os.environ.get("XDG_DATA_HOME") or os.path.join(os.path.expanduser("~"), ".local", "share")
        event.transcript = os.path.join(data, "opencode", "opencode.db")
        event.agent = payloads.role(payloads.text(payload, "agent"), _GENERIC)
    return event


def loads(path: str, folder: str) -> bool:
    from memjog.hosts import folders

    if folders.is_global(path, "claude"):
        return not os.path.isfile(os.path.join(folders.settings_folder("opencode"), "AGENTS.md"))
    in_reach = folders.is_global(path, "opencode") or folders.is_on_the_way(path, folder)
    return in_reach and folders.is_first_of(path, "AGENTS.md", "CLAUDE.md")
