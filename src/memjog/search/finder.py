"""Search: ranking, filters and what a result shows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby, islice
from operator import itemgetter
from typing import Any, cast

from memjog.index import resident, texts
from memjog.index.cards import Card
from memjog.index.catalog import Catalog
from memjog.memory.record import Memory
from memjog.memory.text import printable
from memjog.search import ranking, snippets
from memjog.search.eligibility import Eligibility
from memjog.search.filters import Filters

_LONGEST_QUERY = 10_000
_MEANING_WEIGHT = 1.5
_PHRASE_WEIGHT = 1.0
_MOST_PHRASES = 8
_OUTDATED_SHARE = 0.5
_CARDS_AT_ONCE = 200

_Found = tuple[Memory, float, snippets.Snippet, dict[str, float]]
"""A result, its score, and the parts of that score."""


@dataclass(frozen=True)
class Hit(Memory):
    """A memory that a search found."""

    score: float = 0
    """Higher is better. It compares the results of one search, and nothing else."""
    snippet: str = ""
    """The part that matches best, as one line of plain text."""
    highlights: tuple[tuple[int, int], ...] = ()
    """The start and end of each match in the snippet, counted in code points."""
    explanation: dict[str, float] = field(default_factory=dict)
    """If it was asked for, the parts that add up to the score."""

    def to_json(self, *, body: bool = True) -> dict[str, Any]:
        return super().to_json(body=body) | {"highlights": [list(span) for span in self.highlights]}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Hit:
        highlights = tuple(map(tuple, data.get("highlights", ())))
        return cast(Hit, super().from_json({**data, "highlights": highlights}))


def search(catalog: Catalog, query: str, filters: Filters, *, limit: int, grep: bool, explain: bool) -> list[Hit]:
    """Best first. No plain query is an error; with `grep`, a pattern that is invalid or too slow is."""
    query = printable(query[:_LONGEST_QUERY])
    eligibility = Eligibility(catalog)
    with resident.in_turn():
        found = list((_grep if grep else _rank)(eligibility, query, filters, limit))
    return [
        Hit(
            **vars(memory),
            score=round(score, 4),
            snippet=snippet.text,
            highlights=snippet.spans,
            explanation={label: round(part, 4) for label, part in explanation.items() if explain},
        )
        for memory, score, snippet, explanation in found
    ]


def _rank(eligibility: Eligibility, query: str, filters: Filters, limit: int) -> Iterator[_Found]:
    catalog = eligibility.catalog
    by_keywords = ranking.rank(catalog, query)
    by_phrase = _phrase_scores(catalog, query, by_keywords)
    by_meaning, related = ({}, set()) if _is_quoted(query) else _meaning(catalog, query)
    ranked = by_keywords.best_first()
    if _is_quoted(query) or by_phrase or by_meaning:
        scores = dict(ranked)
        matches = by_phrase if _is_quoted(query) else {*scores, *by_phrase, *related}
        ranked = _in_order({id: scores.get(id, 0) + by_phrase.get(id, 0) + by_meaning.get(id, 0) for id in matches})
    others = {"the exact phrase": by_phrase, "meaning": by_meaning}
    for card, score in _best(eligibility, ranked, filters, limit):
        explanation = by_keywords.parts(card.id)
        explanation |= {name: part[card.id] for name, part in others.items() if card.id in part}
        if penalty := _penalty(eligibility, card, score):
            explanation[eligibility.unfit(card)] = -penalty
        for memory in eligibility.memories([card]):
            yield memory, score - penalty, snippets.for_words(memory, by_keywords.words, query), explanation


def _grep(eligibility: Eligibility, pattern: str, filters: Filters, limit: int) -> Iterator[_Found]:
    from memjog.search.grep import Grep

    grep = Grep(pattern)
    for card, count in _best(eligibility, _in_order(grep.counts(eligibility.catalog)), filters, limit):
        for memory in eligibility.memories([card]):
            yield memory, count, snippets.for_spans(memory, grep.spans), {"matches": count}


def _is_quoted(query: str) -> bool:
    query = query.strip()
    return query.count('"') == 2 and query[0] == query[-1] == '"'


def _phrase_scores(catalog: Catalog, query: str, by_keywords: ranking.Ranking) -> dict[int, float]:
    """For what is in double quotes, and for a query such as `NOT` that has nothing but stop words."""
    phrases = query.split('"')[1:-1:2] or ([] if by_keywords.words else [query])
    phrases = [phrase.strip() for phrase in phrases[:_MOST_PHRASES] if phrase.strip()]
    return {id: _PHRASE_WEIGHT for phrase in phrases for id in texts.having_phrase(catalog, phrase)}


def _meaning(catalog: Catalog, query: str) -> tuple[dict[int, float], set[int]]:
    if catalog.workspace.settings.semantic and any(map(str.isalnum, query)):
        from memjog.index.model import NoModelError
        from memjog.search import semantic

        with suppress(NoModelError):
            similarities, related = semantic.similarities(catalog, query)
            return {id: _MEANING_WEIGHT * similarity for id, similarity in similarities.items()}, related
    return {}, set()


def _penalty(eligibility: Eligibility, card: Card, score: float) -> float:
    """What is superseded or has expired is still found, but behind what has taken its place."""
    is_outdated = (card.superseded or card.restates or card.expires is not None) and eligibility.unfit(card)
    return _OUTDATED_SHARE * abs(score) if is_outdated else 0


def _best(
    eligibility: Eligibility, ranked: Iterator[tuple[int, float]], filters: Filters, limit: int
) -> list[tuple[Card, float]]:
    """Each with its score before any penalty. Cards are read only until no other can overtake those found."""
    catalog, admitted = eligibility.catalog, list[tuple[float, Card, float]]()
    ranked, wanted = _with_ties_broken(catalog, ranked), limit
    while scores := dict(islice(ranked, wanted)):
        for card in catalog.cards_by_id(scores):
            if filters.admits(catalog, card):
                score = scores[card.id]
                admitted.append((score - _penalty(eligibility, card, score), card, score))
        admitted.sort(key=itemgetter(0), reverse=True)
        del admitted[limit:]
        if len(admitted) == limit and admitted[-1][0] >= min(scores.values()):
            break
        wanted = _CARDS_AT_ONCE
    return [(card, score) for _, card, score in admitted]


def _with_ties_broken(catalog: Catalog, ranked: Iterator[tuple[int, float]]) -> Iterator[tuple[int, float]]:
    """Of equals, the narrower and then the newer comes first, in each few hundred of a common word's thousands."""
    for score, equals in groupby(ranked, key=itemgetter(1)):
        while ids := [id for id, _ in islice(equals, _CARDS_AT_ONCE)]:
            yield from ((id, score) for id in catalog.narrower_and_newer_first(ids))


def _in_order(scores: dict[int, float]) -> Iterator[tuple[int, float]]:
    return iter(sorted(scores.items(), key=itemgetter(1, 0), reverse=True))
