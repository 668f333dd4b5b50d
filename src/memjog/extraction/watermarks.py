"""How far each conversation has been read. A watermark holds a position and a checksum, and none of the text."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import asdict, dataclass

from memjog.conversations.types import Conversation
from memjog.errors import MemjogError
from memjog.extraction.queue import place
from memjog.extraction.spend import day
from memjog.memory.parsing import revision_of
from memjog.store import files
from memjog.store.versions import RecordFormat

_FORMAT = RecordFormat()

TRIES_A_DAY = 3
"""After this many failures on one stretch, the worker leaves it until another day."""


@dataclass(frozen=True)
class Watermark:
    """`failures` counts the calls for the next stretch that failed on the day `failed_on`."""

    mark: str = ""
    failures: int = 0
    failed_on: str = ""

    @property
    def is_given_up(self) -> bool:
        return self.failures >= TRIES_A_DAY and self.failed_on == day()

    def failed(self, *, for_today: bool = False) -> Watermark:
        failures = 1 + (self.failures if self.failed_on == day() else 0)
        return Watermark(self.mark, TRIES_A_DAY if for_today else failures, day())


def read(home: str, conversation: Conversation) -> Watermark:
    record = _FORMAT.read(_path(home, conversation))
    failures = record["failures"] if isinstance(record.get("failures"), int) else 0
    return Watermark(str(record.get("mark", "")), failures, str(record.get("failed_on", "")))


def write(home: str, conversation: Conversation, watermark: Watermark) -> None:
    _FORMAT.write(_path(home, conversation), {"transcript": conversation.path, **asdict(watermark)})


def prune(home: str) -> None:
    """Drop those whose transcripts the hosts have deleted."""
    for name in files.children(place(home, "watermarks")):
        path = place(home, "watermarks", name)
        with suppress(MemjogError, OSError):
            if not os.path.exists(str(_FORMAT.read(path).get("transcript"))):
                files.remove(path)


def _path(home: str, conversation: Conversation) -> str:
    session = conversation.session if conversation.shares_file else ""
    key = revision_of(os.fsencode(f"{os.path.realpath(conversation.path)}\n{session}"))
    return place(home, "watermarks", f"{conversation.host}-{key}.json")
