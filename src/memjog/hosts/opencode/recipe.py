"""What `install` puts into opencode's settings."""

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
    ServerEntry,
)


def recipe(folder: str, launch: Launch, host: str = "opencode") -> Recipe:
    """A fork of opencode gives its own name as `host`."""
    plugin = own_files.extension(host, launch, "opencode")
    server = ServerEntry("mcp", {"type": "local", "command": launch.server}, launch.env, "environment")
    settings = [os.path.join(folder, f"{host}.{ending}") for ending in ("json", "jsonc")]
    return Recipe(
        files=[
            OwnFile(os.path.join(folder, "plugins", "memjog.js"), f"plugin and {commands.PURPOSE}", plugin),
            JsonFile(next(filter(os.path.exists, settings), settings[0]), "MCP server", [server]),
        ],
        probe={"event": "start"},
        switches=[OffSwitch(("mcp", NAME, "enabled"), False)],
    )
