"""The links: sources that are read live. With none, the hook pays for one look at a missing file."""

from __future__ import annotations

import os

from memjog.errors import MemjogError
from memjog.sources import LINE_OVERLAYS
from memjog.store import links as records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from memjog.formats.source import Source
    from memjog.sources.line_scope import LineScope
    from memjog.sources.linked import Linked
    from memjog.store.scope import Scope
    from memjog.store.workspace import Workspace


class Link:
    """With no `path` it stands for the format's usual places, and with no `project` it holds in all.

    `within` is the path from the project's root, if it is in there: it then follows a move or a worktree.
    """

    def __init__(self, format: str, path: str = "", scope: str = "", project: str = "", within: str = "") -> None:
        self.format, self.path, self.scope, self.project, self.within = format, path, scope, project, within

    def to_json(self) -> dict[str, str]:
        return dict(vars(self))

    def applies_in(self, workspace: Workspace) -> bool:
        return not self.project or bool(workspace.project and workspace.project.id == self.project)

    def sources(self, workspace: Workspace) -> list[Source]:
        from memjog.formats.source import INSTRUCTIONS, NOTES, Source
        from memjog.sources import locating

        here = os.path.join(workspace.project.root, self.within) if self.within and workspace.project else ""
        path = os.path.normpath(here) if os.path.lexists(here) else self.path
        if not path:
            found = locating.in_usual_places(workspace, [self.format], deep=False)
        elif os.path.lexists(path):
            found = locating.at_path(workspace, self.format, path)
        else:
            found = [Source(self.format, path, NOTES, self.scope or "local")]  # so that it is reported
        wanted = [source for source in found if source.grammar != INSTRUCTIONS or self.format == INSTRUCTIONS]
        if self.path and not self.project:
            for source in wanted:
                source.scope = locating.outside_projects(source.scope)
        return locating.aimed(workspace, wanted, self.scope)


def read_links(workspace: Workspace) -> list[Link]:
    entries = records.load(workspace.storage)
    return [Link(**{key: str(entry.get(key, "")) for key in vars(Link(""))}) for entry in entries]


def write_links(workspace: Workspace, links: Iterable[Link]) -> None:
    """The caller holds the write lock."""
    records.keep(workspace.storage, (link.to_json() for link in links))


def applying(workspace: Workspace) -> list[Link]:
    """None if their record cannot be read, which `Workspace.faults` reports. The other memories stay in force."""
    try:
        return [link for link in read_links(workspace) if link.applies_in(workspace)]
    except (MemjogError, OSError):
        return []


def with_links(workspace: Workspace, scopes: list[Scope]) -> list[Scope]:
    """The scopes, each followed by the sources that are linked into it."""
    sources = [(link, source) for link in applying(workspace) for source in link.sources(workspace)]
    linked: dict[tuple[str, str], Scope] = {}
    for scope in scopes:
        linked["", scope.address] = scope
        for link, source in sources:
            if source.scope == scope.name and source.path != scope.folder:
                linked.setdefault((source.grammar, source.path), view(workspace, link, source, scope))
        if scope.name in ("local", "project", "user") and os.path.isdir(scope.overlays().path(LINE_OVERLAYS)):
            linked[LINE_OVERLAYS, scope.name] = _line_scope(workspace, scope)
    return list(linked.values())


def _line_scope(workspace: Workspace, into: Scope) -> LineScope:
    from memjog.sources.line_scope import LineScope

    return LineScope(into, workspace.project.root if into.project and workspace.project else os.path.expanduser("~"))


def view(workspace: Workspace, link: Link, source: Source, into: Scope) -> Linked:
    """The source as a scope, which obeys trust if it lies in the repository."""
    from memjog.sources.linked import Linked

    root = workspace.project.root if workspace.project else ""
    return Linked(source, into, repository=root if link.within or source.bound == root else "")


def every_scope(workspace: Workspace) -> list[Scope]:
    """Every scope, with those that exist only because something is linked into them, each with its links."""
    scopes = {scope.name: scope for scope in workspace.every_scope()}
    for name in (source.scope for link in applying(workspace) for source in link.sources(workspace)):
        if name not in scopes and workspace.allows(name):
            scopes[name] = workspace.scope(name)
    return with_links(workspace, list(scopes.values()))
