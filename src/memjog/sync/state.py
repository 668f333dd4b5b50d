"""What this machine knows of its last sync."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from memjog.store.edits import FileEdit
from memjog.store.versions import RecordFormat

_FILE = "ledger.json"
_KEYS: dict[str, type] = {
    **dict.fromkeys(("commit", "pushing"), str),
    **dict.fromkeys(("base", "folders", "offered", "landed", "pushed"), dict),
    "landing": int,
}
_STATE = RecordFormat(_KEYS, advice="Without it, a sync merges both sides and removes nothing.")


@dataclass
class SyncState:
    """Files go by their path in the repository, and their contents by git's id; empty text is no file."""

    commit: str = ""
    """The remote's last commit that was merged."""
    base: dict[str, str] = field(default_factory=dict)
    """Each file as this machine and the remote last had it in common."""
    folders: dict[str, str] = field(default_factory=dict)
    """Where on this machine each of the repository's scopes was."""
    offered: dict[str, list[str]] = field(default_factory=dict)
    """For a file in conflict, the remote's version and the path of the proposal that offers it."""
    landing: int = 0
    landed: dict[str, list[str]] = field(default_factory=dict)
    """What the step `landing` of history settles, noted before it is taken.

    For each path on disk: the contents that the step leaves, the path in the repository and the remote's contents.
    """
    pushing: str = ""
    pushed: dict[str, str] = field(default_factory=dict)
    """What the commit `pushing` changes. It is noted before the push, whose answer may never come."""
    saved_at: int = 0
    """The time of this record's file, in nanoseconds."""

    @classmethod
    def load(cls, folder: str) -> SyncState:
        path = os.path.join(folder, _FILE)
        record = _STATE.read(path)
        state = cls(**{key: record[key] for key in _KEYS if key in record})
        ids, offers, landings = state.base | state.pushed, state.offered.values(), state.landed.values()
        if not (all(isinstance(id, str) for id in ids.values()) and _are_rows(offers, 2) and _are_rows(landings, 3)):
            raise _STATE.damaged(path)
        state.saved_at = os.stat(path).st_mtime_ns if record else 0
        return state

    def save(self, folder: str) -> None:
        path = os.path.join(folder, _FILE)
        _STATE.write(path, {key: getattr(self, key) for key in _KEYS})
        self.saved_at = os.stat(path).st_mtime_ns

    def agree(self, path: str, id: str) -> None:
        if id:
            self.base[path] = id
        else:
            self.base.pop(path, None)

    def close_landing(self, edits: Iterable[FileEdit], blob_id: Callable[[bytes | None], str]) -> None:
        """`edits` are those that reached the disk."""
        for edit in edits:
            match self.landed.get(edit.scope.path(edit.file)):
                case [contents, path, theirs] if contents == blob_id(edit.after):
                    self.agree(path, theirs)
        self.landing, self.landed = 0, {}

    def close_push(self, *, arrived: bool) -> None:
        if arrived:
            self.commit = self.pushing
            for path, id in self.pushed.items():
                self.agree(path, id)
        self.pushing, self.pushed = "", {}


def _are_rows(rows: Iterable[object], length: int) -> bool:
    return all(isinstance(row, list) and list(map(type, row)) == [str] * length for row in rows)
