"""The inbox: changes that wait for the person."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, Unpack

from memjog.api import rule_costs
from memjog.api.access import Access, Target
from memjog.approvals import proposals, review
from memjog.approvals.policy import writing
from memjog.approvals.proposals import KeptProposal, Proposal
from memjog.approvals.review import Rejection
from memjog.errors import AmbiguousError, ConflictError, MemjogError, NotFoundError
from memjog.memory.parsing import parse
from memjog.memory.text import shorten
from memjog.store import inbox
from memjog.store.draft import Draft
from memjog.store.outcome import Outcome
from memjog.store.workspace import Workspace
from memjog.store.writer import Batch

if TYPE_CHECKING:
    from memjog.rules.replay import Replay


class Inbox:
    """The proposals of the target's project, and those that concern no project. The start of an id will do."""

    def __init__(self, access: Access) -> None:
        self._access = access

    def list(self, *, scope: str | None = None, **target: Unpack[Target]) -> builtins.list[Proposal]:
        """Oldest first. One whose file is damaged is left out, and named by `problems`."""
        workspace = self._access.workspace(target)
        wanted = workspace.scope(scope).address if scope else None
        found = [kept for kept in proposals.waiting(workspace) if _is_visible(workspace, kept)]
        found = [kept for kept in found if not wanted or any(file.scope == wanted for file in kept.files)]
        found.sort(key=lambda kept: (kept.at, workspace.storage.written_at(kept.key)))
        batch = Batch(workspace)
        return [review.shown(batch, kept) for kept in found]

    def problems(self, **target: Unpack[Target]) -> builtins.list[str]:
        """A line for each proposal that cannot be read."""
        workspace, found = self._access.workspace(target), []
        for key in inbox.waiting(workspace):
            try:
                proposals.load(workspace.storage, key)
            except MemjogError as error:
                found.append(str(error))
        return found

    def read(self, id: str, **target: Unpack[Target]) -> Proposal:
        workspace = self._access.workspace(target)
        return review.shown(Batch(workspace), _find(workspace, id))

    def replays(self, ids: Iterable[str], *, seconds: float, **target: Unpack[Target]) -> dict[str, Replay]:
        """What the rules of each of these proposals would have done in past conversations, found in one pass.

        One with no rule is left out, and so are the older conversations that are not reached in `seconds`.
        """
        workspace, memories = self._access.workspace(target), {}
        for id in ids:
            with suppress(MemjogError):  # it was settled just now, or cannot be read
                file = review.principal(_find(workspace, id))
                if file.data and not file.successor:
                    memories[id] = parse(file.data, file.name), workspace.scope(file.scope)
        return rule_costs.replays(workspace, memories, seconds)

    def check_may_settle(self, **target: Unpack[Target]) -> None:
        self._access.workspace(target).require_person("accept or reject a proposal")

    def accept(
        self,
        id: str,
        *,
        text: str | None = None,
        description: str | None = None,
        when: str | None = None,
        rules: Sequence[Mapping[str, Any]] | None = None,
        surfaces: Sequence[Mapping[str, Any]] | None = None,
        name: str | None = None,
        scope: str | None = None,
        force: bool = False,
        remind: bool = False,
        **target: Unpack[Target],
    ) -> Outcome:
        """Land it, with whichever of its parts are given changed. `force` goes over a conflict.

        With `remind`, each of its rules that would refuse or ask only reminds.
        """
        draft = Draft(text, name=name, description=description, when=when, rules=rules, surfaces=surfaces)
        if rules:
            from memjog.rules import examples

            examples.verify(rules)
        with self._settling(id, "accept a proposal", target) as (batch, kept):
            return review.accept(batch, kept, draft, scope, force=force, remind=remind)

    def accept_all(self, ids: Iterable[str], **target: Unpack[Target]) -> builtins.list[Outcome]:
        """Accept those of these proposals that still wait and are `routine`. The others are left as they are.

        It takes ids so that nothing is accepted which came after the person looked.
        """
        self.check_may_settle(**target)
        outcomes = []
        for id in ids:
            with suppress(NotFoundError, ConflictError):
                if self.read(id, **target).routine:  # an earlier one may just have made it a conflict
                    outcomes.append(self.accept(id, **target))
        return outcomes

    def reject(self, id: str, **target: Unpack[Target]) -> Proposal:
        """Drop it, and return it. The same change is not proposed again."""
        return self._drop(id, target, for_good=True)[0]

    def reject_revocably(self, id: str, **target: Unpack[Target]) -> Callable[[], None]:
        """As `reject`, but it returns a function that puts the proposal back as if it had never been rejected."""
        rejection = self._drop(id, target, for_good=True)[1]

        def take_back() -> None:
            with writing(self._access.workspace(target)) as batch:
                batch.workspace.storage.claim(inbox.INBOX)
                review.take_back(batch, rejection)

        return take_back

    def decline(self, id: str, **target: Unpack[Target]) -> Proposal:
        """Drop it, and return it. An agent may propose it again, but extraction will not."""
        return self._drop(id, target, for_good=False)[0]

    def _drop(self, id: str, target: Target, *, for_good: bool) -> tuple[Proposal, Rejection]:
        with self._settling(id, "reject a proposal", target) as (batch, kept):
            return review.shown(batch, kept), review.reject(batch, kept, for_good=for_good)

    @contextmanager
    def _settling(self, id: str, action: str, target: Target) -> Iterator[tuple[Batch, KeptProposal]]:
        workspace = self._access.workspace({**target, "agent": ""})  # the person writes to any agent's scope
        workspace.require_person(action)
        with writing(workspace) as batch:
            workspace.storage.claim(inbox.INBOX)
            yield batch, _find(workspace, id)


def _is_visible(workspace: Workspace, kept: KeptProposal) -> bool:
    try:
        _check_visible(workspace, kept)
    except MemjogError:
        return False
    return True


def _check_visible(workspace: Workspace, kept: KeptProposal) -> None:
    if workspace.caller.scopes is None:
        return
    for file in kept.files:
        workspace.scope(file.scope)  # refuses one that the caller is confined away from


def _find(workspace: Workspace, id: str) -> KeptProposal:
    keys = [key for key in inbox.waiting(workspace) if id and inbox.id_of(key).startswith(id)]
    if len(keys) > 1:
        raise AmbiguousError(f"Several proposals start with `{id}`. Give the whole id.")
    kept = proposals.load(workspace.storage, keys[0]) if keys else None
    if kept:
        _check_visible(workspace, kept)
        return kept
    raise NotFoundError(f"No proposal `{shorten(id, 40)}` is waiting here. `memjog review` shows those that are.")
