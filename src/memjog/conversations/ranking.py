"""Which conversations answer a query: the mean of how well each does as a whole and in its best piece."""

from __future__ import annotations

import heapq
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from memjog.conversations.index import ConversationIndex, Piece
from memjog.index.terms import words
from memjog.memory.periods import Period

_MOST_TERMS = 40
_LEAST_CANDIDATES = 40
_MEANING_SHARE = 0.3
_COMPARED = 10
"""How many of the best are compared for whether a later one takes up the subject of an earlier one."""
_SHARED_WORDS = 0.1
_CLOSE_SCORE = 0.6
_OVERRULING = (
    r"\b(?:amendment|amend(?:ed|ing)? (?:\S+ ){0,3}(?:rule|policy|decision)|supersed|revisit|reconsider|overrul"
    r"|change of plan|changed? (?:my|our) minds?|scratch that|on second thought|after all\b|revers\w+ (?:our|the|that) "
    r"|(?:earlier|previous|old|original) (?:decision|rule|policy|choice))"
)
_CHANGING = (
    r"\b(?:instead|no longer|any ?more|from now on|actually|switch|mov(?:e|ing)|migrat|replac|drop|chang|back to)"
)
_BARS = ((_OVERRULING, (0.2, 0)), (_CHANGING, (0.7, 1)), ("", (0.9, 1)))
"""If a later conversation has this wording, the shares of an earlier one's score and coverage that it must reach."""
_FEW, _NEAR = 3, 2 / 3
"""A conversation stands out if no more than these few reach this share of its score."""
_DECIDING = (
    r"\b(?:update:|correction|wrong|mistake|too \w|going forward|revert|undo|stop using|rather|rais|lower|increas"
    r"|reduc|bump|should|must|let's|won't|don't|decid|prefer|use\b)|, not "
)
_ALIKE_WORDS = 0.2
_FEW_BAR = (0.3, 0.45)
"""Enough for one that stands out, decides anything at all, and is worded much like the earlier one."""


class Ranked(NamedTuple):
    """`coverage` is the share of the query that its best `piece` has, each word weighed by its rarity."""

    id: int
    score: float
    coverage: float
    piece: Piece


class Query:
    """A query in double quotes must match as a phrase."""

    def __init__(self, text: str) -> None:
        self.text = text = text.strip()
        sequence, aliases = words(text)
        self.words = list(dict.fromkeys(sequence + aliases))[:_MOST_TERMS]
        self.pairs = list(dict.fromkeys(map(" ".join, pairwise(sequence[:_MOST_TERMS]))))
        is_quoted = len(text) > 2 and text[0] == text[-1] == '"' and text.count('"') == 2
        self.phrase = " ".join(sequence[:_MOST_TERMS]) if is_quoted else ""
        self._starts = {word: start_of(word) for word in self.words}
        self.rarities = dict.fromkeys(self.words, 1.0)

    def coverage(self, terms: Collection[str]) -> float:
        return sum(rarity for word, rarity in self.rarities.items() if word in terms) / (
            sum(self.rarities.values()) or 1
        )

    def rough_coverage(self, text: str) -> float:
        """Going by which words' stems are spelt in the text, which is far quicker than reading its words."""
        lowered = text.casefold()
        return self.coverage([word for word, start in self._starts.items() if start in lowered])


def start_of(stem: str) -> str:
    """What every word with this stem starts with. A stem's last `i` may stand for a `y`."""
    return stem.removesuffix("i") or stem


def ranked(
    index: ConversationIndex,
    query: Query,
    among: Collection[int],
    period: Period,
    limit: int,
    meanings: Mapping[int, tuple[float, Piece]],
) -> list[Ranked]:
    """Best first. `meanings` gives the conversations that are near in meaning, how near, and where."""
    scored = index.whole_scores([query.phrase] if query.phrase else query.words + query.pairs)
    wholes = {id: score for id, score in scored.items() if id in among}
    candidates = heapq.nlargest(max(_LEAST_CANDIDATES, 2 * limit), wholes, key=wholes.__getitem__)
    rarities, scores = index.piece_scores([query.phrase] if query.phrase else query.words, candidates)
    query.rarities.update({} if query.phrase else rarities)
    chosen = {id: _best_piece(index, scores[id], period) for id in candidates}
    best = {id: piece for id, piece in chosen.items() if piece}
    most_whole, most_piece = max(wholes.values(), default=1), max((score for score, _ in best.values()), default=1)
    totals = {id: ((wholes[id] / most_whole + score / most_piece) / 2, piece) for id, (score, piece) in best.items()}
    if meanings and not query.phrase:
        totals = _with_meaning(totals, meanings)
    results = [Ranked(id, score, query.coverage(piece.terms), piece) for id, (score, piece) in totals.items()]
    return sorted(results, key=lambda each: (each.score, each.piece.at), reverse=True)


def _best_piece(index: ConversationIndex, scores: Mapping[int, float], period: Period) -> tuple[float, Piece] | None:
    pieces = ((scores[id], index.piece(id)) for id in sorted(scores, key=lambda id: (scores[id], id), reverse=True))
    return next(((score, piece) for score, piece in pieces if period.holds(piece.at)), None)


def _with_meaning(
    totals: Mapping[int, tuple[float, Piece]], meanings: Mapping[int, tuple[float, Piece]]
) -> dict[int, tuple[float, Piece]]:
    nearest = max(nearness for nearness, _ in meanings.values())
    mixed = {id: (_MEANING_SHARE * nearness / nearest, piece) for id, (nearness, piece) in meanings.items()}
    for id, (score, piece) in totals.items():
        mixed[id] = (1 - _MEANING_SHARE) * score + mixed.get(id, (0, piece))[0], piece
    return mixed


def later_first(results: Sequence[Ranked], said_in: Callable[[Ranked], str]) -> list[Ranked]:
    """Move a conversation ahead of an earlier one on the same subject, which it may have overruled.

    The more plainly it speaks of a change (`said_in` gives what was said), the less well it need match.
    """
    ordered: list[Ranked] = []
    for later in results[:_COMPARED]:
        earlier = [(at, each) for at, each in enumerate(ordered) if _is_followed_by(each, later)]
        said = said_in(later).lower() if earlier else ""
        bar = next(bar for wording, bar in _BARS if not wording or (said and re.search(wording, said)))
        stands_out = sum(each.score >= _NEAR * later.score for each in results) <= _FEW
        decides = stands_out and said and (re.search(_CHANGING, said) or re.search(_DECIDING, said))
        overruled = (
            at
            for at, each in earlier
            if _reaches(later, bar, each) or (decides and _is_alike(each, later) and _reaches(later, _FEW_BAR, each))
        )
        ordered.insert(next(overruled, len(ordered)), later)
    return [*ordered, *results[_COMPARED:]]


def _reaches(later: Ranked, bar: tuple[float, float], earlier: Ranked) -> bool:
    return later.score >= bar[0] * earlier.score and later.coverage >= bar[1] * earlier.coverage


def _is_followed_by(earlier: Ranked, later: Ranked) -> bool:
    """Two are on one subject if they match the query about as well, or share some of their words."""
    is_related = _share_words(earlier, later, _SHARED_WORDS) or later.score >= _CLOSE_SCORE * earlier.score
    return later.piece.at > earlier.piece.at and is_related


def _is_alike(earlier: Ranked, later: Ranked) -> bool:
    return len(earlier.piece.terms & later.piece.terms) > 1 and _share_words(earlier, later, _ALIKE_WORDS)


def _share_words(earlier: Ranked, later: Ranked, share: float) -> bool:
    first, second = earlier.piece.terms, later.piece.terms
    return len(first & second) >= share * min(len(first), len(second))
