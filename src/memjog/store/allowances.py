"""The person's leave for one breach of a memory's rules. Each is an empty file, and removing it uses it up."""

from __future__ import annotations

import os
import time
from zlib import crc32

from memjog.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.store.scope import Scope

LIFETIME_SECONDS = 86_400
"""So that leave which was never needed does not let a breach through weeks later."""


def grant(home: str, scope: Scope, name: str) -> None:
    files.write(_path(home, scope, name), b"", durable=False)


def is_granted(home: str, scope: Scope, name: str) -> bool:
    try:
        return time.time() - os.path.getmtime(_path(home, scope, name)) < LIFETIME_SECONDS
    except OSError:
        return False


def use(home: str, scope: Scope, name: str) -> bool:
    """False if another call has just used it, or if it cannot be used up."""
    try:
        os.unlink(_path(home, scope, name))
    except OSError:
        return False
    return True


def _path(home: str, scope: Scope, name: str) -> str:
    """A committed scope has another folder in each worktree, so it goes by its project."""
    place = f"{scope.address} {scope.project} {name}"
    return os.path.join(home, "allowances", f"{crc32(place.encode(errors='replace')):08x}")
