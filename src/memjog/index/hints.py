"""What a scope's MEMORY.md files say of each memory, followed without parsing them whole.

Every save changes a MEMORY.md, which may have 100,000 lines. So the index knows it as parts of a few hundred lines, by
checksum, and parses only those between the first and the last that differ. It keeps no line's text, which may hold a
secret: only which part names which file.
"""

from __future__ import annotations

import posixpath
import re
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from io import SEEK_END, BytesIO
from typing import BinaryIO, NamedTuple
from zlib import crc32

from memjog.errors import InvalidError, MemjogError
from memjog.memory.listing import Listing
from memjog.memory.text import printable
from memjog.store.reading import MAX_LISTING_BYTES
from memjog.store.scope import Scan, Scope

_PART_BYTES = 16_384
_HEADING = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?#")


def hint_mark(hint: str) -> int:
    return crc32(hint.encode())


class _Part(NamedTuple):
    id: int
    start: int
    length: int
    checksum: int
    has_notes: bool


class Reread(NamedTuple):
    """What a change to a MEMORY.md may have changed: the hints of some files, and the person's own notes in it."""

    files: set[str]
    notes: bool


class ListedHints:
    """Those of one of memjog's own scopes."""

    def __init__(self, db: sqlite3.Connection, folder: int, scope: Scope, scan: Scan) -> None:
        self._db, self._folder, self._scope, self._scan = db, folder, scope, scan

    def follow(self, listing: str) -> Reread:
        """Take in a MEMORY.md that has changed or gone."""
        if listing in self._scan.stamps and listing not in self._scan.problems:
            with suppress(MemjogError, OSError), self._scope.open(listing) as file:
                if file.seek(0, SEEK_END) <= MAX_LISTING_BYTES:
                    return self._follow(listing, file)
        return Reread(self._follow(listing, BytesIO()).files, True)  # loading it will say what is wrong

    def mark(self, file: str) -> int:
        """The `hint_mark` of the file's hint."""
        entry = self._entry(file)
        return entry[0] if entry else 0

    def of(self, files: Collection[str]) -> dict[str, str]:
        wanted: dict[tuple[str, int, int, int], list[str]] = defaultdict(list)
        for file in files:
            if entry := self._entry(file):
                wanted[entry[1:]].append(file)
        found: dict[str, str] = {}
        for (listing, start, length, checksum), named in wanted.items():
            data = b""
            with suppress(MemjogError, OSError), self._scope.open(listing) as opened:
                opened.seek(start)
                data = opened.read(length)
            if crc32(data) != checksum:  # it has changed again just now
                return self._scope.hints({place[0] for place in wanted})
            hints = _hints(listing, Listing(data))
            found |= {file: hints[file] for file in named}
        return found

    def _entry(self, file: str) -> tuple[int, str, int, int, int] | None:
        """The nearest MEMORY.md has the last word, and within it the last line."""
        sql = (
            "SELECT hint, listing, start, length, checksum FROM entries CROSS JOIN listing_parts ON id = part"
            " WHERE entries.folder = ? AND file = ? ORDER BY length(listing) DESC, start DESC LIMIT 1"
        )
        row: tuple[int, str, int, int, int] | None = self._db.execute(sql, (self._folder, _text(file))).fetchone()
        return row

    def _follow(self, listing: str, file: BinaryIO) -> Reread:
        place = (self._folder, _text(listing))
        sql = "SELECT id, start, length, checksum, has_notes FROM listing_parts WHERE folder = ? AND listing = ?"
        parts = [_Part(*row) for row in self._db.execute(f"{sql} ORDER BY start", place)]
        size = file.seek(0, SEEK_END)
        growth = size - sum(part.length for part in parts)
        first, last = _differing(parts, file, size, growth)
        start = sum(part.length for part in parts[:first])
        end = parts[last].start + growth if last < len(parts) else size
        # Parts no longer than the new one join it, so that many short appends do not make as many parts.
        while first and parts[first - 1].length <= min(end - start, _PART_BYTES // 2):
            first -= 1
            start = parts[first].start
        files, notes = set(), not parts
        for part in parts[first:last]:
            files |= {name for (name,) in self._db.execute("SELECT file FROM entries WHERE part = ?", (part.id,))}
            notes |= part.has_notes
            self._db.execute("DELETE FROM entries WHERE part = ?", (part.id,))
            self._db.execute("DELETE FROM listing_parts WHERE id = ?", (part.id,))
        shifted = [(growth, part.id) for part in parts[last:] if growth]
        self._db.executemany("UPDATE listing_parts SET start = start + ? WHERE id = ?", shifted)
        for data in _pieces(file, start, end):
            hints, has_notes = _read(listing, data)
            row = (*place, start, len(data), crc32(data), has_notes)
            id = self._db.execute("INSERT INTO listing_parts VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid
            entries = [(self._folder, _text(name), id, hint_mark(hint)) for name, hint in hints.items()]
            self._db.executemany("REPLACE INTO entries VALUES (?, ?, ?, ?)", entries)
            files.update(hints)
            notes, start = notes or has_notes, start + len(data)
        return Reread(files, notes)


class SourceHints:
    """Those of a linked source, whose own format says what they are."""

    def __init__(self, scope: Scope, scan: Scan) -> None:
        self._hints = scope.hints(scan.stamps)

    def mark(self, file: str) -> int:
        return hint_mark(self._hints.get(file, ""))

    def of(self, files: Collection[str]) -> dict[str, str]:
        return self._hints


def forget(db: sqlite3.Connection, folder: int) -> None:
    db.execute("DELETE FROM entries WHERE folder = ?", (folder,))
    db.execute("DELETE FROM listing_parts WHERE folder = ?", (folder,))


def _differing(parts: list[_Part], file: BinaryIO, size: int, growth: int) -> tuple[int, int]:
    """The slice of the parts that is left between those that still open the file and those that still end it."""

    def stands_at(part: _Part, start: int) -> bool:
        file.seek(max(0, start - 1))
        starts_line, data = not start or file.read(1) == b"\n", file.read(part.length)
        ends_line = data.endswith(b"\n") or start + part.length == size
        is_whole = not (start or growth) and part.length == size
        return starts_line and ends_line and crc32(data) == part.checksum and (is_whole or b"\0" not in data)

    first, last = 0, len(parts)
    while first < last and stands_at(parts[first], parts[first].start):
        first += 1
    while first < last and (start := parts[last - 1].start + growth) >= parts[first].start:
        if not stands_at(parts[last - 1], start):
            break
        last -= 1
    return first, last


def _pieces(file: BinaryIO, start: int, end: int) -> Iterator[bytes]:
    """Cut at the ends of lines. Text with zero bytes is UTF-16, or no text, and stays whole."""
    file.seek(start)
    while data := file.read(min(_PART_BYTES, end - start)):
        left = end - start - len(data)
        data += file.read(left) if b"\0" in data else file.readline(left)
        start += len(data)
        yield data


def _read(listing: str, data: bytes) -> tuple[dict[str, str], bool]:
    """A part's hints, and whether it has anything but entries."""
    try:
        parsed = Listing(data)
    except InvalidError:
        return {}, True
    return _hints(listing, parsed), bool(_HEADING.search(data) or parsed.notes(lambda _: False))


def _hints(listing: str, parsed: Listing) -> dict[str, str]:
    folder = posixpath.dirname(listing)
    return {posixpath.join(folder, name): printable(hint) for name, hint in parsed.hints().items()}


def _text(file: str) -> str:
    """A name that is not valid text is no memory's, so it need only be storable."""
    return file.encode(errors="replace").decode()
