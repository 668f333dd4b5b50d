"""What `install` puts into Copilot CLI's settings."""

from __future__ import annotations

import os

from memjog.hosts.recipes import (
    SECONDS,
    HookEntry,
    JsonFile,
    Launch,
    Recipe,
    VersionEntry,
)

_EVENTS = (
    "sessionStart",
    "subagentStart",
    "userPromptTransformed",
    "preToolUse",
    "postToolUse",
    "postToolUseFailure",
    "preCompact",
    "agentStop",
)


def recipe(folder: str, launch: Launch) -> Recipe:
    lines = {"bash": launch.posix_line("copilot"), "powershell": launch.powershell_line("copilot")}
    handler = {"type": "command", **lines, "timeoutSec": SECONDS}
    hooks = [HookEntry(event, handler) for event in _EVENTS]
    server = launch.server_entry(type="local", tools=["*"])
    return Recipe(
        files=[
            JsonFile(os.path.join(folder, "hooks", "memjog.json"), "hooks", [VersionEntry(1), *hooks]),
            JsonFile(os.path.join(folder, "mcp-config.json"), "MCP server", [server]),
        ],
        probe={"source": "startup"},
    )
