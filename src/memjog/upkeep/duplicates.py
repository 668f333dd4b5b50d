"""Memories that say nearly the same, found without comparing every pair."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from zlib import crc32

from memjog.index.cards import Card
from memjog.index.catalog import Catalog
from memjog.index.terms import terms
from memjog.memory.parsing import fingerprint
from memjog.upkeep.findings import CheckedMemory, Fault

CLOSE, DUPLICATE = 0.55, 0.7
"""The likeness from which a save names another memory, and from which `check` reports one."""
_MAX_TEXT = 16_000
_SAMPLE = 24
_KEYS = 8
_NEIGHBOURS = 6
_PILES = 256


def likeness(one: frozenset[object], other: Collection[object]) -> float:
    """The share of their words that two texts have in common (Dice's coefficient); one word is not enough."""
    shared = len(one.intersection(other))
    return 2 * shared / (len(one) + len(other)) if shared > 1 else 0


def _words(text: str) -> frozenset[str]:
    return frozenset(terms(text[:_MAX_TEXT])[0])


def is_close(text: str, other: str) -> bool:
    return likeness(_words(text), _words(other)) >= CLOSE


class Duplicates:
    """For each memory, the older one that is most like it. They are added oldest first, and kept as hashes only.

    A memory is filed under the rarest of its terms that another has too, and compared only with the
    last few filed under the same ones, so the work for each is bounded.
    """

    def __init__(self) -> None:
        self._ids = array("q")
        self._words, self._samples = _Rows(), _Rows()
        self._texts = array("Q")
        """A hash of each whole text."""

    def add(self, subject: CheckedMemory) -> None:
        if body := subject.memory.body:
            singles, pairs = terms(body[:_MAX_TEXT])
            words = _hashes(singles)
            self._ids.append(subject.card.id)
            whole = int(fingerprint(body.casefold()), 16)
            self._texts.append(whole)
            self._words.append(words)
            self._samples.append([whole >> 32, *_hashes(pairs)[:_SAMPLE], *words[:_SAMPLE]])

    def faults(self, catalog: Catalog) -> Iterator[Fault]:
        counts = _shared(self._samples.values)
        filed: dict[int, tuple[int, ...]] = {}
        for number in range(len(self._ids)):
            keys = sorted(filter(counts.__contains__, self._samples[number]), key=counts.__getitem__)[:_KEYS]
            own, rivals = frozenset(self._words[number]), {rival for key in keys for rival in filed.get(key, ())}
            alike = {r: 1.0 if self._texts[r] == self._texts[number] else likeness(own, self._words[r]) for r in rivals}
            for rival in sorted((r for r in rivals if alike[r] >= DUPLICATE), key=lambda r: (-alike[r], r)):
                cards = catalog.cards_by_id([self._ids[number], self._ids[rival]])
                if len(cards) == 2 and _meet(*cards):
                    yield from (
                        _fault(CheckedMemory(cards[0], m), cards[1], alike[rival]) for m in catalog.memories(cards[:1])
                    )
                    break
            for key in keys:
                filed[key] = (number, *filed.get(key, ()))[:_NEIGHBOURS]


class _Rows:
    """Lists of 32-bit hashes, end to end in one array."""

    def __init__(self) -> None:
        self.values, self._starts = array("I"), array("q", [0])

    def append(self, row: Iterable[int]) -> None:
        self.values.extend(row)
        self._starts.append(len(self.values))

    def __getitem__(self, number: int) -> Sequence[int]:
        return self.values[self._starts[number] : self._starts[number + 1]]


def _hashes(found: Iterable[str]) -> list[int]:
    """Lowest first, so that texts which share most of their terms share most of the first few."""
    return sorted(set(map(crc32, map(str.encode, found))))


def _shared(hashes: Iterable[int]) -> dict[int, int]:
    """How often each hash occurs that occurs more than once. Most do not, so they are counted pile by pile."""
    piles = [array("I") for _ in range(_PILES)]
    for term in hashes:
        piles[term % _PILES].append(term)
    return {term: count for pile in piles for term, count in Counter(pile).items() if count > 1}


def _meet(one: Card, other: Card) -> bool:
    """Whether a context can hold both. Two agents, or two profiles, may each need to know the same thing."""
    if one.key == other.key and bool(one.scope.source) != bool(other.scope.source):
        return False  # an adopted copy shadows its source
    owners = {card.scope.name.partition("@")[0] for card in (one, other) if ":" in card.scope.name}
    return len({owner.partition(":")[0] for owner in owners}) == len(owners) and one.gate == other.gate


def _fault(subject: CheckedMemory, older: Card, share: float) -> Fault:
    other = older.name + (f" in {older.scope.name}" if older.scope is not subject.card.scope else "")
    return subject.fault(
        "duplicate",
        "warning",
        f"It says nearly the same as {other}: they share {share:.0%} of their words.",
        "Merge them and forget one, or give the outdated one a `superseded_by`.",
    )
