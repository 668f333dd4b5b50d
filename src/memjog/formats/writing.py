"""What a format's `write` fills and uses, with an account of what that format could not hold."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from memjog.errors import MemjogError
from memjog.memory import parsing
from memjog.memory.document import Document
from memjog.memory.record import Memory, default_kind
from memjog.store.draft import Draft
from memjog.store.reading import read_file

BEYOND_TEXT = ("title", "description", "when", "surfaces", "rules", "gate", "ambient", "pinned", "expires", "restates")


@dataclass(frozen=True)
class Loss:
    """Something about a memory that the format cannot hold; if it is `left_out`, the whole memory."""

    name: str
    scope: str
    reason: str
    left_out: bool = False


@dataclass(frozen=True)
class Export:
    """`count` memories went to the file or folder at `path`."""

    format: str
    path: str
    count: int
    losses: tuple[Loss, ...]

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"losses": [asdict(loss) for loss in self.losses]}


class ExportFiles:
    """What a format's `write` fills: the text of each file, by its path in the folder."""

    def __init__(self) -> None:
        self.files: dict[str, str] = {}
        self.losses: dict[Loss, None] = {}
        self.count = 0

    def add(self, memory: Memory, file: str = "", text: str = "") -> None:
        self.count += 1
        if file:
            self.files[file] = text

    def note(self, memory: Memory, reason: str) -> None:
        self.losses[Loss(memory.name, memory.scope, reason)] = None

    def leave_out(self, memory: Memory, reason: str) -> None:
        self.losses[Loss(memory.name, memory.scope, reason, left_out=True)] = None

    def cannot_hold(self, memory: Memory, keys: Iterable[str], fate: str = "has no place in this format") -> None:
        """Note those of the keys that say more than the memory's text does."""
        first = parsing.first_line(memory.body)
        for key in keys:
            value = getattr(memory, key)
            if key in ("title", "description"):
                value = not " ".join(first.split()).startswith(value.rstrip("…")) and not memory.name.endswith(value)
            if bool(value) != (key == "ambient"):
                self.note(memory, f"`{key}` {fate}")


def current(memories: Iterable[Memory], output: ExportFiles) -> Iterator[Memory]:
    """Those that still hold, for a tool that would deliver the others too."""
    now = parsing.timestamp(parsing.now()) or 0
    for memory in memories:
        if memory.superseded_by:
            output.leave_out(memory, "It is superseded")
        elif memory.expires and (parsing.expiry(memory.expires) or now + 1) <= now:
            output.leave_out(memory, "It has expired")
        else:
            yield memory


def other_keys(memory: Memory) -> dict[str, Any]:
    """The frontmatter besides title, description and type, with the keys that memjog does not know. Redacted."""
    keys: dict[str, Any] = {}
    with suppress(OSError, MemjogError):  # all that memjog knows of it is at hand without the file
        keys = {} if memory.source else Document(read_file(memory.path)).fields
    for key in ("name", "title", "description", "short-form", "type", "when-and-why-to-read", "origin"):
        keys.pop(key, None)
    keys |= {key: getattr(memory, key) or None for key in ("when", "gate", "pinned", "expires", "superseded_by")}
    keys["kind"] = None if memory.kind == default_kind(memory.name, memory.type) else memory.kind
    keys["surfaces"] = [surface.to_json() for surface in memory.surfaces] or None
    keys["ambient"] = None if memory.ambient else False
    return dict(Draft(extra={key: value for key, value in keys.items() if value is not None}).cleaned()[0].extra)


def document_of(keys: Mapping[str, object], body: str) -> str:
    return Document().edited(keys, body).decode()
