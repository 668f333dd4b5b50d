"""Asking for a sync in the background, and hearing how the last one ended. The hook imports this."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from memjog.errors import MemjogError
from memjog.store import files
from memjog.store.detaching import start_worker
from memjog.store.versions import RecordFormat

FETCH, SEND = "fetch.wanted", "send.wanted"
"""Empty files. The first asks for a sync in any case, and the second only if something has changed here."""

_ENDING = RecordFormat({"at": str, "failure": str})


def place(home: str, name: str) -> str:
    return os.path.join(home, "sync", name)


def ask(home: str, request: str) -> None:
    if os.path.exists(place(home, "remote.json")):
        files.write(place(home, request), b"", durable=False)
        start_worker(home, "sync")


def note_ending(home: str, failure: str = "") -> None:
    at = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    with suppress(OSError):
        _ENDING.write(place(home, "last.json"), {"at": at, "failure": failure}, durable=False)


def last_ending(home: str) -> tuple[str, str]:
    """When the last sync ended, and why it failed if it did."""
    with suppress(MemjogError, OSError):
        record = _ENDING.read(place(home, "last.json"))
        return record.get("at", ""), record.get("failure", "")
    return "", ""
