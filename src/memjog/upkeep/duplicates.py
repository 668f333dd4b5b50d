"""Memories that say nearly the same, found without comparing every pair."""

from __future__ import annotations

import heapq
from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from zlib import crc32

from memjog.index.cards import Card
from memjog.index.catalog import Catalog
from memjog.index.terms import terms
from memjog.memory.parsing import fingerprint
from memjog.search.ranking import rank_by_rare_words
from memjog.store.audience import Audience
from memjog.upkeep.findings import Fault, Subject

CLOSE, DUPLICATE = 0.55, 0.7
"""The likeness from which a save names another memory, and from which `check` reports one."""
_MAX_TEXT = 16_000
_SAMPLE = 24
_KEYS = 8
_NEIGHBOURS = 6
_PILES = 256
_CANDIDATES = 8
_QUERY_LENGTH = 400
_NAMED = 3


def likeness(one: frozenset[str], other: Collection[str]) -> float:
    """The share of their words that two texts have in common (Dice's coefficient); one word is not enough."""
    shared = len(one.intersection(other))
    return 2 * shared / (len(one) + len(other)) if shared > 1 else 0


def _words(text: str) -> frozenset[str]:
    return frozenset(terms(text[:_MAX_TEXT])[0])


def similar(catalog: Catalog, text: str) -> tuple[str, ...]:
    """The names of the live memories that are closest to a text that is being saved."""
    ranked, words = rank_by_rare_words(catalog, text[:_QUERY_LENGTH]).best_first(), _words(text)
    cards = catalog.cards_by_id(id for id, _ in islice(ranked, _CANDIDATES))
    audience = Audience(catalog.workspace)
    rivals = (card for card in cards if card.listed and not audience.unfit(card))
    alike = {card.name: likeness(words, _words(catalog.body(card))) for card in rivals}
    return tuple(name for name in heapq.nlargest(_NAMED, alike, key=alike.__getitem__) if alike[name] >= CLOSE)


def duplicates(subjects: Sequence[Subject]) -> Iterator[Fault]:
    """For each memory, the older one that is most like it.

    A memory is filed under the rarest of its terms that another has too, and compared only with the
    last few filed under the same ones, so the work for each is bounded.
    """
    subjects = sorted((s for s in subjects if s.memory.body), key=lambda s: (s.card.updated, s.card.name))
    words, samples = [], []
    for subject in subjects:
        singles, pairs = terms(subject.memory.body[:_MAX_TEXT])
        whole = int(fingerprint(subject.memory.body.casefold()), 16)
        words.append(tuple(set(singles)))
        samples.append(array("Q", [whole, *_sample(pairs), *_sample(words[-1])]))
    counts = _shared(samples)
    filed: dict[int, tuple[int, ...]] = {}
    for number, (subject, sample) in enumerate(zip(subjects, samples, strict=True)):
        keys = sorted(filter(counts.__contains__, sample), key=counts.__getitem__)[:_KEYS]
        own, rivals = frozenset(words[number]), {rival for key in keys for rival in filed.get(key, ())}
        alike = ((1.0 if samples[r][0] == sample[0] else likeness(own, words[r]), -r) for r in rivals)
        if close := [(share, r) for share, r in alike if share >= DUPLICATE and _meet(subject.card, subjects[-r].card)]:
            share, rival = max(close)
            yield _fault(subject, subjects[-rival], share)
        for key in keys:
            filed[key] = (number, *filed.get(key, ()))[:_NEIGHBOURS]


def _sample(found: Iterable[str]) -> list[int]:
    """The lowest hashes, so that texts which share most of their terms share most of their samples."""
    return sorted(set(map(crc32, map(str.encode, found))))[:_SAMPLE]


def _shared(samples: Iterable[Iterable[int]]) -> dict[int, int]:
    """How many samples have each hash that several have. Most hashes occur once, so they are counted pile by pile."""
    piles = [array("Q") for _ in range(_PILES)]
    for sample in samples:
        for term in sample:
            piles[term % _PILES].append(term)
    return {term: count for pile in piles for term, count in Counter(pile).items() if count > 1}


def _meet(one: Card, other: Card) -> bool:
    """Whether a context can hold both. Two agents, or two profiles, may each need to know the same thing."""
    if one.key == other.key and bool(one.scope.source) != bool(other.scope.source):
        return False  # an adopted copy shadows its source
    owners = {card.scope.name.partition("@")[0] for card in (one, other) if ":" in card.scope.name}
    return len({owner.partition(":")[0] for owner in owners}) == len(owners) and one.gate == other.gate


def _fault(subject: Subject, older: Subject, share: float) -> Fault:
    other = older.card.name + (f" in {older.card.scope.name}" if older.card.scope is not subject.card.scope else "")
    return subject.fault(
        "duplicate",
        "warning",
        f"It says nearly the same as {other}: they share {share:.0%} of their words.",
        "Merge them and forget one, or give the outdated one a `superseded_by`.",
    )
