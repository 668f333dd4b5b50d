"""The one writer. Every change to a memory, from any front, is gathered in a batch and committed here."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from memjog.errors import InvalidError
from memjog.memory.parsing import revision_of
from memjog.memory.record import Memory
from memjog.store.caller import Caller
from memjog.store.edits import FileEdit, respelt
from memjog.store.history import History
from memjog.store.outcome import Outcome
from memjog.store.reading import size_limit
from memjog.store.scope import Scope
from memjog.store.spellings import Spellings
from memjog.store.workspace import Workspace

_UNTRUSTED = "This checkout is not trusted, so a teammate's edit would switch it off. `memjog trust` keeps it on."
MOST_HELD = 5_000


@dataclass(frozen=True)
class Commit:
    """What became of a batch: a step in history, a proposal with its reason, declined, or nothing to do."""

    step: int | None = None
    proposal: str = ""
    reason: str = ""
    declined: bool = False
    notes: tuple[str, ...] = ()
    on_trial: bool = False

    def told(self, outcome: Outcome) -> Outcome:
        """The planned outcome, corrected if the change did not land."""
        if self.declined:
            way = "They rejected or forgot it earlier. Do not ask again; they can do it themselves with `memjog`."
            return replace(outcome, status="declined", notes=(way,))
        if self.proposal:
            why = f"It needs approval because {self.reason}."
            return replace(outcome, status="proposed", proposal=self.proposal, notes=(why,), on_trial=self.on_trial)
        return replace(outcome, notes=(*outcome.notes, *self.notes))


@dataclass(frozen=True)
class Submission:
    """A batch's changes, as the approval policy is asked about them."""

    action: str
    edits: Sequence[FileEdit]
    quote: str
    linked: Sequence[Memory]
    said: int = 0


Policy = Callable[[Workspace, History, Submission], Commit | None]
"""Says what became of changes that may not land now, or gives None to let them."""


@contextmanager
def locked_batch(workspace: Workspace, policy: Policy) -> Iterator[Batch]:
    """A batch, under the write lock. `approvals.policy.writing` is the way here, and gives the policy."""
    with workspace.write_lock(), workspace.storage.writable_history() as history:
        batch = Batch(workspace)
        batch.history, batch._policy = history, policy
        yield batch


class Batch:
    """Changes that land together, as one step. Reading through it shows them as if they had.

    Made directly, it is a dry run: it has no history, takes no lock and cannot be committed.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.history: History | None = None
        self._policy: Policy | None = None
        self._edits: dict[tuple[str, str], FileEdit] = {}
        self._spellings: dict[str, Spellings] = {}
        self._claimed: set[str] = set()
        self._last_read: tuple[str, str, bytes | None] | None = None
        self._marked = False
        self._begun: int | None = None

    @property
    def edits(self) -> list[FileEdit]:
        edits = dict(self._edits)
        for edit in respelt([edit for edit in edits.values() if edit.before is not None]):
            if edit.after is not None and len(edit.scope.spellings().existing(edit.file)) == 1:
                edits[edit.scope.key, edit.name] = replace(edit, before=None)  # what it read was the other end
        return [edit for edit in edits.values() if edit.before != edit.after]

    def scope(self, name: str) -> Scope:
        """A scope to write to. A project's first write fixes its identity, and with that its folders."""
        scope = self.workspace.scope(name)
        self.workspace.check_writable(scope)
        if scope.project and self.workspace.project and self.history and not self._marked:
            self.workspace.project.mark()
            self._marked = True
            return self.workspace.scope(name)
        return self._claim(scope)

    def _claim(self, scope: Scope) -> Scope:
        if self.history and scope.key not in self._claimed:
            self.workspace.storage.claim(scope)
            self._claimed.add(scope.key)
        return scope

    def read(self, scope: Scope, name: str) -> bytes | None:
        """A file that is read and then put is read only once, so a hand edit in between is seen as a conflict."""
        if edit := self._edits.get((scope.key, name)):
            return edit.after
        if not self._last_read or self._last_read[:2] != (scope.key, name):
            self._last_read = scope.key, name, self._claim(scope).read(f"{name}.md")
        return self._last_read[2]

    def spelling(self, scope: Scope, name: str) -> str:
        """The name, with each part in the letter case and Unicode form that is already in use."""
        if scope.key not in self._spellings:
            self._spellings[scope.key] = self._claim(scope).spellings()
            for edit in (edit for edit in self._edits.values() if edit.scope.key == scope.key):
                self._spellings[scope.key].add(edit.file)
        path = self._spellings[scope.key].in_use(f"{name}.md")
        return path.removesuffix(".md") if path.endswith(".md") else name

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
        before = earlier.before if earlier else self.read(scope, name)
        self._edits[scope.key, name] = FileEdit(scope, name, before, data, entry, memory)
        if scope.key in self._spellings:
            self._spellings[scope.key].add(f"{name}.md")

    def commit(
        self,
        action: str,
        *,
        quote: str = "",
        said: int = 0,
        by: Caller | None = None,
        undoes: int | None = None,
        linked: Sequence[Memory] = (),
    ) -> Commit:
        """Land the changes, or put them in the inbox if they need approval.

        `quote` is the person's words that led to them, and `said` how often they said so. `by` is their author,
        when the person approves another's. `linked` are other tools' memories of the same name.
        """
        commit = self._land(Submission(action, self.edits, quote, linked, said), by, undoes)
        if self._begun:
            self.workspace.storage.expect_more(None)
            self._begun = None
        return commit

    def _land(self, asked: Submission, by: Caller | None, undoes: int | None) -> Commit:
        assert self.history and self._policy, "a dry run cannot be committed"
        action, changes, begun = asked.action, asked.edits, self._begun
        self._edits, self._last_read = {}, None
        if not changes:
            return Commit(begun)
        if waiting := self._policy(self.workspace, self.history, asked):
            return waiting
        self._vouch_for(changes)
        step, notes = self.workspace.storage.land(self.history, action, by or self.workspace.caller, changes, undoes)
        if begun:
            self.history.join(step, begun)
        if any(edit.scope.repository and edit.after for edit in changes) and not self.workspace.trust.granted:
            notes = [*notes, _UNTRUSTED]
        return Commit(begun or step, notes=tuple(notes))

    def make_room(self, action: str) -> None:
        """Land the changes so far if they are very many, as the start of the step that `commit` will complete.

        An interruption rolls those parts back. A dry run only lets go of them,
        and a model's batch stays whole, since it may have to be proposed.
        """
        if len(self._edits) < MOST_HELD or self.workspace.caller.is_model:
            return
        if self.history:
            self._begun = self._land(Submission(action, self.edits, "", ()), None, None).step
            self.workspace.storage.expect_more(self._begun)
        else:
            self._edits = {}

    def _vouch_for(self, changes: Sequence[FileEdit]) -> None:
        """What is written here did not come with the repository, unless it is a change to what did."""
        trust = self.workspace.trust
        if committed := [edit for edit in changes if edit.scope.repository]:
            replaced = {revision_of(edit.before) for edit in committed if edit.before is not None}
            if trust.granted or replaced <= trust.known:
                trust.learn(revision_of(edit.after) for edit in committed if edit.after is not None)
