"""Which of this machine's scopes each folder of the repository stands for.

The repository is laid out as memjog's home is by default. A project may have another id on each
machine, so the ids are matched through the remotes that its checkouts have.
"""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress

from memjog.errors import InvalidError, MemjogError
from memjog.memory.names import checked_name
from memjog.memory.text import printable
from memjog.store import files
from memjog.store.project import ALIAS, file_label, known_projects
from memjog.store.scope import Scope
from memjog.store.versions import DamagedError
from memjog.store.workspace import Workspace, as_label
from memjog.sync.repository import Blob, Repository

_ID = r"[\w+%;=-][\w.+%;=-]{0,199}"
_ALIAS_PATH = re.compile(rf"projects/({_ID})\.json")
_OVERLAYS = "overlays/"
"""Before a scope's folder, for its overlays."""
_SCOPE = re.compile(rf"(?:{_OVERLAYS})?(?:memory|(?:agents|profiles)/[^/]+|projects/{_ID}/(?:memory|agents/[^/]+))/")
_MAX_ALIAS_BYTES = 1_000


def prefix_of(path: str) -> str:
    """The folder of the scope that a path of the repository lies in; empty if in none."""
    found = _SCOPE.match(path)
    return found[0] if found else ""


def can_travel(file: str) -> bool:
    """Whether this path within a scope is a memory's, and stays within it on this system."""
    if not file.endswith(".md") or printable(file) != file or any(c in file for c in "\\\n\t"):
        return False
    if os.name == "nt":
        try:
            checked_name(file.removesuffix(".md") + "/x")
        except InvalidError:
            return False
    return all(part and part[0] != "." and len(part.encode()) <= 255 for part in file.split("/"))


class ScopeMap:
    """`scopes` go by their folder in the repository, and `aliases` are the files that it still lacks.

    Made under the write lock, since it notes the aliases that other machines have sent.
    The workspace is in no project.
    """

    def __init__(self, workspace: Workspace, repository: Repository, tree: Mapping[str, Blob]) -> None:
        self._workspace, self._projects = workspace, os.path.join(workspace.home, "projects")
        self.scopes: dict[str, Scope] = {}
        self.aliases: dict[str, bytes] = {}
        self.notes: list[str] = []
        self._claimed: dict[str, str] = {}
        self._checkouts = _checkouts(workspace)
        prefixes = sorted({prefix_of(path).removeprefix(_OVERLAYS) for path in tree} - {""})
        for prefix, name in self._personal(prefixes):
            with suppress(InvalidError):
                self._add(prefix, workspace.scope(name))
        there = {prefix.split("/")[1] for prefix in prefixes if prefix.startswith("projects/")}
        for theirs, ours in self._match(there, _remote_aliases(repository, tree)).items():
            self._add_project(theirs, ours, prefixes)

    def _personal(self, prefixes: Collection[str]) -> Iterator[tuple[str, str]]:
        yield "memory/", "user"
        for kind in ("agent", "profile"):
            labels = set(files.children(os.path.join(self._workspace.home, f"{kind}s")))
            labels |= {name.partition(":")[2] for name in self._workspace.settings.scopes if name.startswith(kind)}
            labels |= {prefix.split("/")[1] for prefix in prefixes if prefix.startswith(f"{kind}s/")}
            yield from ((f"{kind}s/{label}/", f"{kind}:{label}") for label in sorted(labels))

    def _add_project(self, theirs: str, ours: str, prefixes: Collection[str]) -> None:
        folder, settings = os.path.join(self._projects, ours), self._workspace.settings
        if ours in self._checkouts:
            local = self._checkouts[ours].scope("local").folder
        else:
            moved = os.path.expanduser(settings.projects.get(ours, {}).get("local", ""))
            local = os.path.normpath(os.path.join(self._workspace.home, moved or os.path.join(folder, "memory")))
        self._add(f"projects/{theirs}/memory/", Scope("local", local, project=ours))
        agents = f"projects/{theirs}/agents/"
        labels = {prefix.split("/")[3] for prefix in prefixes if prefix.startswith(agents)}
        for label in sorted(labels.union(files.children(os.path.join(folder, "agents")))):
            if label == as_label(label):
                place = os.path.join(folder, "agents", label)
                self._add(f"{agents}{label}/", Scope(f"agent:{label}@local", place, project=ours))

    def _add(self, prefix: str, scope: Scope) -> None:
        """Two scopes that the settings put in one folder would pour their memories into each other."""
        real = os.path.realpath(scope.folder)
        if owner := self._claimed.get(real):
            self.notes.append(f"{scope.folder} is synced as {owner}, and not also as {scope.name}.")
        else:
            self.scopes[prefix], self._claimed[real] = scope, scope.name
            self.scopes[_OVERLAYS + prefix] = scope.overlays()

    def _match(self, there: set[str], sent: dict[str, str]) -> dict[str, str]:
        """This machine's id for each of the repository's. `sent` leads from a remote's label to one of those."""
        names = files.children(self._projects)
        here = {name for name in names if re.fullmatch(_ID, name) and os.path.isdir(self._path(name))}
        here |= self._checkouts.keys()
        kept = {name.removesuffix(".json"): self._local_alias(name) for name in names if name.endswith(".json")}
        labels = {id: self._labels(id, kept) for id in here}
        matched: dict[str, str] = {}
        for id in sorted(here, key=lambda id: (id not in self._checkouts, id)):
            led_to = [sent[label] for label in [*labels[id], id] if label in sent]
            options = [*led_to, *(label for label in labels[id] if label in there), id]
            if theirs := next((option for option in options if option not in matched), ""):
                matched[theirs] = id
            elif id in self._checkouts:
                self.notes.append(f"{self._path(id)} is not synced: another project here has the same remote.")
        for theirs, id in matched.items():
            for label in labels[id]:
                if label not in sent and label not in there and label not in matched:
                    self.aliases[f"projects/{label}.json"] = ALIAS.dump({"project": theirs})
        matched |= {id: id for id in sorted(there.union(sent.values()) - here - matched.keys())}
        for label, theirs in sent.items():
            if label not in here and label not in kept and theirs in matched:
                ALIAS.write(self._path(f"{label}.json"), {"project": matched[theirs]})
        return matched

    def _labels(self, id: str, kept: Mapping[str, str]) -> list[str]:
        """The remotes that the project is known by, other than in its id."""
        labels = {label for label, target in kept.items() if target == id}
        project = self._checkouts[id].project if id in self._checkouts else None
        if project and project.remote:
            labels.add(file_label(project.remote))
        return sorted(label for label in labels - self._checkouts.keys() if re.fullmatch(_ID, label))

    def _local_alias(self, name: str) -> str:
        with suppress(DamagedError):  # which `doctor` reports
            return str(ALIAS.read(self._path(name)).get("project", ""))
        return ""

    def _path(self, name: str) -> str:
        return os.path.join(self._projects, name)


def _checkouts(workspace: Workspace) -> dict[str, Workspace]:
    """A workspace for each project that has private memory and a checkout on this machine."""
    home, settings, found = workspace.home, workspace.settings, {}
    named = [os.path.join(home, os.path.expanduser(key)) for key, entry in settings.projects.items() if entry]
    for folder in [*(project.root for project in known_projects(home)), *filter(os.path.isdir, named)]:
        with suppress(OSError, MemjogError):
            place = workspace.at(folder)
            if place.project:
                place.project.mark()
                found[place.project.id] = place
    return found


def _remote_aliases(repository: Repository, tree: Mapping[str, Blob]) -> dict[str, str]:
    blobs = {}
    for path, blob in tree.items():
        found = _ALIAS_PATH.fullmatch(path)
        if found and blob.regular and blob.size < _MAX_ALIAS_BYTES:
            blobs[found[1]] = blob.id
    contents, aliases = repository.read(blobs.values()), {}
    for label, id in blobs.items():
        with suppress(MemjogError, LookupError):
            target = ALIAS.parse(contents[id], label)["project"]
            if re.fullmatch(_ID, target):
                aliases[label] = target
    return aliases
