"""The text of a host's file with memjog in it, and without. A text that cannot be changed is a ValueError."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from memjog.hosts.recipes import MARK, NAME, HostFile, JsonEntry, JsonFile, OwnFile, TomlFile, VersionEntry
from memjog.install import entries, jsonc, toml_editing
from memjog.install.jsonc import JsonText
from memjog.memory.text import BOM, line_end


def is_in(file: HostFile, text: str) -> bool:
    """Whether all that memjog puts into the file is there."""
    match file:
        case JsonFile():
            document = parsed(text)
            return all(entries.is_in(entry, document) for entry in file.entries)
        case TomlFile():
            return toml_editing.get(text, file.server.key, NAME) is not None
        case OwnFile():
            return MARK in text


def added(file: HostFile, text: str) -> str:
    match file:
        case JsonFile():
            return _with_entries(file, text)
        case TomlFile():
            table = entries.merged(file.server, toml_editing.get(text, file.server.key, NAME))
            return toml_editing.put(toml_editing.without_line(text, file.retired), file.server.key, NAME, table)
        case OwnFile():
            return file.text if is_in(file, text) or not text.strip() else text


def removed(file: HostFile, text: str, kept: Collection[str]) -> str:
    """What `kept` names was there before memjog, and stays even if it is left empty."""
    match file:
        case JsonFile():
            return _without_entries(file, text, kept)
        case TomlFile():
            return toml_editing.remove(toml_editing.without_line(text, file.retired), file.server.key, NAME)
        case OwnFile():
            return "" if is_in(file, text) else text


def empty_places(file: HostFile, text: str) -> list[str]:
    """What a removal would tidy away, though it is there already."""
    if not isinstance(file, JsonFile) or jsonc.is_blank(text):
        return []
    document = JsonText(text)
    paths = {entry.path[:length] for entry in file.entries for length in range(len(entry.path) + 1)}
    places = sorted(".".join(path) for path in paths if document.is_bare(path))
    has_version = any(isinstance(entry, VersionEntry) and entries.is_in(entry, document) for entry in file.entries)
    return [*places, "version"] if has_version and NAME not in text else places


def parsed(text: str) -> JsonText:
    return JsonText("{}" if jsonc.is_blank(text) else text)


def _with_entries(file: JsonFile, text: str) -> str:
    if jsonc.is_blank(text):
        newline = line_end(text)
        if text.removeprefix(BOM):
            text += newline
        text += "{}" + newline
    document = JsonText(text)
    for entry in file.entries:
        entries.add(entry, document)
    _take_out(file.retired, document, ())
    return document.text


def _without_entries(file: JsonFile, text: str, kept: Collection[str]) -> str:
    document = JsonText(text)
    _take_out([*file.entries, *file.retired], document, kept)
    newline, text = line_end(document.text), document.text
    if "" not in kept and document.is_bare(()) and text.endswith("{}" + newline):
        return text.removesuffix("{}" + newline).removesuffix(newline)
    return text


def _take_out(unwanted: Sequence[JsonEntry], document: JsonText, kept: Collection[str]) -> None:
    for entry in reversed(unwanted):
        if entries.is_in(entry, document) and not (isinstance(entry, VersionEntry) and "version" in kept):
            entries.remove(entry, document)
            path = entry.path
            while path and ".".join(path) not in kept and document.is_bare(path):
                document.remove(path)
                path = path[:-1]
