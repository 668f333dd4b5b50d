"""What `install` puts into pi's settings."""

from __future__ import annotations

import os

from memjog.hosts import commands, own_files
from memjog.hosts.recipes import (
    NAME,
    JsonFile,
    Launch,
    OffSwitch,
    OwnFile,
    Recipe,
)


def recipe(folder: str, launch: Launch) -> Recipe:
    extension = own_files.extension("pi", launch, "pi")
    return Recipe(
        files=[
            OwnFile(os.path.join(folder, "extensions", "memjog.js"), f"extension and {commands.PURPOSE}", extension),
            JsonFile(os.path.join(folder, "mcp.json"), "MCP server", [launch.server_entry(exposure="direct")]),
        ],
        probe={"event": "start"},
        switches=[OffSwitch(("mcpServers", NAME, "enabled"), False)],
    )
