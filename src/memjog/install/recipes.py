"""For each host, the files that wire it to memjog."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib import resources
from typing import Any

import tomlkit

from memjog.hosts import commands
from memjog.hosts.claude import hook as claude
from memjog.hosts.copilot import hook as copilot
from memjog.hosts.cursor import hook as cursor
from memjog.hosts.folders import settings_folder
from memjog.hosts.gemini import hook as gemini
from memjog.hosts.opencode import hook as opencode
from memjog.hosts.pi import hook as pi
from memjog.install.entries import Entry, Hook, Item, Server, Version
from memjog.install.launch import Launch
from memjog.install.parts import MARK, JsonPart, OwnFile, Part, TomlPart

SECONDS = 20
"""How long a host waits for the hook, which needs that only on a machine that is far overloaded."""
COMMAND = "the /memjog command"
# Codex begins a turn without the tools of any server that takes over a second to start, as the MCP SDK does.
# `required` would make it wait too, but then it would not start at all once memjog is gone.
_CODEX_GRACE = "mcp_optional_startup_grace_ms = 10000  # added by `memjog install`"
_PASSED_ON = ["MEMJOG_ACCESS", "MEMJOG_AGENT", "MEMJOG_PROFILE"]


@dataclass(frozen=True)
class Recipe:
    title: str
    programs: tuple[str, ...]
    parts: Callable[[str, Launch], list[Part]]
    """From the host's folder of settings."""
    tried: bool = True


def parts_of(host: str, launch: Launch) -> list[Part]:
    return RECIPES[host].parts(settings_folder(host), launch)


def _claude(folder: str, launch: Launch) -> list[Part]:
    def matcher(tools: Iterable[str]) -> dict[str, str]:
        return {"matcher": f"^({'|'.join(tools)}|{claude.OWN_TOOLS}.*)$"}

    groups = {
        "PreToolUse": matcher(tool for tool, action in claude.TOOLS.items() if action != "read"),
        "PostToolUse": matcher(claude.TOOLS),
        "PostToolUseFailure": matcher(claude.TOOLS),
    }
    handler = {"type": "command", "command": launch.hook_line("claude"), "timeout": SECONDS}
    hooks: list[Entry] = [Hook(event, handler, groups.get(event, {})) for event in claude.KINDS]
    permission = Item(("permissions", "allow"), claude.OWN_TOOLS.rstrip("_"))
    state = os.path.join(folder if os.environ.get("CLAUDE_CONFIG_DIR") else os.path.dirname(folder), ".claude.json")
    fields = {"description": commands.DESCRIPTION, "argument-hint": commands.HINT, "disable-model-invocation": True}
    command = _markdown(fields, f"/memjog $ARGUMENTS\n\n{commands.INSTRUCTIONS}")
    return [
        JsonPart(os.path.join(folder, "settings.json"), "hooks and permission", [*hooks, permission]),
        JsonPart(state, "MCP server", [_server("mcpServers", launch, type="stdio", alwaysLoad=True)]),
        OwnFile(os.path.join(folder, "commands", "memjog.md"), COMMAND, command),
    ]


def _codex(folder: str, launch: Launch) -> list[Part]:
    handler = {"type": "command", "command": launch.hook_line("codex"), "timeout": SECONDS}
    events = [event for event in claude.KINDS if event not in ("PostToolUseFailure", "PostToolBatch")]
    server = _server(
        "mcp_servers",
        launch,
        env_vars=_PASSED_ON,  # Codex gives a server almost none of its environment
        omit_tools_from=["deferred"],
        default_tools_approval_mode="approve",
    )
    skill, purpose = os.path.join(folder, "skills", "memjog"), "the $memjog command"
    fields = {"name": "memjog", "description": f"{commands.DESCRIPTION}: {commands.HINT}"}
    policy = f"# {MARK}\npolicy:\n  allow_implicit_invocation: false\n"
    return [
        JsonPart(
            os.path.join(folder, "hooks.json"), "hooks", [Hook(e, handler, {}, keeps_places=True) for e in events]
        ),
        TomlPart(os.path.join(folder, "config.toml"), "MCP server, and time for it to start", server, _CODEX_GRACE),
        OwnFile(os.path.join(skill, "SKILL.md"), purpose, _markdown(fields, commands.INSTRUCTIONS)),
        OwnFile(os.path.join(skill, "agents", "openai.yaml"), purpose, policy),
    ]


def _gemini(folder: str, launch: Launch) -> list[Part]:
    handler = {"name": "memjog", "type": "command", "command": launch.hook_line("gemini"), "timeout": SECONDS * 1000}
    tools = {"matcher": f"^({'|'.join([*gemini.TOOLS, gemini.DELEGATION])}|{gemini.OWN_TOOLS}.*)$"}
    groups = {"BeforeAgent": {}, "BeforeTool": tools, "AfterTool": tools, "PreCompress": {}, "AfterAgent": {}}
    entries: list[Entry] = [Hook(event, handler, group) for event, group in groups.items()]
    entries.append(_server("mcpServers", launch, trust=True))
    fields = {"description": commands.DESCRIPTION, "prompt": f"/memjog {{{{args}}}}\n\n{commands.INSTRUCTIONS}"}
    return [
        JsonPart(os.path.join(folder, "settings.json"), "hooks and MCP server", entries),
        OwnFile(os.path.join(folder, "commands", "memjog.toml"), COMMAND, f"# {MARK}\n{tomlkit.dumps(fields)}"),
    ]


def _pi(folder: str, launch: Launch) -> list[Part]:
    extension = _extension("pi", launch, pi.TOOLS, pi.OWN_TOOLS)
    return [
        OwnFile(os.path.join(folder, "extensions", "memjog.js"), f"extension and {COMMAND}", extension),
        JsonPart(os.path.join(folder, "mcp.json"), "MCP server", [_server("mcpServers", launch, exposure="direct")]),
    ]


def _opencode(folder: str, launch: Launch) -> list[Part]:
    plugin = _extension("opencode", launch, opencode.TOOLS, opencode.OWN_TOOLS)
    server = Server("mcp", {"type": "local", "command": launch.server}, launch.env, "environment")
    settings = [path for end in ("json", "jsonc") if os.path.exists(path := os.path.join(folder, f"opencode.{end}"))]
    return [
        OwnFile(os.path.join(folder, "plugins", "memjog.js"), f"plugin and {COMMAND}", plugin),
        JsonPart(settings[0] if settings else os.path.join(folder, "opencode.json"), "MCP server", [server]),
    ]


def _cursor(folder: str, launch: Launch) -> list[Part]:
    handler = {"command": launch.hook_line("cursor"), "timeout": SECONDS}
    hooks: list[Entry] = [Version(1), *(Hook(event, handler) for event in cursor.KINDS)]
    command = f"<!-- {MARK} -->\nThe person typed /memjog: {commands.HINT}. {commands.BY_THE_MODEL}\n"
    return [
        JsonPart(os.path.join(folder, "hooks.json"), "hooks", hooks),
        JsonPart(os.path.join(folder, "mcp.json"), "MCP server", [_server("mcpServers", launch)]),
        OwnFile(os.path.join(folder, "commands", "memjog.md"), COMMAND, command),
    ]


def _copilot(folder: str, launch: Launch) -> list[Part]:
    # Not `command`, which PowerShell would be given too: there the line would fail, and so deny every call.
    handler = {"type": "command", "bash": launch.hook_line("copilot"), "timeoutSec": SECONDS}
    hooks: list[Entry] = [Version(1), *(Hook(event, handler) for event in copilot.EVENTS)]
    server = _server("mcpServers", launch, type="local", tools=["*"])
    return [
        JsonPart(os.path.join(folder, "hooks", "memjog.json"), "hooks", hooks),
        JsonPart(os.path.join(folder, "mcp-config.json"), "MCP server", [server]),
    ]


RECIPES = {
    "claude": Recipe("Claude Code", ("claude",), _claude),
    "codex": Recipe("Codex", ("codex",), _codex),
    "gemini": Recipe("Gemini CLI", ("gemini",), _gemini),
    "pi": Recipe("pi", ("pi",), _pi),
    "opencode": Recipe("opencode", ("opencode",), _opencode),
    "cursor": Recipe("Cursor", ("cursor", "cursor-agent"), _cursor, tried=False),
    "copilot": Recipe("Copilot CLI", ("copilot",), _copilot, tried=False),
}


def _server(key: str, launch: Launch, **settings: Any) -> Server:
    return Server(key, {"command": launch.server[0], "args": launch.server[1:], **settings}, launch.env)


def _markdown(fields: Mapping[str, object], body: str) -> str:
    lines = [f"{key}: {json.dumps(value)}" for key, value in fields.items()]
    return "\n".join(["---", *lines, f"# {MARK}", "---", body, ""])


def _extension(host: str, launch: Launch, tools: Iterable[str], own_tools: str) -> str:
    """One file: the settings, then what both extensions share, then the host's own."""
    settings = {
        "hook": [*launch.hook, host],
        "env": launch.env,
        "seconds": SECONDS,
        "tools": list(tools),
        "ownTools": own_tools,
        "description": f"{commands.DESCRIPTION}: {commands.HINT}",
        "instructions": commands.INSTRUCTIONS,
    }
    sources = [resources.files(__package__).joinpath(name).read_text("utf-8") for name in ("bridge.js", f"{host}.js")]
    return "\n".join([f"// {MARK}", f"const MEMJOG = {json.dumps(settings)};\n", *sources])
