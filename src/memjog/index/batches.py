"""Going through every memory of a catalog without holding them all."""

from __future__ import annotations

from array import array
from collections.abc import Iterator

from memjog.index.cards import Card
from memjog.index.catalog import Catalog


def oldest_first(catalog: Catalog, size: int) -> Iterator[list[Card]]:
    """The cards, `size` at a time."""
    rows = catalog.db.execute(f"SELECT id FROM memories WHERE folder IN ({catalog.within}) ORDER BY updated, name")
    ids = array("q", (id for (id,) in rows))
    for start in range(0, len(ids), size):
        yield catalog.cards_by_id(ids[start : start + size])
