"""A file's hint: what a MEMORY.md, or a linked source's own index, says of it.

The index keeps only a checksum of each hint, since a line may hold a secret.
"""

from __future__ import annotations

import os
import posixpath
import sqlite3
from contextlib import suppress
from zlib import crc32

from memjog.errors import MemjogError
from memjog.memory.listing import LISTING, Listing
from memjog.memory.text import printable
from memjog.store.scope import Scan, Scope


def hint_mark(hint: str) -> int:
    return crc32(hint.encode())


class Hints:
    """Those of one scope. Each MEMORY.md is read at most once, and only if it is needed."""

    def __init__(self, scope: Scope, scan: Scan) -> None:
        self._scope = scope
        self._linked = scope.hints(scan.stamps) if scope.source else None
        self._listings: dict[str, tuple[bytes, Listing]] = {}

    def of(self, file: str) -> str:
        """The nearest MEMORY.md has the last word."""
        if self._linked is not None:
            return self._linked.get(file, "")
        folder = file
        while folder:
            folder = posixpath.dirname(folder)
            _, listing = self._read(posixpath.join(folder, LISTING))
            hint = listing.hint(file[len(folder) :].lstrip("/"))
            if hint is not None:
                return printable(hint)
        return ""

    def follow(self, db: sqlite3.Connection, folder: int, listing: str) -> set[str] | None:
        """Take in a MEMORY.md that has changed or gone. Returns the files whose hints may differ, or None for any.

        A save adds a line at the end, and then the lines before it need not be parsed again.
        """
        data, _ = self._read(listing)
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
        return {posixpath.join(posixpath.dirname(listing), name) for name in Listing(added).hints()}

    def _read(self, listing: str) -> tuple[bytes, Listing]:
        if listing not in self._listings:
            self._listings[listing] = b"", Listing()
            with suppress(MemjogError, OSError):  # reported when the file itself is loaded
                data = self._scope.read(listing) or b""
                self._listings[listing] = data, Listing(data)
        return self._listings[listing]
