"""What one command does to files and branches, before its paths are joined with the folder that it runs in."""

from __future__ import annotations

from memjog.memory.frozen import Frozen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from memjog.memory.actions import FileChange, TextSearch


class Effects:
    def __init__(
        self, reads: Iterable[str] = (), changes: Iterable[FileChange] = (), searches: Iterable[TextSearch] = ()
    ) -> None:
        self.reads, self.changes, self.searches = list(reads), list(changes), list(searches)


class Switch(Frozen):
    """A change of the current branch. `branch` is empty if the line does not tell which, or if none will be current.

    Unless it `is_sure`, the word may as well be a path or a commit, as in `git checkout docs`. With `renames`, the
    change comes about only if that branch is the current one. One that `goes_back` leads to the branch before this one.
    """

    branch: str
    is_sure: bool = True
    renames: str = ""
    goes_back: bool = False


class NewWorktree(Frozen):
    """`folder` is None if the line does not tell it."""

    folder: str | None
    switch: Switch
