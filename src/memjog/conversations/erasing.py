"""Taking text out of the index and the archive, and keeping it out."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from memjog.conversations import archive, index, passages, reading, refs
from memjog.conversations.gate import Gate
from memjog.conversations.keeping import Keeper, delete_copies
from memjog.conversations.privacy import Forgotten, Unwanted
from memjog.conversations.transcripts import Transcripts, newest_first
from memjog.conversations.types import Conversation, Passage, Synopsis
from memjog.errors import MemjogError
from memjog.store import files
from memjog.store.workspace import Workspace


class _Record(NamedTuple):
    """A conversation as a host has it, or as memjog has it in `file`."""

    about: Synopsis
    transcript: Conversation | None = None
    file: str = ""

    def said(self, *, whole: bool) -> list[Passage]:
        """Nothing if it cannot be read any more."""
        with suppress(OSError, MemjogError):
            if self.transcript:
                return list(passages.spoken(self.transcript)) if whole else passages.opening(self.transcript)
            stored = archive.load(self.file)[1]
            return stored if whole else passages.opening_of(stored)
        return []


def forget(gate: Gate, name: str) -> list[str]:
    """Erase a conversation and its copies, whatever the settings, and return their sessions."""
    workspace = gate.workspace
    records = list(_every_record(gate))
    every = [record.about for record in records]
    named = refs.named(name, refs.called(name, list(filter(gate.is_here, every))) or every)
    of_its_host = [record for record in records if record.about.host == named[0].host]
    family, forgotten = _family(named[0], of_its_host, gate.unwanted)
    with workspace.write_lock(), index.locked_for_writing(workspace.home, workspace.settings):
        Unwanted(workspace.home).forget(forgotten)
        for record in family:
            for folder in (archive.for_good(workspace.home), archive.copies(workspace.home)):
                files.remove(folder.path(record.about))
            if record.file:
                files.remove(record.file)
        index.delete(workspace.home, workspace.settings)
    return sorted({record.about.session for record in family})


def _every_record(gate: Gate) -> Iterator[_Record]:
    for conversation in newest_first(gate.transcripts, gate.workspace.folder or "", on_fault=lambda _: None):
        yield _Record(Synopsis.of(conversation), conversation)
    for file in [*archive.for_good(gate.workspace.home).paths(), *archive.copies(gate.workspace.home).paths()]:
        with suppress(OSError, MemjogError):
            yield _Record(archive.load(file)[0], file=file)


def _family(named: Synopsis, records: list[_Record], unwanted: Unwanted) -> tuple[list[_Record], Forgotten]:
    """It, what it was forked from, and the copies of either; and how to know them again."""
    family: list[_Record] = []
    forgotten = Forgotten({named.session})
    openings = {record: unwanted.forms_of(record.said(whole=False)) for record in records}

    def is_related(record: _Record) -> bool:
        return any(forgotten.includes(record.about, opening) for opening in openings[record])

    while found := list(filter(is_related, openings)):
        for record in found:
            del openings[record]
            for said in unwanted.forms_of(record.said(whole=True)):
                forgotten.add(record.about, said)
            forgotten.sessions.add(record.about.origin or record.about.session)
        family += found
    return family, forgotten


def purge(workspace: Workspace, texts: Collection[str]) -> list[str]:
    """Returns a sentence for each stored conversation that could not be rewritten. The caller holds the write lock."""
    home, remains = workspace.home, []
    with index.locked_for_writing(home, workspace.settings):
        unwanted = Unwanted(home)
        unwanted.purge(texts)
        for folder in (archive.for_good(home), archive.copies(home)):
            for path in folder.paths():
                try:
                    _mask(folder, path, unwanted)
                except MemjogError as error:
                    remains.append(f"It may still be in a stored conversation: {error}")
        index.delete(home, workspace.settings)
    return remains


def _mask(folder: archive.ConversationFolder, path: str, unwanted: Unwanted) -> None:
    about, stored = archive.load(path)
    masked = unwanted.masked_passages(stored)
    if masked != stored or unwanted.masked(about.title) != about.title:
        folder.write(reading.retitled(about, masked), masked)
        if path != folder.path(about):  # it was renamed by hand
            files.remove(path)


def tidy(workspace: Workspace, transcripts: Transcripts) -> None:
    """Drop what the settings no longer allow from all that is kept of conversations, the archive aside."""
    home, settings = workspace.home, workspace.settings
    gate = Gate(workspace, transcripts)  # which takes note of the projects that are now excluded
    if not os.path.exists(index.index_path(home, settings)) and not archive.copies(home).paths():
        return
    with index.locked_for_writing(home, settings):
        index.delete(home, settings)
        if settings.recall and settings.recall_archive is not False:
            Keeper(gate).tidy()
        else:
            delete_copies(home)
