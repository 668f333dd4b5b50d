"""Locks between processes. SQLite's are portable, die with their holder, and cost no import."""

from __future__ import annotations

import os
from _thread import allocate_lock
from contextlib import ExitStack, closing, contextmanager

from memjog.errors import MemjogError
from memjog.store import files, sqlite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _thread import LockType
    from collections.abc import Iterator

# SQLite waits by sleeping and trying again, which starves threads; they queue here first.
_queues: dict[str, LockType] = {}


class BusyError(MemjogError):
    def __init__(self, path: str) -> None:
        super().__init__(f"Another memjog is holding {path}. Try again in a moment.")


@contextmanager
def locked(path: str, wait: float) -> Iterator[None]:
    """Hold the lock of this name, or raise BusyError after `wait` seconds. It is not re-entrant."""
    queue = _queues.setdefault(path, allocate_lock())
    if not queue.acquire(timeout=wait):
        raise BusyError(path)
    with ExitStack() as held:
        held.callback(queue.release)
        files.create_private(path)
        if os.path.getsize(path):  # it is always empty, unless something scribbled on it
            os.truncate(path, 0)
        try:
            db = held.enter_context(closing(sqlite.connect(path, timeout=wait, isolation_level=None)))
            db.execute("PRAGMA journal_mode = OFF")
            db.execute("BEGIN EXCLUSIVE")
        except sqlite.OperationalError as error:
            if is_busy(error):
                raise BusyError(path) from None
            raise MemjogError(f"{path} cannot be locked ({error}). Check that its folder is writable.") from None
        yield


def is_busy(error: sqlite.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite.SQLITE_BUSY, sqlite.SQLITE_LOCKED)
