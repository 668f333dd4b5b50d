"""The person's leave for one breach of a memory's rules. Each is an empty record, and removing it uses it up."""

from __future__ import annotations

import time
from zlib import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.store.scope import Scope
    from memjog.store.storage import Storage

LIFETIME_SECONDS = 86_400
"""So that leave which was never needed does not let a breach through weeks later."""


def grant(storage: Storage, scope: Scope, name: str) -> None:
    storage.write(_key(scope, name), b"")


def is_granted(storage: Storage, scope: Scope, name: str) -> bool:
    return time.time() - storage.written_at(_key(scope, name)) / 1e9 < LIFETIME_SECONDS


def use(storage: Storage, scope: Scope, name: str) -> bool:
    """False if another call has just used it, or if it cannot be used up."""
    try:
        return storage.remove(_key(scope, name))
    except OSError:
        return False


def _key(scope: Scope, name: str) -> str:
    """A committed scope has another folder in each worktree, so it goes by its project."""
    place = f"{scope.address} {scope.project} {name}"
    return f"allowances/{crc32(place.encode(errors='replace')):08x}"
