"""What memjog puts into a host's JSON settings. Each entry can add itself, and find and remove what it added."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from memjog.hosts.payloads import table, text
from memjog.install.jsonc import Document, Path
from memjog.install.launch import is_hook_line

NAME = "memjog"
_LINE_KEYS = ("command", "bash")


class Entry(Protocol):
    @property
    def path(self) -> tuple[str, ...]:
        """The object or list that it goes into."""

    def add(self, document: Document) -> None: ...

    def remove(self, document: Document) -> None: ...

    def is_in(self, document: Document) -> bool:
        """Whether it is there, from this installation of memjog or from another."""


@dataclass(frozen=True)
class Hook:
    """One event's handler, after everyone else's. With a `group`, it sits in one that has those keys."""

    event: str
    handler: Mapping[str, Any]
    group: Mapping[str, Any] | None = None
    keeps_places: bool = False
    """Codex approves hooks by position, so a group that others follow is emptied rather than removed."""

    @property
    def path(self) -> tuple[str, ...]:
        return ("hooks", self.event)

    def places(self, document: Document) -> Iterator[Path]:
        """Where memjog's handlers for this event are."""
        for number, item in enumerate(_items(document.get(self.path))):
            if _is_ours(item):
                yield (*self.path, number)
            elif isinstance(item, dict):
                for position, handler in enumerate(_items(item.get("hooks"))):
                    if _is_ours(handler):
                        yield (*self.path, number, "hooks", position)

    def add(self, document: Document) -> None:
        places = list(self.places(document))
        for place in reversed(places[1:]):
            self._remove_at(document, place)
        first = places[0] if places else None
        items = _items(document.get(self.path))
        if first is None and self.keeps_places and {"hooks": []} in items:
            document.put((*self.path, items.index({"hooks": []}), "hooks", 0), self.handler)
        elif first is None:
            whole = self.handler if self.group is None else {**self.group, "hooks": [self.handler]}
            document.put((*self.path, len(items)), whole)
        else:  # a time-out that the person has changed is theirs
            _update(document, first, {key: self.handler[key] for key in _LINE_KEYS if key in self.handler})
            if self.group and len(document.get(first[:-1])) == 1:
                _update(document, first[:3], self.group)

    def lines(self, document: Document) -> list[str]:
        """The commands that are registered."""
        return [text(document.get(place), *_LINE_KEYS) for place in self.places(document)]

    def remove(self, document: Document) -> None:
        for place in reversed(list(self.places(document))):
            self._remove_at(document, place)

    def is_in(self, document: Document) -> bool:
        return any(self.places(document))

    def _remove_at(self, document: Document, place: Path) -> None:
        is_alone = len(place) > 3 and len(document.get(place[:-1])) == 1
        is_followed = self.keeps_places and place[2] != len(document.get(self.path)) - 1
        document.remove(place[:3] if is_alone and not is_followed else place)


@dataclass(frozen=True)
class Server:
    """The MCP server. What the person has added to its entry stays."""

    key: str
    settings: Mapping[str, Any]
    env: Mapping[str, str] = field(default_factory=dict)
    env_key: str = "env"

    @property
    def path(self) -> tuple[str, ...]:
        return (self.key,)

    def merged(self, old: object) -> dict[str, Any]:
        old = table(old)
        new = {**self.settings, **old, "command": self.settings["command"]}
        holder = "args" if "args" in self.settings else "command"  # opencode lists the arguments with the program
        words = _items(old.get(holder))
        new[holder] = self.settings[holder] + (words[words.index("mcp") + 1 :] if "mcp" in words else [])
        theirs = table(old.get(self.env_key))
        new[self.env_key] = {name: value for name, value in theirs.items() if name != "MEMJOG_HOME"} | dict(self.env)
        return {key: value for key, value in new.items() if value != {} or old.get(key) == {}}

    def add(self, document: Document) -> None:
        old = document.get((self.key, NAME))
        if (new := self.merged(old)) != old:
            document.put((self.key, NAME), new)

    def remove(self, document: Document) -> None:
        if self.is_in(document):
            document.remove((self.key, NAME))

    def is_in(self, document: Document) -> bool:
        return document.get((self.key, NAME)) is not None


@dataclass(frozen=True)
class Item:
    """A word in a list, such as a permission."""

    path: tuple[str, ...]
    word: str

    def add(self, document: Document) -> None:
        if not self.is_in(document):
            document.put((*self.path, len(_items(document.get(self.path)))), self.word)

    def remove(self, document: Document) -> None:
        if self.is_in(document):
            document.remove((*self.path, document.get(self.path).index(self.word)))

    def is_in(self, document: Document) -> bool:
        return self.word in _items(document.get(self.path))


@dataclass(frozen=True)
class Version:
    """The format's version, which a file must state. It goes only if nothing else is left."""

    number: int
    path: tuple[str, ...] = ()

    def add(self, document: Document) -> None:
        if not self.is_in(document):
            document.put(("version",), self.number)

    def remove(self, document: Document) -> None:
        if document.value == {"version": self.number}:
            document.remove(("version",))

    def is_in(self, document: Document) -> bool:
        return document.get(("version",)) is not None


def _items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _is_ours(handler: object) -> bool:
    return isinstance(handler, dict) and is_hook_line(text(handler, *_LINE_KEYS))


def _update(document: Document, place: Path, fields: Mapping[str, Any]) -> None:
    for key, value in fields.items():
        if document.get((*place, key)) != value:
            document.put((*place, key), value)
