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
    ServerEntry,
    VersionEntry,
)

_EVENTS = (
    "sessionStart",
    "beforeSubmitPrompt",
    "preToolUse",
    "beforeMCPExecution",
    "postToolUse",
    "postToolUseFailure",
    "preCompact",
    "stop",
)
_PROJECT = ("--project", "${workspaceFolder}")


def recipe(folder: str, launch: Launch) -> Recipe:
    handler = {"command": launch.hook_line("cursor"), "timeout": SECONDS}
    hooks = [HookEntry(event, handler) for event in _EVENTS]
    command = f"<!-- {MARK} -->\nThe person typed /memjog: {commands.HINT}. {commands.BY_THE_MODEL}\n"
    # Cursor starts the servers of this file in the home folder, and fills in the workspace's.
    server = ServerEntry(
        "mcpServers", {"command": launch.server[0], "args": [*launch.server[1:], *_PROJECT]}, launch.env
    )
    return Recipe(
        files=[
            JsonFile(os.path.join(folder, "hooks.json"), "hooks", [VersionEntry(1), *hooks]),
            JsonFile(os.path.join(folder, "mcp.json"), "MCP server", [server]),
            OwnFile(os.path.join(folder, "commands", "memjog.md"), commands.PURPOSE, command),
        ],
        probe={"hook_event_name": "sessionStart"},
    )
