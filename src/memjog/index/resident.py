"""What a long-lived process keeps from one call to the next: open connections, and a watch on its folders."""

from __future__ import annotations

import time
from _thread import allocate_lock
from contextlib import contextmanager, suppress

from memjog.store.cache_files import kept_open

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memjog.index.watching import Seen, Watcher
    from memjog.store.scope import Scope

_LONGEST_TURN_SECONDS = 0.05


class _Kept:
    def __init__(self) -> None:
        self.lock, self.users = allocate_lock(), 0
        self.watcher: Watcher | None = None
        self.turn, self.turn_began = allocate_lock(), 0.0


_kept = _Kept()


@contextmanager
def kept_warm() -> Iterator[None]:
    """Within this, every call in the process is quicker. Its answers are the same, and as fresh."""
    with _kept.lock:
        if not _kept.users:
            _kept.watcher = _new_watcher()
        _kept.users += 1
    try:
        with kept_open():
            yield
    finally:
        with _kept.lock:
            _kept.users -= 1
            if not _kept.users and _kept.watcher:
                _kept.watcher.close()
                _kept.watcher = None


@contextmanager
def in_turn() -> Iterator[None]:
    """For work that is all computing. Threads side by side would hand over the interpreter's lock at every row.

    Nobody waits for a thread that is taking long.
    """
    has_turn = _kept.turn.acquire(blocking=False)
    while not has_turn and time.monotonic() - _kept.turn_began < _LONGEST_TURN_SECONDS:
        has_turn = _kept.turn.acquire(timeout=_LONGEST_TURN_SECONDS)
    if has_turn:
        _kept.turn_began = time.monotonic()
    try:
        yield
    finally:
        if has_turn:
            _kept.turn.release()


def watcher() -> Watcher | None:
    return _kept.watcher


def look(scope: Scope) -> Seen | None:
    """What the watcher knows of the scope's files. None if it takes a scan to know."""
    return _kept.watcher.look(scope) if _kept.watcher else None


def _new_watcher() -> Watcher | None:
    with suppress(ImportError, OSError):  # not Linux, or the user has as many watchers as the system allows
        from memjog.index.watching import Watcher

        return Watcher()
    return None
