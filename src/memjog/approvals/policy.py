"""Which of an agent's changes need the person's consent, and which of those are on trial meanwhile."""

from __future__ import annotations

from contextlib import AbstractContextManager, suppress

from memjog.approvals import proposals
from memjog.errors import MemjogError
from memjog.memory.parsing import parse
from memjog.memory.record import Memory
from memjog.store import inbox, suggest_runs, trial
from memjog.store.edits import FileEdit
from memjog.store.history import History
from memjog.store.scope import Scope
from memjog.store.workspace import Workspace
from memjog.store.writer import Batch, Commit, Submission, locked_batch

_HIDES = "it would replace or hide a memory that has a rule"


def writing(workspace: Workspace) -> AbstractContextManager[Batch]:
    """A batch under the write lock, whose commits obey this policy. It is the only way to change a memory."""
    return locked_batch(workspace, _divert)


def _divert(workspace: Workspace, history: History, asked: Submission) -> Commit | None:
    if not workspace.caller.is_model or workspace.settings.approval == "never":
        return None
    is_suggested = workspace.caller.role == "agent" and suggest_runs.progress(workspace) is not None
    reason = _reason_to_ask(workspace, history, asked, is_suggested=is_suggested)
    if not reason:
        return None
    if proposals.is_unwanted(workspace.caller, history, asked.edits):
        return Commit(declined=True)
    grounds = proposals.Grounds(asked.quote, asked.said, is_suggested)
    id = proposals.propose(workspace, asked.action, asked.edits, reason, grounds)
    on_trial = not is_suggested and _is_fit_for_trial(workspace, asked) and _begin_trial(workspace, id, asked)
    return Commit(proposal=id, reason=reason, on_trial=on_trial)


def _reason_to_ask(workspace: Workspace, history: History, asked: Submission, *, is_suggested: bool) -> str:
    """Why a model's changes need approval; empty if they may land at once."""
    if workspace.settings.approval == "always":
        return "`approval` is set to `always`"
    if not asked.linked and all(edit.only_cues and not edit.scope.repository for edit in asked.edits):
        return ""  # cues are never delivered, so they tell no agent anything
    if workspace.caller.role == "extraction":
        return "it was drawn from a conversation"
    if is_suggested:
        return "it comes from `/memjog suggest`"
    if any(map(_has_rules, asked.linked)):
        return _HIDES
    for edit in asked.edits:
        if reason := _reason(workspace, history, edit):
            is_superseded = asked.action == inbox.REPLACE and edit is not asked.edits[0]
            return f"it replaces {edit.name}, which an agent cannot change by itself" if is_superseded else reason
    return ""


def _reason(workspace: Workspace, history: History, edit: FileEdit) -> str:
    if edit.after is None:
        return "it removes or moves a memory"
    if reach := _reach(workspace, edit.scope):
        return reach
    if _has_rules(parse(edit.after, edit.name)):
        return "it has a rule"
    if edit.before is not None and not history.written_by_model(edit):
        return "it changes a memory that the person wrote or edited"
    return _HIDES if _hides_a_rule(workspace, edit) else ""


def _reach(workspace: Workspace, scope: Scope) -> str:
    """Whom the scope reaches; empty if an agent may write to it freely."""
    kind, _, label = scope.name.partition(":")
    if scope.repository:
        return "it is for the whole team"
    if kind in ("session", "local") or workspace.owns(scope):
        return ""
    if kind == "agent":
        return f"it is for another agent, {label.partition('@')[0]}"
    return f"it is for every project of the profile {label}" if kind == "profile" else "it is for every project"


def _hides_a_rule(workspace: Workspace, edit: FileEdit) -> bool:
    """Whether a memory of that name has a rule in any scope, be it the very one that the edit replaces."""
    for scope in [*workspace.scopes, edit.scope]:
        for file in scope.spellings().existing(edit.file):
            with suppress(MemjogError, OSError):
                data = scope.read(file)
                if data and _has_rules(parse(data, edit.name)):
                    return True
    return False


def _has_rules(memory: Memory) -> bool:
    """A surface that stops an action is a rule too."""
    return bool(memory.rules) or any(surface.holds for surface in memory.surfaces)


def _is_fit_for_trial(workspace: Workspace, asked: Submission) -> bool:
    """Whether it is an agent's new memory, which would have landed but for its scope, its rules or what it replaces."""
    new = asked.edits[0]
    if workspace.caller.role != "agent" or workspace.settings.approval == "always":
        return False
    if asked.action not in ("save", inbox.REPLACE) or asked.linked or new.scope.is_overlays:
        return False
    if new.before is None:
        return not _hides_a_rule(workspace, new)
    # A decision that is reversed twice brings back its first memory, which is as good as new.
    was_superseded = parse(new.before, new.name).superseded_by
    return bool(was_superseded) and not parse(new.after or b"", new.name).superseded_by


def _begin_trial(workspace: Workspace, id: str, asked: Submission) -> bool:
    """It reaches those whom a plain save would, and never more than the run that it is meant for."""
    if not workspace.project:
        return False
    aim = asked.edits[0].scope
    reach = aim if aim.name == "session" else workspace.default_scope()
    try:
        workspace.project.mark()
        trial.begin(workspace.storage, workspace.project.id, proposals.key_of(id, asked.edits), reach.address)
    except (MemjogError, OSError):
        return False  # it waits all the same, and the reply does not say that it is on trial
    return True
