"""Which project a conversation belongs to: the one that was in its folder at the time."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from memjog.errors import MemjogError
from memjog.memory.text import fold
from memjog.store import files, stays
from memjog.store.files import is_inside
from memjog.store.project import Project, find_root
from memjog.store.spellings import is_blind
from memjog.store.stays import Stay
from memjog.store.workspace import Workspace


class Projects:
    """It remembers what it finds in each folder, so it is for one operation."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._home = workspace, workspace.home
        self._by_folder: dict[str, tuple[Stay | None, list[Stay]]] = {}
        self._by_root: dict[str, Stay] = {}
        self._excluded: dict[Stay, bool] = {}
        self._real_paths: dict[str, str] = {}

    def owners(self, folder: str, modified: float, session: str = "") -> list[Stay]:
        """The project of a conversation that was last written at that time. Two, if it could be either's."""
        present, recorded = self._in(folder)
        if present and all(stay.is_of(present) for stay in recorded):
            return [present]
        return _at_the_time(recorded, present, modified, session)

    def note(self, folder: str, modified: float) -> None:
        """Record which project a conversation's folder is in, while that can still be seen."""
        present, recorded = self._in(folder)
        if present and not any(stay.stamp == present.stamp and modified <= stay.last for stay in recorded):
            self._record(present)

    def note_checkouts(self) -> None:
        """Record the excluded projects, and their worktrees and this project's, before any is moved or removed."""
        if project := self._workspace.project:
            self._note_worktrees(project)
        for stay in self._in_excluded_places:
            self.note(stay.root, modified=0)
            self._note_worktrees(Project(stay.root, self._home))

    def _note_worktrees(self, project: Project) -> None:
        """Git lists a worktree until it is pruned, which may be after its folder is gone."""
        if not project.checkout:
            return
        listing = os.path.join(project.checkout.common, "worktrees")
        for name in files.children(listing):
            with suppress(OSError):
                pointer = os.path.join(listing, name, "gitdir")
                link = os.path.join(listing, name, os.fsdecode(files.read(pointer) or b"").strip())
                root, made = os.path.dirname(os.path.normpath(link)), os.path.getmtime(pointer)
                if os.path.exists(link):
                    self.note(root, made)
                elif not self._recorded.get(root):
                    self._record(Stay.of(project).but(root=root, made=made, first=made, last=made))

    def came_later(self, owner: Stay, modified: float, remote: str) -> bool:
        """Whether it is a checkout of another remote than a conversation names, and was made after that had ended.

        An older one may just have been given a new remote.
        """
        return owner.made > modified and bool(owner.remote) and not f"{owner.remote}/".startswith(f"{remote}/")

    def is_here_excluded(self) -> bool:
        folder = self._workspace.folder or ""
        return self.is_excluded(folder, list(filter(None, [self.present(folder)])))

    def present(self, folder: str) -> Stay | None:
        """The project that the folder is in now."""
        return self._in(folder)[0]

    def is_at(self, root: str, owner: Stay) -> bool:
        present = self.present(root)
        return bool(present and present.root == root and owner.is_of(present))

    def surviving_root(self, folder: str, modified: float, session: str) -> str:
        """Where the project of a conversation is now, which may have moved or lost that worktree; empty if nowhere."""
        owners = self.owners(folder, modified, session)
        if len(owners) != 1:
            return folder if not owners and os.path.isdir(folder) else ""
        others = [stay.main_root for each in self._recorded.values() for stay in each if owners[0].is_of(stay)]
        return next(
            (root for root in [owners[0].root, owners[0].main_root, *others] if self.is_at(root, owners[0])), ""
        )

    def is_excluded(self, folder: str, owners: Sequence[Stay]) -> bool:
        """Whether it lies in a place that `recall_exclude` names, or in a worktree or clone of a project there."""
        if folder and self._is_in_an_excluded_place(self.real_path(folder)):
            return True
        for owner in owners:
            if owner not in self._excluded:
                is_there = self._is_in_an_excluded_place(owner.main_root)
                is_known = any(owner.is_of(other) or other.is_of(owner) for other in self._excluded_projects)
                self._excluded[owner] = is_there or is_known
        return any(self._excluded[owner] for owner in owners)

    def real_path(self, folder: str) -> str:
        if folder not in self._real_paths:
            self._real_paths[folder] = os.path.realpath(folder.replace("\0", ""))
        return self._real_paths[folder]

    def _is_in_an_excluded_place(self, path: str) -> bool:
        return any(
            is_inside(fold(path), fold(place)) if ignores_case else is_inside(path, place)
            for place, ignores_case in self._excluded_places.items()
        )

    @cached_property
    def _excluded_places(self) -> dict[str, bool]:
        """Each with whether its file system ignores letter case."""
        named = self._workspace.settings.recall_exclude
        places = [os.path.realpath(os.path.join(self._home, os.path.expanduser(place))) for place in named]
        return {place: is_blind(place) for place in places}

    @cached_property
    def _excluded_projects(self) -> list[Stay]:
        """Those that are in an excluded place, and those that have ever been seen in one."""
        recorded = (stay for each in self._recorded.values() for stay in each)
        return self._in_excluded_places + [stay for stay in recorded if self._is_in_an_excluded_place(stay.main_root)]

    @cached_property
    def _in_excluded_places(self) -> list[Stay]:
        """The project that each is the root of, or else those just below it."""
        found = []
        for place in self._excluded_places:
            own = self.present(place)
            if own and own.root == place:
                found.append(own)
                continue
            with suppress(OSError):
                below = (self.present(os.path.join(place, name)) for name in files.children(place))
                found += [stay for stay in below if stay and self._is_in_an_excluded_place(stay.main_root)]
        return found

    @cached_property
    def _recorded(self) -> dict[str, list[Stay]]:
        by_root = defaultdict(list)
        for stay in stays.every_stay(self._home):
            by_root[stay.root].append(stay)
        return by_root

    def _record(self, stay: Stay) -> None:
        if stay not in self._recorded[stay.root]:
            stays.note(self._home, stay)
            self._recorded[stay.root].append(stay)

    def _in(self, folder: str) -> tuple[Stay | None, list[Stay]]:
        """The project that it is in now, and the stays at the nearest root above it that any project has had."""
        if not folder:
            return None, []
        if folder not in self._by_folder:
            root, present = self.real_path(folder), self._project_at(folder)
            while not (self._recorded.get(root) or (present and root == present.root) or root == os.path.dirname(root)):
                root = os.path.dirname(root)
            self._by_folder[folder] = present, self._recorded[root]
        return self._by_folder[folder]

    def _project_at(self, folder: str) -> Stay | None:
        with suppress(MemjogError, OSError, ValueError):
            if root := find_root(folder, self._home):
                if root not in self._by_root:
                    self._by_root[root] = Stay.of(Project(root, self._home))
                return self._by_root[root]
        return None


def _at_the_time(recorded: Sequence[Stay], present: Stay | None, modified: float, session: str) -> list[Stay]:
    """For a folder in which another project than the present one has been."""
    if not recorded:
        return []
    root = recorded[0].root
    in_turn = sorted([*recorded, present] if present and present.root == root else recorded, key=lambda s: s.first)
    if seen := [stay for stay in in_turn if session in stay.sessions]:
        return seen[:1]
    earlier = [stay for stay in in_turn if stay.first <= modified]
    later = in_turn[len(earlier) :]
    if not earlier:
        return later[:1]
    if during := [stay for stay in earlier if modified <= stay.last]:
        return during[-1:]
    previous = max(earlier, key=lambda stay: stay.last)
    if not later:
        is_taken_over = os.path.isdir(root)  # by a plain folder, or as a part of the project around it
        return ([present] if present else []) if is_taken_over else [previous]
    if later[0].made > previous.last:
        return later[:1] if modified >= later[0].made else [previous]
    return [previous, later[0]]  # one that was made elsewhere has moved in, and nothing tells when
