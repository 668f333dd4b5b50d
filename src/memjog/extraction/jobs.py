"""The queue as the worker reads it."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass

from memjog.errors import MemjogError
from memjog.extraction import queue
from memjog.store import files

_FIELDS = ("host", "transcript", "session", "folder", "profile", "agent")


@dataclass(frozen=True)
class Job:
    """One conversation that waits. `touched` is its file's time, which moves whenever it is queued again."""

    path: str
    touched: float
    host: str
    transcript: str
    session: str
    folder: str
    profile: str
    agent: str

    @property
    def waits_for_idleness(self) -> bool:
        return os.path.basename(self.path).startswith(queue.IDLE)

    def is_due(self, now: float, idle_minutes: float) -> bool:
        # The distance, so that a clock set back by a day does not keep the worker for a day.
        return not self.waits_for_idleness or abs(now - self.touched) >= idle_minutes * 60

    def remove(self) -> None:
        """Take it off the queue, unless it has been queued again since it was read."""
        with suppress(FileNotFoundError):
            if os.path.getmtime(self.path) == self.touched:
                os.unlink(self.path)


def waiting(home: str) -> list[Job]:
    """Oldest first. A job is written in haste, so a power cut can leave one damaged; that one is passed over."""
    jobs = []
    for name in files.children(queue.place(home, "queue")):
        path = queue.place(home, "queue", name)
        with suppress(OSError, MemjogError, KeyError):
            touched, record = os.path.getmtime(path), queue.JOB.read(path)
            jobs.append(Job(path, touched, *(str(record[key]) for key in _FIELDS)))
    return sorted(jobs, key=lambda job: job.touched)
