"""Which of an agent's changes need the person's consent."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from memjog.errors import MemjogError
from memjog.memory.parsing import parse
from memjog.store.edits import Edit, current
from memjog.store.history import History
from memjog.store.workspace import Workspace


def reason_to_ask(workspace: Workspace, history: History, edits: Sequence[Edit]) -> str:
    """Why these edits need approval; empty if they may land at once."""
    policy = workspace.settings.approval
    if not workspace.caller.is_model or policy == "never":
        return ""
    if policy == "always":
        return "every change by an agent needs approval here"
    if workspace.caller.role == "extraction":
        return "it was drawn from a conversation"
    return next(filter(None, (_reason(workspace, history, edit) for edit in edits)), "")


def _reason(workspace: Workspace, history: History, edit: Edit) -> str:
    scope = edit.scope
    if edit.after is None:
        return "it removes a memory"
    if scope.name not in ("session", "local") and not (workspace.owns(scope) and not scope.repository):
        return f"the `{scope.name}` scope reaches beyond this agent's own notes"
    if _holds(edit.after, edit.name):
        return "it holds or blocks an action"
    if edit.before is not None and not history.written_by_model(edit):
        return "it changes a memory that the person wrote or edited"
    if edit.before is None and _hides_a_hold(workspace, edit):
        return "it would hide a memory that holds or blocks an action"
    return ""


def _hides_a_hold(workspace: Workspace, edit: Edit) -> bool:
    for scope in workspace.scopes:
        with suppress(MemjogError):
            if (data := current(scope, edit.name)) and _holds(data, edit.name):
                return True
    return False


def _holds(data: bytes, name: str) -> bool:
    return any(surface.holds for surface in parse(data, name).surfaces)
