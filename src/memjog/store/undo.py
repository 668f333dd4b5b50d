"""Taking a step of history back, as a new step."""

from __future__ import annotations

from memjog.errors import ConflictError, NotFoundError
from memjog.store.history import Step
from memjog.store.workspace import Workspace
from memjog.store.writer import writing


def undo(workspace: Workspace, step: int | None, *, force: bool) -> Step:
    """The step that was undone, by default the latest here. `force` goes over later changes, which history keeps."""
    project = workspace.project.id if workspace.project else ""
    with writing(workspace) as batch:
        assert batch.history
        step = step or batch.history.undoable(project)
        edits = batch.history.edits(step) if step else []
        if not step or not edits or any(edit.scope.project not in ("", project) for edit in edits):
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
            batch.history.mark_undone(step)
        batch.commit("undo", undoes=step)
        return batch.history.steps(project, step=step, limit=1)[0]
