"""Ranking by keywords, for search: BM25 over passages, with more for those that have more of the words."""

from __future__ import annotations

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress, repeat
from operator import and_, itemgetter, rshift

from memjog.index import keywords
from memjog.index.catalog import Catalog
from memjog.index.keywords import COUNT_UNIT, NUMBER_BITS, NUMBER_MASK, PATTERNS, Postings
from memjog.index.terms import shown, terms

_SATURATION = 2.5 * COUNT_UNIT
_PAIR_WEIGHT = 0.4
_LONGER_WORD_WEIGHT = 0.5
_SHORTEST_PREFIX = 3
_MOST_LONGER_WORDS = 12
_MOST_TERMS = 256

_Gains = dict[int, float]
"""What one term adds to each passage that has it."""
_Scored = tuple[float, int]
"""A total, and its passage."""


class Ranking:
    """The memories that match, scored only as far as they are asked for. `words` are the stems that count."""

    def __init__(self, words: set[str], by_word: Mapping[str, _Gains], by_pair: Mapping[str, _Gains]) -> None:
        self.words, self._by_word, self._by_pair = words, by_word, by_pair
        self._gains = {**by_word, **by_pair}
        _add_cues_to_text(self._gains.values())
        self._matched = Counter(chain.from_iterable(by_word.values()))
        self._best: dict[int, tuple[float, int]] = {}

    def best_first(self) -> Iterator[tuple[int, float]]:
        """Each memory's id and score. The best has 1."""
        top, seen = 0.0, set()
        for total, passage in self._passages():
            if (id := passage >> NUMBER_BITS) not in seen:
                seen.add(id)
                top = top or total
                self._best[id] = total / top, passage
                yield id, total / top

    def parts(self, id: int) -> dict[str, float]:
        """What makes up the score of a memory that `best_first` has given, largest first."""
        score, passage = self._best.get(id, (0, -1))
        found = {label: gains[passage] for label, gains in self._gains.items() if passage in gains}
        scale = score / sum(found.values()) if found else 0
        return {label: found[label] * scale for label in sorted(found, key=lambda label: -found[label])}

    def _passages(self) -> Iterator[_Scored]:
        """Highest first. Most have just one of the words, and are scored only if too few have more.

        A passage with n of the words has at most the n highest gains of any, which tells how far down it can start.
        """
        matched = self._matched
        paired = {passage for gains in self._by_pair.values() for passage in gains if passage in matched}
        levels: dict[int, list[int]] = defaultdict(list)
        for passage in compress(matched, map((1).__lt__, matched.values())):
            if passage not in paired:
                levels[matched[passage]].append(passage)
        highest = sorted((max(gains.values(), default=0) for gains in self._by_word.values()), reverse=True)
        waiting = self._scored(paired)
        for count in [*sorted(levels, reverse=True), 1]:
            limit = sum(highest[:count]) * math.sqrt(count) * (1 + 1e-9)  # with room for rounding
            waiting = sorted(waiting)
            while waiting and waiting[-1][0] > limit:
                yield waiting.pop()
            waiting += self._scored(levels.get(count, ()))
        alone = (self._with_only(gains, paired) for gains in self._by_word.values())
        yield from heapq.merge(reversed(waiting), *alone, reverse=True)

    def _scored(self, passages: Iterable[int]) -> list[_Scored]:
        totals, matched = dict.fromkeys(passages, 0.0), self._matched
        for gains in self._gains.values() if totals else ():
            for passage in gains.keys() & totals.keys():
                totals[passage] += gains[passage] * math.sqrt(matched[passage])
        return list(zip(totals.values(), totals, strict=True))

    def _with_only(self, gains: _Gains, paired: set[int]) -> Iterator[_Scored]:
        for passage, gain in sorted(gains.items(), key=itemgetter(1), reverse=True):
            if self._matched[passage] == 1 and passage not in paired:
                yield gain, passage


def rank(catalog: Catalog, query: str) -> Ranking:
    """Every memory that has one of the query's words, or a longer word that starts with one."""
    words, pairs = (list(dict.fromkeys(kind))[:_MOST_TERMS] for kind in terms(query))
    # `fly` has the stem `fli`, but is no start of `flight`.
    longer = {
        word: [] if word.endswith("i") and word not in query.lower() else _longer_words(catalog, word) for word in words
    }
    matching = set(longer).union(*longer.values())
    size, found = keywords.look_up(catalog, {*matching, *pairs})
    return Ranking(
        matching,
        {word: _word_gains(word, longer[word], found, size) for word in words},
        {shown(pair): _gains(found[pair], size, _PAIR_WEIGHT) for pair in pairs if pair in found},
    )


def _add_cues_to_text(parts: Iterable[_Gains]) -> None:
    """Cues speak for the whole memory, so what they gain goes to each of its passages that has any of the terms."""
    parts = list(parts)
    matching = list(chain.from_iterable(parts))
    if not (of_cues := set(compress(matching, map(PATTERNS.__le__, map(and_, matching, repeat(NUMBER_MASK)))))):
        return
    of_text: dict[int, list[int]] = {passage >> NUMBER_BITS: [] for passage in of_cues}
    ids = map(rshift, matching, repeat(NUMBER_BITS))
    for passage in set(compress(matching, map(of_text.__contains__, ids))) - of_cues:
        of_text[passage >> NUMBER_BITS].append(passage)
    for gains in parts:
        for cues in of_cues & gains.keys():
            gain, id = gains.pop(cues), cues >> NUMBER_BITS
            for passage in of_text[id] or [id << NUMBER_BITS]:
                gains[passage] = gains.get(passage, 0) + gain


def _rarity(memories: int, size: int) -> float:
    """BM25's inverse document frequency, in the form that is never negative."""
    return math.log(1 + (size - memories + 0.5) / (memories + 0.5))


def _gains(postings: Postings, size: int, weight: float, memories: int = 0) -> _Gains:
    weight *= _rarity(memories or postings.memories, size)
    gains: _Gains = {}
    for count, passages in postings.by_count():
        gains.update(zip(passages, repeat(weight * count / (count + _SATURATION))))
    return gains


def _longer_words(catalog: Catalog, word: str) -> list[str]:
    return keywords.commonest_starting_with(catalog, word, _MOST_LONGER_WORDS) if len(word) >= _SHORTEST_PREFIX else []


def _word_gains(word: str, longer: Sequence[str], found: dict[str, Postings], size: int) -> _Gains:
    family = [found[term] for term in (word, *longer) if term in found]
    together = min(size, sum(postings.memories for postings in family))
    gains: _Gains = {}
    for term in reversed(longer):
        if term in found:
            gains |= _gains(found[term], size, _LONGER_WORD_WEIGHT, together)
    own = _gains(found[word], size, 1) if word in found else {}
    return gains | own if gains else own
