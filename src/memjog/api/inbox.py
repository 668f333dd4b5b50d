"""The inbox: changes that wait for the person."""

from __future__ import annotations

import builtins
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Unpack

from memjog.api.access import Access, Target
from memjog.approvals import proposals, review
from memjog.approvals.proposals import Proposal, Request
from memjog.errors import AmbiguousError, MemjogError, NotFoundError
from memjog.memory.text import shorten
from memjog.store import inbox
from memjog.store.draft import Draft
from memjog.store.outcome import Outcome
from memjog.store.workspace import Workspace
from memjog.store.writer import Batch, writing


class Inbox:
    """The proposals of the target's project, and those that concern no project. The start of an id will do."""

    def __init__(self, access: Access) -> None:
        self._access = access

    def list(self, *, scope: str | None = None, **target: Unpack[Target]) -> builtins.list[Proposal]:
        """Oldest first. One whose file is damaged is left out, and named by `problems`."""
        workspace = self._access.workspace(target)
        wanted = workspace.scope(scope).address if scope else None
        requests = []
        for path in inbox.waiting(workspace):
            with suppress(MemjogError):
                request = _visible(workspace, path)
                if request and (not wanted or any(wish.scope == wanted for wish in request.wishes)):
                    requests.append((request.at, _written(path), request))
        batch = Batch(workspace)
        return [review.shown(batch, request) for *_, request in sorted(requests, key=lambda row: row[:2])]

    def problems(self, **target: Unpack[Target]) -> builtins.list[str]:
        """A line for each proposal that cannot be read."""
        found = []
        for path in inbox.waiting(self._access.workspace(target)):
            try:
                proposals.load(path)
            except MemjogError as error:
                found.append(str(error))
        return found

    def read(self, id: str, **target: Unpack[Target]) -> Proposal:
        workspace = self._access.workspace(target)
        return review.shown(Batch(workspace), _find(workspace, id))

    def accept(
        self,
        id: str,
        *,
        text: str | None = None,
        description: str | None = None,
        name: str | None = None,
        scope: str | None = None,
        force: bool = False,
        **target: Unpack[Target],
    ) -> Outcome:
        """Land it, with another text, description, name or scope if given. `force` goes over a conflict."""
        with self._settling(id, "accept a proposal", target) as (batch, request):
            return review.accept(batch, request, Draft(text, name=name, description=description), scope, force=force)

    def reject(self, id: str, **target: Unpack[Target]) -> Proposal:
        """Drop it, and return it. The same change is not proposed again."""
        return self._drop(id, target, for_good=True)

    def decline(self, id: str, **target: Unpack[Target]) -> Proposal:
        """Drop it, and return it. An agent may propose it again, but extraction will not."""
        return self._drop(id, target, for_good=False)

    def _drop(self, id: str, target: Target, *, for_good: bool) -> Proposal:
        with self._settling(id, "reject a proposal", target) as (batch, request):
            proposal = review.shown(batch, request)
            review.reject(batch, request, for_good=for_good)
            return proposal

    @contextmanager
    def _settling(self, id: str, action: str, target: Target) -> Iterator[tuple[Batch, Request]]:
        workspace = self._access.workspace({**target, "agent": ""})  # the person writes to any agent's scope
        workspace.require_person(action)
        with writing(workspace) as batch:
            yield batch, _find(workspace, id)


def _visible(workspace: Workspace, path: str) -> Request | None:
    request = proposals.load(path)
    if request and workspace.caller.scopes is not None:
        for wish in request.wishes:
            workspace.scope(wish.scope)  # refuses one that the caller is confined away from
    return request


def _written(path: str) -> int:
    """Orders the proposals of one second."""
    with suppress(OSError):
        return os.stat(path).st_mtime_ns
    return 0


def _find(workspace: Workspace, id: str) -> Request:
    paths = [path for path in inbox.waiting(workspace) if id and os.path.basename(path).startswith(id)]
    if len(paths) > 1:
        raise AmbiguousError(f"Several proposals start with `{id}`. Give the whole id.")
    if paths and (request := _visible(workspace, paths[0])):
        return request
    raise NotFoundError(f"No proposal `{shorten(id, 40)}` is waiting here. `memjog review` shows those that are.")
