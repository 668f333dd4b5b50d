"""Memories that say nearly the same, found without comparing every pair."""

from __future__ import annotations

import heapq
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from zlib import crc32

from memjog.memory.parsing import fingerprint
from memjog.search.cards import Card
from memjog.search.catalog import Catalog
from memjog.search.ranking import rank
from memjog.search.terms import terms
from memjog.upkeep.findings import Fault, Subject

CLOSE, DUPLICATE = 0.55, 0.7
"""The likeness from which a save names another memory, and from which `check` reports one."""
_MAX_TEXT = 16_000
_SAMPLE = 24
_KEYS = 8
_NEIGHBOURS = 6
_CANDIDATES = 8
_QUERY_LENGTH = 400
_NAMED = 3


def likeness(one: frozenset[str], other: frozenset[str]) -> float:
    """The share of their words that two texts have in common (Dice's coefficient); one word is not enough."""
    shared = len(one & other)
    return 2 * shared / (len(one) + len(other)) if shared > 1 else 0


def _words(text: str) -> frozenset[str]:
    return frozenset(terms(text[:_MAX_TEXT])[0])


def similar(catalog: Catalog, text: str) -> tuple[str, ...]:
    """The names of the live memories that are closest to a text that is being saved."""
    scores, words = rank(catalog, text[:_QUERY_LENGTH]).scores, _words(text)
    cards = catalog.cards_by_id(heapq.nlargest(_CANDIDATES, scores, key=scores.__getitem__))
    rivals = (card for card in cards if card.listed and not catalog.unfit(card))
    alike = {card.name: likeness(words, _words(catalog.body(card))) for card in rivals}
    return tuple(name for name in heapq.nlargest(_NAMED, alike, key=alike.__getitem__) if alike[name] >= CLOSE)


def duplicates(subjects: Sequence[Subject]) -> Iterator[Fault]:
    """For each memory, the older one that is most like it.

    A memory is filed under the rarest of its terms that another has too, and compared only with the
    last few filed under the same ones, so the work for each is bounded.
    """
    subjects = sorted((s for s in subjects if s.memory.body), key=lambda s: (s.card.moment, s.card.name))
    words, samples = [], []
    for subject in subjects:
        singles, pairs = terms(subject.memory.body[:_MAX_TEXT])
        words.append(frozenset(singles))
        samples.append([*_sample(singles), *_sample(pairs), fingerprint(subject.memory.body.casefold())])
    counts = Counter(term for sample in samples for term in sample)
    filed: dict[str, deque[int]] = {}
    for number, (subject, sample) in enumerate(zip(subjects, samples, strict=True)):
        keys = heapq.nsmallest(_KEYS, (term for term in sample[::-1] if counts[term] > 1), key=counts.__getitem__)
        rivals = {rival for key in keys for rival in filed.get(key, ()) if _meet(subject.card, subjects[rival].card)}
        alike = [(1.0 if samples[r][-1] == sample[-1] else likeness(words[number], words[r]), -r) for r in rivals]
        if alike and (best := max(alike))[0] >= DUPLICATE:
            yield _fault(subject, subjects[-best[1]], best[0])
        for key in keys:
            filed.setdefault(key, deque(maxlen=_NEIGHBOURS)).append(number)


def _sample(found: list[str]) -> list[str]:
    """Chosen by hash, so that texts which share most of their terms share most of their samples."""
    return sorted(set(found), key=lambda term: crc32(term.encode()))[:_SAMPLE]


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
