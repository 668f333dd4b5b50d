"""The one writer. Every change to a memory, from any front, is gathered in a batch and committed here."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace

from memjog.approvals import policy, proposals
from memjog.errors import ConflictError, InvalidError, MemjogError
from memjog.memory.parsing import revision_of
from memjog.memory.record import Memory
from memjog.memory.text import fold
from memjog.store import edits, files
from memjog.store.edits import Edit, Listings
from memjog.store.history import History
from memjog.store.locks import write_lock
from memjog.store.outcome import Outcome
from memjog.store.reading import size_limit
from memjog.store.scope import Scope
from memjog.store.workspace import Caller, Workspace


@dataclass(frozen=True)
class Commit:
    """What became of a batch: a step in history, a proposal with its reason, declined, or nothing to do."""

    step: int | None = None
    proposal: str = ""
    reason: str = ""
    declined: bool = False

    def told(self, outcome: Outcome) -> Outcome:
        """The planned outcome, corrected if the change did not land."""
        if self.declined:
            way = "They rejected or forgot it earlier. Do not ask again; they can do it themselves with `memjog`."
            return replace(outcome, status="declined", notes=(way,))
        if self.proposal:
            why = f"It needs approval because {self.reason}."
            return replace(outcome, status="proposed", proposal=self.proposal, notes=(why,))
        return outcome


@contextmanager
def writing(workspace: Workspace) -> Iterator[Batch]:
    """A batch, under the write lock. Nothing reaches the disk unless it is committed."""
    with write_lock(workspace.home), closing(History(workspace.home)) as history:
        for step in history.pending():
            _settle(history, step)
        yield Batch(workspace, history)


class Batch:
    """Changes that land together, as one step. Reading through it shows them as if they had.

    Made directly, without a history, it is a dry run: it takes no lock and cannot be committed.
    """

    def __init__(self, workspace: Workspace, history: History | None = None) -> None:
        self.workspace, self.history = workspace, history
        self._edits: dict[tuple[str, str], Edit] = {}
        self._spellings: dict[tuple[str, str], dict[str, list[str]]] = {}
        self._marked = False

    @property
    def edits(self) -> list[Edit]:
        return [edit for edit in self._edits.values() if edit.before != edit.after]

    def scope(self, name: str) -> Scope:
        """A scope to write to. A project's first write fixes its identity, and with that its folders."""
        scope = self.workspace.scope(name)
        self.workspace.check_writable(scope)
        if scope.project and self.workspace.project and self.history and not self._marked:
            self.workspace.project.mark()
            self._marked = True
            return self.workspace.scope(name)
        return scope

    def read(self, scope: Scope, name: str) -> bytes | None:
        edit = self._edits.get((scope.key, name))
        return edit.after if edit else edits.current(scope, name)

    def spelling(self, scope: Scope, name: str) -> str:
        """The name, with each part in the letter case and Unicode form that is already in use."""
        path = ""
        for part in f"{name}.md".split("/"):
            in_use = self._names_in(scope, path).get(fold(part), [part])
            path += (part if part in in_use else in_use[0]) + "/"
        return path.removesuffix(".md/")

    def _names_in(self, scope: Scope, prefix: str) -> dict[str, list[str]]:
        if (scope.key, prefix) not in self._spellings:
            names = self._spellings[scope.key, prefix] = {}
            for name in files.children(scope.path(prefix)):
                if name.endswith(".md") or os.path.isdir(scope.path(prefix + name)):
                    names.setdefault(fold(name), []).append(name)
        return self._spellings[scope.key, prefix]

    def put(
        self,
        scope: Scope,
        name: str,
        data: bytes | None,
        entry: tuple[int, str] | None = None,
        memory: Memory | None = None,
    ) -> None:
        """Set a file's bytes, or with None remove it. New text goes through `saving.save` instead."""
        self.workspace.check_writable(scope)
        if data is not None and len(data) > size_limit(f"{name}.md"):
            raise InvalidError(f"{name} would be past the limit of 1 MiB for a memory. Split it into several.")
        earlier = self._edits.get((scope.key, name))
        before = earlier.before if earlier else edits.current(scope, name)
        self._edits[scope.key, name] = Edit(scope, name, before, data, entry, memory)
        prefix = ""
        for part in f"{name}.md".split("/"):
            self._names_in(scope, prefix).setdefault(fold(part), [part])
            prefix += part + "/"

    def commit(
        self,
        action: str,
        *,
        quote: str = "",
        by: Caller | None = None,
        undoes: int | None = None,
        linked: Sequence[Memory] = (),
    ) -> Commit:
        """Land the changes, or put them in the inbox if they need approval.

        `quote` is the person's words that led to them. `by` is their author, when the person approves another's.
        `linked` are other tools' memories of the same name, which the writer cannot see.
        """
        assert self.history, "a dry run cannot be committed"
        changes = self.edits
        self._edits = {}
        if not changes:
            return Commit()
        if reason := policy.reason_to_ask(self.workspace, self.history, changes, linked):
            if proposals.is_unwanted(self.workspace.caller, self.history, changes):
                return Commit(declined=True)
            return Commit(proposal=proposals.propose(self.workspace, action, changes, reason, quote), reason=reason)
        return Commit(self._land(self.history, action, changes, by or self.workspace.caller, undoes))

    def _land(self, history: History, action: str, changes: list[Edit], by: Caller, undoes: int | None) -> int:
        listings = Listings(changes)
        self._vouch_for(changes)
        step = history.begin(action, by, listings.edits, undoes)
        try:
            for edit in changes:  # an editor takes no lock
                if edits.current(edit.scope, edit.name) != edit.before:
                    raise ConflictError(f"{edit.scope.path(edit.file)} was edited just now. Try again.")
            edits.put_on_disk(changes, listings)
        except BaseException:
            with suppress(OSError, MemjogError):  # then the next writer does it
                _settle(history, step)
            raise
        history.finish(step)
        return step

    def _vouch_for(self, changes: list[Edit]) -> None:
        """What is written here did not come with the repository, unless it is a change to what did."""
        trust = self.workspace.trust
        if committed := [edit for edit in changes if edit.scope.repository]:
            replaced = {revision_of(edit.before) for edit in committed if edit.before is not None}
            if trust.granted or replaced <= trust.known:
                trust.learn(revision_of(edit.after) for edit in committed if edit.after is not None)


def _settle(history: History, step: int) -> None:
    """Close a step whose writer failed or was killed: history and MEMORY.md come to match the files."""
    planned = history.edits(step)
    edits.sweep(planned)
    landed: list[Edit] = []
    dropped: list[Edit] = []
    for edit in planned:
        (dropped if _is_untouched(edit) else landed).append(edit)
    edits.put_on_disk([], Listings(replace(edit, entry=None) for edit in landed))
    history.finish(step, dropped)


def _is_untouched(edit: Edit) -> bool:
    try:
        return edits.current(edit.scope, edit.name) == edit.before
    except (OSError, MemjogError):
        return True
