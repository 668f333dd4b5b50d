"""The files that wire a host to memjog, each as a change from its present text. One that cannot be is a ValueError."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from memjog.install import jsonc, toml_editing
from memjog.install.entries import NAME, Entry, Hook, Server, Version
from memjog.install.jsonc import Document
from memjog.memory.text import BOM, line_end

MARK = "`memjog install` wrote this file, and `memjog uninstall` removes it."


@dataclass(frozen=True)
class JsonPart:
    """Entries in a file of settings that is the person's."""

    path: str
    purpose: str
    entries: Sequence[Entry]

    def added(self, text: str) -> str:
        if jsonc.is_blank(text):
            newline = line_end(text)
            text += newline * bool(text.removeprefix(BOM)) + "{}" + newline
        document = Document(text)
        for entry in self.entries:
            entry.add(document)
        return document.text

    def removed(self, text: str, found: Collection[str]) -> str:
        """What `found` names was there before memjog, and stays even if it is left empty."""
        document = Document(text)
        for entry in reversed(self.entries):
            if entry.is_in(document) and not (isinstance(entry, Version) and "version" in found):
                entry.remove(document)
                path = entry.path
                while path and ".".join(path) not in found and document.is_bare(path):
                    document.remove(path)
                    path = path[:-1]
        newline, text = line_end(document.text), document.text
        if "" not in found and document.is_bare(()) and text.endswith("{}" + newline):
            return text.removesuffix("{}" + newline).removesuffix(newline)
        return text

    def found(self, text: str) -> list[str]:
        """What a removal would tidy away, though it is there already."""
        if jsonc.is_blank(text):
            return []
        document = Document(text)
        paths = {entry.path[:length] for entry in self.entries for length in range(len(entry.path) + 1)}
        versions = ["version" for entry in self.entries if isinstance(entry, Version) and entry.is_in(document)]
        return sorted(".".join(path) for path in paths if document.is_bare(path)) + versions * (NAME not in text)

    def is_in(self, text: str) -> bool:
        document = Document("{}" if jsonc.is_blank(text) else text)
        return all(entry.is_in(document) for entry in self.entries)

    def snippet(self) -> str:
        return self.added("")

    @property
    def hooks(self) -> list[Hook]:
        return [entry for entry in self.entries if isinstance(entry, Hook)]


@dataclass(frozen=True)
class TomlPart:
    """The MCP server, and a `default` line for a setting that it needs, in a file that is the person's."""

    path: str
    purpose: str
    server: Server
    default: str

    def added(self, text: str) -> str:
        table = self.server.merged(toml_editing.get(text, self.server.key, NAME))
        return toml_editing.put_default(toml_editing.put(text, self.server.key, NAME, table), self.default)

    def removed(self, text: str, found: Collection[str]) -> str:
        return toml_editing.remove(toml_editing.remove_default(text, self.default), self.server.key, NAME)

    def found(self, text: str) -> list[str]:
        return []

    def is_in(self, text: str) -> bool:
        return toml_editing.get(text, self.server.key, NAME) is not None

    def snippet(self) -> str:
        return self.added("")


@dataclass(frozen=True)
class OwnFile:
    """A file that is memjog's alone, known by the `MARK` in it. Someone else's file of that name is left as it is."""

    path: str
    purpose: str
    text: str

    def added(self, text: str) -> str:
        return self.text if self.is_in(text) or not text.strip() else text

    def removed(self, text: str, found: Collection[str]) -> str:
        return "" if self.is_in(text) else text

    def found(self, text: str) -> list[str]:
        return []

    def is_in(self, text: str) -> bool:
        return MARK in text

    def snippet(self) -> str:
        return self.text


Part = JsonPart | TomlPart | OwnFile
