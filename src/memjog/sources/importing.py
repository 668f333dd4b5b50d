"""Importing: copying what other tools hold into memjog's own scopes."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext

from memjog.approvals.policy import writing
from memjog.errors import InvalidError
from memjog.formats import claude, claude_projects, inclusions
from memjog.formats.source import INSTRUCTIONS, TOPICS, Places, Source
from memjog.memory.record import Memory
from memjog.sources import copies, links, locating
from memjog.sources.importer import Importer
from memjog.sources.linked import Linked
from memjog.sources.plan import Plan, PlanItem, collected
from memjog.store.history import History
from memjog.store.project import known_projects
from memjog.store.workspace import Workspace
from memjog.store.writer import Batch

_NOT_MEMORY = "It holds instructions, not memory. `memjog import instructions` splits it into facts."
_LINKED = "It is linked, and a copy would hide its later changes. `memjog import {}` makes one all the same."


def import_(workspace: Workspace, format: str | None, path: str, *, scope: str | None, user: bool, apply: bool) -> Plan:
    whole = locating.existing(path) if path else ""
    sources = locating.asked_for(workspace, format, whole)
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


def import_everywhere(here: Workspace, format: str, *, apply: bool) -> tuple[Plan, list[str]]:
    here.require_person("import from every project")
    if format != "claude":
        raise InvalidError("Only `claude` has notes that can be found for every project.")
    stores = claude_projects.stores(Places(format, "", os.path.expanduser("~"), here))
    roots = {*filter(None, stores.values()), *(project.root for project in known_projects(here.home))}
    places = [here.at(root) for root in sorted(roots)]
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


def _is_private_store(source: Source, workspace: Workspace) -> bool:
    """Notes on a folder that is no project would hold everywhere, and those in a repository are the team's."""
    is_placed = workspace.project or source.scope != "user"
    in_repository = os.path.join(source.bound, *claude.IN_THE_REPOSITORY.split("/"))
    is_teams = source.scope.endswith("project") or (source.path == in_repository and not source.host)
    return source.grammar == TOPICS and bool(is_placed) and not is_teams


def _take_over(workspace: Workspace, sources: list[Source], *, apply: bool) -> list[PlanItem]:
    with writing(workspace) if apply else nullcontext(Batch(workspace)) as batch, _history_for(batch) as history:
        importer = Importer(batch, history, personal=True, aimed=False)
        items = [item for source in sources for item in importer.items(source)]
        if apply:
            copies.absorb_overlays(
                batch, [item for item in items if item.action == "create"], _as_linked(workspace, sources)
            )
            batch.commit("import")
    return items


def _as_linked(workspace: Workspace, sources: list[Source]) -> dict[tuple[str, str], Memory]:
    """The sources' memories with their overlays, by scope and name."""
    found: dict[tuple[str, str], Memory] = {}
    for source in sources:
        for loaded in Linked(source, workspace.scope(source.scope), repository="").load(source.files(), {}):
            found |= {(source.scope, memory.name): memory for memory in loaded.memories}
    return found


def _history_for(batch: Batch) -> AbstractContextManager[History]:
    return nullcontext(batch.history) if batch.history else batch.workspace.storage.history()
