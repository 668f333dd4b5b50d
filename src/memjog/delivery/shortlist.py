"""The memories with a claim to the briefing: the foremost as cards, and all of them as counts.

A briefing has lines for a few hundred at most, so the index does the sorting and counting.
"""

from __future__ import annotations

from itertools import zip_longest

from memjog.delivery import surfaces
from memjog.delivery.picks import Pick
from memjog.index import ambient
from memjog.index.cards import KNOWLEDGE, PERSON, PINNED, PREFERENCE
from memjog.runs.frame import CONTENT, PREVIEW

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.delivery.recipient import Recipient
    from memjog.index.cards import Card

SHORT = 400
"""A preference up to this many characters is given in full."""
_SHORT_NOTES = 6_000
_FOREMOST = 400
_SECTION = {PINNED: 0, PERSON: 1, PREFERENCE: 1, KNOWLEDGE: 2}


def usual_rung(card: Card) -> int:
    if not card.listed:
        return CONTENT if card.length <= _SHORT_NOTES else PREVIEW
    return CONTENT if card.tier == PINNED or (card.tier != KNOWLEDGE and card.length <= SHORT) else PREVIEW


class Shortlist:
    """`sections` are the pinned, the personal and the knowledge, each in the order of its claim to room.

    `counts` has the number of memories in each category, whether or not they are in a section.
    `pinned` is a memory that is to claim its room as if it had just been pinned.
    """

    def __init__(self, recipient: Recipient, pinned: Card | None = None) -> None:
        catalog = recipient.catalog
        events = ("boot", "workspace-open") if catalog.workspace.project else ("boot",)
        picks = surfaces.highest([pick for on in events for pick in surfaces.opening(recipient, on)])
        asked = {
            pick.card.id: pick
            for pick in picks
            if not (recipient.withheld(pick.card) or recipient.has_already(pick.card, in_full=True))
        }
        self.excluded = excluded = {card.id: card for card in _excluded(recipient)}
        self.counts = ambient.counts(catalog)
        for card in excluded.values():
            self.counts[card.category] -= 1
        for card in (pick.card for pick in asked.values()):
            self.counts[card.category] += card.id in excluded or not recipient.is_ambient(card)

        claims = asked | ({pinned.id: Pick(pinned, CONTENT, "briefing")} if pinned else {})
        for card in ambient.foremost(catalog, _FOREMOST + len(excluded)):
            if card.id not in excluded:
                claim = claims.setdefault(card.id, Pick(card, 0, "briefing"))
                claim.rung = max(claim.rung, usual_rung(card))
        queues: list[list[list[Pick]]] = [[[] for _ in catalog.scopes] for _ in range(3)]
        for claim in sorted(claims.values(), key=lambda c: (c.card.id not in asked, c.card.listed, *order(c))):
            queues[_SECTION[claim.card.tier]][claim.card.rank].append(claim)
        # Scopes take turns, so that a full narrow one cannot crowd out all of a wider one.
        self.sections = [[claim for turn in zip_longest(*queue) for claim in turn if claim] for queue in queues]


def order(pick: Pick) -> tuple[int, int, float, str]:
    """By tier, then narrower and newer first."""
    return pick.card.tier, pick.card.rank, -pick.card.updated, pick.card.name


def _excluded(recipient: Recipient) -> list[Card]:
    """The ambient memories that must not be delivered here, or that the host has loaded itself."""
    catalog = recipient.catalog
    trusted = catalog.workspace.trust.granted
    # A host gives a subagent its own role's store, but not the one that it gave the parent.
    given = [not recipient.depth or catalog.workspace.owns(scope) for scope in catalog.scopes]
    loaded = [scope.loaded_by(recipient.host) if given[rank] else () for rank, scope in enumerate(catalog.scopes)]
    doubtful = catalog.cards_in(lambda scope: scope.source or (scope.repository and not trusted))
    doubtful += ambient.conditional(catalog)
    rivals = ambient.namesakes(catalog)
    excluded = [card for card in doubtful if card.name in loaded[card.rank] or recipient.unfit(card)]
    excluded += [*filter(recipient.shadow_of, rivals), *recipient.preloaded.cards()]
    return list(filter(recipient.is_ambient, excluded))
