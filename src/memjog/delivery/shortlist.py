"""The memories with a claim to the briefing, in the order of their claims.

A briefing has lines for a few hundred at most, so the index sorts and counts, and cards are read as they are needed.
"""

from __future__ import annotations

import math
from collections import Counter
from itertools import chain, islice

from memjog.delivery import cue_matches, relevance, surfaces
from memjog.delivery.entries import LONGEST_LINE
from memjog.index import ambient, uses
from memjog.index.cards import KNOWLEDGE, PERSON, PINNED, PREFERENCE
from memjog.runs.frame import CONTENT, PREVIEW

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from memjog.delivery.recipient import Recipient
    from memjog.delivery.task import Task
    from memjog.index.ambient import Group
    from memjog.index.cards import Card

_SHORT_PREFERENCE, _SHORT_NOTES = 400, 6_000
"""Up to so many characters, these are given in full where there is room."""
_MOST_WEIGHED, _MOST_HELPED = 300, 15
_USUAL_LINE = 150
"""Characters. A longer line must be worth more, in proportion."""
# What else speaks for a memory, each as a share of the best score that any has for the task.
_FOR_A_MATCH, _FOR_A_PREFERENCE, _FOR_A_USE, _MOST_FOR_USES = 0.5, 0.1, 0.1, 0.4


def usual_rung(card: Card) -> int:
    """How much of it is given where there is room."""
    if not card.listed:
        return CONTENT if card.length <= _SHORT_NOTES else PREVIEW
    is_short_preference = card.tier != KNOWLEDGE and card.length <= _SHORT_PREFERENCE
    return CONTENT if card.tier == PINNED or is_short_preference else PREVIEW


class Shortlist:
    """The ambient memories that a recipient may be given, and those that a surface asks for as a context opens.

    `loaded` are the memories whose lines the host has given by itself, and `excluded` has these and all others that
    must not be given.
    """

    def __init__(self, recipient: Recipient) -> None:
        self._recipient, self._catalog = recipient, recipient.catalog
        self._groups = ambient.groups(self._catalog)
        self.loaded = _loaded(recipient)
        self.excluded = {card.id: card for card in [*self.loaded, *_withheld(recipient)] if recipient.is_ambient(card)}
        events = ("boot", "workspace-open") if self._catalog.workspace.project else ("boot",)
        picks = surfaces.highest([pick for on in events for pick in surfaces.opening(recipient, on)])
        self.asked = [
            pick
            for pick in picks
            if not (recipient.withheld(pick.card) or recipient.has_already(pick.card, in_full=True))
        ]

    def admits(self, card: Card) -> bool:
        return self._recipient.is_ambient(card) and card.id not in self.excluded

    def left_out(self, given: Iterable[Card]) -> Counter[str]:
        """How many memories each category has besides those."""
        counts: Counter[str] = Counter()
        for group in self._groups:
            counts[group.category] += group.count
        counts.subtract(card.category for card in self.excluded.values())
        counts.update(pick.card.category for pick in self.asked if not self.admits(pick.card))
        asked = {pick.card.id for pick in self.asked}
        counts.subtract(card.category for card in given if self.admits(card) or card.id in asked)
        return +counts

    def pinned(self) -> Iterator[Card]:
        return self._in_turn(lambda group: group.tier == PINNED)

    def standing(self) -> Iterator[Card]:
        """What holds for every task: the notes in a MEMORY.md, who the person is, and what they prefer."""
        return chain(
            self._in_turn(lambda group: not group.listed),
            _alternating([self._in_turn(lambda g: g.tier == PERSON), self._in_turn(lambda g: g.tier == PREFERENCE)]),
        )

    def knowledge(self, rank: int | None = None) -> Iterator[Card]:
        """Of every scope, or of the one with this rank."""
        return self._in_turn(lambda group: group.tier == KNOWLEDGE and group.listed and rank in (None, group.rank))

    def for_task(self, task: Task) -> Iterator[Card]:
        """Those that are worth most for the room that they take, and then all in their usual order, with repeats."""
        scores = dict(task.relevance.scores)
        for id, lead in chain(task.meaning.items(), self._outnumbered(task)):
            scores[id] = scores.get(id, 0) + lead
        best = max(scores.values(), default=1)
        for id in set[int]().union(*task.matches.values()):
            scores[id] = scores.get(id, 0) + best * _FOR_A_MATCH
        for id, count in uses.highest(self._catalog, _MOST_WEIGHED).items():
            scores[id] = scores.get(id, 0) + best * min(_FOR_A_USE * math.log2(1 + count), _MOST_FOR_USES)

        def claim(card: Card) -> tuple[float, float, str]:
            score = scores[card.id] + (0 if card.tier == KNOWLEDGE else best * _FOR_A_PREFERENCE)
            length = len(card.name) + min(len(card.preview), LONGEST_LINE)
            return -score / max(length, _USUAL_LINE), -card.recency, card.revision

        weighed = self._catalog.cards_by_id(relevance.leading(scores, _MOST_WEIGHED))
        yield from sorted(filter(self.admits, weighed), key=claim)
        yield from _alternating([self.knowledge(), chain(self.pinned(), self.standing())])

    def _outnumbered(self, task: Task) -> Iterator[tuple[int, float]]:
        """A lead for the first memories of each smaller scope, of half a word that they alone share with the task.

        The largest has enough chance matches of common words to fill any briefing.
        """
        sizes: Counter[int] = Counter()
        for group in self._groups:
            sizes[group.rank] += group.count
        for rank, size in sizes.most_common()[1:]:
            lead = task.relevance.worth(size) / 2
            yield from ((card.id, lead) for card in islice(self.knowledge(rank), _MOST_HELPED))

    def _in_turn(self, keep: Callable[[Group], bool]) -> Iterator[Card]:
        """Scopes take turns, and within each its categories, so that a full one cannot crowd out the others."""
        by_scope: list[list[Iterator[Card]]] = [[] for _ in self._catalog.scopes]
        for group in filter(keep, self._groups):
            by_scope[group.rank].append(filter(self.admits, ambient.members(self._catalog, group)))
        return _alternating([_alternating(categories) for categories in by_scope])


def evidence(task: Task, card: Card) -> str:
    """Why the memory was chosen for the task."""
    reasons = cue_matches.reasons(task.matches, card.id)
    if shared := task.relevance.shared_words(card, f"{card.name} {card.preview}"):
        reasons.append(f"it shares {shared} with the task")
    if card.id in task.meaning:
        reasons.append("it is close to the prompt in meaning")
    return " and ".join(reasons) or "there was room"


def _alternating(queues: list[Iterator[Card]]) -> Iterator[Card]:
    """One from each in turn, until all have run out."""
    while queues:
        going_on = []
        for queue in queues:
            if card := next(queue, None):
                going_on.append(queue)
                yield card
        queues = going_on


def _loaded(recipient: Recipient) -> list[Card]:
    catalog = recipient.catalog
    # A host gives a subagent its own role's store, but not the one that it gave the parent.
    names = {
        scope.key: scope.loaded_by(recipient.host)
        for scope in catalog.scopes
        if not recipient.depth or catalog.workspace.owns(scope)
    }
    linked = catalog.cards_in(lambda scope: names.get(scope.key))
    return [*(card for card in linked if card.name in names[card.scope.key]), *recipient.preloaded.cards()]


def _withheld(recipient: Recipient) -> list[Card]:
    catalog = recipient.catalog
    trusted = catalog.workspace.trust.granted
    doubtful = catalog.cards_in(lambda scope: scope.repository and not trusted) + ambient.conditional(catalog)
    return [*filter(recipient.unfit, doubtful), *filter(recipient.shadow_of, ambient.namesakes(catalog))]
