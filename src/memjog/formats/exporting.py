"""Writing memories out in another tool's format, with an account of what that format could not hold."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

from memjog import formats
from memjog.errors import ConflictError, InvalidError, MemjogError
from memjog.formats import EXPORTS
from memjog.memory import parsing
from memjog.memory.document import Document
from memjog.memory.record import Memory, default_kind
from memjog.memory.text import counted, fold
from memjog.store import files
from memjog.store.draft import Draft
from memjog.store.reading import is_listing, read_file

BEYOND_TEXT = ("title", "description", "when", "surfaces", "rules", "gate", "ambient", "pinned", "expires")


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


def export(format: str, memories: list[Memory], to: str, *, force: bool, elsewhere: Iterable[Memory] = ()) -> Export:
    """`elsewhere` are the memories that are linked or in scopes not asked for, so that those can be named."""
    if format not in EXPORTS:
        raise InvalidError(f"memjog exports to {', '.join(EXPORTS)}, not to `{format[:40]}`.")
    module, output = formats.load(format), ExportFiles()
    for memory in elsewhere:
        linked = memory.source and f"It is only linked from {memory.source}; import it first"
        output.leave_out(memory, linked or f"It is in {memory.scope}; export that with --scope")
    ordered = sorted(map(_presentable, memories), key=_order)
    module.write(ordered if format == "json" else _one_of_each(ordered, output), output)
    path = _destination(to, getattr(module, "FILE", ""))
    targets = {
        path if hasattr(module, "FILE") else os.path.join(path, *file.split("/")): text.encode()
        for file, text in output.files.items()
    }
    _put(targets, force=force)
    return Export(format, path, output.count, tuple(output.losses))


def _presentable(memory: Memory) -> Memory:
    """Every format needs a text, and none lets a memory be called MEMORY."""
    name = f"{memory.name}-notes".lower() if is_listing(f"{memory.name}.md") else memory.name
    return replace(memory, name=name, body=memory.body or memory.preview or memory.title)


def _order(memory: Memory) -> tuple[object, ...]:
    """Oldest first; the entries of one imported file stay in the order that they had there."""
    position = memory.origin.get("position")
    if isinstance(position, int):
        return "", str(memory.origin.get("file")), position, memory.name
    written = os.path.getmtime(memory.path) if os.path.exists(memory.path) else 0
    return memory.created or "0", "", written, memory.name


def _one_of_each(memories: list[Memory], output: ExportFiles) -> list[Memory]:
    kept: dict[str, Memory] = {}
    for memory in sorted(memories, key=lambda memory: memory.shadowed):
        if not memory.trusted:
            output.leave_out(memory, "It came with the repository, which is not trusted (`memjog trust`)")
        elif (first := kept.setdefault(fold(memory.name), memory)) is not memory:
            output.leave_out(memory, f"Another of its name, in {first.scope}, goes first")
    return list(kept.values())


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


def _destination(to: str, file: str) -> str:
    """A format that is one file takes a folder too: one that exists, ends in a slash, or is named like `.fx`."""
    path = os.path.abspath(os.path.expanduser(to))
    is_dot_folder = os.path.basename(path).startswith(".") and not os.path.splitext(path)[1]
    if file and (os.path.isdir(path) or to.endswith(("/", os.sep)) or (is_dot_folder and not os.path.exists(path))):
        return os.path.join(path, file)
    if not file and os.path.exists(path) and not os.path.isdir(path):
        raise InvalidError(f"{path} is a file, and this format is a folder. Give --to a folder.")
    return path


def _put(targets: Mapping[str, bytes], *, force: bool) -> None:
    """All are staged before any is replaced, so that a refusal or a full disk changes nothing."""
    changed = {path: data for path, data in targets.items() if not _holds(path, data)}
    if (taken := [path for path in changed if os.path.lexists(path)]) and not force:
        more = f" (and {counted(len(taken) - 1, 'other file')})" if len(taken) > 1 else ""
        raise ConflictError(f"{taken[0]}{more} exists, so nothing was written. Choose another place, or add --force.")
    if odd := next((path for path in taken if os.path.exists(path) and not os.path.isfile(path)), None):
        raise InvalidError(f"{odd} is not a regular file, so nothing was written. Choose another place.")
    staged: dict[str, str] = {}
    try:
        for path, data in changed.items():
            staged[path] = files.stage(path, data, durable=os.path.lexists(path))
        for path, source in staged.items():
            os.replace(source, path)
    finally:
        for source in staged.values():
            files.remove(source)


def _holds(path: str, data: bytes) -> bool:
    try:
        return read_file(path, len(data)) == data
    except (OSError, MemjogError):
        return False
