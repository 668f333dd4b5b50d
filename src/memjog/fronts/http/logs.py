"""The server's log on stderr. Whoever reads it, or fails to, cannot hold up a request."""

from __future__ import annotations

import logging
import os
import queue
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from memjog.fronts.http.monitoring import ACCESS_LOG

_MOST_WAITING = 10_000
_LAST_WAIT_SECONDS = 1


class _Stderr(logging.Handler):
    """A thread writes the lines. While it is stuck on a full pipe they are dropped, and then their count is told."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._dropped = 0
        self._writer = threading.Thread(target=self._write, daemon=True)
        self._writer.start()

    def emit(self, record: logging.LogRecord) -> None:
        if self._lines.qsize() >= _MOST_WAITING:
            self._dropped += 1
            return
        if self._dropped:
            self._lines.put(f"{self._dropped} lines were dropped, since nothing read them.\n")
            self._dropped = 0
        self._lines.put(f"{self.format(record)}\n")

    def finish(self) -> None:
        self._lines.put("")
        self._writer.join(_LAST_WAIT_SECONDS)

    def _write(self) -> None:
        while line := self._lines.get():
            with suppress(OSError):
                os.write(2, line.encode(errors="replace"))  # `sys.stderr` has a lock, for which the exit would wait


@contextmanager
def to_stderr(*, access: bool) -> Iterator[None]:
    """Warnings and faults, and with `access` a line for each request."""
    handler = _Stderr()
    ACCESS_LOG.setLevel(logging.INFO if access else logging.WARNING)
    logging.root.addHandler(handler)
    try:
        yield
    finally:
        logging.root.removeHandler(handler)
        handler.finish()
