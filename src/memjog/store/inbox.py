"""Where proposals wait: a record each, in a folder for their project."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property

from memjog.errors import MemjogError
from memjog.store.proposal_records import INBOX as INBOX
from memjog.store.proposal_records import PROPOSAL
from memjog.store.proposal_records import id_of as id_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.store.scope import Scope
    from memjog.store.storage import Storage
    from memjog.store.workspace import Workspace

REPLACE = "replace"
"""The action that saves a memory and supersedes others. Its files come in that order."""
ON_TRIAL = "on trial: an agent proposed this, and the person has not approved it yet"


def folder_for(project: str) -> str:
    """`project` is empty for a proposal that touches no project's scope."""
    return f"{INBOX}/{project or 'everywhere'}"


def waiting(workspace: Workspace) -> list[str]:
    """The keys of the proposals that concern this place."""
    projects = ["", workspace.project.id] if workspace.project else [""]
    return [key for project in projects for key in _keys(workspace.storage, project)]


def waiting_anywhere(storage: Storage) -> list[str]:
    return [key for project in storage.children(INBOX) for key in _keys(storage, project)]


def _keys(storage: Storage, project: str) -> list[str]:
    folder = folder_for(project)
    return [f"{folder}/{name}" for name in storage.children(folder) if name.endswith(".json")]


class InboxMarks:
    """What an agent is told beside a memory on which the person has yet to decide. The inbox is read at most once."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def of(self, scope: Scope, name: str) -> str:
        """Empty for most memories."""
        return ON_TRIAL if scope.on_trial else self._by_place.get((scope.address, name), "")

    @cached_property
    def _by_place(self) -> dict[tuple[str, str], str]:
        marks: dict[tuple[str, str], str] = {}
        for key in waiting(self._workspace):
            with suppress(MemjogError, OSError, LookupError, TypeError):  # `review` reports a damaged one
                marks |= self._marks_from(key)
        return marks

    def _marks_from(self, key: str) -> dict[tuple[str, str], str]:
        record = self._workspace.storage.record(PROPOSAL, key)
        if record.get("only_cues"):
            return {}
        marks = {}
        for file in record["edits"]:
            if file["base"] is None:
                continue
            successor = file.get("successor") if self._workspace.caller.scopes is None else None
            change = f"being replaced by {successor}, which" if successor else "a change to it"
            marks[file["scope"], file["name"]] = f"{change} waits for the person's approval"
        return marks
