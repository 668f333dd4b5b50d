"""Ranking by keywords, for search: BM25 over passages, with more for those that have more of the words."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass

from memjog.index import keywords
from memjog.index.catalog import Catalog
from memjog.index.keywords import COUNT_MASK, COUNT_UNIT, NUMBER_BITS, PASSAGE_BITS, PASSAGE_MASK, Postings
from memjog.index.terms import shown, terms

_SATURATION = 2.5 * COUNT_UNIT
_PAIR_WEIGHT = 0.4
_KIN_WEIGHT = 0.5
_SHORTEST_PREFIX = 3
_MOST_KIN = 12
_MOST_TERMS = 256


@dataclass(frozen=True)
class Ranking:
    scores: dict[int, float]
    """By memory; the best is 1."""
    words: set[str]
    """The stems that count as a match."""
    best_passages: dict[int, int]
    gains: dict[str, dict[int, float]]
    """By term and then by passage."""

    def parts(self, id: int) -> dict[str, float]:
        """What makes up a memory's score, largest first."""
        passage = self.best_passages.get(id, -1)
        found = {label: gains[passage] for label, gains in self.gains.items() if passage in gains}
        scale = self.scores[id] / sum(found.values()) if found else 0
        return {label: found[label] * scale for label in sorted(found, key=lambda label: -found[label])}


def rank(catalog: Catalog, query: str) -> Ranking:
    """Every memory that has one of the query's words, or a longer word that starts with one."""
    words, pairs = (list(dict.fromkeys(kind))[:_MOST_TERMS] for kind in terms(query))
    # `fly` has the stem `fli`, but is no start of `flight`.
    kin = {word: [] if word.endswith("i") and word not in query.lower() else _kin(catalog, word) for word in words}
    matching = set(words).union(*kin.values())
    size, found = keywords.look_up(catalog, {*matching, *pairs})
    parts = {word: _word_gains(word, kin[word], found, size) for word in words}
    parts |= {shown(pair): _gains(found[pair], size, _PAIR_WEIGHT) for pair in pairs if pair in found}
    _add_cues_to_text(parts)
    matched = Counter(passage for word in words for passage in parts[word])
    totals = dict.fromkeys(matched, 0.0)
    for gains in parts.values():
        for passage in gains.keys() & totals.keys():
            totals[passage] += gains[passage] * math.sqrt(matched[passage])
    best = {passage >> NUMBER_BITS: passage for passage in sorted(totals, key=totals.__getitem__)}
    top = max(totals.values(), default=1)
    return Ranking({id: totals[passage] / top for id, passage in best.items()}, matching, best, parts)


def _add_cues_to_text(parts: dict[str, dict[int, float]]) -> None:
    """Cues speak for the whole memory, so what they gain goes to each of its passages that has any of the terms."""
    matching = set[int]().union(*parts.values())
    if not (of_cues := {passage for passage in matching if passage & keywords.NUMBER_MASK >= keywords.PATTERNS}):
        return
    of_text: dict[int, list[int]] = {}
    for passage in matching - of_cues:
        of_text.setdefault(passage >> NUMBER_BITS, []).append(passage)
    for gains in parts.values():
        for cues in of_cues & gains.keys():
            gain, id = gains.pop(cues), cues >> NUMBER_BITS
            for passage in of_text.get(id) or [id << NUMBER_BITS]:
                gains[passage] = gains.get(passage, 0) + gain


def _rarity(memories: int, size: int) -> float:
    """BM25's inverse document frequency, in the form that is never negative."""
    return math.log(1 + (size - memories + 0.5) / (memories + 0.5))


def _gains(postings: Postings, size: int, weight: float, memories: int = 0) -> dict[int, float]:
    weight *= _rarity(memories or postings.memories, size)
    return {
        entry & PASSAGE_MASK: weight * (count := entry >> PASSAGE_BITS & COUNT_MASK) / (count + _SATURATION)
        for entry in postings.entries()
    }


def _kin(catalog: Catalog, word: str) -> list[str]:
    return keywords.commonest_starting_with(catalog, word, _MOST_KIN) if len(word) >= _SHORTEST_PREFIX else []


def _word_gains(word: str, kin: list[str], found: dict[str, Postings], size: int) -> dict[int, float]:
    family = [found[term] for term in (word, *kin) if term in found]
    together = min(size, sum(postings.memories for postings in family))
    gains: dict[int, float] = {}
    for term in reversed(kin):
        if term in found:
            gains |= _gains(found[term], size, _KIN_WEIGHT, together)
    return gains | _gains(found[word], size, 1) if word in found else gains
