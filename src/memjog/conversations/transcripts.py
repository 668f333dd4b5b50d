"""The hosts' transcripts, as they are. Their text is read through the gate."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from typing import Protocol

from memjog.conversations.types import Conversation, Sweep
from memjog.errors import MemjogError

OnFault = Callable[[Exception], object]


class Transcripts(Protocol):
    """The hosts' readers, which lie in a layer above."""

    def files(self, folder: str) -> Iterable[tuple[str, str]]: ...
    def opened(self, host: str, path: str) -> list[Conversation]: ...
    def load(self, path: str, session: str = "", host: str = "") -> list[Conversation]: ...
    def sweep(self, host: str, path: str, root: str) -> Sweep | None: ...


def newest_first(transcripts: Transcripts, folder: str, on_fault: OnFault) -> Iterator[Conversation]:
    """Those of every project. A file that cannot be opened goes to `on_fault`, and holds up no other."""
    waiting: list[Conversation] = []
    dated = [(_changed(path), host, path) for host, path in transcripts.files(folder)]
    for changed, host, path in sorted(dated, reverse=True):
        while waiting and waiting[-1].modified >= changed:  # a file may hold many, some much older than itself
            yield waiting.pop()
        try:
            waiting += transcripts.opened(host, path) if os.path.isfile(path) else []
        except (OSError, MemjogError) as error:
            on_fault(error)
        waiting.sort(key=lambda conversation: conversation.modified)
    yield from reversed(waiting)


def stamp(path: str) -> str:
    """Changes whenever the file does, and sorts by time. Empty if there is no such file."""
    return " ".join(f"{status.st_mtime_ns:020} {status.st_size}" for status in _statuses(path))


def _changed(path: str) -> float:
    return max((status.st_mtime for status in _statuses(path)), default=0)


def _statuses(path: str) -> Iterator[os.stat_result]:
    """A database's latest changes are in a file beside it."""
    parts = [path, f"{path}-wal"] if path.endswith(".db") else [path]
    for part in parts:
        try:
            status = os.stat(part)
        except OSError:
            return
        if stat.S_ISREG(status.st_mode):
            yield status
