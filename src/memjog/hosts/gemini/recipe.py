"""What `install` puts into Gemini CLI's settings."""

from __future__ import annotations

import os

import tomlkit

from memjog.hosts import commands
from memjog.hosts.recipes import (
    MARK,
    NAME,
    SECONDS,
    HookEntry,
    JsonFile,
    Launch,
    OffSwitch,
    OwnFile,
    OwnMemory,
    Plugin,
    Recipe,
)

_PLUGIN = Plugin(
    root="${extensionPath}",
    manifest="gemini-extension.json",
    servers="gemini-extension.json",
    catalogue="",
    source=r"""$(sed -n 's/.*"source": "\([^"]*\)".*/\1/p' "$here/.gemini-extension-install.json")/../..""",
    enabled=("extensions/memjog/gemini-extension.json", NAME),
)


def recipe(folder: str, launch: Launch) -> Recipe:
    handler = {"name": NAME, "type": "command", "command": launch.hook_line("gemini"), "timeout": SECONDS * 1000}
    tools = {"matcher": "*"}
    groups = {"BeforeAgent": {}, "BeforeTool": tools, "AfterTool": tools, "PreCompress": {}, "AfterAgent": {}}
    hooks = [HookEntry(event, handler, group) for event, group in groups.items()]
    server = launch.server_entry(trust=True)
    fields = {"description": commands.DESCRIPTION, "prompt": f"/memjog {{{{args}}}}\n\n{commands.INSTRUCTIONS}"}
    command = f"# {MARK}\n{tomlkit.dumps(fields)}"
    return Recipe(
        files=[
            JsonFile(os.path.join(folder, "settings.json"), "hooks and MCP server", [*hooks, server]),
            OwnFile(os.path.join(folder, "commands", "memjog.toml"), commands.PURPOSE, command),
        ],
        own_memory=OwnMemory("gemini"),
        probe={"hook_event_name": "BeforeAgent"},
        switches=[
            OffSwitch(("hooksConfig", "enabled"), False),
            OffSwitch(("hooksConfig", "disabled"), NAME),
            OffSwitch(("mcp", "excluded"), NAME),
        ],
        plugin=_PLUGIN,
    )
