"""Bringing the index up to date with the hosts' transcripts and the archive."""

from __future__ import annotations

import os
import sqlite3
import stat
import time
from collections.abc import Collection, Iterable
from contextlib import nullcontext
from typing import Protocol

from memjog.conversations import archive
from memjog.conversations.index import ConversationIndex
from memjog.conversations.privacy import Unwanted
from memjog.conversations.projects import Projects
from memjog.conversations.types import Conversation, OnProgress, Passage, Synopsis
from memjog.errors import MemjogError
from memjog.memory.text import counted, printable
from memjog.store.locks import BusyError, locked
from memjog.store.workspace import Workspace

_ARCHIVE = "archive"
"""In place of a host, for the archive's files."""
_LONGEST_WAIT_SECONDS = 600


class Transcripts(Protocol):
    """The hosts' readers, which lie in a layer above."""

    def files(self, folder: str) -> Iterable[tuple[str, str]]: ...
    def opened(self, host: str, path: str) -> list[Conversation]: ...


class Backlog:
    """`unread` counts the conversations that there was no time for, and `problems` names what cannot be read."""

    def __init__(self) -> None:
        self.unread = 0
        self.problems: list[str] = []

    @property
    def notes(self) -> list[str]:
        unread = f"Not read yet: {counted(self.unread, 'older conversation')}. Ask again to go on reading."
        return [unread, *self.problems] if self.unread else self.problems


class Visible:
    """Which conversations an operation may see: none that is forgotten or excluded, and by default this project's.

    `also` names the folders of other projects that it may see.
    """

    def __init__(self, workspace: Workspace, *, everywhere: bool = False, also: Collection[str] = ()) -> None:
        self.workspace, self._everywhere, self._also = workspace, everywhere, also
        self.projects, self.unwanted = Projects(workspace.home), Unwanted(workspace.home)
        self._excluded: dict[tuple[str, str], bool] = {}
        self._here: dict[tuple[str, str], bool] = {}

    def is_private(self, about: Synopsis) -> bool:
        if (place := (about.folder, about.project)) not in self._excluded:
            self._excluded[place] = self.projects.is_among(self.workspace.settings.recall_exclude, *place)
        return self._excluded[place] or about.session in self.unwanted.sessions

    def admits(self, about: Synopsis) -> bool:
        if (place := (about.folder, about.project)) not in self._here:
            self._here[place] = (
                self._everywhere
                or self.projects.is_here(self.workspace, *place)
                or any(self.projects.are_one(about.folder, folder) for folder in self._also)
            )
        return self._here[place] and not self.is_private(about)


class Indexer:
    """One update, which reads the newest conversations first and stops at the deadline."""

    def __init__(self, index: ConversationIndex, transcripts: Transcripts, visible: Visible, deadline: float) -> None:
        self._index, self._transcripts, self._visible, self._deadline = index, transcripts, visible, deadline
        self._home, self._archives = visible.workspace.home, visible.workspace.settings.recall_archive
        self._opened: tuple[str, list[Conversation]] = "", []
        self._backlog = Backlog()

    def update(self, progress: OnProgress | None = None) -> tuple[dict[int, Synopsis], Backlog]:
        """The visible conversations in which the person spoke. If the index cannot be written, it serves as it is."""
        wait = min(max(0, self._deadline - time.monotonic()), _LONGEST_WAIT_SECONDS)
        try:
            with locked(f"{self._index.path}.lock", wait):
                known = self._read(self._look(), progress)
        except (MemjogError, OSError, sqlite3.OperationalError) as error:
            cause = "another memjog is still updating it" if isinstance(error, BusyError) else error
            self._backlog.problems.append(f"The index of conversations may be behind: {cause}")
            known = self._index.conversations()
        self._backlog.unread += sum(self._visible.admits(known[id]) for id in self._index.behind() if id in known)
        return {id: each for id, each in known.items() if each.opening and self._visible.admits(each)}, self._backlog

    def _look(self) -> dict[int, Synopsis]:
        """Note which files have changed, and drop what is gone or private. This reads only their openings."""
        index, stamps = self._index, self._index.files()
        # A file that is known is looked for too, since an agent may lack the variable that moved a host's folder.
        hosts = {path: host for path, (host, _) in stamps.items() if host != _ARCHIVE}
        hosts |= {path: host for host, path in self._transcripts.files(self._visible.workspace.folder or "")}
        gone = self._note({path: (host, _stamp(path)) for path, host in hosts.items() if path.isprintable()}, stamps)
        known = index.conversations()
        unused = {path: (_ARCHIVE, "") for path, (host, _) in stamps.items() if host == _ARCHIVE}
        if archived := unused | self._only_archived(known, gone):
            gone |= self._note(archived, stamps)
            known = index.conversations()
        private = {id for id, each in known.items() if each.opening and self._visible.is_private(each)}
        if dropped := gone | private:
            with index.changing():
                index.drop(dropped)
        return {id: each for id, each in known.items() if id not in dropped}

    def _only_archived(self, known: dict[int, Synopsis], gone: set[int]) -> dict[str, tuple[str, str]]:
        """The archive's files that have no transcript, after those that have just lost theirs are added to it."""
        if not self._archives:
            return {}
        for id in gone:
            self._archive(id, known[id])
        recorded = (each for id, each in known.items() if id not in gone and not archive.is_source_of(self._home, each))
        live = {archive.path(self._home, each) for each in recorded}
        return {path: (_ARCHIVE, _stamp(path)) for path in archive.paths(self._home) if path not in live}

    def _note(self, now: dict[str, tuple[str, str]], before: dict[str, tuple[str, str]]) -> set[int]:
        """Record what is in the files that have changed, and return the conversations that are in them no more."""
        changed = [(stamp, host, path) for path, (host, stamp) in now.items() if (host, stamp) != before.get(path)]
        gone: set[int] = set()
        with self._index.changing() if changed else nullcontext():
            for stamp, host, path in sorted(changed, reverse=True):
                if stamp and time.monotonic() > self._deadline:
                    self._backlog.unread += host != _ARCHIVE or path not in before
                elif (found := self._listed(host, path) if stamp else []) is not None:
                    gone.update(self._index.note_file(path, host, stamp, found))
        return gone

    def _listed(self, host: str, path: str) -> list[tuple[Synopsis, float]] | None:
        from memjog.conversations import reading

        try:
            if host == _ARCHIVE:
                about = archive.load(path)[0]
                return [(Synopsis(*about[:5], project=about.project), about.modified)]
            return [(reading.unread(each), each.modified) for each in self._transcripts.opened(host, path)]
        except (OSError, MemjogError) as error:
            self._complain(path, error)
            return None

    def _read(self, known: dict[int, Synopsis], progress: OnProgress | None) -> dict[int, Synopsis]:
        due = [id for id in self._index.behind() if self._visible.admits(known[id])]
        for done, id in enumerate(due):
            if time.monotonic() > self._deadline:
                break
            try:
                about, passages, unchanged = self._text(id, known[id])
            except (OSError, MemjogError) as error:
                self._complain(known[id].path, error)
                self._backlog.unread -= 1
                continue
            with self._index.changing():
                self._index.put(id, about, passages, unchanged)
            known[id] = about
            if progress:
                progress("Reading conversations", done + 1, len(due))
        for id, about in known.items() if self._archives else ():
            self._archive(id, about)
        return known

    def _text(self, id: int, known: Synopsis) -> tuple[Synopsis, list[Passage], int]:
        from memjog.conversations import reading

        if archive.is_source_of(self._home, known):
            return *archive.load(known.path), 0
        if self._opened[0] != known.path:
            self._opened = known.path, self._transcripts.opened(known.host, known.path)
        conversation = next((each for each in self._opened[1] if printable(each.session) == known.session), None)
        if not conversation:
            raise MemjogError("it changed while it was being read")
        kept, visible = self._index.passages(id), self._visible
        about, passages = reading.read(conversation, known, kept, visible.projects, visible.unwanted, self._deadline)
        if about.unreadable > known.unreadable:
            self._backlog.problems.append(f"{known.path}: damaged or very long lines were passed over.")
        return about, passages, known.settled if passages[: known.settled] == kept[: known.settled] else 0

    def _archive(self, id: int, about: Synopsis) -> None:
        is_due = about.opening and about.modified and not archive.is_source_of(self._home, about)
        if is_due and not self._visible.is_private(about) and not archive.has(self._home, about, about.modified):
            try:
                archive.keep(self._home, about, self._index.passages(id))
            except MemjogError as error:
                self._backlog.problems.append(str(error))

    def _complain(self, path: str, error: Exception) -> None:
        cause = f"{path} cannot be read ({error.strerror})." if isinstance(error, OSError) else str(error)
        self._backlog.problems.append(cause)


def _stamp(path: str) -> str:
    """Changes whenever the file does, and sorts by time. Empty if there is no such file."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    stamp = f"{status.st_mtime_ns:020} {status.st_size}" if stat.S_ISREG(status.st_mode) else ""
    return f"{stamp} {_stamp(f'{path}-wal')}".strip() if path.endswith(".db") else stamp
