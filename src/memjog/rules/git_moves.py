"""What a line's git commands have left in the files that is not the line's own work. What git commits is no trouble."""

from __future__ import annotations

import os

from memjog.store.checkout import Checkout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memjog.rules.calls import Call

_MERGING = {"am", "cherry-pick", "merge", "pull", "rebase", "revert"}
_LEAVE_UNCOMMITTED = {"--squash", "--no-commit", "-n"}
_STOPPED_MIDWAY = ("MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")


def brought_by(call: Call, roots: Sequence[str], stashes: int) -> tuple[list[str], int]:
    """The paths under which such changes lie, and how many of the latest `stashes` are the agent's own afterwards."""
    brought: list[str] = []
    for command in call.commands:
        words = set(command.words[1:]) if command.program == "git" else set()
        if words & _MERGING and (words & _LEAVE_UNCOMMITTED or any(map(_is_midway, roots))):
            brought += roots
        elif words & {"checkout", "restore", "show", "cat-file"} and "stash" not in words:
            brought += [call.files.real(change.path) for change in command.changes if not change.restores]
        elif "stash" in words and words.isdisjoint(("list", "show")):
            if words & {"pop", "apply"} and not stashes:
                brought += roots
            if words & {"pop", "drop", "clear"}:
                stashes = max(stashes - 1, 0)
            elif "apply" not in words:
                stashes += 1
    return brought, stashes


def _is_midway(root: str) -> bool:
    return any(os.path.exists(os.path.join(Checkout(root).folder, name)) for name in _STOPPED_MIDWAY)
