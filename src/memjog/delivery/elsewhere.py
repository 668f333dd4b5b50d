"""A call can touch files beyond the checkout that it is made in: in a worktree of it, or in another project."""

from __future__ import annotations

import os

from memjog.memory.actions import ChangeFiles, ReadFiles
from memjog.rules.calls import Call
from memjog.rules.files import Disk
from memjog.runs.events import AfterCall
from memjog.store.files import is_inside
from memjog.store.project import find_root
from memjog.store.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.memory.actions import Action
    from memjog.runs.events import BeforeCall, Event

_MOST_PATHS, _MOST_ROOTS = 12, 3


def projects_touched(workspace: Workspace, call: Call) -> tuple[list[str], list[Workspace]]:
    """The roots of this project's other checkouts, and the other known projects, that the call may name."""
    paths = list(dict.fromkeys([*call.named_writes, *call.named_reads, *call.path_words]))[:_MOST_PATHS]
    own = workspace.project
    roots = dict.fromkeys(find_root(call.files.absolute(path), workspace.home) for path in paths)
    worktrees, others = [], []
    for root in [root for root in roots if root and not (own and root == own.root)][:_MOST_ROOTS]:
        other = workspace.at(root)
        if other.project and own and other.project.id == own.id:
            worktrees.append(root)
        elif any(scope.project and os.path.isdir(scope.folder) for scope in other.delivered_scopes):
            others.append(other)
    return worktrees, others


def visits(other: Workspace, event: BeforeCall | AfterCall, call: Call) -> list[tuple[Workspace, Event, Call]]:
    """The call's reads and writes in another project, as calls of their own that are made there."""
    assert other.project
    root, absolute = other.project.root, call.files.absolute

    def is_there(path: str) -> bool:
        return is_inside(os.path.realpath(absolute(path)), root)

    if isinstance(event, AfterCall) and event.failed:
        return []
    reads = tuple(absolute(path) for path in call.read_paths if is_there(path))
    changes = tuple(
        change.but(path=absolute(change.path), source=change.source and absolute(change.source))
        for change in call.changes
        if is_there(change.path)
    )
    actions: list[Action] = [*([ChangeFiles(changes)] if changes else []), *([ReadFiles(reads)] if reads else [])]
    origin = event.origin.but(folder=root)
    return [(other, event.but(origin=origin, action=action), Call(action, Disk(root, [root]))) for action in actions]
