"""The briefing's room: which memories it leaves out, and what pinning one would push out."""

from __future__ import annotations

import copy
import time
from dataclasses import asdict, dataclass
from itertools import chain
from typing import Any

from memjog.delivery.recipient import Recipient
from memjog.delivery.reports import brief
from memjog.delivery.shortlist import Shortlist
from memjog.delivery.task import Task
from memjog.index.cards import PINNED, Card
from memjog.runs import frame


@dataclass(frozen=True)
class Pinning:
    """`rung` is how much of the pinned memory would be given. Others would be `dropped`, or `shortened` by a rung."""

    rung: str
    dropped: list[str]
    shortened: list[str]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def left_out(recipient: Recipient, prompt: str, most: int) -> list[Card]:
    """The first of the memories that the briefing only counts, those with the best claim first."""
    shortlist, given = Shortlist(recipient), _rungs(recipient, prompt=prompt)
    missing: dict[int, Card] = {}
    for card in chain((pick.card for pick in shortlist.asked), shortlist.for_task(Task(recipient.catalog, prompt))):
        if len(missing) == most:
            break
        if (card.scope.name, card.name) not in given:
            missing[card.id] = card
    return list(missing.values())


def pinning(recipient: Recipient, card: Card) -> Pinning:
    pinned = copy.copy(card)
    pinned.tier, pinned.updated = PINNED, time.time()
    before, after = _rungs(recipient), _rungs(recipient, pinned)
    own = (card.scope.name, card.name)
    before.pop(own, None)
    height = frame.RUNG_NAMES.index
    return Pinning(
        after.get(own, ""),
        dropped=[place[1] for place in before if place not in after],
        shortened=[place[1] for place in before if place in after and height(after[place]) < height(before[place])],
    )


def _rungs(recipient: Recipient, pinned: Card | None = None, prompt: str = "") -> dict[tuple[str, str], str]:
    entries = brief(recipient, recipient.loads, pinned=pinned, prompt=prompt).entries
    return {(entry.scope, entry.name): entry.rung for entry in entries}
