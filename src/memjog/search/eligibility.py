"""Which of a catalog's memories are in force. Search ranks the others lower, and delivery leaves them out."""

from __future__ import annotations

from memjog.store.audience import Audience

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from memjog.index.cards import Card
    from memjog.index.catalog import Catalog
    from memjog.memory.record import Memory


class Eligibility(Audience):
    def __init__(self, catalog: Catalog, host: str | None = None, depth: int = 0) -> None:
        super().__init__(catalog.workspace, host, depth)
        self.catalog = catalog

    def shadow_of(self, card: Card) -> Card | None:
        """The memory of the same name, in a narrower scope, that is delivered in its place."""
        if card.scope.on_trial:  # it is last in the order so as to shadow nothing, and not so as to be shadowed
            return None
        rivals = self.catalog.named(card.name) if card.rank and card.listed else []
        narrower = (rival for rival in rivals if rival.rank < card.rank and not self.unfit(rival))
        return min(narrower, key=lambda rival: rival.rank, default=None)

    def withheld(self, card: Card) -> str:
        """Why it must not be delivered here; empty if it may be."""
        if reason := self.unfit(card):
            return reason
        shadow = self.shadow_of(card)
        return f"it is shadowed by the one in {shadow.scope.name}" if shadow else ""

    def memories(self, cards: Iterable[Card]) -> list[Memory]:
        """As `Catalog.memories`, with those marked that are shadowed or have lost their passage."""
        return [self._marked(card, memory) for card in cards for memory in self.catalog.memories([card])]

    def _marked(self, card: Card, memory: Memory) -> Memory:
        from dataclasses import replace

        shadowed, passage_gone = bool(self.shadow_of(card)), self.has_lost_its_passage(card)
        return replace(memory, shadowed=shadowed, passage_gone=passage_gone) if shadowed or passage_gone else memory
