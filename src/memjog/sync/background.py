"""The worker's side of `auto_sync`: it syncs for as long as hooks have asked it to."""

from __future__ import annotations

import os
from contextlib import suppress

from memjog.errors import MemjogError
from memjog.store import files
from memjog.store.caller import Caller
from memjog.store.git import GitError
from memjog.store.locks import BusyError, locked
from memjog.store.settings import usable_settings
from memjog.store.versions import DamagedError
from memjog.store.workspace import Workspace
from memjog.sync import requests, rounds
from memjog.sync.unsent import unsent


def work(home: str) -> None:
    """One worker serves at a time. It looks again once it has let go, since others gave way to it until then."""
    with suppress(BusyError):
        while _pending(home):
            with locked(requests.place(home, "worker.lock"), 0):
                asked = _pending(home)
                for request in asked:
                    files.remove(requests.place(home, request))
                _serve(home, asked)


def _pending(home: str) -> list[str]:
    return [request for request in (requests.FETCH, requests.SEND) if os.path.exists(requests.place(home, request))]


def _serve(home: str, asked: list[str]) -> None:
    try:
        workspace = Workspace(home, caller=Caller("application", "sync"))
        is_due = requests.FETCH in asked or (asked and _may_have_unsent(workspace))
        remote = rounds.remembered(home) if is_due and usable_settings(home).auto_sync else ""
        if remote:
            rounds.sync(workspace, remote)
    except (MemjogError, OSError) as error:
        requests.note_ending(home, str(error))


def _may_have_unsent(workspace: Workspace) -> bool:
    try:
        return bool(unsent(workspace))
    except (GitError, DamagedError):  # which a sync mends
        return True
