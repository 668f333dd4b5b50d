"""A source is one file or folder of another tool's memory; places are where to look for them."""

from __future__ import annotations

import json
import os
import re
from functools import cached_property

from memjog.store.files import children, is_inside
from memjog.store.workspace import as_label

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Iterator
    from typing import Any

    from memjog.store.workspace import Workspace

TOPICS, RULES, NOTES, SECTIONS = "grammars.topics", "grammars.rules", "grammars.notes", "grammars.sections"
ROUTED, INSTRUCTIONS = "grammars.routed", "instructions"
_OTHERS_CODE = {"node_modules", "site-packages", "vendor", "target", "dist", "build"}


class Source:
    """`grammar` is the module whose `read` gives a file's entries, and `scope` where they belong.

    `host` is the agent that loads it unaided, as do the `other_hosts`. No link may lead out of a `bound`.
    With `is_file`, a folder in its place is a fault and is not searched.
    """

    def __init__(
        self,
        tool: str,
        path: str,
        grammar: str,
        scope: str = "local",
        *,
        suffixes: tuple[str, ...] = (".md",),
        passed_over: tuple[str, ...] = (),
        host: str = "",
        other_hosts: tuple[str, ...] = (),
        bound: str = "",
        is_file: bool = False,
    ) -> None:
        self.tool, self.grammar, self.scope, self.host, self.bound = tool, grammar, scope, host, bound
        self.suffixes, self.passed_over, self.is_file, self.other_hosts = suffixes, passed_over, is_file, other_hosts
        self.folder, self.only = (path, "") if os.path.isdir(path) and not is_file else os.path.split(path)
        """`only` is the one file or subfolder of the folder that is wanted, if not all are."""
        self.is_personal = follows_person(scope)
        self.is_named = False
        """Whether it was asked for by its format or path, rather than come upon."""
        self.prefix = ""
        """What goes before its memories' names."""
        self.includer = ""
        """The instruction file that it is a part of, by an `@path` there."""
        self.companions: Container[str] = ()
        """The real paths of the instruction files that are imported with it."""

    @property
    def path(self) -> str:
        return self.path_of(self.only) if self.only else self.folder

    def path_of(self, file: str) -> str:
        return os.path.join(self.folder, *file.split("/"))

    def escapes(self, path: str) -> bool:
        return bool(self.bound) and not is_inside(os.path.realpath(path), self.bound)

    def walk(self) -> Iterator[tuple[str, os.stat_result | str]]:
        """Each file, and each folder with a slash at its end, with its status or why it cannot be read."""
        if self.escapes(self.path):
            yield self.only, _ESCAPES
        elif self.is_file or not os.path.isdir(self.path):
            yield self.only, _status(self.path)
        else:
            pending, seen = [self.only and f"{self.only}/"], set()
            while pending:
                prefix = pending.pop()
                real = os.path.realpath(self.path_of(prefix))
                if real not in seen:
                    seen.add(real)
                    yield from self._walk_folder(prefix, pending)

    def files(self) -> Iterator[str]:
        """Those that can be opened."""
        return (name for name, status in self.walk() if not isinstance(status, str) and not name.endswith("/"))

    def _walk_folder(self, prefix: str, pending: list[str]) -> Iterator[tuple[str, os.stat_result | str]]:
        try:
            with os.scandir(self.path_of(prefix)) as found:
                entries = sorted((entry.name, entry.is_symlink(), entry.path, _is_folder(entry)) for entry in found)
        except OSError as error:
            yield prefix or "./", reason_of(error)
            return
        yield prefix or "./", _status(self.path_of(prefix))
        subfolders = []
        for name, is_link, path, is_folder in entries:
            if name[0] == "." or name in self.passed_over or not (is_folder or name.lower().endswith(self.suffixes)):
                continue
            if is_link and self.escapes(path):
                yield prefix + name, _ESCAPES
            elif is_folder:
                subfolders.append(f"{prefix}{name}/")
            else:
                yield prefix + name, _status(path)
        pending += reversed(subfolders)


_ESCAPES = "it is a link that leads outside its repository or folder"


def follows_person(scope: str) -> bool:
    """Whether the scope holds in every project."""
    return scope not in ("local", "project") and "@" not in scope


def reason_of(error: OSError) -> str:
    return (error.strerror or "it cannot be opened").lower()


def _status(path: str) -> os.stat_result | str:
    try:
        return os.stat(path)
    except OSError as error:
        return reason_of(error)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a loop of links
        return False


class Places:
    """Where one tool's sources may be: under a project's `root` and the person's `home`.

    They are `real`, those of a `workspace`, unless some folder is only being tried in those parts.
    Only a `deep` root is searched all through, which the hook has no time for.
    """

    def __init__(
        self,
        tool: str,
        root: str,
        home: str,
        workspace: Workspace | None = None,
        deep: bool = True,
        global_instructions: Callable[[], dict[str, str]] = dict,
    ) -> None:
        self.tool, self.root, self.home, self.workspace, self.deep = tool, root, home, workspace, deep
        self.real, self.global_instructions = workspace is not None, global_instructions

    @cached_property
    def project_folders(self) -> list[str]:
        """The root and, if it is `deep`, each folder under it that holds the project's own code."""
        if not (self.root and self.deep):
            return [self.root] if self.root else []
        found = []
        for folder, subfolders, _ in os.walk(self.root):
            subfolders[:] = sorted(name for name in subfolders if _is_own(os.path.join(folder, name)))
            found.append(folder)
        return found or [self.root]

    def of_packages(self, path: str, grammar: str, **options: Any) -> Iterator[Source]:
        """Like `of_project`, for a path that each of the project's packages may have too."""
        for folder in self.project_folders:
            yield from self.at(os.path.join(folder, *path.split("/")), grammar, "project", bound=self.root, **options)

    def in_home(self, path: str, variable: str = "") -> str:
        """A tool's own folder, which an environment variable may move."""
        moved = self.real and os.environ.get(variable)
        return os.path.abspath(os.path.expanduser(moved)) if moved else os.path.join(self.home, *path.split("/"))

    def of_project(self, path: str, grammar: str, scope: str = "project", **options: Any) -> Iterator[Source]:
        if self.root:
            yield from self.at(os.path.join(self.root, *path.split("/")), grammar, scope, bound=self.root, **options)

    def of_person(self, path: str, grammar: str, scope: str = "user", **options: Any) -> Iterator[Source]:
        """`path` is relative to the home folder, or absolute."""
        return self.at(os.path.normpath(os.path.join(self.home, path)), grammar, scope, **options)

    def at(self, path: str, grammar: str, scope: str = "local", host: str = "", **options: Any) -> Iterator[Source]:
        """The source at this path, if anything is there."""
        if os.path.lexists(path):
            yield Source(self.tool, path, grammar, scope, host=host if self.real else "", **options)

    def agents_in(self, folder: str, place: str = "", **options: Any) -> Iterator[Source]:
        """A folder of topic files for each agent. `place` is `@local` or `@project` for those of a project."""
        if not os.access(folder, os.R_OK):
            return
        for name in children(folder):
            path = os.path.join(folder, name)
            if os.path.isdir(path):
                yield from self.at(path, TOPICS, f"agent:{as_label(name)}{place}", **options)


def _is_own(folder: str) -> bool:
    name = os.path.basename(folder)
    return name[0] != "." and name not in _OTHERS_CODE and not os.path.exists(os.path.join(folder, ".git"))


def as_glob(path: str) -> str:
    """A glob that matches just this path."""
    return re.sub(r"[\[*?]", r"[\g<0>]", path.replace(os.sep, "/"))


def settings_in(path: str) -> dict[str, Any]:
    """Another tool's JSON settings; none if they cannot be read, since that tool then has none either."""
    try:
        with open(path, "rb") as file:
            settings = json.loads(file.read())
    except (OSError, ValueError):
        return {}
    return settings if isinstance(settings, dict) else {}


def store_in(path: str, name: str) -> str:
    """Like `file_in`, but the only file of its type in a folder will do under any name."""
    found = file_in(path, name)
    if os.path.exists(found):
        return found
    alike = [child for child in children(path) if child.lower().endswith(os.path.splitext(name)[1])]
    return os.path.join(path, alike[0]) if len(alike) == 1 else found


def file_in(path: str, name: str) -> str:
    """The path itself if it is a file, else the file of that name, in any letter case, in it."""
    if not os.path.isdir(path):
        return path
    from memjog.store.spellings import Spellings

    return os.path.join(path, Spellings.on_disk(path).in_use(name))
