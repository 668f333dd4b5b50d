"""What `install` puts into Qwen Code's settings."""

from __future__ import annotations

import os

from memjog.hosts import commands, hook_lines, own_files
from memjog.hosts.recipes import NAME, SECONDS, HookEntry, JsonFile, Launch, OffSwitch, OwnFile, Recipe

_TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")
# Not PostToolBatch, which Qwen also fires between the calls of one batch.
_EVENTS = ("SessionStart", "SubagentStart", "UserPromptSubmit", *_TOOL_EVENTS, "PreCompact", "Stop")


def recipe(folder: str, launch: Launch) -> Recipe:
    handler = {"name": NAME, "type": "command", "command": launch.hook_line("qwen"), "timeout": SECONDS}
    if hook_lines.is_windows():  # else it picks cmd or Git Bash, by the terminal that it was started in
        handler["shell"] = "powershell"
    hooks = [HookEntry(event, handler, {"matcher": "*"} if event in _TOOL_EVENTS else {}) for event in _EVENTS]
    server = launch.server_entry(trust=True, alwaysLoadTools=True)
    command = own_files.markdown(
        {"description": commands.DESCRIPTION}, f"/memjog {{{{args}}}}\n\n{commands.INSTRUCTIONS}"
    )
    return Recipe(
        files=[
            JsonFile(os.path.join(folder, "settings.json"), "hooks and MCP server", [*hooks, server]),
            OwnFile(os.path.join(folder, "commands", "memjog.md"), commands.PURPOSE, command),
        ],
        probe={"hook_event_name": "SessionStart"},
        switches=[OffSwitch(("disableAllHooks",), True), OffSwitch(("mcp", "excluded"), NAME)],
    )
