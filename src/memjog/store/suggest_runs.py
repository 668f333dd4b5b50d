"""The runs in which an agent is working through `/memjog suggest`, so that what it saves there is known for that.

One lasts until the person's next message. Where no hook hears of that, it ends a while after its last page.
"""

from __future__ import annotations

import time
from contextlib import suppress

from memjog.errors import MemjogError
from memjog.store.project import file_label
from memjog.store.versions import RecordFormat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memjog.store.storage import Storage
    from memjog.store.workspace import Workspace

_FOLDER = "suggest/runs"
_RUN = RecordFormat({"host": str, "project": str, "at": float, "progress": dict})
_LIFETIME_SECONDS = 1_800


def progress(workspace: Workspace) -> dict[str, Any] | None:
    """How far the caller's run has got; None if it is in no such run."""
    found = _find(workspace)
    return found[1]["progress"] if found else None


def keep(workspace: Workspace, progress: dict[str, Any]) -> None:
    """Begin the caller's run, or go on with it."""
    storage, found = workspace.storage, _find(workspace)
    key = found[0] if found else _key(workspace.session or _stand_in(workspace.caller.host, workspace))
    record = {"host": workspace.caller.host, "project": _project(workspace), "at": time.time(), "progress": progress}
    for other in _keys(storage):
        if not _live(storage, other):
            storage.remove(other)
    storage.keep(_RUN, key, record)


def end(workspace: Workspace, host: str, session: str) -> None:
    """The person has written again. A run that was begun by a tool which knew no session may be this one."""
    for name in (session, _stand_in(host, workspace)):
        with suppress(OSError):
            workspace.storage.remove(_key(name))


def _stand_in(host: str, workspace: Workspace) -> str:
    """In place of a session's id."""
    return f"{host}-{_project(workspace)}"


def _find(workspace: Workspace) -> tuple[str, dict[str, Any]] | None:
    """Some hosts do not tell a tool its session. Such a caller is taken for any run of its host in its project."""
    storage = workspace.storage
    keys = [_key(workspace.session)] if workspace.session else _keys(storage)
    for key in keys:
        record = _live(storage, key)
        if record and (record["host"], record["project"]) == (workspace.caller.host, _project(workspace)):
            return key, record
    return None


def _live(storage: Storage, key: str) -> dict[str, Any] | None:
    with suppress(MemjogError, OSError, KeyError):
        record = storage.record(_RUN, key)
        if record["at"] > time.time() - _LIFETIME_SECONDS:
            return record
    return None


def _project(workspace: Workspace) -> str:
    """Its root, since its id may change with the first thing that is saved for it."""
    return workspace.project.root if workspace.project else ""


def _keys(storage: Storage) -> list[str]:
    return [f"{_FOLDER}/{name}" for name in storage.children(_FOLDER)]


def _key(session: str) -> str:
    return f"{_FOLDER}/{file_label(session)}.json"
