"""Search: ranking, filters and what a result shows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, cast

from memjog.index import texts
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
    hits = (_grep if grep else _rank)(catalog, query, filters, limit)
    return hits if explain else [replace(hit, explanation={}) for hit in hits]


def _rank(catalog: Catalog, query: str, filters: Filters, limit: int) -> list[Hit]:
    by_keywords = ranking.rank(catalog, query)
    parts = {"keywords": by_keywords.scores, "the exact phrase": _phrase_scores(catalog, query, by_keywords)}
    if _is_quoted(query):
        matches = set(parts["the exact phrase"])
    else:
        parts["meaning"], related = _meaning(catalog, query)
        matches = {*by_keywords.scores, *parts["the exact phrase"], *related}
    scores = dict.fromkeys(matches, 0.0)
    for part in parts.values():
        for id in part.keys() & matches:
            scores[id] += part[id]
    hits = []
    for card in _best(catalog, scores, filters, limit):
        explanation = by_keywords.parts(card.id)
        explanation |= {name: part[card.id] for name, part in parts.items() if name != "keywords" and card.id in part}
        if penalty := _penalty(catalog, card, scores[card.id]):
            explanation[Eligibility(catalog).unfit(card)] = -penalty
        for memory in Eligibility(catalog).memories([card]):
            snippet = snippets.for_words(memory, by_keywords.words, query)
            hits.append(_hit(memory, scores[card.id] - penalty, snippet, explanation))
    return hits


def _grep(catalog: Catalog, pattern: str, filters: Filters, limit: int) -> list[Hit]:
    from memjog.search.grep import Grep

    grep = Grep(pattern)
    scores = grep.counts(catalog)
    return [
        _hit(memory, scores[card.id], snippets.for_spans(memory, grep.spans), {"matches": scores[card.id]})
        for card in _best(catalog, scores, filters, limit)
        for memory in Eligibility(catalog).memories([card])
    ]


def _hit(memory: Memory, score: float, snippet: snippets.Snippet, explanation: dict[str, float]) -> Hit:
    rounded = {label: round(part, 4) for label, part in explanation.items()}
    return Hit(
        **vars(memory), score=round(score, 4), snippet=snippet.text, highlights=snippet.spans, explanation=rounded
    )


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


def _penalty(catalog: Catalog, card: Card, score: float) -> float:
    """What is superseded or has expired is still found, but behind what has taken its place."""
    is_outdated = (card.superseded or card.expires is not None) and Eligibility(catalog).unfit(card)
    return _OUTDATED_SHARE * abs(score) if is_outdated else 0


def _best(catalog: Catalog, scores: dict[int, float], filters: Filters, limit: int) -> list[Card]:
    """Of equals, the narrower and then the newer comes first."""
    admitted: list[tuple[float, Card]] = []
    for cards in _in_order(catalog, scores):
        admitted += [
            (scores[card.id] - _penalty(catalog, card, scores[card.id]), card)
            for card in cards
            if filters.admits(catalog, card)
        ]
        admitted.sort(key=lambda pair: (-pair[0], pair[1].rank, -pair[1].updated, pair[1].name))
        del admitted[limit:]
        if len(admitted) == limit and (not limit or not cards or admitted[-1][0] >= scores[cards[-1].id]):
            break
    return [card for _, card in admitted]


def _in_order(catalog: Catalog, scores: dict[int, float]) -> Iterator[list[Card]]:
    ids = sorted(scores, key=lambda id: (-scores[id], -id))
    for start in range(0, len(ids), _CARDS_AT_ONCE):
        yield catalog.cards_by_id(ids[start : start + _CARDS_AT_ONCE])
