"""Changing or replacing a memory that is on trial, which is done by proposing anew and withdrawing the old proposal."""

from __future__ import annotations

from memjog.approvals import accepted, proposals
from memjog.approvals.proposals import KeptProposal
from memjog.errors import ConflictError
from memjog.memory.parsing import revision_of
from memjog.store import inbox
from memjog.store.workspace import Workspace
from memjog.store.writer import Batch


def proposal_behind(workspace: Workspace, name: str, revision: str) -> KeptProposal:
    """The proposal that a memory of the trial scope is read from."""
    for kept in proposals.waiting(workspace):
        if (kept.files[0].name, revision_of(kept.files[0].data or b"")) == (name, revision):
            return kept
    raise _settled(name)


def check_waiting(workspace: Workspace, kept: KeptProposal) -> None:
    """Under the write lock, since the person may have settled it after it was read."""
    workspace.storage.claim(inbox.INBOX)
    if not workspace.storage.written_at(kept.key):
        raise _settled(kept.files[0].name)


def withdraw(batch: Batch, kept: KeptProposal, step: int | None) -> None:
    """`step` is the one that saved the memory which takes its place, if that needed no approval."""
    if step:
        accepted.keep(batch, kept, step)
    batch.workspace.storage.remove(kept.key)


def _settled(name: str) -> ConflictError:
    return ConflictError(f"Conflict: {name} was accepted or rejected just now. Read it again, then retry.")
