"""What a turn has been about so far, and which memories that points to.

Every constant here sits on a plateau: docs/search.md says how they were chosen and checked.
"""

from __future__ import annotations

import math

from memjog.index import keywords
from memjog.index.keywords import COUNT_MASK, COUNT_UNIT, NUMBER_BITS, PASSAGE_BITS, PASSAGE_MASK
from memjog.index.terms import is_pair, shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memjog.index.catalog import Catalog

_FADING = 0.9
_FAINTEST = 0.15
_MOST_CUES = 64
# Far later than BM25's usual 1.2: one passing mention is weak evidence that a memory is about a thing.
_SATURATION = 3.5 * COUNT_UNIT
_STRONGEST_DISCOUNT = 0.2
_CROWD_RANK = 5
_CROWD_DISCOUNT = 0.5
_VOLUME_POWER = 0.4
_USUAL_VOLUME = 15  # a few sentences; much more is pasted text, in which chance matches abound
_EXCESS_POWER = 0.3
_SIZE_POWER = 0.07
_CANDIDATES = 60


class Evidence:
    """Weighted terms, which fade with each event. `state` keeps only terms that some memory has.

    So nothing that was typed or run is stored, unless the index holds it already. The words that
    no memory has are kept as a sum: they tell that the turn is about something else.
    """

    def __init__(self, catalog: Catalog, state: dict[str, Any]) -> None:
        self._catalog, self._state = catalog, state
        self._gains: dict[str, dict[int, float]] = {}
        self._best: dict[int, int] = {}
        self._shares: dict[str, float] = {}
        self._found: dict[str, keywords.Postings] = {}
        self._volume = 0.0
        self.size = 0
        """How many memories there are."""

    def add(self, new: dict[str, float]) -> bool:
        """Take in one event's terms. Returns whether any of them makes the case for a memory stronger."""
        earlier: dict[str, float] = self._state.get("cues", {})
        cues = {term: weight * _FADING for term, weight in earlier.items() if weight > _FAINTEST}
        cues |= {term: weight for term, weight in new.items() if weight > cues.get(term, 0)}
        self.size, self._found = keywords.look_up(self._catalog, cues)
        shares = {term: cues[term] * self._rarity(found.memories) for term, found in self._found.items()}
        kept = sorted(shares, key=lambda term: (-shares[term], term))[:_MOST_CUES]
        self._shares = {term: shares[term] for term in kept}
        rest = [shares.get(t, weight) for t, weight in cues.items() if t not in self._shares and not is_pair(t)]
        other = self._state.get("other", 0) * _FADING + sum(rest)
        self._volume = other + sum(share for term, share in self._shares.items() if not is_pair(term))
        self._state.update(cues={term: round(cues[term], 2) for term in kept}, other=round(other, 2))
        return any(term in new for term in kept)

    def scores(self, budget: int) -> dict[int, float]:
        """By memory, for the leading ones. No more than `budget` postings are read."""
        totals: dict[int, float] = {}
        rarest_first = sorted(self._shares, key=lambda term: self._found[term].memories)
        for done, term in enumerate(rarest_first):
            entries = self._found[term].entries(budget // (len(rarest_first) - done))
            budget -= len(entries)
            share = self._shares[term]
            self._gains[term] = gains = {}
            for entry in entries:
                passage, count = entry & PASSAGE_MASK, entry >> PASSAGE_BITS & COUNT_MASK
                gains[passage] = gain = share * count / (count + _SATURATION)
                totals[passage] = totals.get(passage, 0) + gain
        scores: dict[int, float] = {}
        strongest = dict.fromkeys(sorted(totals, key=totals.__getitem__)[-_CANDIDATES:], 0.0)
        for gains in self._gains.values():
            for passage in strongest.keys() & gains.keys():
                strongest[passage] = max(strongest[passage], gains[passage])
        for passage, gain in strongest.items():
            # One shared word is often chance, so agreement between several counts for more.
            score, id = totals[passage] - _STRONGEST_DISCOUNT * gain, passage >> NUMBER_BITS
            if score > scores.get(id, 0):
                scores[id], self._best[id] = score, passage
        return self._calibrated(scores)

    def terms_for(self, id: int) -> list[str]:
        """The terms that spoke for a memory, strongest first."""
        passage = self._best.get(id, -1)
        gains = {term: gains[passage] for term, gains in self._gains.items() if passage in gains}
        return [shown(term) for term in sorted(gains, key=lambda term: -gains[term])]

    def _rarity(self, memories: int) -> float:
        """From 1 down to 0. The root is taken because, in a small store, a word is often rare by chance."""
        return math.sqrt(math.log((self.size + 1) / min(memories, self.size)) / math.log(self.size + 1))

    def _calibrated(self, scores: dict[int, float]) -> dict[int, float]:
        """On one scale, whatever the size of the store and however much was said.

        Chance matches grow with both. What a memory shares with a crowd of others is the
        project's everyday vocabulary, so it is measured from a runner-up and not from zero.
        """
        crowd = _CROWD_DISCOUNT * sorted([*scores.values(), *[0] * _CROWD_RANK])[-_CROWD_RANK]
        scale = (2 + self._volume) ** _VOLUME_POWER * self.size**_SIZE_POWER
        scale *= max(1, self._volume / _USUAL_VOLUME) ** _EXCESS_POWER
        return {id: (score - crowd) / scale for id, score in scores.items()}
