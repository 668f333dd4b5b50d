"""Taking a step of history back, or restoring one version of a memory, as a new step."""

from __future__ import annotations

from collections.abc import Iterable

from memjog.errors import AmbiguousError, ConflictError, NotFoundError
from memjog.memory import origins
from memjog.memory.document import Document
from memjog.memory.parsing import revision_of
from memjog.memory.text import decode, encode, shorten
from memjog.redaction import redact
from memjog.store import saving
from memjog.store.history import History, KeptChange, Step
from memjog.store.outcome import Outcome, Status
from memjog.store.scope import Scope
from memjog.store.writer import Batch

_SHORTEST_REVISION = 6


def undo(batch: Batch, step: int | None, *, force: bool) -> Step:
    """The step that was undone, by default the latest here. `force` goes over later changes, which history keeps."""
    workspace, history = batch.workspace, batch.history
    assert history
    project = workspace.project.id if workspace.project else ""
    step = step or _latest(batch, history, project)
    edits = history.edits(step) if step and 0 < step < 1 << 63 else []
    elsewhere = any(e.scope.project not in ("", project) or not workspace.allows(e.scope.address) for e in edits)
    if not step or not edits or elsewhere:
        raise NotFoundError(f"There is no step {step} here." if step else "There is nothing to undo here.")
    for edit in edits:
        scope = batch.scope(edit.scope.address)
        if batch.read(scope, edit.name) not in (edit.after, edit.before) and not force:
            raise ConflictError(
                f"{scope.path(edit.file)} has changed since step {step}, so nothing was undone."
                " `memjog undo --force` goes ahead, and keeps that change in history."
            )
        batch.put(scope, edit.name, edit.before, edit.entry)
    if not batch.edits:
        history.mark_undone(step)
    batch.commit("undo", undoes=step)
    return history.steps(project, step=step, limit=1)[0]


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
        if (data := _version(versions, version)) and address in (None, lineage.places[-1][0]):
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
    if not document.faults and (shared := origins.shareable(origin, scope.repository)) != origin:
        data = document.edited({"origin": shared})
    text, encoding = decode(data)
    clean, count = redact(text)
    return (encode(clean, encoding or "utf-8") if count else data), count
