"""All of the person's memory at a glance, across the scopes of every agent and profile. The panel shows it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from memjog import hosts
from memjog.api.access import Access
from memjog.api.install import present_hosts
from memjog.api.previews import Previews
from memjog.api.reading import whole
from memjog.errors import MemjogError
from memjog.index.cards import PINNED, Card
from memjog.index.catalog import Catalog, with_catalog
from memjog.index.names import containing
from memjog.install import plugins, registrations
from memjog.install.launch import recipe_of
from memjog.memory.record import Memory
from memjog.memory.text import fold
from memjog.search import finder, lookup
from memjog.search.eligibility import Eligibility
from memjog.search.filters import Filters
from memjog.sources.links import every_scope, with_links
from memjog.store import inbox
from memjog.store.files import modified_at
from memjog.store.history import Step
from memjog.store.workspace import Workspace

T = TypeVar("T")


@dataclass(frozen=True)
class Shelf:
    """A scope and how many memories each of its categories has. One that is not `active` is another agent's."""

    name: str
    active: bool
    writable: bool
    untrusted: int
    categories: dict[str, int]

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))


class Overview:
    """For the person alone. Only `pulse` looks at every file, so a file edited in place shows after the next one."""

    def __init__(self, access: Access) -> None:
        self._access = access

    def project(self) -> str:
        """The root of the project here; empty if there is none."""
        project = self._workspace().project
        return project.root if project else ""

    def pulse(self) -> dict[str, str]:
        """`memory` differs whenever a memory, the inbox or the trust does, and `runs` whenever a receipt does.

        `code` differs whenever git has staged, committed or checked out something.
        """
        workspace, staged = self._workspace(), []
        if workspace.project and workspace.project.checkout:
            staged = [modified_at(f"{workspace.project.checkout.folder}/{file}") for file in ("index", "HEAD")]
        digest = self._run(None, lambda catalog: catalog.refresh().digest)
        proposed = sum(map(workspace.storage.written_at, inbox.waiting(workspace)))
        return {
            "memory": f"{digest} {proposed} {workspace.trust.granted}",
            "code": str(staged),
            "runs": workspace.storage.runs.pulse(),
        }

    def shelves(self) -> list[Shelf]:
        def work(catalog: Catalog) -> list[Shelf]:
            active = {scope.name for scope in catalog.workspace.scopes}
            writable = {scope.name for scope in catalog.scopes if scope.writable}
            cards: dict[str, list[Card]] = {scope.name: [] for scope in catalog.scopes}
            for card in catalog.listed():
                cards[card.scope.name].append(card)
            return [
                Shelf(
                    name,
                    name in active,
                    name in writable,
                    sum(not catalog.is_trusted(card) for card in held),
                    dict(sorted(Counter(card.name.rpartition("/")[0] for card in held).items())),
                )
                for name, held in cards.items()
            ]

        return self._run(None, work)

    def browse(self, query: str, scope: str | None, filters: Filters, offset: int, limit: int) -> list[Memory]:
        """The best for the query first or, with none, the pinned and then the newest."""

        def search(catalog: Catalog) -> list[Memory]:
            hits = finder.search(catalog, query, filters, limit=offset + limit, grep=False, explain=False)
            found = [*hits, *_named_like(catalog, query, filters, hits, offset + limit)]
            return [_standing(catalog, memory) for memory in found[offset:][:limit]]

        def newest(catalog: Catalog) -> list[Memory]:
            cards = [c for c in catalog.listed() if scope in (None, c.scope.name) and filters.admits(catalog, c)]
            cards.sort(key=lambda card: (card.tier != PINNED, -card.updated, card.key))
            return [_standing(catalog, memory) for memory in Eligibility(catalog).memories(cards[offset:][:limit])]

        return self._run(scope, search) if query.strip() else self._run(None, newest)

    def read(self, name: str, scope: str | None) -> Memory:
        def work(catalog: Catalog) -> Memory:
            return _standing(catalog, whole(catalog, lookup.find(catalog, name, scope)))

        is_read_on_request = scope == "builtin" or (scope or "").startswith("session")
        return self._run(scope if is_read_on_request else None, work)

    def resolve(self, links: Iterable[str], scope: str) -> dict[str, tuple[str, str]]:
        """The scope and name that each link leads to, preferring the scope that it stands in. A dead one has none."""

        def work(catalog: Catalog) -> dict[str, tuple[str, str]]:
            found = {link: lookup.candidates(catalog, link) for link in links}
            best = {link: min(cards, key=lambda c: c.scope.name != scope) for link, cards in found.items() if cards}
            return {link: (card.scope.name, card.name) for link, card in best.items()}

        return self._run(None, work)

    def history(self, name_part: str, by: str, limit: int) -> tuple[list[Step], list[str]]:
        """The latest steps, of memories with that in their name and by that author if given; and all the authors."""
        workspace = self._workspace()
        project = workspace.project.id if workspace.project else ""
        with workspace.storage.history() as history:
            authors = {str(author): author for author in history.authors(project)}
            if by and by not in authors:
                return [], list(authors)
            return history.steps(project, name_part=name_part, by=authors.get(by), limit=limit), list(authors)

    def plugged_agents(self) -> list[str]:
        """The titles of the coding agents that call memjog's hook."""
        home = self._workspace().home
        return [hosts.load(host).facts.title for host in present_hosts() if _is_plugged_into(host, home)]

    @property
    def previews(self) -> Previews:
        self._workspace()
        return Previews(self._access)

    def _workspace(self) -> Workspace:
        workspace = self._access.workspace({})
        workspace.require_person("open the panel")
        return workspace

    def _run(self, scope: str | None, work: Callable[[Catalog], T]) -> T:
        workspace = self._workspace()
        scopes = with_links(workspace, [workspace.scope(scope)]) if scope else every_scope(workspace)
        return with_catalog(workspace, scopes, lambda catalog: work(catalog.glance()))


def _is_plugged_into(host: str, home: str) -> bool:
    recipe = recipe_of(host, home)
    try:
        return bool(registrations.read(recipe).hooks) or plugins.is_enabled(host, recipe)
    except (MemjogError, OSError):  # `install` and `doctor` say what is wrong with its settings
        return False


def _named_like(catalog: Catalog, query: str, filters: Filters, hits: Sequence[Memory], limit: int) -> list[Memory]:
    """Those with a half-typed word in their name, title or preview, which a search for whole words misses."""
    found = {(hit.scope, hit.name) for hit in hits}
    cards = [card for card in containing(catalog, fold(query).split()[:8]) if (card.scope.name, card.name) not in found]
    cards = sorted((card for card in cards if filters.admits(catalog, card)), key=lambda c: (-c.updated, c.key))
    return Eligibility(catalog).memories(cards[: limit - len(hits)])


def _standing(catalog: Catalog, memory: Memory) -> Memory:
    """Another agent's memory is never delivered beside these, so none of these shadows it."""
    if memory.shadowed and all(scope.name != memory.scope for scope in catalog.workspace.scopes):
        return replace(memory, shadowed=False)
    return memory
