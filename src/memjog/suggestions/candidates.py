"""The memories for which something may be suggested."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator

from memjog.approvals import proposals
from memjog.index.cards import Card
from memjog.index.catalog import Catalog
from memjog.memory.record import Memory


def in_use(catalog: Catalog, scope: str | None = None) -> list[Card]:
    """Newest first. Of two with one name in one scope only the first can be named: the other is linked, and hidden."""
    address = catalog.workspace.scope(scope).address if scope else None
    named: dict[tuple[str, str], Card] = {}
    for card in sorted(catalog.listed(), key=lambda card: card.rank):
        is_wanted = address in (None, card.scope.address) and card.scope.name != "builtin" and not card.scope.on_trial
        if is_wanted and catalog.is_visible(card) and not _is_retired(card):
            named.setdefault((card.scope.name, card.name), card)
    return sorted(named.values(), key=lambda card: (-card.updated, card.name))


def _is_retired(card: Card) -> bool:
    return bool(card.superseded) or (card.expires is not None and card.expires <= time.time())


def unchanged_cards(catalog: Catalog, scope: str | None = None) -> list[Card]:
    """Those in use that a model may be shown, less any for which a change already waits."""
    waiting = {
        (file.scope.removeprefix("overlays:"), file.name)
        for kept in proposals.waiting(catalog.workspace)
        for file in kept.files
    }
    cards = filter(catalog.is_trusted, in_use(catalog, scope))
    return [card for card in cards if (card.scope.address, card.name) not in waiting]


def unchanged(catalog: Catalog, scope: str | None = None) -> Iterator[Memory]:
    """The same, whole. Each is read when its turn comes."""
    for card in unchanged_cards(catalog, scope):
        yield from catalog.memories([card])


def without_cues(memories: Iterable[Memory]) -> Iterator[Memory]:
    """A file with a flaw could not be given any, and a restated passage is before the agent already."""
    return (memory for memory in memories if not (memory.cues or memory.warnings or memory.restates))
