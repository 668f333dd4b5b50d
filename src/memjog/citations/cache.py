"""Where each cited thing was last seen in a project: a cache that spares the hook git and any walk."""

from __future__ import annotations

import os
from contextlib import contextmanager, suppress
from zlib import crc32

from memjog import __version__
from memjog.store import files, sqlite
from memjog.store.caches import cache_folder
from memjog.store.locks import is_busy
from memjog.store.project import file_label

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence
    from typing import Any

HERE, GONE, UNSEEN = range(3)
MAX_SOURCE_BYTES = 2 << 20

_SCHEMA = """
CREATE TABLE IF NOT EXISTS cited (memory PRIMARY KEY, revision, claimed, citations) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS locations (citation PRIMARY KEY, state, file, owned, left_at, stamp, due) WITHOUT ROWID;
"""
_WAIT_SECONDS = 0.5
_MOST_PARAMETERS = 900


class Location:
    """What is known of one citation.

    file     where it is, or last was
    owned    whether it has ever been the project's own: a file that git does not ignore, a symbol defined here
    left_at  for a path that is gone while a subfolder has one like it, when it went; a later memory means that one
    stamp    of the files that this rests on; `due` is when to look again even if they have not changed
    """

    __slots__ = ("due", "file", "left_at", "owned", "stamp", "state")

    def __init__(
        self, state: int, file: str = "", owned: bool = False, left_at: float = 0, stamp: int = 0, due: float = 0
    ) -> None:
        self.state, self.file, self.owned = state, file, owned
        self.left_at, self.stamp, self.due = left_at, stamp, due

    def is_gone_for(self, written_at: float) -> bool:
        return self.state == GONE and not 0 < self.left_at < int(written_at)


def citations_folder(home: str) -> str:
    return os.path.join(cache_folder(home), "citations")


def source_text(root: str, file: str) -> str:
    """A project file's text; none for a link, a pipe, or a file that is missing, huge or binary."""
    path = os.path.join(root, file)
    try:
        status = os.lstat(path)
        if status.st_mode >> 12 != 0o10 or status.st_size > MAX_SOURCE_BYTES:
            return ""
        with open(path, "rb") as source:
            data = source.read()
    except OSError:
        return ""
    return "" if b"\0" in data[:8000] else data.decode("utf-8", "replace")


class CitationCache:
    """What each memory cites, and the location of each citation."""

    def __init__(self, db: sqlite.Connection) -> None:
        self._db = db

    def cited(self, memories: Sequence[str]) -> dict[str, tuple[str, bool, list[str]]]:
        """For each, the revision that was read, whether it was saved in this project, and its citations."""
        rows = self._rows("cited", "memory", memories)
        return {key: (revision, claimed, text.split("\n") if text else []) for key, revision, claimed, text in rows}

    def locations(self, citations: Sequence[str]) -> dict[str, Location]:
        rows = self._rows("locations", "citation", citations)
        return {row[0]: Location(row[1], os.fsdecode(row[2]), *row[3:]) for row in rows}

    def keep(self, cited: Mapping[str, tuple[str, bool, list[str]]], locations: Mapping[str, Location]) -> None:
        if not (cited or locations):
            return
        with suppress(sqlite.OperationalError), self._db as db:  # busy or full: the next caller looks again
            db.executemany(
                "REPLACE INTO cited VALUES (?, ?, ?, ?)",
                ((key, revision, claimed, "\n".join(found)) for key, (revision, claimed, found) in cited.items()),
            )
            db.executemany(
                "REPLACE INTO locations VALUES (?, ?, ?, ?, ?, ?, ?)",
                ((c, s.state, os.fsencode(s.file), s.owned, s.left_at, s.stamp, s.due) for c, s in locations.items()),
            )

    def _rows(self, table: str, key: str, values: Sequence[str]) -> Iterable[Any]:
        for start in range(0, len(values), _MOST_PARAMETERS):
            some = values[start : start + _MOST_PARAMETERS]
            yield from self._db.execute(f"SELECT * FROM {table} WHERE {key} IN ({', '.join('?' * len(some))})", some)


@contextmanager
def open_cache(home: str, root: str, *, lasting: bool = True) -> Iterator[CitationCache]:
    """The checkout's cache. One that proves damaged is deleted, and the error raised."""
    path = os.path.join(citations_folder(home), file_label(root) + ".db")
    version = crc32(f"{__version__}{_SCHEMA}".encode()) >> 1
    if lasting:
        files.create_private(path)
    db = sqlite.connect(path if lasting else ":memory:", timeout=_WAIT_SECONDS)
    try:
        db.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY")
        if not (found := db.execute("PRAGMA user_version").fetchone()[0]):
            db.executescript(f"{_SCHEMA} PRAGMA user_version = {version}")
        elif found != version:
            raise sqlite.DatabaseError("the cache is from another release")
        yield CitationCache(db)
    except sqlite.DatabaseError as error:
        db.close()
        if lasting and not is_busy(error):
            files.remove(path)
        raise
    finally:
        db.close()
