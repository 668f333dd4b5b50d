"""What `install` puts into Cursor's settings."""

from __future__ import annotations

import os

from memjog.hosts import commands
from memjog.hosts.recipes import (
    MARK,
    SECONDS,
    HookEntry,
    JsonFile,
    Launch,
    OwnFile,
    Recipe,
    VersionEntry,
)

_EVENTS = ("sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse", "preCompact")


def recipe(folder: str, launch: Launch) -> Recipe:
    handler = {"command": launch.hook_line("cursor"), "timeout": SECONDS}
    hooks = [HookEntry(event, handler) for event in _EVENTS]
    command = f"<!-- {MARK} -->\nThe person typed /memjog: {commands.HINT}. {commands.BY_THE_MODEL}\n"
    return Recipe(
        files=[
            JsonFile(os.path.join(folder, "hooks.json"), "hooks", [VersionEntry(1), *hooks]),
            JsonFile(os.path.join(folder, "mcp.json"), "MCP server", [launch.server_entry()]),
            OwnFile(os.path.join(folder, "commands", "memjog.md"), commands.PURPOSE, command),
        ],
        probe={"hook_event_name": "sessionStart"},
    )
