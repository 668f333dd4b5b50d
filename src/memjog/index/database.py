"""The SQLite cache of what the files say. Losing it loses nothing, so any fault in it is met by a new one."""

from __future__ import annotations

import json
import os
import time
from _thread import allocate_lock
from contextlib import suppress
from zlib import crc32

from memjog import __version__
from memjog.index.schema import SCHEMA
from memjog.store import files, sqlite
from memjog.store.caches import cache_folder
from memjog.store.locks import is_busy, locked
from memjog.store.scope import folder_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.store.scope import Scope

_MOST_FOLDERS_TO_GLANCE_AT = 200


class _Turn:
    """Threads refresh a scope in turn, and one refresh serves all who asked before it began.

    Scans that run side by side spend their time passing the interpreter's lock to and fro.
    """

    def __init__(self) -> None:
        self.lock, self.began = allocate_lock(), 0
        self.file: tuple[int, int] | str | None = None


_turns: dict[str, _Turn] = {}


def index_path(home: str) -> str:
    return os.path.join(cache_folder(home), "index.db")


class Index:
    """One database for every scope, so that a new project does not index the person's memory anew.

    With no `home` it lives in memory. `wait` is how many seconds to wait for another process.
    """

    def __init__(self, home: str | None, wait: float) -> None:
        self._path, self._wait = home and index_path(home), wait
        if self._path:
            files.create_private(self._path)
        self._file = self._path and _identity(self._path)
        self.db = sqlite.connect(self._path or ":memory:", timeout=wait, isolation_level=None)

    def prepare(self) -> None:
        """Create the tables if there are none. Raises DatabaseError if the file is of another release."""
        version = crc32(f"{__version__}{SCHEMA}".encode()) >> 1
        # Empty tables are not worth a wait for the disk: if a power cut tears them, they are made again.
        script = (
            "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;"
            f"BEGIN; {SCHEMA}; PRAGMA user_version = {version}; COMMIT; PRAGMA synchronous = NORMAL"
        )
        if not self._path:
            self.db.executescript(script)
        elif not self._version():
            with locked(f"{self._path}.lock", self._wait):
                if not self._version():
                    self.db.executescript(script)
        if self._version() != version:
            raise sqlite.DatabaseError("the index is from another release")

    def _version(self) -> int:
        return int(self.db.execute("PRAGMA user_version").fetchone()[0])

    def close(self) -> None:
        self.db.close()

    def discard(self) -> None:
        """Delete the file, unless another process has already put a new one in its place."""
        if self._path:
            with locked(f"{self._path}.lock", self._wait):
                is_ours = _identity(self._path) == self._file
                self.close()
                for ending in ("-wal", "-shm", "") if is_ours else ():
                    files.remove(self._path + ending)

    def folder(self, scope: Scope) -> tuple[int, int]:
        """The scope's number in the index and the digest of its files there; 0 and 0 if it has none."""
        row = self.db.execute("SELECT id, digest FROM folders WHERE key = ?", (text_key(scope),)).fetchone()
        return (row[0], row[1]) if row else (0, 0)

    def looks_fresh(self, scope: Scope) -> bool:
        """Whether no file was added, removed or replaced. One edited in place takes `refresh` to notice."""
        row = self.db.execute("SELECT times FROM folders WHERE key = ?", (text_key(scope),)).fetchone()
        times = json.loads(row[0]) if row else {scope.folder: 0}
        return all(folder_time(folder) == changed for folder, changed in times.items())

    def refresh(self, scope: Scope, deadline: float | None = None) -> int:
        """Follow the scope's files. Returns how many were still to be read when the deadline came."""
        if deadline or not self._file:
            return self._refresh(scope, deadline)
        asked, turn = time.monotonic_ns(), _turns.setdefault(scope.key, _Turn())
        with turn.lock:
            if turn.file != self._file or turn.began <= asked:
                began = time.monotonic_ns()
                self._refresh(scope, None)
                turn.file, turn.began = self._file, began
        return 0

    def _refresh(self, scope: Scope, deadline: float | None) -> int:
        scan = scope.scan()
        times = json.dumps(dict(list(scan.folders.items())[:_MOST_FOLDERS_TO_GLANCE_AT]))
        key = text_key(scope)
        row = self.db.execute("SELECT digest, times FROM folders WHERE key = ?", (key,)).fetchone()
        if row == (scan.digest, times) or not (row or scan.stamps or any(scan.folders.values())):
            return 0
        backlog = 0
        try:
            if not row or row[0] != scan.digest:
                from memjog.index import indexing

                backlog = indexing.update(self.db, scope, key, scan, deadline)
            self.db.execute("UPDATE folders SET times = ? WHERE key = ?", (times, key))
        except sqlite.OperationalError as error:
            # Someone in a hurry can do with what is there while another process brings it up to date.
            if not (is_busy(error) and deadline and self.folder(scope)[1]):
                raise
        return backlog


def text_key(scope: Scope) -> bytes:
    """As bytes, since a folder's name need not be valid text."""
    return os.fsencode(scope.key)


def _identity(path: str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(path)
        return status.st_dev, status.st_ino
    return None
