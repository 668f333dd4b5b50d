"""A memory that has been picked for delivery, and what called for it."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.index.cards import Card


class Pick:
    """`on` is a surface's event, or `jog`, `briefing` or `update`. `evidence` says what called for it."""

    def __init__(self, card: Card, rung: int, on: str, evidence: str = "") -> None:
        self.card, self.rung, self.on, self.evidence = card, rung, on, evidence


def order(pick: Pick) -> tuple[int, int, float, str]:
    """By tier, and then the narrower and the newer first. Names would favour the start of the alphabet."""
    card = pick.card
    return card.tier, card.rank, -card.updated, card.revision
