"""What the hosts' payloads have in common. A field of the wrong type reads as an empty one."""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping
    from typing import Any, Literal

    from memjog.delivery.events import Delivery, Event

    Action = Literal["shell", "read", "write", "patch"]

OWN_CALL = "memjog tool "
"""How the `call` of one of memjog's own tools begins."""

_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file")
_PATCH_KEYS = ("command", "patchText", "patch", "input")
_FREE_TEXT = ("description", "instruction", "explanation", "justification")
_MOST_MENTIONS = 50


def text(fields: Mapping[str, Any], *keys: str) -> str:
    """The first of these fields that holds any text."""
    return next((value for key in keys if isinstance(value := fields.get(key), str) and value), "")


def table(value: object) -> Mapping[str, Any]:
    """An object, which some hosts send as JSON text."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            value = json.loads(value)
        except ValueError:
            return {}
    return value if isinstance(value, dict) else {}


def role(agent_type: str, generic: Collection[str]) -> str:
    """The agent whose memory a subagent has; none for a type that comes with the host."""
    return "" if agent_type in generic else agent_type


def describe_call(event: Event, action: Action | None, arguments: Mapping[str, Any]) -> None:
    """Say in the event what a tool call does. Set its `failed` first, since a failed read has read nothing."""
    paths = [path] if (path := text(arguments, *_PATH_KEYS)) else []
    if action == "shell":
        event.command = text(arguments, "command")
        if folder := text(arguments, "workdir", "dir_path", "working_directory", "cwd"):
            event.folder = os.path.normpath(os.path.join(event.folder, folder))
    elif action == "read":
        event.reads = [] if event.failed else paths
    elif action == "write":
        event.writes = paths
    elif action == "patch":
        from memjog.shell.patches import patched_files

        event.writes = patched_files(text(arguments, *_PATCH_KEYS))
    if event.command:
        event.call = f"{event.folder}\n{event.command}"
    elif event.writes:
        event.call = json.dumps({k: v for k, v in arguments.items() if k not in _FREE_TEXT}, sort_keys=True)


def describe_own_call(event: Event, tool: str, arguments: Mapping[str, Any]) -> None:
    """Likewise for one of memjog's MCP tools, named without the host's prefix."""
    event.call = own_call(tool, arguments)
    if tool in ("read_memory", "ReadMemory") and not event.failed:  # the second under `mcp --tools fulcrum`
        event.memory = text(arguments, "name")


def own_call(tool: str, arguments: Mapping[str, Any]) -> str:
    """Text that is the same whether the hook or the MCP server sees the call."""
    return OWN_CALL + json.dumps([tool, {k: v for k, v in arguments.items() if v is not None}], sort_keys=True)


def mentioned_files(prompt: str, folder: str) -> list[str]:
    """The files that a prompt names as `@path`, which the host loads without a tool call."""
    paths = []
    for mention in f" {prompt}".replace("\n", " ").split(" @")[1 : _MOST_MENTIONS + 1]:
        word = mention[1:].partition('"')[0] if mention.startswith('"') else mention.partition(" ")[0]
        path = word.partition("#")[0].rstrip(".,;:!?)")
        if path and os.path.isfile(os.path.join(folder, os.path.expanduser(path.replace("\0", "")))):
            paths.append(path)
    return paths


def claude_style_reply(payload: Mapping[str, Any], delivery: Delivery) -> dict[str, Any]:
    """Codex discards a reply that has any other key. None ever says `allow`, which would skip a permission prompt."""
    reply: dict[str, Any] = {"systemMessage": delivery.notice} if delivery.notice else {}
    if delivery.text:
        denial = {"permissionDecision": "deny", "permissionDecisionReason": delivery.text}
        output = denial if delivery.hold else {"additionalContext": delivery.text}
        reply["hookSpecificOutput"] = {"hookEventName": payload["hook_event_name"], **output}
    return reply
