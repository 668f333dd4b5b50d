"""Bringing the index up to date with the hosts' transcripts and the archive."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Callable
from contextlib import nullcontext
from typing import TypeVar

from memjog.conversations import archive, index, reading
from memjog.conversations.gate import Gate
from memjog.conversations.index import ConversationIndex
from memjog.conversations.keeping import Keeper, delete_copies
from memjog.conversations.recall import PastConversations
from memjog.conversations.transcripts import stamp
from memjog.conversations.types import Conversation, OnProgress, Passage, Synopsis
from memjog.errors import MemjogError
from memjog.memory.text import counted, printable
from memjog.store.cache_files import CacheFile, is_hindrance, with_cache
from memjog.store.locks import BusyError

T = TypeVar("T")
_Files = dict[str, tuple[str, str]]
"""The host and the stamp of each path."""

_ARCHIVE = "archive"
"""In place of a host, for the archive's files."""
_LONGEST_WAIT_SECONDS = 600


class Backlog:
    """`unread` counts the conversations that there was no time for, and `problems` names what cannot be read."""

    def __init__(self) -> None:
        self.unread = 0
        self.problems: list[str] = []

    @property
    def notes(self) -> list[str]:
        unread = f"Not read yet: {counted(self.unread, 'older conversation')}. Ask again to go on reading."
        return [unread, *self.problems] if self.unread else self.problems


def with_index(
    gate: Gate, work: Callable[[PastConversations, Backlog], T], deadline: float, progress: OnProgress | None = None
) -> T:
    """Do the work on what the gate lets through, once that has been read or the deadline has passed."""
    home, settings = gate.workspace.home, gate.workspace.settings

    def attempt(cache: CacheFile) -> T:
        opened = ConversationIndex(cache)
        known, backlog = _Update(opened, gate, deadline, progress).run()
        return work(PastConversations(opened, known), backlog)

    return with_cache(index.index_path(home, settings), index.format_for(settings), attempt, wait=10)


class _Update:
    """It reads the newest conversations first, and stops at the deadline."""

    def __init__(self, opened: ConversationIndex, gate: Gate, deadline: float, progress: OnProgress | None) -> None:
        self._index, self._gate, self._deadline, self._progress = opened, gate, deadline, progress
        self._home, self._settings = gate.workspace.home, gate.workspace.settings
        self._archive, self._keeper = archive.for_good(self._home), Keeper(gate)
        self._opened: tuple[str, list[Conversation]] = "", []
        self._backlog = Backlog()
        self._failed: set[int] = set()

    def run(self) -> tuple[dict[int, Synopsis], Backlog]:
        """The admitted conversations in which the person spoke. If the index cannot be written, it serves as it is."""
        wait = min(max(0, self._deadline - time.monotonic()), _LONGEST_WAIT_SECONDS)
        try:
            with index.locked_for_writing(self._home, self._settings, wait) if self._index.is_kept else nullcontext():
                self._gate.refresh()
                known = self._update()
        except (MemjogError, OSError, sqlite3.OperationalError) as error:
            if isinstance(error, sqlite3.Error) and not is_hindrance(error):
                raise
            cause = "another memjog is still updating it" if isinstance(error, BusyError) else error
            self._backlog.problems.append(f"The index of conversations may be behind: {cause}")
            known = self._index.conversations()
        behind = (known[id] for id in self._index.behind() if id in known and id not in self._failed)
        self._backlog.unread += sum(map(self._gate.admits, behind))
        admitted = {id: each for id, each in known.items() if self._gate.admits(each)}
        lost = [about.path for about in admitted.values() if about.unreadable and not about.opening]
        self._backlog.problems += [f"{path}: nothing in it could be read." for path in dict.fromkeys(lost)]
        return {id: about for id, about in admitted.items() if about.opening}, self._backlog

    def _update(self) -> dict[int, Synopsis]:
        stamps = self._index.files()
        if self._settings.recall_archive is False:
            delete_copies(self._home)
        elif self._settings.recall_exclude and not stamps:  # a change to the exclusions makes a new index
            self._keeper.tidy()
        known = self._look(stamps)
        self._read(known, from_archive=False)
        live = [about for about in known.values() if not self._archive.is_source_of(about)]
        if not self._backlog.unread:
            self._keeper.settle(live, self._complain)
        archived = {path: (_ARCHIVE, "") for path, (host, _) in stamps.items() if host == _ARCHIVE}
        if self._settings.recall_archive is not False:
            shadowed = {self._archive.path(about) for about in live}
            archived |= {path: (_ARCHIVE, stamp(path)) for path in self._archive.paths() if path not in shadowed}
        if any(now != stamps.get(path) for path, now in archived.items()):
            known = self._drop(self._note(archived, stamps))
        self._read(known, from_archive=True)
        return known

    def _look(self, stamps: _Files) -> dict[int, Synopsis]:
        """Note which transcripts have changed, reading only their openings, and return what is left in the index."""
        listed = {path: host for host, path in self._gate.transcripts.files(self._gate.workspace.folder or "")}
        # A file that is known is looked for too, since an agent may lack the variable that moved a host's folder.
        unlisted = {path: host for path, (host, _) in stamps.items() if host != _ARCHIVE and path not in listed}
        now = {path: (host, stamp(path)) for path, host in (listed | unlisted).items() if path.isprintable()}
        gone = self._note(now, stamps)
        if unlisted:  # Codex goes on in a new file when a turn is taken back, and leaves the old one
            known = self._index.conversations()
            current = {(about.host, about.session) for about in known.values() if about.path in listed}
            gone |= {id for id, each in known.items() if each.path in unlisted and (each.host, each.session) in current}
        return self._drop(gone)

    def _note(self, now: _Files, before: _Files) -> set[int]:
        """Record what is in the files that have changed, and return the conversations that are in them no more."""
        changed = [(stamp, host, path) for path, (host, stamp) in now.items() if (host, stamp) != before.get(path)]
        gone: set[int] = set()
        with self._index.changing() if changed else nullcontext():
            for its_stamp, host, path in sorted(changed, reverse=True):
                if its_stamp and time.monotonic() > self._deadline:
                    self._backlog.unread += host != _ARCHIVE or path not in before
                    continue
                try:
                    found = self._listed(host, path) if its_stamp else []
                except (OSError, MemjogError) as error:
                    self._complain(error)
                else:
                    gone.update(self._index.note_file(path, host, its_stamp, found))
        return gone

    def _listed(self, host: str, path: str) -> list[Synopsis]:
        if host == _ARCHIVE:
            about = archive.load(path)[0]
            return [about._replace(path=path, opening="", title="", branch="", modified=0)]
        found = [Synopsis.of(conversation) for conversation in self._gate.transcripts.opened(host, path)]
        for about in found:
            self._gate.projects.note(about.folder, about.touched)
        return found

    def _drop(self, gone: set[int]) -> dict[int, Synopsis]:
        """Drop these and what is private, and return what is left."""
        known = self._index.conversations()
        private = {id for id, about in known.items() if about.opening and self._gate.is_private(about)}
        if self._settings.recall_archive:  # it may have been turned on since they were read
            for id, about in known.items():
                is_live = about.opening and about.modified and not self._archive.is_source_of(about)
                if is_live and id not in private and not self._archive.has(about, about.modified):
                    self._keep(about, self._index.passages(id))
        if dropped := gone | private:
            with self._index.changing():
                self._index.drop(dropped)
        return {id: about for id, about in known.items() if id not in dropped}

    def _read(self, known: dict[int, Synopsis], *, from_archive: bool) -> None:
        behind = (id for id in self._index.behind() if self._archive.is_source_of(known[id]) == from_archive)
        due = [id for id in behind if self._gate.admits(known[id])]
        for done, id in enumerate(due, 1):
            if time.monotonic() > self._deadline:
                break
            try:
                about, passages, unchanged = self._archived(known[id]) if from_archive else self._live(id, known[id])
            except (OSError, MemjogError) as error:
                self._complain(error)
                self._failed.add(id)
                continue
            if about.modified and not from_archive:
                self._keep(about, passages)
            with self._index.changing():
                self._index.put(id, about, passages, unchanged)
            known[id] = about
            if self._progress:
                self._progress("Reading conversations", done, len(due))

    def _archived(self, known: Synopsis) -> tuple[Synopsis, list[Passage], int]:
        about, stored = archive.load(known.path)
        allowed = self._gate.stored(about, stored)
        if allowed != stored:
            about = reading.retitled(about, allowed)
        return about._replace(path=known.path, opening=about.opening if about.title else ""), allowed, 0

    def _live(self, id: int, known: Synopsis) -> tuple[Synopsis, list[Passage], int]:
        """Its synopsis and passages, and how many of those the index has already."""
        if self._opened[0] != known.path:
            self._opened = known.path, self._gate.transcripts.opened(known.host, known.path)
        found = next((each for each in self._opened[1] if printable(each.session) == known.session), None)
        if not found:
            raise MemjogError(f"{known.path} changed while it was being read.")
        conversation = self._gate.opened(found)
        if not conversation:
            return Synopsis.of(found)._replace(modified=found.modified or 1), [], 0
        kept = self._index.passages(id)
        about, passages = reading.read(self._gate, conversation, known, kept, self._deadline)
        if passages and about.unreadable > known.unreadable:
            self._backlog.problems.append(f"{known.path}: damaged or very long lines were passed over.")
        return about, passages, known.settled if passages[: known.settled] == kept[: known.settled] else 0

    def _keep(self, about: Synopsis, passages: list[Passage]) -> None:
        try:
            self._keeper.keep(about, passages)
        except (OSError, MemjogError) as error:
            self._complain(error)

    def _complain(self, error: Exception) -> None:
        cause = (
            f"{error.filename} cannot be used ({error.strerror})."
            if isinstance(error, OSError) and error.filename
            else str(error)
        )
        self._backlog.problems.append(cause)
