"""Which of an agent's changes need the person's consent."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from memjog.errors import MemjogError
from memjog.memory.parsing import parse
from memjog.memory.record import Memory
from memjog.memory.text import fold
from memjog.store.edits import Edit, current
from memjog.store.files import children
from memjog.store.history import History
from memjog.store.scope import Scope
from memjog.store.workspace import Workspace

_HIDES = "it would replace or hide a memory that holds or blocks an action"


def reason_to_ask(workspace: Workspace, history: History, edits: Sequence[Edit], linked: Sequence[Memory] = ()) -> str:
    """Why these edits need approval; empty if they may land at once. They hide the `linked` memories."""
    policy = workspace.settings.approval
    if not workspace.caller.is_model or policy == "never":
        return ""
    if policy == "always":
        return "every change by an agent needs approval here"
    if not linked and all(edit.only_cues and not edit.scope.repository for edit in edits):
        return ""  # cues are never delivered, so they tell no agent anything
    if workspace.caller.role == "extraction":
        return "it was drawn from a conversation"
    if any(surface.holds for memory in linked for surface in memory.surfaces):
        return _HIDES
    return next(filter(None, (_reason(workspace, history, edit) for edit in edits)), "")


def _reason(workspace: Workspace, history: History, edit: Edit) -> str:
    scope = edit.scope
    if edit.after is None:
        return "it removes or moves a memory"
    if scope.name not in ("session", "local") and not (workspace.owns(scope) and not scope.repository):
        return f"the `{scope.name}` scope reaches beyond this agent's own notes"
    if _holds(edit.after, edit.name):
        return "it holds or blocks an action"
    if edit.before is not None and not history.written_by_model(edit):
        return "it changes a memory that the person wrote or edited"
    return _HIDES if _hides_a_hold(workspace, edit) else ""


def _hides_a_hold(workspace: Workspace, edit: Edit) -> bool:
    """Whether a memory of that name holds in any scope, be it the very one that the edit replaces."""
    for scope in [*workspace.scopes, edit.scope]:
        for name in _spellings(scope, edit.file):
            with suppress(MemjogError, OSError):
                if (data := current(scope, name)) and _holds(data, name):
                    return True
    return False


def _spellings(scope: Scope, file: str) -> list[str]:
    """The scope's names that this file would shadow, in whatever letter case and Unicode form."""
    paths = [""]
    with suppress(OSError):
        for part in map(fold, file.split("/")):
            paths = [f"{path}{name}/" for path in paths for name in children(scope.path(path)) if fold(name) == part]
    return [path.removesuffix(".md/") for path in paths if path.endswith(".md/")]


def _holds(data: bytes, name: str) -> bool:
    return any(surface.holds for surface in parse(data, name).surfaces)
