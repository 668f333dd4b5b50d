"""The one way to open an SQLite cache. Losing one loses nothing, so damage to it is met by a new one."""

from __future__ import annotations

import json
import os
from _thread import allocate_lock
from contextlib import closing, contextmanager, suppress
from zlib import crc32

from memjog import __version__
from memjog.errors import MemjogError
from memjog.store import files, sqlite
from memjog.store.locks import locked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from contextlib import AbstractContextManager
    from typing import TypeVar

    T = TypeVar("T")

_FAILURES = (sqlite.DatabaseError, UnicodeDecodeError, json.JSONDecodeError)
"""How a damaged file shows itself: to SQLite, or to whoever reads a value from it."""
# SQLite's result codes PERM, BUSY, LOCKED, NOMEM, READONLY, IOERR, FULL, CANTOPEN and PROTOCOL.
_HINDRANCES = (3, 5, 6, 7, 8, 10, 13, 14, 15)
_MOST_IDLE = 16 if os.name == "posix" else 0  # Windows would let nobody delete an open file, as a purge does


class CacheFormat:
    """A cache's tables. A new release, or any change to `schema`, makes a new file, so there are no migrations.

    With `write_ahead`, readers never wait for a writer. Without it, what is deleted is in no file afterwards.
    """

    def __init__(self, schema: str, *, write_ahead: bool = False) -> None:
        self.schema, self.write_ahead = schema, write_ahead
        self.version = crc32(f"{__version__}{schema}".encode()) >> 1


def with_cache(path: str | None, format: CacheFormat, work: Callable[[CacheFile], T], *, wait: float = 0) -> T:
    """Do the work on the cache at `path`, which is made if need be. The work may be begun more than once.

    A file that proves damaged or of another release is made anew. One that cannot be opened for writing is read as it
    is. Failing all that, or with no `path`, the work is done on an empty cache in memory.
    `wait` is how many seconds to wait for another process.
    """
    if path:
        for _ in range(2):  # the second time is on a new file
            try:
                with _opened(path, format, wait) as cache:
                    return work(cache)
            except _UnusableError:
                break
            except _FAILURES as error:
                if is_hindrance(error):
                    break
        with suppress(_UnusableError, *_FAILURES), _opened(path, format, wait, frozen=True) as cache:
            return work(cache)
    with closing(CacheFile(None, 0)) as cache:
        cache.prepare(format)
        return work(cache)


def delete_cache(path: str, *, wait: float) -> None:
    """Whole, which leaves nothing in a free page or a journal, and needs no other process to let go."""
    with _folder_locked(path, wait):
        _remove(path)


def is_hindrance(error: BaseException) -> bool:
    """Whether the trouble lies outside the file, as with a full disk, a read-only one or another process's lock."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _HINDRANCES


class CacheFile:
    """An open cache. `db` begins no transaction by itself.

    With no `path` it lives in memory. A `frozen` one is read with no lock and no side file, which a full or read-only
    disk would refuse.
    """

    def __init__(self, path: str | None, wait: float, *, frozen: bool = False) -> None:
        self.path, self.frozen, self.wait = path, frozen, wait
        if path and not frozen:
            files.create_private(path)
        self.identity = _identity(path) if path else None
        """Tells this file from one that is later put in its place."""
        address = _frozen_address(path) if path and frozen else path or ":memory:"
        self.db = sqlite.connect(address, timeout=wait, isolation_level=None, uri=frozen, check_same_thread=False)

    def prepare(self, format: CacheFormat) -> None:
        """Create the tables if there are none. Raises DatabaseError if the file is of another release."""
        if not self.path:
            self._create(format)
        elif not self._version() and not self.frozen:
            with _folder_locked(self.path, self.wait):
                if not self._version():
                    self._create(format)
        if self._version() != format.version:
            raise sqlite.DatabaseError("the cache is from another release")
        if format.write_ahead:
            self.db.execute("PRAGMA synchronous = NORMAL")
        else:
            self.db.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON")

    def _create(self, format: CacheFormat) -> None:
        # Empty tables are not worth a wait for the disk: if a power cut tears them, they are made again.
        self.db.execute("PRAGMA synchronous = OFF")
        if format.write_ahead:
            self.db.execute("PRAGMA journal_mode = WAL")
        self.db.executescript(f"BEGIN; {format.schema}; PRAGMA user_version = {format.version}; COMMIT")

    def _version(self) -> int:
        return int(self.db.execute("PRAGMA user_version").fetchone()[0])

    @property
    def is_kept(self) -> bool:
        """Whether what is written to it outlasts this connection."""
        return bool(self.path) and not self.frozen

    @property
    def is_in_place(self) -> bool:
        """Whether its file has been neither deleted nor replaced since it was opened."""
        return self.path is not None and self.identity is not None and _identity(self.path) == self.identity

    @property
    def size(self) -> int:
        return os.path.getsize(self.path) if self.path and self.is_in_place else 0

    def move_to_memory(self) -> None:
        """Go on with a private copy, which can be written to when the file cannot."""
        copy = sqlite.connect(":memory:", isolation_level=None)
        self.db.backup(copy)
        self.close()
        self.db, self.path, self.identity, self.frozen = copy, None, None, False

    def close(self) -> None:
        self.db.close()

    def discard(self) -> None:
        """Delete the file, unless another process has already put a new one in its place."""
        if not self.path:
            return
        with _folder_locked(self.path, self.wait):
            is_ours = self.is_in_place
            self.close()
            if is_ours:
                _remove(self.path)


class _IdleCaches:
    """The connections that a long-lived process keeps from one call to the next."""

    def __init__(self) -> None:
        self._lock, self._users = allocate_lock(), 0
        self._idle: list[CacheFile] = []

    @contextmanager
    def kept(self) -> Iterator[None]:
        with self._lock:
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                while self._idle and not self._users:
                    self._idle.pop().close()

    def borrow(self, path: str, wait: float) -> CacheFile | None:
        with self._lock:
            for cache in self._idle[::-1]:  # the latest has the fullest page cache
                if cache.path == path and cache.wait == wait:
                    self._idle.remove(cache)
                    if cache.is_in_place:
                        return cache
                    cache.close()
        return None

    def release(self, cache: CacheFile) -> None:
        """Keep the connection for the next call, or close it."""
        with self._lock:
            if not (self._users and cache.is_kept):
                cache.close()
                return
            self._idle.append(cache)
            if len(self._idle) > _MOST_IDLE:
                self._idle.pop(0).close()


_idle = _IdleCaches()


def kept_open() -> AbstractContextManager[None]:
    """Within this, a cache stays open from one `with_cache` to the next."""
    return _idle.kept()


class _UnusableError(Exception):
    """The file cannot be made or locked."""


@contextmanager
def _opened(path: str, format: CacheFormat, wait: float, *, frozen: bool = False) -> Iterator[CacheFile]:
    """A cache that fails for no outside reason is deleted."""
    cache = None if frozen else _idle.borrow(path, wait)
    is_sound = cache is not None
    try:
        if not cache:
            try:
                cache = CacheFile(path, wait, frozen=frozen)
                cache.prepare(format)
            except (OSError, MemjogError) as error:
                raise _UnusableError from error
            is_sound = True
        yield cache
    except _FAILURES as error:
        is_sound = False
        if cache and cache.is_kept and not is_hindrance(error):
            with suppress(OSError, MemjogError):
                cache.discard()
        raise
    finally:
        if cache and is_sound:
            _idle.release(cache)
        elif cache:
            cache.close()


def _folder_locked(path: str, wait: float) -> AbstractContextManager[None]:
    """Held while a cache is made or deleted. One lock serves a folder, so that a deleted cache leaves nothing."""
    return locked(os.path.join(os.path.dirname(path), "caches.lock"), wait)


def _remove(path: str) -> None:
    for ending in ("-wal", "-shm", "-journal", ""):
        files.remove(path + ending)


def _frozen_address(path: str) -> str:
    escaped = path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    return f"file:{escaped}?mode=ro&immutable=1"


def _identity(path: str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(path)
        return status.st_dev, status.st_ino
    return None
