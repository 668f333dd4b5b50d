"""What an agent is told beside a memory that stops it: that a change to it waits, or that it may be stale."""

from __future__ import annotations

from memjog.store.inbox import InboxMarks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memjog.index.catalog import Catalog
    from memjog.rules.rule import Rule
    from memjog.rules.sites import Site


def marks_on(rule: Rule, sites: Sequence[Site]) -> list[str]:
    """Staleness takes the index, which a refusal must not wait for. So only a surface's reminder tells of it."""
    memory = rule.memory
    site = next((site for site in sites if rule in site.rules), sites[0])
    marks = [] if memory.scope.on_trial else [InboxMarks(site.workspace).of(memory.scope, memory.name)]
    if rule.only_shows and rule.rung != "name":
        marks.append(_staleness(rule, site))
    return list(filter(None, marks))


def _staleness(rule: Rule, site: Site) -> str:
    from memjog.citations.staleness import Staleness
    from memjog.index.catalog import with_catalog

    def work(catalog: Catalog) -> str:
        cards = (card for card in catalog.glance().named(rule.memory.name) if card.scope.key == rule.memory.scope.key)
        return next(map(Staleness(catalog).warning, cards), "")

    return with_catalog(site.workspace, site.scopes, work, hurried=True)
