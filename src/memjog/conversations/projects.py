"""Which project a conversation belongs to, going by the folder in which it took place."""

from __future__ import annotations

import os
from collections.abc import Iterable

from memjog.errors import MemjogError
from memjog.store.files import is_inside
from memjog.store.project import Project, find_root
from memjog.store.workspace import Workspace


class Projects:
    """Remembers its answers, so it is for one operation."""

    def __init__(self, home: str) -> None:
        self._home = home
        self._by_folder: dict[str, Project | None] = {}
        self._by_root: dict[str, Project] = {}

    def of(self, folder: str) -> Project | None:
        if folder not in self._by_folder:
            try:
                root = find_root(folder, self._home) if folder else None
                if root and root not in self._by_root:
                    self._by_root[root] = Project(root, self._home)
            except (MemjogError, OSError, ValueError):
                root = None
            self._by_folder[folder] = self._by_root[root] if root else None
        return self._by_folder[folder]

    def is_here(self, here: Workspace, folder: str, known_as: str = "") -> bool:
        """Whether the folder shares this project's memory, as its subfolders, worktrees and clones do.

        A folder that is gone goes by the id that its project was `known_as`.
        """
        project = self.of(folder)
        if not here.project:
            return bool(folder) and not project and os.path.realpath(folder) == os.path.realpath(here.folder or os.sep)
        return _are_one(project, here.project) if project else known_as == here.project.id and not os.path.isdir(folder)

    def are_one(self, folder: str, other: str) -> bool:
        first, second = self.of(folder), self.of(other)
        return _are_one(first, second) if first and second else folder == other

    def is_among(self, places: Iterable[str], folder: str, known_as: str = "") -> bool:
        """Whether the folder lies in one of the places, or in a worktree or clone of one."""
        for place in (os.path.realpath(os.path.join(self._home, os.path.expanduser(each))) for each in places):
            if folder and is_inside(os.path.realpath(folder), place):
                return True
            named, project = self.of(place), self.of(folder)
            if named and named.root == place and (named.id == known_as or (project and _are_one(named, project))):
                return True
        return False


def _are_one(project: Project, other: Project) -> bool:
    first, second = project.checkout, other.checkout
    return project.id == other.id or bool(first and second and first.common == second.common)
