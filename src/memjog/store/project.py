"""Which project a folder is in, and the identity under which its private memory is kept.

A checkout is marked, inside its git folder, the first time that something is kept for it. The mark
moves with the checkout and is shared by its worktrees. An unmarked checkout goes by its remote.
Paths, folder names and first commits are no part of it: unrelated repositories can share those.

A copy of a checkout is told from a move by the original still being there. It is another checkout
of the same project, unless it has been given another remote.
"""

from __future__ import annotations

import os
from contextlib import suppress

from memjog.errors import MemjogError
from memjog.store import files
from memjog.store.checkout import Checkout
from memjog.store.spellings import as_on_disk
from memjog.store.versions import DamagedError, RecordFormat

ALIAS = RecordFormat({"project": str}, advice="Delete it: the project's first checkout writes it again.")
"""It travels by sync, so every release must be able to read it."""
_MARK = RecordFormat(advice="This checkout's own memory may be out of force. Mend it, or run `memjog trust` here.")
_REGISTRATION = RecordFormat(advice="Delete it: its checkout writes it again.")
STAND_IN = "new-"
"""How the id starts of a project that has neither a mark nor a remote. The rest is its path."""
_MAX_LABEL_BYTES = 150
_STICKY_AND_OPEN = 0o1002


def find_root(folder: str, home: str) -> str | None:
    """The nearest folder upward that holds `.git` or `.memjog`. The person's home never is one, nor is /tmp."""
    person, own = os.path.realpath(os.path.expanduser("~")), os.path.realpath(home)
    folder = os.path.realpath(folder)
    while True:
        dot_memjog = os.path.join(folder, ".memjog")
        has_sign = os.path.exists(os.path.join(folder, ".git")) or (dot_memjog != own and os.path.isdir(dot_memjog))
        if has_sign and folder not in (person, own) and not _is_anyones(folder):
            return as_on_disk(folder)
        folder, child = os.path.dirname(folder), folder
        if folder == child:
            return None


def _is_anyones(folder: str) -> bool:
    """In a folder such as /tmp, a stray `.git` left by any program would make one project of all below it."""
    return os.stat(folder).st_mode & _STICKY_AND_OPEN == _STICKY_AND_OPEN


def file_label(text: str) -> str:
    """Any text as one file name, never the same for two texts."""
    safe = (c if c.isascii() and (c.isalnum() or c in "._-") else "+" if c == "/" else f"%{ord(c):x};" for c in text)
    label = "".join(safe)
    if label.startswith(".") or len(label) > _MAX_LABEL_BYTES:
        import hashlib

        return f"{label[-60:].lstrip('.')}={hashlib.sha256(label.encode()).hexdigest()[:32]}"
    return label


class _Place:
    """What a project's folder itself tells, whatever memjog's home knows of it."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.checkout = Checkout(root) if os.path.exists(os.path.join(root, ".git")) else None
        self._repository = self.checkout or _enclosing(root)
        self.remote = self._repository.remote if self._repository else ""
        if self.remote and self._repository and not self.checkout:  # one package of a monorepo
            self.remote += "/" + os.path.relpath(root, self._repository.root).replace(os.sep, "/")
        self._plain_mark = os.path.join(root, ".memjog", ".checkout.json")
        self._mark = os.path.join(self.checkout.common, "memjog.json") if self.checkout else self._plain_mark

    @property
    def branch(self) -> str:
        return self._repository.branch if self._repository else ""

    @property
    def main_root(self) -> str:
        """The root that outlives any worktree."""
        common = self.checkout.common if self.checkout else ""
        return os.path.dirname(common) if os.path.basename(common) == ".git" else self.root


class Project(_Place):
    """`id` names the folder of its private memory. `token` stands for this checkout, once it is marked.

    A record that cannot be read counts as missing, and `faults` has a sentence for it.
    """

    def __init__(self, root: str, home: str) -> None:
        super().__init__(root)
        self._home, self._stand_in = home, STAND_IN + file_label(root)
        self.faults: dict[str, MemjogError] = {}
        self._read_mark()

    def _record(self, format: RecordFormat, path: str) -> dict[str, object]:
        try:
            return format.read(path)
        except MemjogError as error:
            self.faults[path] = error
        except OSError as error:
            self.faults[path] = MemjogError(f"{path} cannot be read: {error.strerror}.")
        return {}

    def _read_mark(self) -> None:
        self.faults.pop(self._mark, None)
        mark = self._record(_MARK, self._mark) or self._mark_from_before_git()
        if self.checkout and not _label(mark.get("project")) and os.path.isfile(self._mark):
            self.faults.setdefault(self._mark, _MARK.damaged(self._mark))
        if self._mark in self.faults:
            mark = {"project": self._id_last_seen_here()}
        if original := self._copied_from(_label(mark.get("token"))):
            mark = {"project": mark.get("project")} if self.remote in ("", original.remote) else {}
        self.token = _label(mark.get("token"))
        self.id = _label(mark.get("project")) or self._id_by_remote() or self._stand_in

    def forerunner(self) -> str:
        """A sentence on the private memory that was kept for this place, if the mark that led to it is gone."""
        id = self._id_last_seen_here() if self.id == self._stand_in else ""
        if not id:
            return ""
        folder = os.path.join(self._home, "projects", id)
        if not os.path.isdir(folder):
            return ""
        return (
            f"{self._mark} is gone, so the private memory in {folder} is not in force here. If this is the same"
            f' project, write {{"version": 1, "project": "{id}"}} in that file. If it is another, run `memjog trust`.'
        )

    @property
    def former_roots(self) -> list[str]:
        """Where this checkout has been since it was marked."""
        roots = _roots_in(self._registration(self.token)) if self.token else {}
        return [root for root in roots if root != self.main_root]

    def _id_last_seen_here(self) -> str:
        """Enough to find the private memory. Trust is not recovered so, since another checkout may be here now."""
        every = ((path, _registration(path)) for path in _registrations(self._home))
        here = {path: known for path, known in every if known.get("root") == self.main_root}
        return _label(here[max(here, key=files.modified_at)].get("project")) if here else ""

    def _copied_from(self, token: str) -> _Place | None:
        """Where the token was last seen, if it is still there and that is another checkout."""
        root = token and self._record(_REGISTRATION, self._registration(token)).get("root")
        if not isinstance(root, str) or root in ("", self.main_root):
            return None
        with suppress(OSError, MemjogError):
            other = _Place(root)
            mark = other._mark if os.path.exists(other._mark) else other._plain_mark
            is_own = os.path.samefile(os.path.dirname(mark), os.path.dirname(self._mark))  # a worktree, a mount
            if _MARK.read(mark).get("token") == token and not is_own:
                return other
        return None

    def _mark_from_before_git(self) -> dict[str, object]:
        mark = self._record(_MARK, self._plain_mark)
        known = self._record(_REGISTRATION, self._registration(_label(mark.get("token")))) if mark else {}
        return mark if known.get("root") == self.root else {}  # else it came in a clone

    def _id_by_remote(self) -> str:
        if not self.remote:
            return ""
        return _label(self._record(ALIAS, self._alias()).get("project")) or file_label(self.remote)

    def _alias(self) -> str:
        """Leads the clones of a remote to a project that was marked before it had that remote."""
        return os.path.join(self._home, "projects", file_label(self.remote) + ".json")

    def _registration(self, token: str) -> str:
        return os.path.join(self._home, "checkouts", f"{token}.json")

    def mark(self) -> None:
        """Fix this checkout's identity, before something is kept for it. The caller holds the write lock."""
        self._read_mark()
        fault = self.faults.get(self._mark)
        if fault and (not isinstance(fault, DamagedError) or self.id == self._stand_in):
            folder = os.path.join(self._home, "projects")
            way = f'Write {{"version": 1, "project": "NAME"}} in it, with the name of its folder in {folder}.'
            raise MemjogError(f"{self._mark} is damaged. {way}") if isinstance(fault, DamagedError) else fault
        if not os.path.exists(self._mark) or not self.token:
            name = file_label(os.path.basename(self.root))[:40]
            self.id = f"{name}-{os.urandom(6).hex()}" if self.id == self._stand_in else self.id
            self.token = self.token or os.urandom(16).hex()
            try:
                _MARK.write(self._mark, {"project": self.id, "token": self.token})
            except OSError:
                self._read_mark()
                if not self.remote:
                    raise
                return  # a read-only checkout can still go by its remote
            ignore = os.path.join(self.root, ".memjog", ".gitignore")
            if not self.checkout and not os.path.exists(ignore):
                files.write(ignore, b".checkout.json\n", private=False)
        self._register()

    def settle(self) -> None:
        """Catch up with a move or a new remote. Too slow for every tool call, and never essential."""
        with suppress(OSError, MemjogError):
            if self.token:
                self._register()
            elif self.remote and not os.path.isdir(os.path.join(self._home, "projects", self.id)):
                for other in known_projects(self._home):
                    if other.remote == self.remote:
                        other._register()
                self._read_mark()

    def _register(self) -> None:
        path = self._registration(self.token)
        before = self._record(_REGISTRATION, path)
        is_outdated = (before.get("root"), before.get("project")) != (self.main_root, self.id)
        if is_outdated and isinstance(self.faults.get(path), DamagedError | None):
            former = {root: seen for root, seen in _roots_in(path).items() if root != self.main_root}
            _REGISTRATION.write(path, {"root": self.main_root, "project": self.id, "former": former})
        taken = os.path.exists(self._alias()) or os.path.isdir(self._alias().removesuffix(".json"))
        if self.remote and self.id != file_label(self.remote) and not taken:
            ALIAS.write(self._alias(), {"project": self.id})


def _enclosing(root: str) -> Checkout | None:
    """The checkout that a project with only a `.memjog` lies in. The person's dotfiles do not count."""
    person, folder = os.path.realpath(os.path.expanduser("~")), root
    while os.path.dirname(folder) not in (folder, person):
        folder = os.path.dirname(folder)
        if os.path.exists(os.path.join(folder, ".git")) and not _is_anyones(folder):
            return Checkout(folder)
    return None


def known_projects(home: str) -> list[Project]:
    """The marked checkouts that are still where they were last seen."""
    roots = {str(_registration(path).get("root")) for path in _registrations(home)}
    projects = [Project(root, home) for root in sorted(roots) if os.path.isdir(root)]
    return [project for project in projects if project.token]


def registered_roots(home: str) -> list[tuple[str, str, float]]:
    """Each root at which a marked checkout has been, with its project's id and a time at which it was there."""
    ids = {path: _label(_registration(path).get("project")) for path in _registrations(home)}
    return [(root, id, seen) for path, id in ids.items() if id for root, seen in _roots_in(path).items()]


def _roots_in(registration: str) -> dict[str, float]:
    known = _registration(registration)
    root, former = known.get("root"), known.get("former")
    roots = dict(former) if isinstance(former, dict) else {}
    if isinstance(root, str):
        with suppress(OSError):
            roots[root] = os.path.getmtime(registration)
    return {root: seen for root, seen in roots.items() if isinstance(seen, float)}


def _registrations(home: str) -> list[str]:
    folder = os.path.join(home, "checkouts")
    return [os.path.join(folder, name) for name in files.children(folder)]


def _registration(path: str) -> dict[str, object]:
    """Another checkout's, whose faults are reported there."""
    with suppress(MemjogError, OSError):
        return _REGISTRATION.read(path)
    return {}


def _label(value: object) -> str:
    """A mark lies in the checkout, so what it says must not lead out of memjog's folders."""
    safe = isinstance(value, str) and not value.startswith(".") and all(c.isalnum() or c in "._-+%;=" for c in value)
    return str(value) if safe else ""
