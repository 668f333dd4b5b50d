"""Search: ranking, filters and what a result shows."""

from __future__ import annotations

from dataclasses import dataclass

from memjog.memory.record import Memory
from memjog.search import keywords
from memjog.search.catalog import Catalog
from memjog.search.filters import Filters


@dataclass(frozen=True)
class Hit(Memory):
    """A memory that a search found."""

    score: float = 0
    snippet: str = ""


def search(catalog: Catalog, query: str, filters: Filters, *, limit: int, grep: bool, explain: bool) -> list[Hit]:
    scores = dict(keywords.rank(catalog, query))
    cards = [card for card in catalog.cards_by_id(scores) if filters.admits(catalog, card)][:limit]
    return [
        Hit(**vars(memory), score=scores[card.id], snippet=memory.preview)
        for card in cards
        for memory in catalog.memories([card])
    ]
