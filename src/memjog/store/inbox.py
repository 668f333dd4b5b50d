"""Where proposals wait: a record each, in a folder for their project. The hook only counts them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.store.storage import Storage
    from memjog.store.workspace import Workspace

INBOX = "inbox"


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
