"""Fulcrum: a folder of topic files and their index, for the person."""

from __future__ import annotations

import os

from memjog.formats.source import INSTRUCTIONS, TOPICS, file_in
from memjog.store.files import children

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memjog.formats.source import Places, Source
    from memjog.formats.writing import ExportFiles
    from memjog.memory.record import Memory

_INDEX_SHOWN = 8_000
_UNUSED = ("when", "surfaces", "rules", "gate", "ambient", "pinned", "expires", "superseded_by", "restates")


def find(places: Places) -> Iterator[Source]:
    yield from places.of_person(".fulcrum/memory", TOPICS)
    for name in ("CLAUDE.md", "AGENTS.md"):
        yield from places.of_project(name, INSTRUCTIONS)


def given(places: Places, path: str) -> Iterator[Source]:
    """A store, its index, one of its files, or a folder around it."""
    if os.path.basename(path).lower() == "memory.md" and os.path.isfile(path):
        path = os.path.dirname(path)
    elif os.path.isdir(path) and not any(name.lower().endswith(".md") for name in children(path)):
        inner = list(filter(os.path.isdir, (os.path.join(path, name) for name in children(path))))
        if len(inner) == 1 and os.path.exists(file_in(inner[0], "MEMORY.md")):
            path = inner[0]
    return places.at(path, TOPICS)


def write(memories: list[Memory], output: ExportFiles) -> None:
    from memjog.formats.writing import document_of, other_keys
    from memjog.memory.listing import entry_line

    index = "# Fulcrum memory index\n\n"
    lines, length = [], len(index)
    for memory in memories:
        keys = {"name": memory.title, "description": memory.description, "type": memory.type, **other_keys(memory)}
        output.add(memory, f"{memory.name}.md", document_of(keys, memory.body))
        output.cannot_hold(memory, _UNUSED, "stays in the file, but Fulcrum does not act on it")
        lines.append(entry_line(f"{memory.name}.md", memory.title, memory.index_line or memory.description))
        length += len(lines[-1]) + 1
        if length > _INDEX_SHOWN:
            output.note(memory, f"Fulcrum shows its model only the first {_INDEX_SHOWN:,} characters of the index")
    output.files["MEMORY.md"] = index + "".join(f"{line}\n" for line in lines)
