"""What `install` puts into Claude Code's settings."""

from __future__ import annotations

import os

from memjog.hosts import commands, own_files
from memjog.hosts.recipes import (
    NAME,
    SECONDS,
    HookEntry,
    JsonFile,
    Launch,
    ListEntry,
    OffSwitch,
    OwnFile,
    OwnMemory,
    Plugin,
    Recipe,
)

_TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")
_EVENTS = ("SessionStart", "SubagentStart", "UserPromptSubmit", *_TOOL_EVENTS, "PostToolBatch", "PreCompact", "Stop")
_PLUGIN = Plugin(
    root="${CLAUDE_PLUGIN_ROOT}",
    manifest=".claude-plugin/plugin.json",
    servers=".mcp.json",
    catalogue=".claude-plugin/marketplace.json",
    source="$settings/plugins/marketplaces/memjog",
    enabled=("settings.json", r'"memjog@[^"]*"\s*:\s*true'),
)


def recipe(folder: str, launch: Launch) -> Recipe:
    handler = {"type": "command", "command": launch.hook_line("claude"), "timeout": SECONDS}
    hooks = [HookEntry(event, handler, {"matcher": "*"} if event in _TOOL_EVENTS else {}) for event in _EVENTS]
    permission = ListEntry(("permissions", "allow"), f"mcp__{NAME}")
    state = os.path.join(folder if os.environ.get("CLAUDE_CONFIG_DIR") else os.path.dirname(folder), ".claude.json")
    fields = {"description": commands.DESCRIPTION, "argument-hint": commands.HINT, "disable-model-invocation": True}
    command = own_files.markdown(fields, f"/memjog $ARGUMENTS\n\n{commands.INSTRUCTIONS}")
    return Recipe(
        files=[
            JsonFile(os.path.join(folder, "settings.json"), "hooks and permission", [*hooks, permission]),
            JsonFile(state, "MCP server", [launch.server_entry(type="stdio", alwaysLoad=True)]),
            OwnFile(os.path.join(folder, "commands", "memjog.md"), commands.PURPOSE, command),
        ],
        own_memory=OwnMemory("claude", os.path.join(folder, "settings.json"), ("autoMemoryEnabled",)),
        probe={"hook_event_name": "SessionStart"},
        switches=[OffSwitch(("disableAllHooks",), True)],
        plugin=_PLUGIN,
        windows_shell="Git Bash if there is one",
    )
