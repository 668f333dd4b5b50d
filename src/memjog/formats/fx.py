"""fx: the person's preferences, as a JSON array of strings."""

from __future__ import annotations

import json
import os

from memjog.errors import InvalidError
from memjog.formats.entry import SourceEntry
from memjog.formats.source import INSTRUCTIONS, store_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memjog.formats.entry import SourceFile
    from memjog.formats.source import Places, Source
    from memjog.formats.writing import ExportFiles
    from memjog.memory.record import Memory

FILE = "memories.json"
_MAX_BYTES = 1 << 20


def find(places: Places) -> Iterator[Source]:
    yield from places.of_project("AGENTS.md", INSTRUCTIONS)
    yield from places.of_person(f".fx/{FILE}", "fx", is_file=True)
    data = places.in_home(".local/share", "XDG_DATA_HOME")
    yield from places.of_person(os.path.join(data, "fx", FILE), "fx", is_file=True)
    yield from places.of_person(".fx/AGENTS.md", INSTRUCTIONS)


def given(places: Places, path: str) -> Iterator[Source]:
    return places.at(store_in(path, FILE), "fx", "user")


def read(file: SourceFile) -> Iterator[SourceEntry]:
    texts = file.json(_MAX_BYTES)
    if not isinstance(texts, list):
        raise InvalidError("it is not a JSON array of strings")
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise InvalidError(f"it is not a JSON array of strings (the item at index {index} is not a string)")
        yield SourceEntry(text, category="preferences", type="feedback")


def write(memories: list[Memory], output: ExportFiles) -> None:
    from memjog.formats.writing import BEYOND_TEXT, current

    texts: dict[str, None] = {}
    size = len("[\n]\n")
    for memory in current(memories, output):
        cost = 0 if memory.body in texts else len(f"  {json.dumps(memory.body, ensure_ascii=False)},\n".encode())
        if size + cost > _MAX_BYTES:
            output.leave_out(memory, "fx cannot load a file of more than 1 MiB")
            continue
        size, texts[memory.body] = size + cost, None
        if memory.kind != "preference":
            output.note(memory, "fx has only preferences, so it became one")
        output.cannot_hold(memory, BEYOND_TEXT)
        output.add(memory)
    output.files[FILE] = json.dumps(list(texts), indent=2, ensure_ascii=False) + "\n"
