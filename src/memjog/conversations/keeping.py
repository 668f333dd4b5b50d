"""Which conversations outlive their transcripts.

With `recall_archive` true that is all of them, and with false none. Unset, it is those that memjog has read and that
their host then swept for their age, with no sign that the person wanted them gone.

Whoever calls this holds the index's lock, which a forget and a purge take too.
"""

from __future__ import annotations

import os
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cached_property

from memjog.conversations import archive, index, reading
from memjog.conversations.gate import Gate
from memjog.conversations.transcripts import OnFault
from memjog.conversations.types import Conversation, Passage, Synopsis
from memjog.errors import MemjogError
from memjog.store import files
from memjog.store.files import is_inside


class Keeper:
    def __init__(self, gate: Gate) -> None:
        self._gate, self._home = gate, gate.workspace.home
        self._setting = gate.workspace.settings.recall_archive
        self._archive, self._copies = archive.for_good(self._home), archive.copies(self._home)

    def keep(self, about: Synopsis, passages: Sequence[Passage]) -> None:
        """For a conversation that has been read from its transcript, to the end."""
        if self._setting is False or not passages:
            return
        copy = self._copies.path(about)
        with suppress(MemjogError):  # a damaged copy gives way to the transcript
            if os.path.exists(copy) and not archive.begin_alike(archive.load(copy)[1], passages):
                self._settle(copy)
        if self._setting:
            if not self._archive.has(about, about.modified):
                archive.keep(self._home, about, passages)
            files.remove(copy)
            return
        archive.make_room(self._home, about, passages)
        if self._gate.transcripts.sweep(about.host, about.path, about.root):
            self._copies.write(about, passages)

    def settle(self, live: Collection[Synopsis], on_fault: OnFault) -> None:
        """Archive or delete each copy whose transcript is gone. `live` are the conversations that still have one."""
        for copy in sorted(set(self._copies.paths()) - {self._copies.path(about) for about in live}):
            try:
                if not os.path.exists(archive.load(copy)[0].path):
                    self._settle(copy)
            except (OSError, MemjogError) as error:
                on_fault(error)

    def tidy(self) -> None:
        """Take out of the copies what has been excluded since they were made."""
        for copy in self._copies.paths():
            with suppress(MemjogError):
                about, passages = archive.load(copy)
                allowed = self._gate.stored(about, passages)
                if not allowed:
                    files.remove(copy)
                elif allowed != passages:
                    self._copies.write(reading.retitled(about, allowed), allowed)

    def _settle(self, copy: str) -> None:
        about, passages = archive.load(copy)
        if self._setting or self._was_swept(about):
            archive.keep(self._home, about, self._gate.stored(about, passages))
        files.remove(copy)

    def _was_swept(self, about: Synopsis) -> bool:
        """Not if the person chose the retention, if it went before its time, or if an older one is still there."""
        sweep = self._gate.transcripts.sweep(about.host, about.path, about.root)
        if not sweep or _gone_by(about.path) - about.modified < sweep.days * 86_400:
            return False
        return not any(changed < about.modified and is_inside(path, sweep.folder) for path, changed in self._remaining)

    @cached_property
    def _remaining(self) -> list[tuple[str, float]]:
        found = []
        for _, path in self._gate.transcripts.files(self._gate.workspace.folder or ""):
            with suppress(OSError):
                found.append((path, os.path.getmtime(path)))
        return found


def _gone_by(path: str) -> float:
    """The latest that a file can have been deleted, which may be long before memjog came to look."""
    try:
        return os.path.getmtime(os.path.dirname(path))
    except OSError:
        return time.time()


def delete_copies(home: str) -> None:
    for copy in archive.copies(home).paths():
        files.remove(copy)


def archive_all(gate: Gate, on_fault: OnFault) -> None:
    """For the background worker: archive what is new, straight from the transcripts. It makes no index."""
    workspace = gate.workspace
    if not (workspace.settings.recall and workspace.settings.recall_archive):
        return
    for conversation in gate.conversations(on_fault):
        try:
            if not archive.for_good(workspace.home).has(Synopsis.of(conversation), conversation.modified):
                _archive(gate, conversation)
        except (OSError, MemjogError) as error:
            on_fault(error)


def _archive(gate: Gate, conversation: Conversation) -> None:
    about, passages = reading.read(gate, conversation)
    with index.locked_for_writing(gate.workspace.home, gate.workspace.settings):
        gate.refresh()
        Keeper(gate).keep(about, gate.stored(about, passages))
