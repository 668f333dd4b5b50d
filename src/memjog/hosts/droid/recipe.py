"""What `install` puts into Factory Droid's settings."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import replace

from memjog.hosts import commands, own_files
from memjog.hosts.recipes import (
    MOST_SETTINGS_BYTES,
    NAME,
    SECONDS,
    HookEntry,
    JsonFile,
    Launch,
    OffSwitch,
    OwnFile,
    Recipe,
)

_TOOL_EVENTS = ("PreToolUse", "PostToolUse")
_EVENTS = ("SessionStart", "UserPromptSubmit", *_TOOL_EVENTS, "PreCompact", "Stop")


def recipe(folder: str, launch: Launch) -> Recipe:
    handler = {"type": "command", "command": launch.hook_line("droid", "cmd"), "timeout": SECONDS}
    hooks = [HookEntry(event, handler, {"matcher": "*"} if event in _TOOL_EVENTS else {}) for event in _EVENTS]
    fields = {"description": commands.DESCRIPTION, "argument-hint": commands.HINT}
    command = own_files.markdown(fields, f"/memjog $ARGUMENTS\n\n{commands.INSTRUCTIONS}")
    return Recipe(
        files=[
            *_hook_files(folder, hooks),
            JsonFile(os.path.join(folder, "mcp.json"), "MCP server", [launch.server_entry(type="stdio")]),
            OwnFile(os.path.join(folder, "commands", "memjog.md"), commands.PURPOSE, command),
        ],
        probe={"hook_event_name": "SessionStart"},
        switches=[
            OffSwitch(("hooksDisabled",), True),
            OffSwitch(("hooks", "hooksDisabled"), True),
            OffSwitch(("mcpServers", NAME, "disabled"), True),
        ],
        windows_shell="cmd",
    )


def _hook_files(folder: str, hooks: list[HookEntry]) -> list[JsonFile]:
    """An event in hooks.json hides that event in settings.json, so each hook goes where it hides none and is seen."""
    choices = [os.path.join(folder, "hooks.json"), os.path.join(folder, "hooks", "hooks.json")]
    overrides, text = next(filter(os.path.exists, choices), choices[0]), ""
    with suppress(OSError), open(overrides, encoding="utf-8", errors="replace") as file:
        text = file.read(MOST_SETTINGS_BYTES)
    hidden = [hook for hook in hooks if f'"{hook.event}"' in text]
    seen = [hook for hook in hooks if hook not in hidden]
    files = [
        JsonFile(os.path.join(folder, "settings.json"), "hooks", seen, retired=hidden),
        JsonFile(overrides, "hooks", [replace(hook, inside=()) for hook in hidden]),
    ]
    return [file for file in files if file.entries or (file.retired and os.path.exists(file.path))]
