"""Ranking by keywords, for search: BM25 over passages, with more for those that have more of the words."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator, Mapping, Sequence

from memjog.index import keywords
from memjog.index.catalog import Catalog
from memjog.index.keywords import Postings
from memjog.index.terms import shown, terms
from memjog.search import bm25
from memjog.search.bm25 import Gains

_LONGER_WORD_WEIGHT = 0.5
_SHORTEST_PREFIX = 3
_MOST_LONGER_WORDS = 12
_MOST_TERMS = 256

_Scored = tuple[float, int]
"""A total, and its passage."""


class Ranking:
    """The memories that match, scored only as far as they are asked for. `words` are the stems that count."""

    def __init__(self, words: set[str], by_word: Mapping[str, Gains], by_pair: Mapping[str, Gains]) -> None:
        self.words, self._by_word, self._by_pair = words, by_word, by_pair
        self._best: dict[int, _Scored] = {}

    def best_first(self) -> Iterator[tuple[int, float]]:
        """Each memory's id and score. The best has 1."""
        top, seen = 0.0, set()
        for total, passage in self._passages():
            id = keywords.memory_of(passage)
            if id not in seen:
                seen.add(id)
                top = top or total
                self._best[id] = total / top, passage
                yield id, total / top

    def parts(self, id: int) -> dict[str, float]:
        """What makes up the score of a memory that `best_first` has given, largest first."""
        score, passage = self._best.get(id, (0, -1))
        by_term = {**self._by_word, **self._by_pair}
        found = {label: gains[passage] for label, gains in by_term.items() if passage in gains}
        scale = score / sum(found.values()) if found else 0
        return {label: found[label] * scale for label in sorted(found, key=lambda label: -found[label])}

    def _passages(self) -> Iterator[_Scored]:
        """Highest first. Those with a pair are scored first, and then those with each word, from the rarest on.

        A passage that is still unscored has only the words that are left, which bounds its total. Whatever is above
        that bound can be given at once, and so the thousands that have just a common word are seldom reached.
        """
        words = sorted(filter(None, self._by_word.values()), key=len)
        if not words:
            return
        highest = [max(gains.values()) for gains in words]
        scored = set[int]().union(*self._by_pair.values())
        waiting = _totals(scored, words, list(self._by_pair.values()))
        for done, gains in enumerate(words):
            bound = sum(highest[done:]) * math.sqrt(len(words) - done) * (1 + 1e-9)  # with room for rounding
            waiting.sort()
            while waiting and waiting[-1][0] > bound:
                yield waiting.pop()
            if gains is not words[-1]:
                new = gains.keys() - scored
                waiting += _totals(new, words[done:], [])
                scored |= new
        commonest = words[-1]
        by_gain = sorted(commonest, key=commonest.__getitem__, reverse=True)
        with_it_alone = ((commonest[passage], passage) for passage in by_gain if passage not in scored)
        yield from heapq.merge(reversed(waiting), with_it_alone, reverse=True)


def rank(catalog: Catalog, query: str) -> Ranking:
    """Every memory that has one of the query's words, or a longer word that starts with one."""
    words, pairs = (list(dict.fromkeys(kind))[:_MOST_TERMS] for kind in terms(query))
    longer = {word: _longer_words(catalog, word, query) for word in words}
    matching = set(longer).union(*longer.values())
    size, found = keywords.look_up(catalog, {*matching, *pairs})
    return Ranking(
        matching,
        {word: _word_gains(word, longer[word], found, size) for word in words},
        {shown(pair): _gains(found[pair], size, bm25.PAIR_WEIGHT) for pair in pairs if pair in found},
    )


def _totals(passages: set[int], words: Sequence[Gains], pairs: Sequence[Gains]) -> list[_Scored]:
    sums, counts = dict.fromkeys(passages, 0.0), dict.fromkeys(passages, 0)
    for gains in words:
        for passage in gains.keys() & passages:
            sums[passage] += gains[passage]
            counts[passage] += 1
    for gains in pairs:
        for passage, gain in gains.items():
            sums[passage] += gain
    return [(sums[passage] * math.sqrt(count), passage) for passage, count in counts.items() if count]


def _gains(postings: Postings, size: int, weight: float) -> Gains:
    return bm25.gains(postings, weight * bm25.rarity(postings.memories, size))


def _longer_words(catalog: Catalog, word: str, query: str) -> list[str]:
    is_respelt = word.endswith("i") and word not in query.lower()  # `fly` has the stem `fli`, but no kin in `flight`
    if len(word) < _SHORTEST_PREFIX or is_respelt:
        return []
    return keywords.commonest_starting_with(catalog, word, _MOST_LONGER_WORDS)


def _word_gains(word: str, longer: Sequence[str], found: dict[str, Postings], size: int) -> Gains:
    """The word's own, and for a passage without it, those of the commonest longer word that it has."""
    own = _gains(found[word], size, 1) if word in found else {}
    together = sum(found[term].memories for term in (word, *longer) if term in found)
    weight = _LONGER_WORD_WEIGHT * bm25.rarity(min(size, together), size)
    for term in longer:
        if term in found:
            for passage, gain in bm25.gains(found[term], weight).items():
                own.setdefault(passage, gain)
    return own
