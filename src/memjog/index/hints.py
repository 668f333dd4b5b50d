"""A file's hint: what a MEMORY.md, or a linked source's own index, says of it.

The index keeps only a checksum of each hint, since a line may hold a secret.
"""

from __future__ import annotations

import os
import posixpath
import sqlite3
from contextlib import suppress
from typing import NamedTuple
from zlib import crc32

from memjog.errors import MemjogError
from memjog.memory.listing import LISTING, Listing
from memjog.memory.text import printable
from memjog.store.scope import Scan, Scope


def hint_mark(hint: str) -> int:
    return crc32(hint.encode())


class Addition(NamedTuple):
    """Lines at the end of a MEMORY.md: the hints that they give, by file, and whether any is the person's own text."""

    hints: dict[str, str]
    has_notes: bool


class Hints:
    """Those of one scope. Each MEMORY.md is parsed at most once, and only if it is needed."""

    def __init__(self, scope: Scope, scan: Scan) -> None:
        self._scope = scope
        self._linked = scope.hints(scan.stamps) if scope.source else None
        self._listings: dict[str, Listing] = {}
        self._additions: dict[str, Addition] = {}

    def of(self, file: str) -> str:
        """The nearest MEMORY.md has the last word."""
        if self._linked is not None:
            return self._linked.get(file, "")
        folder = file
        while folder:
            folder = posixpath.dirname(folder)
            listing = posixpath.join(folder, LISTING)
            if listing in self._additions and file in self._additions[listing].hints:
                return self._additions[listing].hints[file]
            hint = self._parsed(listing).hint(file[len(folder) :].lstrip("/"))
            if hint is not None:
                return printable(hint)
        return ""

    def follow(self, db: sqlite3.Connection, folder: int, listing: str) -> Addition | None:
        """Take in a MEMORY.md that has changed or gone. Returns what was added, or None if more has changed.

        A save adds a line at the end, and then the lines before it need not be parsed again.
        """
        data = self._read(listing)
        place = (folder, os.fsencode(listing))
        known = db.execute("SELECT length, checksum FROM listings WHERE folder = ? AND file = ?", place).fetchone()
        db.execute("REPLACE INTO listings VALUES (?, ?, ?, ?)", (*place, len(data), crc32(data)))
        if not known:
            return None
        length, checksum = known
        old, added = data[:length], data[length:]
        # Text with zero bytes is UTF-16, of which a part cannot be read alone.
        if crc32(old) != checksum or not old.endswith(b"\n") or b"\0" in data:
            return None
        lines, its_folder = Listing(added), posixpath.dirname(listing)
        hints = {posixpath.join(its_folder, name): printable(hint) for name, hint in lines.hints().items()}
        self._additions[listing] = Addition(hints, bool(lines.notes(exists=lambda _: False)))
        return self._additions[listing]

    def _read(self, listing: str) -> bytes:
        with suppress(MemjogError, OSError):  # reported when the file itself is loaded
            return self._scope.read(listing) or b""
        return b""

    def _parsed(self, listing: str) -> Listing:
        if listing not in self._listings:
            self._listings[listing] = Listing()
            with suppress(MemjogError):
                self._listings[listing] = Listing(self._read(listing))
        return self._listings[listing]
