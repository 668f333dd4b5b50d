"""The briefing's room: which memories it leaves out, and what pinning one would push out."""

from __future__ import annotations

import copy
import time
from dataclasses import asdict, dataclass
from typing import Any

from memjog.delivery import surfaces
from memjog.delivery.recipient import Recipient
from memjog.delivery.reports import brief
from memjog.delivery.shortlist import Shortlist
from memjog.index.cards import PINNED, Card
from memjog.memory.record import OPENING_EVENTS
from memjog.runs import frame


@dataclass(frozen=True)
class Pinning:
    """`rung` is how much of the pinned memory would be given. Others would be `dropped`, or `shortened` by a rung."""

    rung: str
    dropped: list[str]
    shortened: list[str]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def left_out(recipient: Recipient) -> list[Card]:
    """The memories that the briefing only counts, those with the best claim first."""
    catalog, given, excluded = recipient.catalog, _rungs(recipient), Shortlist(recipient).excluded
    events = OPENING_EVENTS if catalog.workspace.project else ("boot",)
    asked = {pick.card.id for on in events for pick in surfaces.opening(recipient, on)}
    wanted = (
        card
        for card in catalog.cards()
        if card.id not in excluded
        and (recipient.is_ambient(card) or (card.id in asked and not recipient.withheld(card)))
    )
    missing = (card for card in wanted if (card.scope.name, card.name) not in given)
    return sorted(missing, key=lambda card: (card.tier, card.rank, -card.updated, card.name))


def pinning(recipient: Recipient, card: Card) -> Pinning:
    pinned = copy.copy(card)
    pinned.tier, pinned.updated = PINNED, time.time()
    before, after = _rungs(recipient), _rungs(recipient, pinned)
    before.pop(own := (card.scope.name, card.name), None)
    height = frame.RUNG_NAMES.index
    return Pinning(
        after.get(own, ""),
        dropped=[place[1] for place in before if place not in after],
        shortened=[place[1] for place in before if place in after and height(after[place]) < height(before[place])],
    )


def _rungs(recipient: Recipient, pinned: Card | None = None) -> dict[tuple[str, str], str]:
    entries = brief(recipient, recipient.loads, pinned=pinned).entries
    return {(entry.scope, entry.name): entry.rung for entry in entries}
