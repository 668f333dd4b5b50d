"""Past conversations, with the hosts' readers handed to the layer below them."""

from __future__ import annotations

import heapq
import math
import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from typing import TypeVar, Unpack

from memjog import hosts
from memjog.api.access import Access, Target
from memjog.conversations import archive, index
from memjog.conversations.index import ConversationIndex, Piece
from memjog.conversations.indexing import Backlog, Indexer, Visible
from memjog.conversations.ranking import Query
from memjog.conversations.recall import PastConversations, called, paths_for
from memjog.conversations.results import Excerpt, Handoff, Recalled, Recollection
from memjog.conversations.types import Conversation, Item, OnProgress, with_final_answers
from memjog.errors import DeniedError, InvalidError, MemjogError, NotFoundError
from memjog.host_names import HOSTS
from memjog.hosts import transcripts
from memjog.memory.periods import Period, period
from memjog.memory.text import counted, printable, shorten
from memjog.store.workspace import Workspace

T = TypeVar("T")

_MODEL_SECONDS = 8
"""How long a model's call may spend on reading transcripts. Codex's shell waits ten seconds for a command."""
_MOST_QUERY = 2_000
_HANDOFF_BYTES = 7_400


class Conversations:
    """What the person and their agents said and did, on every host. Each call first reads what is new.

    An agent sees its own project's only, and an application none. With `seconds`, a call stops reading after that long,
    answers from the newest conversations, and says how many are unread.
    """

    def __init__(self, access: Access) -> None:
        self._access = access

    def search(
        self,
        query: str = "",
        *,
        all: bool = False,
        since: str | None = None,
        until: str | None = None,
        host: str | None = None,
        file: str | None = None,
        commits: bool = False,
        limit: int = 10,
        seconds: float | None = None,
        progress: OnProgress | None = None,
        **target: Unpack[Target],
    ) -> Recollection:
        """Best first, or with no query newest first. `all` searches every project's, and `commits` the log too."""
        workspace, within = self._workspace(target), period(since, until)
        if all and workspace.caller.is_model:
            raise DeniedError("An agent can search only its own project's conversations. Leave `--all` out.")
        if host and host not in HOSTS:
            raise InvalidError(f"There is no host `{shorten(host, 40)}`. The hosts are {', '.join(HOSTS)}.")
        if not 0 <= limit < 1 << 31:
            raise InvalidError(f"`limit` is a count from 0 up, not {limit}.")
        if len(query) > _MOST_QUERY:
            raise InvalidError(f"A query has at most {_MOST_QUERY:,} characters. Give its telling words.")
        visible, deadline = Visible(workspace, everywhere=all), _deadline(workspace, seconds)
        search = _Search(visible, Query(printable(query)), within, limit, deadline, progress)

        def work(past: PastConversations, backlog: Backlog) -> Recollection:
            results = search.results(past, host, printable(file or ""), commits)
            return Recollection(results[:limit], backlog.unread, (*backlog.notes, *search.notes))

        return _with_index(visible, work, deadline, progress)

    def read(self, ref: str, *, progress: OnProgress | None = None, **target: Unpack[Target]) -> Excerpt:
        """The passage that a result's `ref` names, with the turns around it. A session's id names its start."""
        workspace, ref = self._workspace(target), ref.strip()
        if ref.startswith("commit:"):
            from memjog.conversations import commits

            return commits.excerpt(_root(workspace), ref, Visible(workspace).unwanted)
        return _with_named(workspace, ref, lambda past, _: past.excerpt(ref), _deadline(workspace, None), progress)

    def handoff(
        self,
        conversation: str | None = None,
        *,
        seconds: float | None = None,
        progress: OnProgress | None = None,
        **target: Unpack[Target],
    ) -> Handoff:
        """What an agent needs to carry on from the conversation of this session, by default the latest other one.

        A host's name means the latest with that host.
        """
        from memjog.conversations.handoff import state
        from memjog.delivery import past_conversations
        from memjog.runs import frame

        workspace = self._workspace(target)
        host, name = (conversation, None) if conversation in HOSTS else (None, conversation)

        def work(past: PastConversations, backlog: Backlog) -> Handoff:
            others = (
                id
                for id, about in past.known.items()
                if about.session != workspace.session and host in (None, about.host)
            )
            if not (ids := [past.named(name)] if name else past.newest(others)):
                missing = f"There is no other conversation {f'with {host} ' if host else ''}here to carry on from."
                raise NotFoundError(" ".join([missing, *backlog.notes]))
            about = past.known[ids[0]]
            root = about.root if os.path.isdir(about.root) else _root(workspace)
            passages = [passage._replace(text=frame.defused(passage.text)) for passage in past.index.passages(ids[0])]
            text = past_conversations.handed_over(
                state(about, passages, root, _HANDOFF_BYTES), whole=bool(about.modified)
            )
            return Handoff(about.session, about.host, text, tuple(backlog.problems))

        deadline = _deadline(workspace, seconds)
        if name:
            return _with_named(workspace, name, work, deadline, progress)
        return _with_index(Visible(workspace), work, deadline, progress)

    def forget(self, conversation: str, **target: Unpack[Target]) -> list[str]:
        """Erase a conversation and its copies from the index and the archive, for good, and return their sessions.

        The host's own transcript is left alone.
        """
        from memjog.conversations import erasing

        workspace = self._workspace(target)
        workspace.require_person("forget a conversation")

        def copies(past: PastConversations, _: Backlog) -> dict[str, str]:
            family = past.family(past.named(conversation))
            members = (about for id, about in past.known.items() if past.family(id) == family)
            return {archive.path(workspace.home, about): about.session for about in members}

        found = _with_named(workspace, conversation, copies, math.inf, None)
        with workspace.write_lock():
            erasing.forget(workspace.home, found.values(), found)
        self.tidy(**target)
        return sorted(set(found.values()))

    def streams(
        self, *, seconds: float | None = None, progress: OnProgress | None = None, **target: Unpack[Target]
    ) -> Iterator[tuple[Conversation, Iterator[Item]]]:
        """This project's conversations whose transcripts still exist, newest first, and all that happened in each.

        These are read from the transcripts, so nothing in them is redacted.
        """
        workspace = self._workspace(target)
        newest = _with_index(
            Visible(workspace),
            lambda past, _: [past.known[id] for id in past.newest(past.known)],
            _deadline(workspace, seconds),
            progress,
        )
        for about in (about for about in newest if not archive.is_source_of(workspace.home, about)):
            found: list[Conversation] = []
            with suppress(OSError, MemjogError):  # deleted since the index was updated, a moment ago
                found = [each for each in transcripts.opened(about.host, about.path) if each.session == about.session]
            yield from ((each, with_final_answers(each.items())) for each in found)

    def is_indexed(self) -> bool:
        """Whether there is an index that this caller may use. It does not open it."""
        try:
            workspace = self._workspace({})
        except DeniedError:
            return False
        return os.path.exists(index.index_path(workspace.home, workspace.settings))

    def tidy(self, **target: Unpack[Target]) -> None:
        """Drop from the index what the settings no longer allow in it. This reads no transcript."""
        from memjog.conversations import erasing

        workspace = self._access.workspace(target)
        if not os.path.exists(index.index_path(workspace.home, workspace.settings)):
            return
        if workspace.settings.recall:
            _with_index(Visible(workspace), lambda *_: None, deadline=0, progress=None)
        else:
            erasing.delete_index(workspace.home)

    def _workspace(self, target: Target) -> Workspace:
        caller = self._access.caller
        if caller.role == "application" or caller.scopes is not None:
            raise DeniedError("An application cannot read the person's conversations.")
        workspace = self._access.workspace(target)
        if not workspace.settings.recall:
            self.tidy(**target)  # the setting may have been changed by hand
            raise DeniedError("Recall of conversations is turned off. `memjog config recall true` turns it on.")
        return workspace


class _Search:
    """One search. `notes` gathers what it could not take into account."""

    def __init__(
        self, visible: Visible, query: Query, within: Period, limit: int, deadline: float, progress: OnProgress | None
    ) -> None:
        self._visible, self._query, self._period, self._limit = visible, query, within, limit
        self._workspace, self._deadline, self._progress = visible.workspace, deadline, progress
        self.notes: list[str] = []

    def results(self, past: PastConversations, host: str | None, file: str, with_commits: bool) -> list[Recalled]:
        workspace, query, within, limit = self._workspace, self._query, self._period, self._limit
        among = {
            id
            for id, about in past.known.items()
            if host in (None, "", about.host) and about.ended >= within.since and about.began <= within.until
        }
        if host and host not in hosts.readers():
            self.notes.append(f"memjog cannot read the conversations of {host}.")
        paths = paths_for(file, workspace.folder or "", _root(workspace)) if file else []
        touches = past.touches(paths, among, within) if file else {}
        among = set(touches) if file else among
        if query.text:
            meanings = self._meanings(past, among)
            with past.index.reading():
                found = past.matching(query, among, within, limit + bool(workspace.session), meanings)
            # The caller's own conversation holds the very question, which would always match best.
            found.sort(key=lambda each: each[1].session == workspace.session)
            if not query.words:
                self.notes.append("The query has only words that are too common to search for.")
        else:
            found = [
                (0, each) for each in (past.reasons(touches, limit) if file else past.latest(among, within, limit))
            ]
        if with_commits and workspace.project and (query.words or not query.text):
            from memjog.conversations import commits

            path, unwanted = paths[0] if paths else "", self._visible.unwanted
            logged = commits.search(workspace.project.root, query, path, within, limit, unwanted)
            found = list(heapq.merge(found, logged, key=lambda each: (each[0], each[1].at), reverse=True))
        return [result for _, result in found]

    def _meanings(self, past: PastConversations, among: set[int]) -> dict[int, tuple[float, Piece]]:
        if not self._workspace.settings.semantic:
            return {}
        from memjog.conversations.meaning import Meaning
        from memjog.index.model import NoModelError

        try:
            meaning, ids = Meaning(past.index, self._workspace), past.newest(among)
        except NoModelError as error:
            self.notes.append(f"Keywords served alone. {error}")
            return {}
        if waiting := meaning.embed(ids, self._deadline, self._progress):
            self.notes.append(f"{counted(waiting, 'conversation')} could be searched by keywords only, so far.")
        return {
            id: near for id, near in meaning.nearest(self._query.text, ids).items() if self._period.holds(near[1].at)
        }


def _deadline(workspace: Workspace, seconds: float | None) -> float:
    usual = _MODEL_SECONDS if workspace.caller.is_model else math.inf
    return time.monotonic() + (usual if seconds is None else seconds)


def _root(workspace: Workspace) -> str:
    return workspace.project.root if workspace.project else os.path.realpath(workspace.folder or os.sep)


def _with_named(
    workspace: Workspace,
    name: str,
    work: Callable[[PastConversations, Backlog], T],
    deadline: float,
    progress: OnProgress | None,
) -> T:
    """A conversation that the person names may be of another project. Then that project is read too, and no other."""
    try:
        return _with_index(Visible(workspace), work, deadline, progress)
    except NotFoundError:
        if workspace.caller.is_model:
            raise

    def folders(past: PastConversations, _: Backlog) -> list[str]:
        return [about.folder for about in called(name, past.index.conversations()).values()]

    its_folders = _with_index(Visible(workspace), folders, 0, None)
    return _with_index(Visible(workspace, also=its_folders), work, deadline, progress)


def _with_index(
    visible: Visible, work: Callable[[PastConversations, Backlog], T], deadline: float, progress: OnProgress | None
) -> T:
    """Do the work on an index that is up to date. A damaged one is made anew."""
    path = index.index_path(visible.workspace.home, visible.workspace.settings)

    def attempt() -> T:
        with closing(ConversationIndex(path)) as opened:
            known, backlog = Indexer(opened, transcripts, visible, deadline).update(progress)
            return work(PastConversations(opened, known), backlog)

    try:
        try:
            return attempt()
        except sqlite3.DatabaseError as error:
            if not index.is_damage(error):
                raise
        index.delete(path)
        return attempt()
    except sqlite3.DatabaseError as error:
        raise MemjogError(f"{path} cannot be used ({error}). Check the disk's space and try again.") from None
