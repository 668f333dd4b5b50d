"""Jogs: previews of ambient memories that look relevant, with no surface asking for them."""

from __future__ import annotations

from memjog.delivery.frame import PREVIEW
from memjog.delivery.offers import Offer
from memjog.search import keywords

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from memjog.delivery.calls import Call
    from memjog.search.cards import Card
    from memjog.search.catalog import Catalog

MOST_PER_TURN = 3


def offers(catalog: Catalog, call: Call, state: dict[str, Any], is_due: Callable[[Card], bool]) -> list[Offer]:
    """The jogs for a prompt or a finished tool call.

    `state` is kept for the context from one event to the next. `is_due` says whether a memory is
    ambient, may be delivered here, and has not been yet.
    """
    if call.event.kind != "prompt":
        return []
    ranked = [id for id, score in keywords.rank(catalog, call.event.prompt) if score > 10]
    cards = [card for card in catalog.cards_by_id(ranked) if is_due(card)]
    return [Offer(card, PREVIEW, "jog", "it shares words with the prompt") for card in cards[:MOST_PER_TURN]]
