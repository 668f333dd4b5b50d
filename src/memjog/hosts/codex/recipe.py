"""What `install` puts into Codex's settings."""

from __future__ import annotations

import os

from memjog.hosts import commands, own_files
from memjog.hosts.codex import approvals
from memjog.hosts.recipes import (
    MARK,
    NAME,
    SECONDS,
    HookApproval,
    HookEntry,
    JsonFile,
    Launch,
    OffSwitch,
    OwnFile,
    OwnMemory,
    Plugin,
    Recipe,
    TomlFile,
)

_EVENTS = ("SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PreCompact", "Stop")
_OLD_LINE = "mcp_optional_startup_grace_ms = 10000  # added by `memjog install`"
_PASSED_ON = ["MEMJOG_ACCESS", "MEMJOG_AGENT", "MEMJOG_PROFILE"]
_PLUGIN = Plugin(
    root="${PLUGIN_ROOT}",
    manifest=".codex-plugin/plugin.json",
    servers=".mcp.json",
    catalogue=".agents/plugins/marketplace.json",
    source=r"""$(sed -n '/^\[marketplaces.memjog]/,/^$/s/^source = "\(.*\)"/\1/p' "$settings/config.toml")""",
    enabled=("config.toml", r'\[plugins\."memjog@[^"]*"\]\s*enabled\s*=\s*true'),
    root_in_servers=False,
)


def recipe(folder: str, launch: Launch) -> Recipe:
    # The person's approval covers a handler and its group: any change to either has them asked again.
    lines = {"command": launch.posix_line("codex"), "commandWindows": launch.powershell_line("codex")}
    handler = {"type": "command", **lines, "timeout": SECONDS}
    hooks = [HookEntry(event, handler, {}, keeps_places=True) for event in _EVENTS]
    server = launch.server_entry(
        "mcp_servers",
        env_vars=_PASSED_ON,  # Codex gives a server almost none of its environment
        omit_tools_from=["deferred"],
        default_tools_approval_mode="approve",
    )
    config = os.path.join(folder, "config.toml")
    skill, purpose = os.path.join(folder, "skills", NAME), "the $memjog command"
    fields = {"name": NAME, "description": f"{commands.DESCRIPTION}: {commands.HINT}"}
    policy = f"# {MARK}\npolicy:\n  allow_implicit_invocation: false\n"
    return Recipe(
        files=[
            JsonFile(os.path.join(folder, "hooks.json"), "hooks", hooks),
            TomlFile(config, "MCP server", server, _OLD_LINE),
            OwnFile(os.path.join(skill, "SKILL.md"), purpose, own_files.markdown(fields, commands.INSTRUCTIONS)),
            OwnFile(os.path.join(skill, "agents", "openai.yaml"), purpose, policy),
        ],
        own_memory=OwnMemory("codex"),
        probe={"hook_event_name": "SessionStart"},
        switches=[OffSwitch(("features", "hooks"), False), OffSwitch(("mcp_servers", NAME, "enabled"), False)],
        approval=HookApproval(approvals.STEP, config, approvals.is_given, approvals.given),
        plugin=_PLUGIN,
    )
