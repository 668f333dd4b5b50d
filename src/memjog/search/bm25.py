"""What a term adds to the score of each passage that has it, for search and for delivery alike."""

from __future__ import annotations

import math
from itertools import repeat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.index.keywords import Postings

Gains = dict[int, float]
"""What one term adds, by passage."""

PAIR_WEIGHT = 0.4
"""That of two words side by side, against 1 for each alone."""
_SATURATION = 2.5


def rarity(memories: int, size: int) -> float:
    """The inverse document frequency of a term that so many memories have, in the form that is never negative."""
    return math.log(1 + (max(0, size - memories) + 0.5) / (memories + 0.5))


def gains(postings: Postings, weight: float, *, cue_weight: float = 1, most: int | None = None) -> Gains:
    """`most` bounds the work, by leaving out the passages that have the term least."""
    found: Gains = {}
    for count, passages in postings.in_text(most):
        found.update(zip(passages, repeat(weight * _saturated(count))))
    for count, passages in postings.in_cues(most):
        gain = weight * cue_weight * _saturated(count)
        for passage in passages:
            found[passage] = found.get(passage, 0) + gain
    return found


def _saturated(count: float) -> float:
    return count / (count + _SATURATION)
