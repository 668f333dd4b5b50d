"""The conversations that wait to be read, and starting the worker that reads them. The hook imports this."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from memjog.runs.events import Compact, Prompt, Stop
from memjog.store import files
from memjog.store.locks import BusyError, locked
from memjog.store.project import file_label
from memjog.store.versions import RecordFormat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.runs.events import Event
    from memjog.store.settings import Settings
    from memjog.store.workspace import Workspace

COMPACTED, IDLE = "compacted-", "idle-"
"""How a job's file name starts. An idle one is due `idle_minutes` after its file was last touched."""
TO_ARCHIVE = "to-archive"
"""A file that asks the worker to archive whatever is new. It holds the working folder."""

JOB = RecordFormat()

_START_SECONDS = 10


def is_on(settings: Settings) -> bool:
    return bool(settings.extract and settings.extract_model)


def place(home: str, *names: str) -> str:
    return os.path.join(home, "extraction", *names)


def notice(workspace: Workspace, event: Event) -> None:
    """Queue the conversation if it has paused or is being compacted, and see that a worker is running."""
    settings, home, origin = workspace.settings, workspace.home, event.origin
    if not isinstance(event, Prompt | Stop | Compact) or origin.subagent:
        return
    if settings.recall and settings.recall_archive and isinstance(event, Stop):
        files.write(place(home, TO_ARCHIVE), os.fsencode(workspace.folder or ""), durable=False)
        _start_worker(home)
    if not is_on(settings):
        return
    name = file_label(f"{origin.host}-{origin.session or origin.transcript}") + ".json"
    path = place(home, "queue", (COMPACTED if isinstance(event, Compact) else IDLE) + name)
    if isinstance(event, Prompt):
        with suppress(OSError):
            os.utime(path)
    elif origin.transcript and not workspace.is_read_only and (isinstance(event, Compact) or settings.idle_minutes):
        job = {
            "host": origin.host,
            "transcript": os.path.join(origin.folder, os.path.expanduser(origin.transcript)),
            "session": origin.session,
            "folder": workspace.project.root if workspace.project else workspace.folder or "",
            "profile": workspace.profile,
            "agent": workspace.agent,
        }
        JOB.write(path, job, durable=False)
        _start_worker(home)


def is_worker_running(home: str) -> bool:
    lock = place(home, "worker.lock")
    if not os.path.exists(lock):
        return False
    try:
        with locked(lock, 0):
            return False
    except BusyError:
        return True


def _start_worker(home: str) -> None:
    """A stamp stands in for the worker's lock until it has taken that, so a burst of hooks starts only one."""
    stamp = place(home, "starting")
    with suppress(BusyError), locked(place(home, "start.lock"), 0.2):
        with suppress(FileNotFoundError):
            if abs(time.time() - os.path.getmtime(stamp)) < _START_SECONDS:
                return
        if not is_worker_running(home):
            files.write(stamp, b"", durable=False)
            from memjog.store.detaching import start_worker

            start_worker(home)
