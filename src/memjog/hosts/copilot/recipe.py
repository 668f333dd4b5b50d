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
    # Not `command`, which PowerShell would be given too: there the line would fail, and so deny every call.
    handler = {"type": "command", "bash": launch.hook_line("copilot"), "timeoutSec": SECONDS}
    hooks = [HookEntry(event, handler) for event in _EVENTS]
    server = launch.server_entry(type="local", tools=["*"])
    return Recipe(
        files=[
            JsonFile(os.path.join(folder, "hooks", "memjog.json"), "hooks", [VersionEntry(1), *hooks]),
            JsonFile(os.path.join(folder, "mcp-config.json"), "MCP server", [server]),
        ],
        probe={"source": "startup"},
    )
