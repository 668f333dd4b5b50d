"""Making, listing and ending links."""

from __future__ import annotations

import os
from collections import Counter
from dataclasses import asdict, dataclass, replace
from typing import Any

from memjog import formats
from memjog.approvals.policy import writing
from memjog.errors import InvalidError, NotFoundError
from memjog.formats.source import INSTRUCTIONS, Source, follows_person
from memjog.index.catalog import Catalog, with_catalog
from memjog.sources import copies, links, locating
from memjog.sources.links import Link
from memjog.store.project import known_projects
from memjog.store.workspace import Workspace


@dataclass(frozen=True)
class LinkedSource:
    """A file or folder that a link stands for here. Its memories are not delivered until it is `trusted`."""

    path: str
    scope: str
    count: int
    trusted: bool
    problems: tuple[str, ...]


@dataclass(frozen=True)
class LinkSummary:
    """With no `path` the link stands for the format's usual places. One that holds `everywhere` is in all projects."""

    format: str
    path: str
    everywhere: bool
    sources: tuple[LinkedSource, ...]
    replaced: int = 0
    """How many imported copies the link has just taken the place of."""

    @property
    def count(self) -> int:
        return sum(source.count for source in self.sources)

    def to_json(self) -> dict[str, Any]:
        sources = [asdict(source) | {"problems": list(source.problems)} for source in self.sources]
        return asdict(self) | {"count": self.count, "sources": sources}


def link(workspace: Workspace, format: str | None, path: str, scope: str | None) -> LinkSummary:
    workspace.require_person("link a source")
    if not workspace.storage.is_local:
        raise InvalidError("A database cannot link this machine's files. Copy them in with `memjog import`.")
    whole = locating.existing(path) if path else ""
    if scope and workspace.scope(scope).name in ("builtin", "session"):
        raise InvalidError(f"Nothing can be linked into `{scope}`. Use `local` or `user`.")
    sources = locating.aimed(workspace, locating.asked_for(workspace, format, whole), scope) if whole else []
    tools = {format} if format else {source.tool for source in sources if source.grammar != INSTRUCTIONS}
    if len(tools) != 1 or (tools & {INSTRUCTIONS, "json"} and not whole):
        raise InvalidError("Say what to link: a format, such as `memjog link claude`, with --from if need be.")
    link = Link(tools.pop(), whole, scope or "")
    formats.load(link.format)
    if whole:
        _check(workspace, link)
    with workspace.write_lock():
        _bind(workspace, link, sources)
        others = [other for other in links.read_links(workspace) if not _is_same(other, link)]
        links.write_links(workspace, [*others, link])
    replaced = sum(_replace_copies(each, link, committed=each is workspace) for each in _reach(workspace, link))
    return replace(_summary(workspace, link), replaced=replaced)


def unlink(workspace: Workspace, format: str | None, path: str) -> list[LinkSummary]:
    workspace.require_person("unlink a source")
    whole = os.path.abspath(os.path.expanduser(path)) if path else None
    with workspace.write_lock():
        every = links.read_links(workspace)
        here = [link for link in every if link.applies_in(workspace) or link.path == whole]
        ended = [link for link in here if format in (None, link.format) and whole in (None, link.path)]
        if not ended:
            raise NotFoundError("There is no such link here. `memjog link` lists them.")
        if len(ended) > 1 and not (format or path):
            raise InvalidError(f"Say which to unlink: {', '.join(sorted({link.format for link in ended}))}.")
        links.write_links(workspace, [link for link in every if link not in ended])
    return [LinkSummary(link.format, link.path, not link.project, ()) for link in ended]


def summaries(workspace: Workspace) -> list[LinkSummary]:
    return [_summary(workspace, link) for link in links.read_links(workspace) if link.applies_in(workspace)]


def _check(workspace: Workspace, link: Link) -> None:
    """Refuse a path of which nothing can be read. A bad file among good ones is only reported."""
    sources = _summary(workspace, link).sources
    if not sources:
        raise InvalidError(f"{link.path} holds instructions only. Link it with `memjog link instructions --from`.")
    problems = [problem for source in sources for problem in source.problems]
    if problems and not any(source.count for source in sources):
        raise InvalidError(f"{problems[0]}. Nothing was linked; mend it and try again.")


def _bind(workspace: Workspace, link: Link, sources: list[Source]) -> None:
    """A given path or scope is this project's own, unless all goes to scopes that follow the person."""
    project = workspace.project
    if not project:
        return
    is_within = any(source.bound == project.root for source in sources)
    if is_within or not all(map(follows_person, [link.scope or "user", *(source.scope for source in sources)])):
        project.mark()
        link.project = project.id
    if is_within:
        folder, name = os.path.split(link.path)
        link.within = os.path.relpath(os.path.join(os.path.realpath(folder), name), project.root)


def _reach(workspace: Workspace, link: Link) -> list[Workspace]:
    """The workspace and, for a link that holds everywhere, one in each other project that memjog knows."""
    roots = {project.root for project in known_projects(workspace.home)} if not link.project else set()
    roots -= {workspace.project.root} if workspace.project else set()
    return [workspace, *(workspace.at(root) for root in sorted(roots))]


def _replace_copies(workspace: Workspace, link: Link, *, committed: bool) -> int:
    """As one step. Only with `committed` does it reach into the repository's working tree."""
    sources = [source for source in link.sources(workspace) if committed or not source.scope.endswith("project")]
    with writing(workspace) as batch:
        count = copies.replace_with_links(batch, sources)
        batch.commit("link")
    return count


def _is_same(one: Link, other: Link) -> bool:
    return (one.format, one.path, one.project) == (other.format, other.path, other.project)


def _summary(workspace: Workspace, link: Link) -> LinkSummary:
    scopes = [links.view(workspace, link, source, workspace.scope(source.scope)) for source in link.sources(workspace)]

    def work(catalog: Catalog) -> tuple[LinkedSource, ...]:
        counts = Counter(card.scope.key for card in catalog.refresh().cards())
        problems = catalog.problems()
        return tuple(
            LinkedSource(
                scope.origin.path,
                scope.name,
                counts[scope.key],
                trusted=not scope.repository or workspace.trust.granted,
                problems=tuple(f"{path}: {problem}" for place, path, problem in problems if place is scope),
            )
            for scope in scopes
        )

    return LinkSummary(link.format, link.path, not link.project, with_catalog(workspace, scopes, work))
