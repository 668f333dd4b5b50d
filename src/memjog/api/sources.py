"""Other tools' memory: importing it, linking it, and leaving for it."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, dataclass, replace
from typing import Any, Unpack

from memjog import formats
from memjog.api.access import Access, Target
from memjog.approvals.policy import writing
from memjog.delivery.preloaded import EXPORT_FILES
from memjog.errors import DeniedError, InvalidError, NotFoundError
from memjog.formats import (
    FORMATS,
    agents_block,
    claude_projects,
    copies,
    detection,
    exporting,
    inclusions,
    links,
    locating,
)
from memjog.formats.checks import exportable
from memjog.formats.exporting import Export
from memjog.formats.importing import Importer
from memjog.formats.links import Link
from memjog.formats.plan import Plan, PlanItem, collected
from memjog.formats.source import INSTRUCTIONS, TOPICS, Places, Source, follows_person
from memjog.index.catalog import Catalog, with_catalog
from memjog.memory.record import Memory
from memjog.search.eligibility import Eligibility
from memjog.store.files import is_inside
from memjog.store.history import History
from memjog.store.project import known_projects
from memjog.store.workspace import Workspace
from memjog.store.writer import Batch

Path = str | os.PathLike[str]

_NOT_MEMORY = "It holds instructions, not memory. `memjog import instructions` splits it into facts."
_LINKED = "It is linked, and a copy would hide its later changes. `memjog import {}` makes one all the same."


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


class Sources:
    """A `path` is a file or a folder. Given one, the format may be left out."""

    def __init__(self, access: Access) -> None:
        self._access = access

    def import_(
        self,
        format: str | None = None,
        path: Path | None = None,
        *,
        scope: str | None = None,
        user: bool = False,
        apply: bool = False,
        **target: Unpack[Target],
    ) -> Plan:
        """Plan a copy, and with `apply` make it, in one step. Look at the plan's `failures`: they raise nothing.

        What follows the person into every project is taken only with `user` or a `scope`.
        """
        workspace = self._access.workspace(target)
        whole = _existing(path) if path else ""
        sources = _found(workspace, format, whole)
        is_asked_for = format == INSTRUCTIONS or (bool(whole) and all(s.grammar == INSTRUCTIONS for s in sources))
        if is_asked_for:
            sources = inclusions.with_included(sources)
        sources = locating.aimed(workspace, sources, scope and workspace.scope(scope).name)
        linked = {source.path for link in links.applying(workspace) for source in link.sources(workspace)}

        def planned(importer: Importer) -> Iterator[PlanItem]:
            for source in sources:
                source.is_named = bool(format or whole)
                if source.grammar == INSTRUCTIONS and not is_asked_for:
                    yield importer.skipped(source, _NOT_MEMORY)
                elif source.path in linked and not source.is_named:
                    yield importer.skipped(source, _LINKED.format(source.tool))
                else:
                    yield from importer.items(source)

        with writing(workspace) if apply else nullcontext(Batch(workspace)) as batch, _history_for(batch) as history:
            items = collected(planned(Importer(batch, history, personal=user or bool(scope), aimed=bool(scope))))
            if not apply:
                return Plan("planned", items)
            commit = batch.commit("import")
        if commit.declined:
            return Plan("declined", items)
        return Plan("proposed" if commit.proposal else "applied", items, commit.proposal)

    def import_everywhere(self, format: str, *, apply: bool = False) -> tuple[Plan, list[str]]:
        """Copy what Claude Code has noted by itself in every project, so that its own memory can be turned off.

        That is a step for each project. The copies take the place of a link, and keep what was laid over it.
        Also returns the folders of notes that are about no project here, and so were left.
        """
        here = self._access.workspace({})
        here.require_person("import from every project")
        if format != "claude":
            raise InvalidError("Only `claude` has notes that can be found for every project.")
        stores = claude_projects.stores(Places(format, "", os.path.expanduser("~"), here))
        roots = {*filter(None, stores.values()), *(project.root for project in known_projects(here.home))}
        places = [Workspace(here.home, root, settings=here.settings) for root in sorted(roots)]
        items: list[PlanItem] = []
        taken: set[str] = set()
        for workspace in [here, *(place for place in places if place.project)]:
            found = locating.aimed(workspace, locating.in_usual_places(workspace, [format], deep=False), None)
            sources = [s for s in found if _is_private_store(s, workspace) and s.path not in taken]
            taken.update(source.path for source in sources)
            items += _take_over(workspace, sources, apply=apply) if sources else []
        plan = Plan("applied" if apply else "planned", tuple(items))
        if apply and not plan.failures:
            with here.write_lock():
                kept = [link for link in links.read_links(here) if (link.format, link.path) != (format, "")]
                links.write_links(here, kept)
        return plan, sorted(stores.keys() - taken)

    def link(
        self, format: str | None = None, path: Path | None = None, *, scope: str | None = None, **target: Unpack[Target]
    ) -> LinkSummary:
        """Read a source live. With no `path`, that is the format's memory in every project, present and future.

        It takes the place of the copies that were imported from it and have not been edited.
        """
        workspace = self._access.workspace(target)
        workspace.require_person("link a source")
        if not workspace.storage.is_local:
            raise InvalidError("A database cannot link this machine's files. Copy them in with `memjog import`.")
        whole = _existing(path) if path else ""
        if scope and workspace.scope(scope).name in ("builtin", "session"):
            raise InvalidError(f"Nothing can be linked into `{scope}`. Use `local` or `user`.")
        sources = locating.aimed(workspace, _found(workspace, format, whole), scope) if whole else []
        tools = {format} if format else {source.tool for source in sources if source.grammar != INSTRUCTIONS}
        if len(tools) != 1 or (tools & {INSTRUCTIONS, "json"} and not whole):
            raise InvalidError("Say what to link: a format, such as `memjog link claude`, with --from if need be.")
        link = Link(tools.pop(), whole, scope or "")
        formats.load(link.format)
        if whole:
            self._check(workspace, link)
        with workspace.write_lock():
            _bind(workspace, link, sources)
            others = [other for other in links.read_links(workspace) if not _is_same(other, link)]
            links.write_links(workspace, [*others, link])
        replaced = sum(_replace_copies(each, link, committed=each is workspace) for each in _reach(workspace, link))
        return replace(_summary(workspace, link), replaced=replaced)

    def _check(self, workspace: Workspace, link: Link) -> None:
        """Refuse a path of which nothing can be read. A bad file among good ones is only reported."""
        sources = _summary(workspace, link).sources
        if not sources:
            raise InvalidError(f"{link.path} holds instructions only. Link it with `memjog link instructions --from`.")
        if not any(source.count for source in sources) and (problems := [p for s in sources for p in s.problems]):
            raise InvalidError(f"{problems[0]}. Nothing was linked; mend it and try again.")

    def unlink(
        self, format: str | None = None, path: Path | None = None, **target: Unpack[Target]
    ) -> list[LinkSummary]:
        """End the links that hold here, of this format or path. Adopted copies stay."""
        workspace = self._access.workspace(target)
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

    def links(self, **target: Unpack[Target]) -> list[LinkSummary]:
        """Those that hold here."""
        workspace = self._access.workspace(target)
        return [_summary(workspace, link) for link in links.read_links(workspace) if link.applies_in(workspace)]

    def export(
        self,
        format: str,
        to: Path | None = None,
        *,
        scope: str | None = None,
        force: bool = False,
        **target: Unpack[Target],
    ) -> Export:
        """Write one scope's own memories, or those of all that apply. Only `force` replaces a file.

        The format `agents` is the `project` scope as a block in an instruction file, by default AGENTS.md.
        """
        workspace = self._access.workspace(target)
        if format == agents_block.FORMAT:
            return agents_block.write(*_block_arguments(workspace, to, scope))
        if to is None:
            raise InvalidError(f"Say where the {format} export goes, with --to.")
        if force:
            workspace.require_person("overwrite files with an export")
        scopes = [workspace.scope(scope)] if scope else workspace.every_scope()
        place = os.path.realpath(os.path.expanduser(to))
        for folder in [workspace.home, *(each.folder for each in workspace.every_scope())]:
            if is_inside(place, os.path.realpath(folder)):
                raise DeniedError(f"{os.fspath(to)} is in memjog's own folders. Export to some other place.")

        def work(catalog: Catalog) -> list[Memory]:
            return Eligibility(catalog).memories(filter(catalog.is_visible, catalog.refresh().cards()))

        wanted = {each.name for each in (scopes if scope or format == "json" else workspace.scopes)}
        every = with_catalog(workspace, links.with_links(workspace, scopes), work)
        elsewhere = [m for m in every if (not m.shadowed if m.source else m.scope not in wanted)]
        memories = [memory for memory in every if memory.scope in wanted and not memory.source]
        return exporting.export(format, memories, os.fspath(to), force=force, elsewhere=elsewhere)

    def is_exported(self, to: Path | None = None, **target: Unpack[Target]) -> bool:
        """Whether the block that `export("agents")` writes is there and up to date."""
        return agents_block.is_current(*_block_arguments(self._access.workspace(target), to, None))


def _block_arguments(workspace: Workspace, to: Path | None, scope: str | None) -> tuple[list[Memory], str, str]:
    """The project's memories, the file and the project's root."""
    if scope not in (None, "project"):
        raise InvalidError("Only the `project` scope goes into an instruction file, since the whole team reads that.")
    team = workspace.scope("project")
    path = os.path.abspath(os.path.expanduser(to)) if to else team.repository
    path = os.path.join(path, agents_block.FILE) if os.path.isdir(path) else path
    if workspace.caller.role != "person" and path not in (os.path.join(team.repository, name) for name in EXPORT_FILES):
        raise DeniedError("Only the person can export to a file that is not one of the project's instruction files.")
    memories = with_catalog(workspace, [team], lambda catalog: exportable(catalog.refresh(), team))
    if memories is None:
        raise DeniedError("Some of the project's memories are not trusted yet. Ask the person to run `memjog trust`.")
    return memories, path, team.repository


def _history_for(batch: Batch) -> AbstractContextManager[History]:
    return nullcontext(batch.history) if batch.history else batch.workspace.storage.history()


def _existing(path: Path) -> str:
    whole = os.path.abspath(os.path.expanduser(path))
    if not os.path.exists(whole):
        raise NotFoundError(f"There is no file or folder {whole}. Check the path.")
    return whole


def _found(workspace: Workspace, format: str | None, path: str) -> list[Source]:
    if not path:
        tools = [format] if format else [tool for tool in FORMATS if tool != INSTRUCTIONS]
        if not (sources := locating.in_usual_places(workspace, tools)) and format:
            raise NotFoundError(f"There is no {format} memory in its usual places. Name it with --from PATH.")
        return sources
    sources = locating.at_path(workspace, format, path) if format else detection.sources_at(workspace, path)
    if not any(not name.endswith("/") or isinstance(status, str) for s in sources for name, status in s.walk()):
        raise InvalidError(f"{path} holds no files that memjog can read as {format or 'memory'}. Check the path.")
    return sources


def _bind(workspace: Workspace, link: Link, sources: list[Source]) -> None:
    """A given path or scope is this project's own, unless all goes to scopes that follow the person."""
    if not (project := workspace.project):
        return
    is_within = any(source.bound == project.root for source in sources)
    if is_within or not all(map(follows_person, [link.scope or "user", *(source.scope for source in sources)])):
        project.mark()
        link.project = project.id
    if is_within:
        folder, name = os.path.split(link.path)
        link.within = os.path.relpath(os.path.join(os.path.realpath(folder), name), project.root)


def _is_private_store(source: Source, workspace: Workspace) -> bool:
    """Notes on a folder that is no project would hold everywhere, and those in a repository are the team's."""
    is_placed = workspace.project or source.scope != "user"
    return source.grammar == TOPICS and bool(is_placed) and not source.scope.endswith("project")


def _take_over(workspace: Workspace, sources: list[Source], *, apply: bool) -> list[PlanItem]:
    with writing(workspace) if apply else nullcontext(Batch(workspace)) as batch, _history_for(batch) as history:
        importer = Importer(batch, history, personal=True, aimed=False)
        items = [item for source in sources for item in importer.items(source)]
        if apply:
            copies.absorb_overlays(batch, [item for item in items if item.action == "create"])
            batch.commit("import")
    return items


def _reach(workspace: Workspace, link: Link) -> list[Workspace]:
    """The workspace and, for a link that holds everywhere, one in each other project that memjog knows."""
    roots = {project.root for project in known_projects(workspace.home)} if not link.project else set()
    roots -= {workspace.project.root} if workspace.project else set()
    return [workspace, *(Workspace(workspace.home, root, settings=workspace.settings) for root in sorted(roots))]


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
