"""Adding memjog's entries to a host's JSON settings, finding them there and removing them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from memjog.hosts import hook_lines
from memjog.hosts.payloads import table, text
from memjog.hosts.recipes import NAME, HookEntry, JsonEntry, ListEntry, ServerEntry, VersionEntry
from memjog.install.jsonc import JsonText, Path

_POSIX_KEYS = ("bash", "command")
_WINDOWS_KEYS = ("commandWindows", "powershell", "command")
_HOW_IT_RUNS = (*_POSIX_KEYS, *_WINDOWS_KEYS, "shell")


def line_of(handler: Mapping[str, Any]) -> str:
    """The command line that a host takes from a handler on this system."""
    return text(handler, *(_WINDOWS_KEYS if hook_lines.is_windows() else _POSIX_KEYS))


def is_in(entry: JsonEntry, document: JsonText) -> bool:
    """Whether it is there, from this installation of memjog or from another."""
    match entry:
        case HookEntry():
            return any(places(entry, document))
        case ServerEntry():
            return document.get((entry.key, NAME)) is not None
        case ListEntry():
            return entry.word in _items(document.get(entry.path))
        case VersionEntry():
            return document.get(("version",)) is not None


def add(entry: JsonEntry, document: JsonText) -> None:
    match entry:
        case HookEntry():
            _add_hook(entry, document)
        case ServerEntry():
            _update(document, entry.path, {NAME: merged(entry, document.get((entry.key, NAME)))})
        case ListEntry() if not is_in(entry, document):
            document.put((*entry.path, len(_items(document.get(entry.path)))), entry.word)
        case VersionEntry() if not is_in(entry, document):
            document.put(("version",), entry.number)


def remove(entry: JsonEntry, document: JsonText) -> None:
    """The entry must be there."""
    match entry:
        case HookEntry():
            for place in reversed(list(places(entry, document))):
                _remove_handler(entry, document, place)
        case ServerEntry():
            document.remove((entry.key, NAME))
        case ListEntry():
            document.remove((*entry.path, document.get(entry.path).index(entry.word)))
        case VersionEntry() if document.value == {"version": entry.number}:
            document.remove(("version",))


def places(hook: HookEntry, document: JsonText) -> Iterator[Path]:
    """Where memjog's handlers for this event are."""
    for number, item in enumerate(_items(document.get(hook.path))):
        if _is_ours(item):
            yield (*hook.path, number)
        elif isinstance(item, dict):
            for position, handler in enumerate(_items(item.get("hooks"))):
                if _is_ours(handler):
                    yield (*hook.path, number, "hooks", position)


def group_of(hook: HookEntry, place: Path) -> Path:
    """Where the item of the event's list is that holds the handler, or is the handler."""
    return place[: len(hook.path) + 1]


def merged(server: ServerEntry, old: object) -> dict[str, Any]:
    """The server's settings, with what the person has added to the `old` ones."""
    old = table(old)
    new = {**server.settings, **old, "command": server.settings["command"]}
    holder = "args" if "args" in server.settings else "command"  # opencode lists the arguments with the program
    ours, options = server.settings[holder], _options(_items(old.get(holder)))
    # An option of the recipe's own yields to the same one of the person's.
    is_overridden = any(word in options or f"{word}=" in " ".join(options) for word in _options(ours)[:1])
    new[holder] = (ours[: ours.index("mcp") + 1] if is_overridden else ours) + options
    theirs = table(old.get(server.env_key))
    new[server.env_key] = {name: value for name, value in theirs.items() if name != "MEMJOG_HOME"} | dict(server.env)
    return {key: value for key, value in new.items() if value != {} or old.get(key) == {}}


def _options(words: list[Any]) -> list[str]:
    """What follows `mcp` in the server's command."""
    return [str(word) for word in words[words.index("mcp") + 1 :]] if "mcp" in words else []


def _add_hook(hook: HookEntry, document: JsonText) -> None:
    found = list(places(hook, document))
    kept = next((place for place in found if _can_stay(hook, document, place)), None)
    if kept:  # a time-out that the person has changed is theirs
        _update(document, kept, {key: hook.handler[key] for key in _HOW_IT_RUNS if key in hook.handler})
        _update(document, group_of(hook, kept), hook.group or {})
        if "matcher" not in (hook.group or {}) and document.get((*group_of(hook, kept), "matcher")):
            document.remove((*group_of(hook, kept), "matcher"))
    for place in reversed([place for place in found if place != kept]):
        _remove_handler(hook, document, place)
    if kept:
        return
    items = _items(document.get(hook.path))
    if hook.keeps_places and {"hooks": []} in items:
        document.put((*hook.path, items.index({"hooks": []}), "hooks", 0), hook.handler)
    else:
        whole = hook.handler if hook.group is None else {**hook.group, "hooks": [hook.handler]}
        document.put((*hook.path, len(items)), whole)


def _can_stay(hook: HookEntry, document: JsonText, place: Path) -> bool:
    """A group that others' handlers share is not memjog's to change, so it must have the right matcher already."""
    group = document.get(group_of(hook, place))
    return _is_alone(hook, document, place) or text(group, "matcher") == text(hook.group or {}, "matcher")


def _remove_handler(hook: HookEntry, document: JsonText, place: Path) -> None:
    is_followed = hook.keeps_places and place[len(hook.path)] != len(document.get(hook.path)) - 1
    document.remove(group_of(hook, place) if _is_alone(hook, document, place) and not is_followed else place)


def _is_alone(hook: HookEntry, document: JsonText, place: Path) -> bool:
    """Whether the handler has a group to itself."""
    return place != group_of(hook, place) and len(document.get(place[:-1])) == 1


def _items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _is_ours(handler: object) -> bool:
    return isinstance(handler, dict) and hook_lines.is_ours(text(handler, *_POSIX_KEYS, *_WINDOWS_KEYS))


def _update(document: JsonText, place: Path, fields: Mapping[str, Any]) -> None:
    for key, value in fields.items():
        if document.get((*place, key)) != value:
            document.put((*place, key), value)
