"""Which of an agent's changes need the person's consent."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress

from memjog.approvals import proposals
from memjog.errors import MemjogError
from memjog.memory.parsing import parse
from memjog.memory.record import Memory
from memjog.store.edits import FileEdit
from memjog.store.history import History
from memjog.store.workspace import Workspace
from memjog.store.writer import Batch, Commit, Submission, locked_batch

_HIDES = "it would replace or hide a memory that has a rule, or holds or blocks an action"


def writing(workspace: Workspace) -> AbstractContextManager[Batch]:
    """A batch under the write lock, whose commits obey this policy. It is the only way to change a memory."""
    return locked_batch(workspace, _divert)


def _divert(workspace: Workspace, history: History, asked: Submission) -> Commit | None:
    if not (reason := reason_to_ask(workspace, history, asked.edits, asked.linked)):
        return None
    if proposals.is_unwanted(workspace.caller, history, asked.edits):
        return Commit(declined=True)
    return Commit(proposal=proposals.propose(workspace, asked.action, asked.edits, reason, asked.quote), reason=reason)


def reason_to_ask(
    workspace: Workspace, history: History, edits: Sequence[FileEdit], linked: Sequence[Memory] = ()
) -> str:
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
    if any(map(_guards, linked)):
        return _HIDES
    return next(filter(None, (_reason(workspace, history, edit) for edit in edits)), "")


def _reason(workspace: Workspace, history: History, edit: FileEdit) -> str:
    scope = edit.scope
    if edit.after is None:
        return "it removes or moves a memory"
    if scope.name not in ("session", "local") and not (workspace.owns(scope) and not scope.repository):
        return f"the `{scope.name}` scope reaches beyond this agent's own notes"
    if (memory := parse(edit.after, edit.name)).rules:
        return "it has a rule"
    if _guards(memory):
        return "it holds or blocks an action"
    if edit.before is not None and not history.written_by_model(edit):
        return "it changes a memory that the person wrote or edited"
    return _HIDES if _hides_a_hold(workspace, edit) else ""


def _hides_a_hold(workspace: Workspace, edit: FileEdit) -> bool:
    """Whether a memory of that name holds in any scope, be it the very one that the edit replaces."""
    for scope in [*workspace.scopes, edit.scope]:
        for file in scope.spellings().existing(edit.file):
            with suppress(MemjogError, OSError):
                if (data := scope.read(file)) and _guards(parse(data, edit.name)):
                    return True
    return False


def _guards(memory: Memory) -> bool:
    return bool(memory.rules) or any(surface.holds for surface in memory.surfaces)
