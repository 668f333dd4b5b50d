"""What this machine knows of its last sync."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import Any

from memjog.errors import MemjogError
from memjog.store import files


@dataclass
class Ledger:
    """Files go by their path in the repository, and their contents by git's id; empty text is no file."""

    commit: str = ""
    """The remote's last commit that was merged."""
    base: dict[str, str] = field(default_factory=dict)
    """Each file as this machine and the remote last had it in common."""
    folders: dict[str, str] = field(default_factory=dict)
    """Where on this machine each of the repository's scopes was."""
    offered: dict[str, list[str]] = field(default_factory=dict)
    """For a file in conflict, the remote's version and the path of the proposal that offers it."""
    pushing: str = ""
    pushed: dict[str, str] = field(default_factory=dict)
    """What the commit `pushing` changes. It is noted before the push, whose answer may never come."""

    @classmethod
    def load(cls, folder: str) -> Ledger:
        path = os.path.join(folder, "ledger.json")
        record: dict[str, Any] = files.read_record(path)
        blank = vars(cls())
        if not all(isinstance(value, type(blank.get(key))) for key, value in record.items()):
            raise MemjogError(f"{path} is damaged. Delete it: the next sync then merges and removes nothing.")
        return cls(**record)

    def save(self, folder: str) -> None:
        files.write_record(os.path.join(folder, "ledger.json"), vars(self))

    def agree(self, path: str, id: str) -> None:
        if id:
            self.base[path] = id
        else:
            self.base.pop(path, None)

    def close_push(self, *, arrived: bool) -> None:
        if arrived:
            self.commit = self.pushing
            for path, id in self.pushed.items():
                self.agree(path, id)
        self.pushing, self.pushed = "", {}
