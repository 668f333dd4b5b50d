"""The proposals that a recent step accepted or withdrew, so that undoing the step puts them back in the inbox."""

from __future__ import annotations

from contextlib import suppress

from memjog.approvals.proposals import KeptProposal
from memjog.errors import MemjogError
from memjog.memory.parsing import revision_of
from memjog.store import inbox
from memjog.store.history import Step
from memjog.store.proposal_records import PROPOSAL
from memjog.store.storage import Storage
from memjog.store.writer import Batch

_FOLDER = "accepted"
_MOST_KEPT = 200


def keys(storage: Storage) -> list[str]:
    """Oldest first."""
    return [f"{_FOLDER}/{name}" for name in storage.children(_FOLDER)]


def keep(batch: Batch, proposal: KeptProposal, step: int) -> None:
    storage = batch.workspace.storage
    record = storage.record(PROPOSAL, proposal.key) | {"key": proposal.key}
    storage.keep(PROPOSAL, f"{_start_of_keys(batch, step)}-{proposal.id}.json", record)
    for key in keys(storage)[:-_MOST_KEPT]:
        storage.remove(key)


def follow_undo(batch: Batch, undone: Step) -> None:
    """Return the proposals of a step that was just undone, or withdraw them again if it was just redone."""
    assert batch.history
    if not undone.undone:
        return
    storage, chain = batch.workspace.storage, batch.history.undo_chain(undone.id)
    start, is_undone = _start_of_keys(batch, chain[-1]), len(chain) % 2 == 1
    for kept in (key for key in keys(storage) if key.startswith(start)):
        with suppress(MemjogError, KeyError):  # the undo has happened, and a damaged record must not say otherwise
            record = storage.record(PROPOSAL, kept)
            key = record.pop("key")
            storage.claim(inbox.INBOX)
            if is_undone:
                storage.keep(PROPOSAL, key, record)
            else:
                storage.remove(key)


def _start_of_keys(batch: Batch, step: int) -> str:
    """A history that is begun anew uses its numbers again, so the key stands for what the step did as well."""
    assert batch.history
    done = repr([(edit.name, revision_of(edit.after or b"")) for edit in batch.history.edits(step)])
    return f"{_FOLDER}/{step:010}-{revision_of(done.encode())}"
