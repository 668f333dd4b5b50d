"""Where proposals wait: a JSON file each, in a folder for their project. The hook only counts them."""

from __future__ import annotations

import os

from memjog.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.store.workspace import Workspace


def folder_for(home: str, project: str) -> str:
    """`project` is empty for a proposal that touches no project's scope."""
    return os.path.join(home, "inbox", project or "everywhere")


def waiting(workspace: Workspace) -> list[str]:
    """The paths of the proposals that concern this place."""
    projects = ["", workspace.project.id] if workspace.project else [""]
    folders = [folder_for(workspace.home, project) for project in projects]
    return [os.path.join(f, name) for f in folders for name in files.children(f) if name.endswith(".json")]
