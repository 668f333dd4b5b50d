"""How much each memory has to do with some words: a prompt's, an error's, or all that is known of a task."""

from __future__ import annotations

import math
from functools import cached_property

from memjog.index import keywords
from memjog.index.terms import is_pair, spellings, terms
from memjog.search import bm25

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from memjog.index.cards import Card
    from memjog.index.catalog import Catalog

_CUE_WEIGHT = 2
"""A word in a cue, which was written to be matched, against one in the text."""
_LEAST_SAID = 4
"""Added to the number of words, so that one word alone is not taken for much."""
_MOST_POSTINGS = 12_000
_MOST_WORDS_SHOWN = 6


def weighted_terms(text: str, weight: float = 1) -> dict[str, float]:
    words, pairs = terms(text)
    return dict.fromkeys(words, weight) | dict.fromkeys(pairs, weight * bm25.PAIR_WEIGHT)


class Relevance:
    """BM25 of each memory's best passage, on a scale that holds for any store and any amount of text.

    The work is bounded: of a common term, only the passages that have it most are read.
    """

    def __init__(self, catalog: Catalog, weights: Mapping[str, float]) -> None:
        self._size, self._found = keywords.look_up(catalog, weights)
        rarest_first = sorted(self._found, key=lambda term: (self._found[term].memories, term))
        self.known = {term: weights[term] for term in rarest_first}
        """The weights of the terms that some memory has, rarest first. To store these is to store nothing private."""
        # Chance matches grow with how much is said. A word that only one memory has counts as 1.
        said = _LEAST_SAID + sum(not is_pair(term) for term in weights)
        self._scale = math.sqrt(said) * bm25.rarity(1, self._size)

    def worth(self, memories: int) -> float:
        """About what it would add to a score to share one word that so many memories have."""
        return bm25.rarity(memories, self._size) / self._scale

    @cached_property
    def scores(self) -> dict[int, float]:
        """By the memory's id."""
        return {id: total for id, (_, total) in self._best.items()}

    @cached_property
    def _gains(self) -> dict[str, bm25.Gains]:
        gains, left = {}, _MOST_POSTINGS
        for done, (term, weight) in enumerate(self.known.items()):
            postings, most = self._found[term], max(1, left // (len(self.known) - done))
            rarity = bm25.rarity(postings.memories, self._size)
            gains[term] = bm25.gains(postings, weight * rarity / self._scale, cue_weight=_CUE_WEIGHT, most=most)
            left -= len(gains[term])
        return gains

    @cached_property
    def _best(self) -> dict[int, tuple[int, float]]:
        """Each memory's best passage, and its total."""
        totals: dict[int, float] = {}
        for gains in self._gains.values():
            for passage, gain in gains.items():
                totals[passage] = totals.get(passage, 0) + gain
        lowest_first = sorted(totals, key=totals.__getitem__)
        return {keywords.memory_of(passage): (passage, totals[passage]) for passage in lowest_first}

    def shared_words(self, card: Card, its_text: str) -> str:
        """Those that spoke most for a memory, spelt as it has them, so that nothing is stored that was only typed."""
        passage, _ = self._best.get(card.id, (-1, 0))
        gains = {term: gains[passage] for term, gains in self._gains.items() if passage in gains}
        return ", ".join(spellings(sorted(gains, key=lambda term: -gains[term]), its_text, _MOST_WORDS_SHOWN))


def by_meaning(catalog: Catalog, prompt: str) -> dict[int, float]:
    """What nearness in meaning adds to a `Relevance`'s scores. Nothing, unless `semantic` is on."""
    if not (catalog.workspace.settings.semantic and prompt.strip()):
        return {}
    from memjog.search import semantic

    return semantic.leads(catalog, prompt)


def leading(scores: Mapping[int, float], most: int) -> list[int]:
    return sorted(scores, key=scores.__getitem__, reverse=True)[:most]
