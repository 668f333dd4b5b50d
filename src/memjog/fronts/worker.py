"""`python -m memjog.worker HOME`: archives and mines conversations as they fall due, and ends when none is to come.

The hook starts it. What failed stays in the queue for the next worker, so that none stays to wait for a retry.
With `sync` after HOME, it syncs instead.
"""

from __future__ import annotations

import os
import signal
import sys
import time
from contextlib import suppress
from functools import partial

from memjog.extraction import jobs, queue
from memjog.extraction.jobs import Job
from memjog.store import faults, files
from memjog.store.locks import BusyError, locked
from memjog.store.settings import load_settings
from memjog.store.workspace import Workspace

_POLL_SECONDS = 1.0


def work(home: str) -> None:
    tried: set[Job] = set()
    with suppress(BusyError):
        while True:
            with locked(queue.place(home, "worker.lock"), 1):
                files.remove(queue.place(home, "starting"))
                _drain(home, tried)
            # A hook that found the lock held a moment ago has started no other worker.
            if tried.issuperset(jobs.waiting(home)) and not os.path.exists(queue.place(home, queue.TO_ARCHIVE)):
                return
    files.remove(queue.place(home, "starting"))


def _drain(home: str, tried: set[Job]) -> None:
    _archive(home)
    while pending := [job for job in jobs.waiting(home) if job not in tried]:
        _archive(home)
        settings = load_settings(home)
        for job in pending:
            if not queue.is_on(settings) or (job.waits_for_idleness and not settings.idle_minutes):
                job.remove()
                break
            if job.is_due(time.time(), settings.idle_minutes):
                tried.add(job)
                _attempt(home, job)
                break
        else:
            time.sleep(_POLL_SECONDS)


def _archive(home: str) -> None:
    request = queue.place(home, queue.TO_ARCHIVE)
    folder = files.read(request)
    if folder is None:
        return
    from memjog.conversations.gate import Gate
    from memjog.conversations.keeping import archive_all
    from memjog.hosts import transcripts

    time.sleep(_POLL_SECONDS)  # a host may write its last lines only after the hook has returned
    files.remove(request)
    archive_all(
        Gate(Workspace(home, os.fsdecode(folder)), transcripts, everywhere=True), partial(faults.log, home, "archive")
    )


def _attempt(home: str, job: Job) -> None:
    """The library is loaded only now, so that a worker that waits stays small."""
    from memjog.api.extraction import run_job

    try:
        is_settled = run_job(home, job)
    except Exception as error:  # noqa: BLE001 - one conversation's fault must not cost the others
        faults.log(home, "extraction", error)
        is_settled = True
    if is_settled:
        job.remove()


def main() -> None:
    home = os.path.abspath(sys.argv[1])
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that a host's program is ended too
    syncs = sys.argv[2:] == ["sync"]
    try:
        if syncs:
            from memjog.sync import background

            background.work(home)
        else:
            work(home)
    except Exception as error:  # noqa: BLE001 - nobody is there to see it
        faults.log(home, "sync" if syncs else "extraction", error)
