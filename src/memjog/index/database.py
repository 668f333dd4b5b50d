"""The SQLite cache of what the files say. Losing it loses nothing, so damage to it is met by a new one."""

from __future__ import annotations

import os
from contextlib import suppress
from zlib import crc32

from memjog import __version__
from memjog.index.schema import SCHEMA
from memjog.store import files, sqlite
from memjog.store.caches import cache_folder
from memjog.store.locks import locked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.store.settings import Settings

_VERSION = crc32(f"{__version__}{SCHEMA}".encode()) >> 1
# SQLite's result codes PERM, BUSY, LOCKED, NOMEM, READONLY, IOERR, FULL, CANTOPEN and PROTOCOL.
_HINDRANCES = (3, 5, 6, 7, 8, 10, 13, 14, 15)


def index_path(home: str, settings: Settings | None = None) -> str:
    return os.path.join(cache_folder(home, settings), "index.db")


def is_hindrance(error: BaseException) -> bool:
    """Whether the trouble lies outside the index, as with a full disk, a read-only one or another process's lock."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _HINDRANCES


class Index:
    """One database for every scope, so that a new project does not index the person's memory anew.

    With no `path` it lives in memory. `wait` is how many seconds to wait for another process. A `frozen` one is
    read with no lock and no side file, which a full or read-only disk would refuse.
    """

    def __init__(self, path: str | None, wait: float, *, frozen: bool = False) -> None:
        self.path, self.frozen, self._wait = path, frozen, wait
        if path and not frozen:
            files.create_private(path)
        self.file = _identity(path) if path else None
        """Tells this file from one that is later put in its place."""
        address = _frozen_address(path) if path and frozen else path or ":memory:"
        self.db = sqlite.connect(address, timeout=wait, isolation_level=None, uri=frozen, check_same_thread=False)

    def prepare(self) -> None:
        """Create the tables if there are none. Raises DatabaseError if the file is of another release."""
        # Empty tables are not worth a wait for the disk: if a power cut tears them, they are made again.
        script = (
            "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;"
            f"BEGIN; {SCHEMA}; PRAGMA user_version = {_VERSION}; COMMIT"
        )
        if not self.path:
            self.db.executescript(script)
        elif not self._version() and not self.frozen:
            with locked(f"{self.path}.lock", self._wait):
                if not self._version():
                    self.db.executescript(script)
        if self._version() != _VERSION:
            raise sqlite.DatabaseError("the index is from another release")
        self.db.execute("PRAGMA synchronous = NORMAL")

    def _version(self) -> int:
        return int(self.db.execute("PRAGMA user_version").fetchone()[0])

    @property
    def is_kept(self) -> bool:
        """Whether what is written to it outlasts this connection."""
        return bool(self.path) and not self.frozen

    @property
    def is_in_place(self) -> bool:
        """Whether its file has been neither deleted nor replaced since it was opened."""
        return self.path is not None and self.file is not None and _identity(self.path) == self.file

    @property
    def size(self) -> int:
        return os.path.getsize(self.path) if self.path and self.is_in_place else 0

    def move_to_memory(self) -> None:
        """Go on with a private copy, which can be written to when the file cannot."""
        copy = sqlite.connect(":memory:", isolation_level=None)
        self.db.backup(copy)
        self.close()
        self.db, self.path, self.file, self.frozen = copy, None, None, False

    def close(self) -> None:
        self.db.close()

    def discard(self) -> None:
        """Delete the file, unless another process has already put a new one in its place."""
        if self.path:
            with locked(f"{self.path}.lock", self._wait):
                is_ours = self.is_in_place
                self.close()
                for ending in ("-wal", "-shm", "") if is_ours else ():
                    files.remove(self.path + ending)


def damage_in(path: str) -> str:
    """What a check of the whole file finds wrong with it; empty if nothing, or if it cannot be checked now."""
    if not os.path.exists(path):
        return ""
    try:
        db = sqlite.connect(path)
        try:
            verdict = str(db.execute("PRAGMA quick_check").fetchone()[0])
        finally:
            db.close()
    except sqlite.DatabaseError as error:
        verdict = "ok" if is_hindrance(error) else str(error)
    return "" if verdict == "ok" else verdict


def _frozen_address(path: str) -> str:
    escaped = path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    return f"file:{escaped}?mode=ro&immutable=1"


def _identity(path: str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(path)
        return status.st_dev, status.st_ino
    return None
