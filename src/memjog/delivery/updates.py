"""What a running context must hear of between briefings: changed preferences, and news from linked sources."""

from __future__ import annotations

from memjog.delivery.offers import Offer
from memjog.delivery.shortlist import usual_rung
from memjog.search.cards import KNOWLEDGE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.delivery.receipts import Context
    from memjog.search.catalog import Catalog


def since_last_look(catalog: Catalog, context: Context) -> list[Offer]:
    """The watched memories whose text this context has not met. The first look only takes note."""
    linked = catalog.folders(lambda scope: scope.source)
    personal = f"SELECT id FROM memories WHERE folder IN ({catalog.within}) AND ambient = 1 AND tier < {KNOWLEDGE}"
    watched = f"id IN ({personal} UNION ALL SELECT id FROM memories WHERE folder IN ({linked}) AND ambient = 1)"
    now = {revision for (revision,) in catalog.db.execute(f"SELECT revision FROM memories WHERE {watched}")}
    state = context.state("watched")
    new = now - set(state["revisions"].split()) if state else set()
    state["revisions"] = " ".join(sorted(now))
    cards = [card for card in catalog.cards(watched) if card.revision in new] if new else []
    cards.sort(key=lambda card: (card.tier, -card.moment, card.name))
    return [Offer(card, usual_rung(card), "update", "it was saved or changed meanwhile") for card in cards]


def forget_committed(catalog: Catalog, context: Context) -> None:
    """Make the next look take the repository's memories as new."""
    sql = f"SELECT revision FROM memories WHERE folder IN ({catalog.folders(lambda scope: scope.repository)})"
    state = context.state("watched")
    met = set(state.get("revisions", "").split()) - {revision for (revision,) in catalog.db.execute(sql)}
    state["revisions"] = " ".join(sorted(met))
