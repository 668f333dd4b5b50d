"""The memories nearest to a text that is being saved. Its author judges whether it repeats or reverses one."""

from __future__ import annotations

from itertools import islice

from memjog.index.cards import Card
from memjog.index.catalog import Catalog
from memjog.search import ranking

_QUERY_LENGTH = 400
_CONSIDERED = 24


def nearest(catalog: Catalog, text: str) -> list[Card]:
    """Nearest first, of those that the caller may read and that nothing has superseded."""
    best = islice(ranking.rank(catalog, text[:_QUERY_LENGTH]).best_first(), _CONSIDERED)
    cards = catalog.cards_by_id(id for id, _ in best)
    return [card for card in cards if card.listed and not card.superseded and catalog.is_visible(card)]
