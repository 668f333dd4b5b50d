"""Taking a step of history back, or restoring one version of a memory, as a new step."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from memjog.errors import AmbiguousError, ConflictError, DeniedError, NotFoundError
from memjog.memory import origins
from memjog.memory.document import Document
from memjog.memory.merging import reverted
from memjog.memory.parsing import revision_of
from memjog.memory.text import decode, encode, listed, shorten
from memjog.redaction import redact
from memjog.store import saving
from memjog.store.edits import FileEdit
from memjog.store.history import History, KeptChange, Step
from memjog.store.outcome import Outcome, Status
from memjog.store.scope import Scope
from memjog.store.trails import Move, Trail, Trails
from memjog.store.workspace import Workspace
from memjog.store.writer import Batch

_SHORTEST_REVISION = 6


def undo(batch: Batch, step: int | None, *, force: bool) -> Step:
    """The step that was undone, by default the latest here. `force` goes over later changes, which history keeps."""
    workspace, history = batch.workspace, batch.history
    assert history
    project = workspace.project.id if workspace.project else ""
    step = step or _latest(batch, history, project)
    if not step:
        raise NotFoundError("There is nothing to undo here.")
    edits = history.edits(step) if 0 < step < 1 << 63 else []
    if not edits or not all(_is_within_reach(workspace, edit.scope) for edit in edits):
        raise NotFoundError(f"There is no step {step} here. `memjog history` lists them.")
    _Undoing(batch, history, step, force=force).take_back(edits)
    note = ""
    if not batch.edits:
        history.mark_undone(step)
        note = f"Nothing has changed: what step {step} did to {listed([e.name for e in edits], 3)} is no longer there."
    batch.commit("undo", undoes=step)
    return replace(history.steps(project, step=step, limit=1)[0], note=note)


class _Undoing:
    """Puts the reverse of a step into the batch. It follows each memory to where it is now, and keeps later edits."""

    def __init__(self, batch: Batch, history: History, step: int, *, force: bool) -> None:
        self._batch, self._step, self._force = batch, step, force
        self._trails = Trails(history)

    def take_back(self, edits: list[FileEdit]) -> None:
        moves = self._trails.moves(self._step).values()
        ends = {(end.scope.address, end.name) for move in moves for end in move}
        for move in moves:
            self._move_back(move)
        for edit in edits:
            if (edit.scope.address, edit.name) in ends:
                continue
            if edit.after is None:
                self._bring_back(edit)
            else:
                self._revert(edit)

    def _revert(self, edit: FileEdit) -> None:
        scope, name, _ = now = self._find(edit)
        data = self._without_change(now, edit.before)
        if data and scope.address != edit.scope.address:
            data, _ = fit_for(scope, data)
        is_exact = (scope.address, name, data) == (edit.scope.address, edit.name, edit.before)
        self._batch.put(scope, name, data, edit.entry if is_exact else None)

    def _move_back(self, move: Move) -> None:
        now = self._find(move.arrival)
        data = self._without_change(now, move.removal.before)
        self._batch.put(now.scope, now.name, None)
        self._put_back(move.removal, data)

    def _bring_back(self, removal: FileEdit) -> None:
        """Unless it has come back already, and was then moved."""
        moved = self._trails.follow(Trail(removal.scope, removal.name, removal.before), self._step)
        if (moved.scope.address, moved.name) != (removal.scope.address, removal.name):
            scope = self._scope(moved.scope)
            if self._batch.read(scope, moved.name) == moved.data:
                return
        self._put_back(removal, removal.before)

    def _put_back(self, removal: FileEdit, data: bytes | None) -> None:
        scope = self._scope(removal.scope)
        if self._batch.read(scope, removal.name) not in (None, data):
            self._refuse_unless_forced(scope, removal.name)
        self._batch.put(scope, removal.name, data, removal.entry if data == removal.before else None)

    def _find(self, edit: FileEdit) -> Trail:
        """Where the memory that the edit wrote is now."""
        place, name, data = self._trails.follow(Trail(edit.scope, edit.name, edit.after), self._step)
        scope = self._scope(place)
        if self._batch.read(scope, name) is None:
            name = self._trails.renamed_by_hand(scope, name) or name
        return Trail(scope, name, data)

    def _without_change(self, now: Trail, before: bytes | None) -> bytes | None:
        current = self._batch.read(now.scope, now.name)
        if current in (now.data, before):
            return before
        merged = reverted(current, before, now.data) if current and before and now.data else None
        if merged is None:
            self._refuse_unless_forced(now.scope, now.name)
        return merged or before

    def _scope(self, then: Scope) -> Scope:
        """A scope of history's, as it is today."""
        if not _is_within_reach(self._batch.workspace, then):
            raise DeniedError(
                f"A memory of step {self._step} has since moved to a scope that is out of reach from here, so nothing"
                " was undone. Move it back first."
            )
        return self._batch.scope(then.address)

    def _refuse_unless_forced(self, scope: Scope, name: str) -> None:
        if not self._force:
            raise ConflictError(
                f"{scope.path(f'{name}.md')} has changed since step {self._step}, so nothing was undone."
                f" `memjog undo {self._step} --force` goes ahead, and keeps that change in history."
            )


def _is_within_reach(workspace: Workspace, scope: Scope) -> bool:
    project = workspace.project.id if workspace.project else ""
    return scope.project in ("", project) and workspace.allows(scope.address)


def _latest(batch: Batch, history: History, project: str) -> int | None:
    """Where each scope has a lock of its own, another undo may take the step while this one waits for its scopes."""
    confined = batch.workspace.confinement()
    step, claimed = history.undoable(project, confined), None
    while step and step != claimed:
        for address in sorted({edit.scope.address for edit in history.edits(step)}):
            batch.scope(address)
        step, claimed = history.undoable(project, confined), step
    return step


def restore(batch: Batch, name: str, version: str, scope: str | None) -> Outcome:
    """`version` is a step's number or the start of a revision. The memory keeps the name that it has now."""
    workspace, history = batch.workspace, batch.history
    assert history
    project = workspace.project.id if workspace.project else ""
    address = workspace.scope(scope).address if scope else None
    found = {}
    for lineage in history.lineages(project, name):
        versions = [v for v in history.versions(lineage.rows) if workspace.allows(v.scope)]
        data = _version(versions, version)
        if data and address in (None, lineage.places[-1][0]):
            found[lineage.places[-1]] = data
    if len(found) > 1:
        raise AmbiguousError(f"That version is in several scopes: {', '.join(s for s, _ in found)}. Name one.")
    if not found:
        raise NotFoundError(
            f"`{shorten(name, 80)}` has no version {shorten(version, 20)}. `memjog history NAME` lists its steps."
        )
    (address, name), data = found.popitem()
    place = batch.scope(address)
    old, (data, redactions) = batch.read(place, name), fit_for(place, data)
    batch.put(place, name, data)
    status: Status = "created" if old is None else "unchanged" if old == data else "updated"
    return batch.commit("restore").told(Outcome(status, saving.described(place, name, data), redactions))


def _version(versions: list[KeptChange], wanted: str) -> bytes | None:
    """A step that forgot the memory stands for the version that it took away."""
    of_step = [version for version in versions if str(version.step) == wanted]
    known: Iterable[bytes | None] = [*(v.after for v in of_step), *(v.before for v in of_step)]
    if not of_step and len(wanted) >= _SHORTEST_REVISION:
        known = (d for v in versions for d in (v.after, v.before) if d and revision_of(d).startswith(wanted))
    return next(filter(None, known), None)


def fit_for(scope: Scope, data: bytes) -> tuple[bytes, int]:
    """A secret that was typed in by hand must not move into the repository, nor a path of this machine in `origin`."""
    if not scope.repository:
        return data, 0
    document = Document(data)
    origin = document.fields.get("origin")
    shared = origins.shareable(origin, scope.repository)
    if not document.faults and shared != origin:
        data = document.edited({"origin": shared})
    text, encoding = decode(data)
    clean, count = redact(text)
    return (encode(clean, encoding or "utf-8") if count else data), count
