"""The usual storage: plain files in memjog's home. The hook comes through here, so the rest is imported late."""

from __future__ import annotations

import os
from contextlib import closing, contextmanager, nullcontext, suppress

from memjog.errors import MemjogError
from memjog.store import files
from memjog.store.locks import locked
from memjog.store.runs import RunFiles
from memjog.store.scope import Scope
from memjog.store.storage import Storage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from contextlib import AbstractContextManager

    from memjog.store.caller import Caller
    from memjog.store.edits import FileEdit
    from memjog.store.history import History

_UNFINISHED = "unfinished"
"""This file is there while a step lands. Looking for it is far cheaper than opening history.

Between the parts of a very large step, it holds that step's number.
"""


class HomeStorage(Storage):
    is_local = True
    runs: RunFiles

    def __init__(self, home: str) -> None:
        self._home, self.runs = home, RunFiles(home)

    def path(self, key: str) -> str:
        return os.path.join(self._home, *key.split("/"))

    def scope(self, name: str, key: str, address: str = "") -> Scope:
        return Scope(name, self.path(key), address=address)

    def read(self, key: str) -> bytes | None:
        return files.read(self.path(key))

    def write(self, key: str, data: bytes) -> None:
        files.write(self.path(key), data)

    def remove(self, key: str) -> bool:
        return files.remove(self.path(key))

    def children(self, key: str) -> list[str]:
        return files.children(self.path(key))

    def has_folder(self, key: str) -> bool:
        return os.path.isdir(self.path(key))

    def written_at(self, key: str) -> int:
        return files.modified_at(self.path(key))

    def recover(self) -> None:
        if os.path.exists(self.path(_UNFINISHED)):
            with suppress(MemjogError, OSError), self.write_lock(0):
                self.settle()

    def settle(self) -> None:
        """Like `recover`, for a caller that holds the write lock."""
        if os.path.exists(self.path(_UNFINISHED)):
            with self.writable_history():
                pass  # opening it settles

    def connected(self) -> AbstractContextManager[object]:
        return nullcontext()

    def write_lock(self, wait: float) -> AbstractContextManager[object]:
        return locked(self.path("write.lock"), wait)

    def claim(self, what: Scope | str) -> None:
        """The write lock covers the whole home."""

    def history(self) -> AbstractContextManager[History]:
        from memjog.store.history_file import HistoryFile, history_path

        path = history_path(self._home)
        return closing(HistoryFile(path if os.path.exists(path) else None))

    @contextmanager
    def writable_history(self) -> Iterator[History]:
        from memjog.store.history_file import HistoryFile, history_path

        with closing(HistoryFile(history_path(self._home))) as history:
            self._settle(history)
            try:
                yield history
            except BaseException:
                with suppress(OSError, MemjogError):  # then the next start does it
                    self._settle(history)
                raise

    def _settle(self, history: History) -> None:
        from memjog.store import disk

        for step in history.pending():
            disk.recover(history, step)
        incomplete = self.read(_UNFINISHED)
        if incomplete is not None:
            if incomplete.isdigit():
                disk.roll_back(history, int(incomplete), history.edits(int(incomplete)))
            self.remove(_UNFINISHED)

    def land(
        self, history: History, action: str, by: Caller, edits: Sequence[FileEdit], undoes: int | None
    ) -> tuple[int, list[str]]:
        from memjog.store import disk, known_folders

        notes = known_folders.note_writes(self._home, {edit.scope.key: edit.scope for edit in edits}.values())
        if needs_mark := not os.path.exists(self.path(_UNFINISHED)):
            files.create_private(self.path(_UNFINISHED))
        step = disk.land(history, action, by, edits, undoes)
        if needs_mark:
            self.remove(_UNFINISHED)
        return step, notes

    def expect_more(self, step: int | None) -> None:
        if step:
            self.write(_UNFINISHED, b"%d" % step)
        else:
            self.remove(_UNFINISHED)

    def erase(self, removals: Sequence[FileEdit]) -> None:
        from memjog.store import disk

        disk.erase(removals)
