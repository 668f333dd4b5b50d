"""The messages in a chat file of Gemini CLI: a log of updates to a list of them, or in old versions that list."""

from __future__ import annotations

import os
from collections.abc import Iterator

from memjog.errors import InvalidError
from memjog.hosts.transcripts import lines
from memjog.hosts.transcripts.lines import Record, dig, maps, string

_MOST_DOCUMENT_BYTES = 100_000_000


def header(path: str) -> Record:
    return _document(path) if _is_document(path) else lines.header(path)


def updates(path: str) -> Iterator[tuple[Record | None, str]]:
    """Each message or other update that was not rewound, with its mark. A damaged one is None."""
    rewound = _rewound(path)
    return ((record, mark) for record, mark in _all_updates(path) if string(record, "id") not in rewound)


def place_of(mark: str) -> tuple[int, int]:
    """Marks compare by this: a line's offset, and a message's number in a line that lists many."""
    number = mark.partition("/")[2]
    return lines.offset_of(mark), int(number) if number.isdecimal() and len(number) < 10 else 0


def has_mark(path: str, mark: str) -> bool:
    return mark.startswith("0:/") if _is_document(path) else lines.has_mark(path, mark.partition("/")[0])


def _all_updates(path: str) -> Iterator[tuple[Record | None, str]]:
    records = iter([(_document(path), "0:")]) if _is_document(path) else lines.records(path)
    for record, mark in records:
        listed = dig(record, "$set", "messages") or dig(record, "messages")
        for number, message in enumerate(maps(listed), 1):
            yield message, f"{mark}/{number}"
        yield record, mark


def _rewound(path: str) -> set[str]:
    """The ids of each message that a `$rewindTo` names, and of those that had come after it."""
    rewound: set[str] = set()
    if _is_document(path) or not any(lines.holding(path, b'"$rewindTo"')):
        return rewound
    standing: dict[str, None] = {}
    for record, _ in _all_updates(path):
        if id := string(record, "id"):
            standing[id] = None
            rewound.discard(id)
        while string(record, "$rewindTo") in standing:
            rewound.add(standing.popitem()[0])
    return rewound


def _is_document(path: str) -> bool:
    return path.lower().endswith(".json")


def _document(path: str) -> Record:
    if os.path.getsize(path) > _MOST_DOCUMENT_BYTES:
        raise InvalidError(f"{path} was not read: it is larger than {_MOST_DOCUMENT_BYTES // 1_000_000} MB.")
    with open(path, "rb") as file:
        if document := lines.parsed(file.read()):
            return document
    raise InvalidError(f"{path} was not read: it is not whole JSON.")
