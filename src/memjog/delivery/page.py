"""Fitting memories into one part of a briefing."""

from __future__ import annotations

from memjog.delivery.entries import LONGEST_LINE, entry_text
from memjog.delivery.picks import Pick
from memjog.runs import frame
from memjog.runs.frame import CONTENT, PREVIEW

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    from memjog.delivery.recipient import Recipient
    from memjog.index.cards import Card

PER_CHARACTER, PER_BYTE = 9, 8
"""The units of room. A budget caps both characters and bytes, at nine bytes for eight characters."""
_MOST_MISFITS = 3


def cost(*lines: str) -> int:
    """The room that these lines take."""
    return sum(max((len(line) + 1) * PER_CHARACTER, frame.size(line) * PER_BYTE) for line in lines)


class PlacedPick(Pick):
    """A memory as the briefing gives it. `part` is `start` or `task`."""

    def __init__(self, card: Card, rung: int, text: str, part: str) -> None:
        super().__init__(card, rung, "briefing")
        self.text, self.part = text, part


class Page:
    """`room` is what is still free. The memories whose ids are `elsewhere` get no line here."""

    def __init__(self, recipient: Recipient, part: str, room: int, elsewhere: Collection[int] = ()) -> None:
        self._recipient, self._part, self._elsewhere = recipient, part, elsewhere
        self.room = room
        self.entries: dict[int, PlacedPick] = {}

    def copy(self) -> Page:
        page = Page(self._recipient, self._part, self.room, self._elsewhere)
        page.entries = dict(self.entries)
        return page

    def room_for(self, cards: Iterable[Card]) -> int:
        """About what their lines would take. It counts only until that is more than there is."""
        total = 0
        for card in filter(self._is_new, cards):
            total += _rough_cost(card)
            if total > self.room:
                break
        return total

    def add_lines(self, cards: Iterable[Card]) -> bool:
        """In this order, for as long as they fit. Returns whether all did."""
        chosen: dict[int, Card] = {}
        room, misfits = self.room, 0
        for card in filter(self._is_new, cards):
            if card.id in chosen:
                continue
            if _rough_cost(card) <= room:
                chosen[card.id] = card
                room -= _rough_cost(card)
                continue
            misfits += 1
            if misfits == _MOST_MISFITS:
                break
        return self.add([Pick(card, PREVIEW, "briefing") for card in chosen.values()]) and not misfits

    def add(self, picks: Collection[Pick]) -> bool:
        """Each as a line, or as its name if it asks for no more. Returns whether all did fit."""
        self._recipient.staleness.look(pick.card for pick in picks)
        placed = [self._put(pick.card, min(pick.rung, PREVIEW), cut=True) for pick in picks]
        return all(placed)

    def lengthen(self) -> None:
        """Give the whole of each line that was cut, if it fits."""
        for entry in list(self.entries.values()):
            if entry.rung == PREVIEW and len(entry.card.preview) > LONGEST_LINE:
                self._put(entry.card, PREVIEW)

    def expand(self, cards: Iterable[Card]) -> None:
        """Give the full text of each of these that has a line here, in this order, if it fits."""
        for card in cards:
            entry = self.entries.get(card.id)
            # No text takes less than half of its length, which spares reading one that cannot fit.
            if entry and entry.rung < CONTENT and card.length * PER_CHARACTER // 2 <= self.room + cost(entry.text):
                self._put(card, CONTENT)

    def _is_new(self, card: Card) -> bool:
        return card.id not in self.entries and card.id not in self._elsewhere

    def _put(self, card: Card, rung: int, *, cut: bool = False) -> bool:
        text = entry_text(self._recipient, card, rung, cut=cut)
        former = self.entries.get(card.id)
        room = self.room + (cost(former.text) if former else 0) - cost(text)
        if room >= 0:
            self.entries[card.id], self.room = PlacedPick(card, rung, text, self._part), room
        return room >= 0


def _rough_cost(card: Card) -> int:
    """Without any mark that the line may get."""
    return cost(f"- {card.name}: {card.preview[:LONGEST_LINE]}")
