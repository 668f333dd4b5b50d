"""The words of a turn so far, and the memories that they point to.

docs/search.md says how the constants were chosen and checked.
"""

from __future__ import annotations

import math

from memjog.index import keywords
from memjog.index.keywords import COUNT_MASK, COUNT_UNIT, NUMBER_BITS, NUMBER_MASK, PASSAGE_BITS, PASSAGE_MASK
from memjog.index.terms import is_pair
from memjog.runs.state import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from memjog.index.catalog import Catalog

FADING = 0.9
"""What is left of a piece of evidence after the next event."""

_FAINTEST = 0.15
_MOST_TERMS = 64
# Far later than BM25's usual 1.2: one passing mention is weak evidence that a memory is about a thing.
_SATURATION = 3.5 * COUNT_UNIT
_STRONGEST_DISCOUNT = 0.3
_CROWD_RANK = 5
_CROWD_DISCOUNT = 0.5
_VOLUME_POWER = 0.4
_USUAL_VOLUME = 15  # a few sentences; much more is pasted text, in which chance matches abound
_EXCESS_POWER = 0.3
_SIZE_POWER = 0.07
_CANDIDATES = 60


class JogState(State):
    """What jogs remember from one prompt to the next. It holds no text that is not also in some memory."""

    key = "jogs"
    given: int = 0
    """How many jogs there have been."""
    terms: Sequence[tuple[str, float]] = ()
    """The terms that some memory has, with their weights."""
    other: float = 0
    """The weight of all other words, which tell that the turn is about something else."""
    asked: float = 0
    """How much the prompt said, as `Evidence.volume` measures it."""
    meaning: Sequence[tuple[int, float]] | None = None
    """By how much each memory stands out as near to the prompt. None where keywords serve alone."""
    matches: Sequence[tuple[int, float, str]] = ()
    """For each memory with a cue that was matched whole: the match's weight, and its words for a receipt."""


class Evidence:
    """The turn's terms after one more event. The turn is brought up to date with them."""

    def __init__(self, catalog: Catalog, turn: JogState, new: Mapping[str, float]) -> None:
        weights = {term: weight * FADING for term, weight in turn.terms if weight > _FAINTEST}
        weights |= {term: weight for term, weight in new.items() if weight > weights.get(term, 0)}
        self._size, self._found = keywords.look_up(catalog, weights)
        shares = {term: weights[term] * self._rarity(found.memories) for term, found in self._found.items()}
        self._shares = {term: shares[term] for term in sorted(shares, key=lambda t: (-shares[t], t))[:_MOST_TERMS]}
        rest = [shares.get(t, weight) for t, weight in weights.items() if t not in self._shares and not is_pair(t)]
        turn.terms = [(term, round(weights[term], 2)) for term in self._shares]
        turn.other = round(turn.other * FADING + sum(rest), 2)
        self.volume = turn.other + sum(share for term, share in self._shares.items() if not is_pair(term))
        """How much has been said: about the number of uncommon words."""
        self.has_grown = any(term in new for term in self._shares)
        self._gains: dict[str, dict[int, float]] = {}
        self._counted: set[int] = set()

    def scores(self, budget: int) -> dict[int, float]:
        """For the leading memories, what their text and their cues score. At most `budget` postings are read."""
        totals = self._totals(budget)
        of_text = [passage for passage in totals if passage & NUMBER_MASK < keywords.PATTERNS]
        of_cues = [passage for passage in totals if passage & NUMBER_MASK == keywords.PHRASES]
        scores: dict[int, float] = {}
        for passages in (of_text, of_cues):
            leading = sorted(passages, key=totals.__getitem__)[-_CANDIDATES:]
            for id, score in self._calibrated(self._best({passage: totals[passage] for passage in leading})).items():
                scores[id] = scores.get(id, 0) + score
        return scores

    def terms_for(self, id: int) -> list[str]:
        """The terms that spoke for a memory, strongest first."""
        passages = [passage for passage in self._counted if passage >> NUMBER_BITS == id]
        gains = {term: sum(gains.get(passage, 0) for passage in passages) for term, gains in self._gains.items()}
        return sorted(filter(gains.get, gains), key=lambda term: -gains[term])

    def _totals(self, budget: int) -> dict[int, float]:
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
        return totals

    def _best(self, totals: dict[int, float]) -> dict[int, float]:
        """By memory, its best passage's score. One shared word is often chance, so agreement counts for more."""
        strongest = dict.fromkeys(totals, 0.0)
        for gains in self._gains.values():
            for passage in strongest.keys() & gains.keys():
                strongest[passage] = max(strongest[passage], gains[passage])
        scores = {passage: totals[passage] - _STRONGEST_DISCOUNT * gain for passage, gain in strongest.items()}
        best = {passage >> NUMBER_BITS: passage for passage in sorted(scores, key=scores.__getitem__)}
        self._counted.update(best.values())
        return {id: scores[passage] for id, passage in best.items()}

    def _rarity(self, memories: int) -> float:
        """From 1 down to 0. The root is taken because, in a small store, a word is often rare by chance."""
        return math.sqrt(math.log((self._size + 1) / min(memories, self._size)) / math.log(self._size + 1))

    def _calibrated(self, scores: dict[int, float]) -> dict[int, float]:
        """On one scale, whatever the size of the store and however much was said.

        Chance matches grow with both. What a memory shares with a crowd of others is the
        project's everyday vocabulary, so it is measured from a runner-up and not from zero.
        """
        crowd = _CROWD_DISCOUNT * sorted([*scores.values(), *[0] * _CROWD_RANK])[-_CROWD_RANK]
        scale = (2 + self.volume) ** _VOLUME_POWER * self._size**_SIZE_POWER
        scale *= max(1, self.volume / _USUAL_VOLUME) ** _EXCESS_POWER
        return {id: (score - crowd) / scale for id, score in scores.items() if score > crowd}
