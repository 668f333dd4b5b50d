"""Answering a search, or a request for one conversation, from the index."""

from __future__ import annotations

import heapq
import math
import os
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from memjog.conversations import excerpts, refs
from memjog.conversations.gate import Gate
from memjog.conversations.index import Piece
from memjog.conversations.indexing import Backlog, with_index
from memjog.conversations.ranking import Query
from memjog.conversations.recall import PastConversations
from memjog.conversations.results import Excerpt, Recalled, Recollection
from memjog.conversations.types import OnProgress, Passage, Synopsis
from memjog.errors import InvalidError, NotFoundError
from memjog.host_names import HOSTS
from memjog.memory.periods import Period
from memjog.memory.text import counted, printable, shorten
from memjog.store.files import is_inside
from memjog.store.workspace import Workspace

T = TypeVar("T")

_MODEL_SECONDS = 8
"""How long a model's call may spend on reading transcripts. Codex's shell waits ten seconds for a command."""
_MOST_QUERY = 2_000


@dataclass(frozen=True)
class Request:
    """What is searched for. With `commits`, the project's log is searched too."""

    query: str
    period: Period
    host: str = ""
    file: str = ""
    commits: bool = False
    limit: int = 10

    def __post_init__(self) -> None:
        if self.host and self.host not in HOSTS:
            raise InvalidError(f"There is no host `{shorten(self.host, 40)}`. The hosts are {', '.join(HOSTS)}.")
        if not 0 <= self.limit < 1 << 31:
            raise InvalidError(f"`limit` is a count from 0 up, not {self.limit}.")
        if len(self.query) > _MOST_QUERY:
            raise InvalidError(f"A query has at most {_MOST_QUERY:,} characters. Give its telling words.")


def search(gate: Gate, request: Request, seconds: float | None, progress: OnProgress | None) -> Recollection:
    """Best first, or with no query newest first."""
    deadline = _deadline(gate.workspace, seconds)

    def work(past: PastConversations, backlog: Backlog) -> Recollection:
        one = _Search(gate, past, request, deadline, progress)
        return Recollection(one.results()[: request.limit], backlog.unread, (*backlog.notes, *one.notes))

    return with_index(gate, work, deadline, progress)


def excerpt(gate: Gate, ref: str, progress: OnProgress | None, *, uncut: bool = False) -> Excerpt:
    def work(past: PastConversations, _: Backlog) -> Excerpt:
        id = past.named(ref)
        return excerpts.at_passage(past.known[id], past.index.passages(id), refs.passage_number(ref), uncut=uncut)

    return _with_named(gate, ref, work, _deadline(gate.workspace, None), progress)


def to_carry_on(
    gate: Gate, wanted: str | None, seconds: float | None, progress: OnProgress | None
) -> tuple[Synopsis, list[Passage], tuple[str, ...]]:
    """The conversation of that session, or the latest other one with that host or with any; and what went wrong."""
    host, name = (wanted, None) if wanted in HOSTS else (None, wanted)

    def work(past: PastConversations, backlog: Backlog) -> tuple[Synopsis, list[Passage], tuple[str, ...]]:
        others = [id for id, about in past.known.items() if about.session != gate.workspace.session]
        ids = [past.named(name)] if name else past.newest(id for id in others if host in (None, past.known[id].host))
        if not ids:
            missing = f"There is no other conversation {f'with {host} ' if host else ''}here to carry on from."
            raise NotFoundError(" ".join([missing, *backlog.notes]))
        return past.known[ids[0]], past.index.passages(ids[0]), tuple(backlog.problems)

    deadline = _deadline(gate.workspace, seconds)
    return _with_named(gate, name, work, deadline, progress) if name else with_index(gate, work, deadline, progress)


def _with_named(
    gate: Gate, name: str, work: Callable[[PastConversations, Backlog], T], deadline: float, progress: OnProgress | None
) -> T:
    """A conversation that the person names may be of another project. Then that project is read too, and no other."""
    try:
        return with_index(gate, work, deadline, progress)
    except NotFoundError:
        if gate.workspace.caller.is_model:
            raise
    named = with_index(gate, lambda past, _: refs.called(name, past.index.conversations().values()), deadline=0)
    return with_index(Gate(gate.workspace, gate.transcripts, also=named), work, deadline, progress)


def _deadline(workspace: Workspace, seconds: float | None) -> float:
    usual = _MODEL_SECONDS if workspace.caller.is_model else math.inf
    return time.monotonic() + (usual if seconds is None else seconds)


def root_of(workspace: Workspace) -> str:
    return workspace.project.root if workspace.project else os.path.realpath(workspace.folder or os.sep)


class _Search:
    """`notes` gathers what it could not take into account."""

    def __init__(
        self, gate: Gate, past: PastConversations, request: Request, deadline: float, progress: OnProgress | None
    ) -> None:
        self._gate, self._workspace, self._past = gate, gate.workspace, past
        self._request, self._query = request, Query(printable(request.query))
        self._deadline, self._progress = deadline, progress
        self.notes: list[str] = []

    def results(self) -> list[Recalled]:
        workspace, past, query, request = self._workspace, self._past, self._query, self._request
        among = {
            id
            for id, about in past.known.items()
            if request.host in ("", about.host)
            and about.ended >= request.period.since
            and about.began <= request.period.until
        }
        if workspace.settings.recall_exclude and self._gate.projects.is_here_excluded():
            self.notes.append("This project's conversations are left out by the setting `recall_exclude`.")
        paths = _paths_for(printable(request.file), workspace) if request.file else []
        touches = past.touches(paths, among, request.period) if paths else {}
        if query.text:
            found = self._matching(set(touches) if paths else among)
        elif paths:
            found = [(0, each) for each in past.reasons(touches, request.limit)]
        else:
            found = [(0, each) for each in past.latest(among, request.period, request.limit)]
        if request.commits and workspace.project and (query.words or not query.text):
            from memjog.conversations import commits

            root, path = workspace.project.root, paths[0] if paths else ""
            logged = commits.search(root, query, path, request.period, request.limit, self._gate.unwanted)
            found = list(heapq.merge(found, logged, key=lambda each: (each[0], each[1].at), reverse=True))
        return [result for _, result in found]

    def _matching(self, among: set[int]) -> list[tuple[float, Recalled]]:
        """The caller's own conversation comes last: it holds the very question, which would always match best."""
        session, meanings = self._workspace.session, self._meanings(among)
        limit = self._request.limit + (1 if session else 0)
        with self._past.index.reading():
            found = self._past.matching(self._query, among, self._request.period, limit, meanings)
        if not self._query.words:
            self.notes.append("The query has only words that are too common to search for.")
        return sorted(found, key=lambda each: each[1].session == session)

    def _meanings(self, among: set[int]) -> dict[int, tuple[float, Piece]]:
        if not self._workspace.settings.semantic:
            return {}
        from memjog.conversations.meaning import Meaning
        from memjog.index.model import NoModelError

        try:
            meaning, ids = Meaning(self._past.index, self._workspace), self._past.newest(among)
        except NoModelError as error:
            self.notes.append(f"Keywords served alone. {error}")
            return {}
        if waiting := meaning.embed(ids, self._deadline, self._progress):
            self.notes.append(f"{counted(waiting, 'conversation')} could be searched by keywords only, so far.")
        nearest = meaning.nearest(self._query.text, ids)
        return {
            id: (nearness, piece) for id, (nearness, piece) in nearest.items() if self._request.period.holds(piece.at)
        }


def _paths_for(file: str, workspace: Workspace) -> list[str]:
    """The ways in which the index may know a file: by its path from the working folder, or as it was given."""
    folder, root = workspace.folder or "", root_of(workspace)
    if not os.path.exists(os.path.join(folder, file)):
        file = re.sub(r"(?<=.)(?::[0-9]+){1,2}$", "", file)  # as a compiler or an editor names a line
    whole = os.path.realpath(os.path.join(folder, os.path.expanduser(file)))
    from_root = os.path.relpath(whole, root) if is_inside(whole, root) else whole
    given = from_root if os.path.isabs(file) or os.path.normpath(file) == os.curdir else os.path.normpath(file)
    return [path.replace(os.sep, "/") for path in (from_root, given)]
