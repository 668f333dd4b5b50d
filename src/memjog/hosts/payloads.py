"""What the hosts' payloads have in common. A field of the wrong type reads as an empty one."""

from __future__ import annotations

import json
import os

from memjog.memory.actions import CallTool, ChangeFiles, FileChange, ReadFiles, Replacement, RunCommand

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping
    from typing import Any, Literal

    from memjog.memory.actions import Action, Shell
    from memjog.runs.events import Origin

    ToolKind = Literal["shell", Shell, "search", "plain search", "read", "write", "edit", "remove", "patch"]
    """A `shell` is the system's own, whichever that is. A `plain search` passes over hidden files."""

_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file", "target_notebook")
_FOLDER_KEYS = ("workdir", "dir_path", "working_directory", "directory", "cwd")
_CONTENT_KEYS = ("content", "contents", "file_text")
_OLD_KEYS = ("old_string", "oldString", "oldText", "old_str")
_NEW_KEYS = ("new_string", "newString", "newText", "new_str", "new_source", "insert_text")
_PATCH_KEYS = ("command", "patchText", "patch", "input")
_EVERYWHERE_KEYS = ("replace_all", "replaceAll", "allow_multiple", "change_all")
_BACKGROUND_KEYS = ("run_in_background", "is_background", "background", "fireAndForget")
_PLACE_KEYS = ("path", "paths", "dir_path")
_GLOB_KEYS = ("glob", "include", "include_pattern", "glob_pattern")
_GLOB = r"(?:\{[^{}]*\}|[^\s,])+"
"""Spaces, and commas outside braces, separate globs."""
_MOST_MENTIONS = 50
_MOST_PARTS = 8


def text(fields: Mapping[str, Any], *keys: str) -> str:
    """The first of these fields that holds any text."""
    return next((value for value in map(fields.get, keys) if isinstance(value, str) and value), "")


def given_text(fields: Mapping[str, Any], *keys: str) -> str | None:
    """The first of these fields that is text, even empty text; None if none is."""
    return next((value for value in map(fields.get, keys) if isinstance(value, str)), None)


def texts(fields: Mapping[str, Any], *keys: str) -> tuple[str, ...]:
    """All the texts in these fields, each of which may be one or a list."""
    lists = (value if isinstance(value, list) else [value] for value in map(fields.get, keys))
    return tuple(item for items in lists for item in items if isinstance(item, str) and item)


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


def native_shell() -> Shell:
    return "powershell" if os.name == "nt" else "posix"


def action_of(kind: ToolKind | None, tool: str, arguments: Mapping[str, Any]) -> Action:
    """What a call of a tool of this kind does. The hosts spell the same arguments in a few ways."""
    path = text(arguments, *_PATH_KEYS)
    if kind == "shell":
        kind = native_shell()
    if kind in ("posix", "powershell", "cmd"):
        background = any(arguments.get(key) is True for key in _BACKGROUND_KEYS)
        return RunCommand(text(arguments, "command"), text(arguments, *_FOLDER_KEYS), background, kind)
    if kind in ("search", "plain search"):
        return _search(tool, arguments, skips_hidden=kind == "plain search")
    if kind == "read":
        return ReadFiles((path,) if path else ())
    if kind == "patch":
        from memjog.shell.patches import file_changes

        return ChangeFiles(tuple(file_changes(text(arguments, *_PATCH_KEYS))))
    if kind:
        return ChangeFiles((_change(kind, path, arguments),) if path else ())
    return CallTool(tool, arguments)


def joined_action(kind: ToolKind | None, tool: str, separator: str, arguments: Mapping[str, Any]) -> Action:
    """For a host that joins an MCP tool's name to its server's with a sign which either may hold as well."""
    parts = tool.split(separator)[:_MOST_PARTS]
    if kind or len(parts) == 1:
        return action_of(kind, tool, arguments)
    servers = [separator.join(parts[:count]) for count in range(1, len(parts))]
    first, *others = (f"{server}/{tool[len(server + separator) :]}" for server in servers)
    return CallTool(first, arguments, (*others, tool))


def _search(tool: str, arguments: Mapping[str, Any], *, skips_hidden: bool) -> CallTool:
    """The hosts' search tools are all built on ripgrep. A place that one is given may be a file or a folder."""
    import re

    from memjog.shell.searches import ripgrep

    places, types = texts(arguments, *_PLACE_KEYS), list(texts(arguments, "type"))
    globs = re.findall(_GLOB, " ".join(texts(arguments, *_GLOB_KEYS))[:2_000])
    skips_ignored = arguments.get("no_ignore") is not True
    search = ripgrep(places or (".",), globs, types, skips_hidden=skips_hidden, skips_ignored=skips_ignored)
    return CallTool(tool, arguments, reads=places, searches=(search,))


def _change(kind: ToolKind, path: str, arguments: Mapping[str, Any]) -> FileChange:
    if kind == "remove":
        return FileChange(path, "remove")
    content = given_text(arguments, *_CONTENT_KEYS)
    if content is not None:
        return FileChange(path, "put", content)
    listed = arguments.get("edits")
    edits = map(table, listed) if isinstance(listed, list) else [arguments]
    replacements = tuple(_replacement(edit) for edit in edits if given_text(edit, *_NEW_KEYS) is not None)
    return FileChange(path, "edit" if replacements or kind == "edit" else "put", replacements=replacements or None)


def _replacement(edit: Mapping[str, Any]) -> Replacement:
    everywhere = any(edit.get(key) is True for key in _EVERYWHERE_KEYS)
    return Replacement(text(edit, *_OLD_KEYS), text(edit, *_NEW_KEYS), everywhere)


def mcp_name(tool: str, prefix: str, separator: str) -> str:
    """`SERVER/TOOL` for a name that the host made of those two; any other name as it is."""
    server, found, rest = tool.removeprefix(prefix).partition(separator)
    return f"{server}/{rest}" if found and tool.startswith(prefix) else tool


def placed(origin: Origin, action: Action) -> tuple[Origin, Action]:
    """A command that names a folder of its own takes place there."""
    if not isinstance(action, RunCommand) or not action.folder:
        return origin, action
    return origin.but(folder=os.path.normpath(os.path.join(origin.folder, action.folder))), action.but(folder="")


def mentions(prompt: str) -> tuple[str, ...]:
    """The words that a text gives as `@path`. A host loads those that are files, without a tool call."""
    words = [
        mention[1:].partition('"')[0] if mention.startswith('"') else mention.partition(" ")[0]
        for mention in f" {prompt}".replace("\n", " ").split(" @")[1 : _MOST_MENTIONS + 1]
    ]
    paths = (word.partition("#")[0].rstrip(".,;:!?)") for word in words)
    return tuple(filter(None, paths))
