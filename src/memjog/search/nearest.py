"""The memories nearest to a text that is being saved. Its author judges whether it repeats or reverses one.

Every save asks, and a whole text has far more words than a query. So only the rarest are scored: the common ones would
take most of the time, and seldom change who comes first.
"""

from __future__ import annotations

import heapq
from collections import defaultdict

from memjog.index import keywords
from memjog.index.cards import Card
from memjog.index.catalog import Catalog
from memjog.index.terms import terms
from memjog.search import bm25

_QUERY_LENGTH = 400
_MOST_MATCHES = 1_000
"""Of a word with a memory. The rarest word is scored however common it is."""
_CONSIDERED = 24


def nearest(catalog: Catalog, text: str) -> list[Card]:
    """Nearest first, of those that the caller may read and that nothing has superseded."""
    size, found = keywords.look_up(catalog, dict.fromkeys(terms(text[:_QUERY_LENGTH])[0]))
    scores: dict[int, float] = defaultdict(float)
    matches = 0
    for postings in sorted(found.values(), key=lambda postings: postings.memories):
        matches += postings.memories
        if scores and matches > _MOST_MATCHES:
            break
        for passage, gain in bm25.gains(postings, bm25.rarity(postings.memories, size)).items():
            scores[passage] += gain
    best = heapq.nlargest(_CONSIDERED, scores, key=scores.__getitem__)
    cards = catalog.cards_by_id(dict.fromkeys(map(keywords.memory_of, best)))
    return [card for card in cards if card.listed and not card.superseded and catalog.is_visible(card)]
