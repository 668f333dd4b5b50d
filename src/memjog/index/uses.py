"""How often agents have read each memory, or the person has said it again. The counts only break ties in a briefing."""

from __future__ import annotations

from memjog.store import sqlite
from memjog.store.cache_files import is_hindrance

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from memjog.index.cards import Card
    from memjog.index.catalog import Catalog


def note(catalog: Catalog, cards: Iterable[Card]) -> None:
    """Counts go by name, and so outlast an edit."""
    if catalog.workspace.is_read_only:
        return
    sql = "INSERT INTO uses VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1"
    try:
        catalog.db.executemany(sql, [(card.folder, card.key) for card in cards])
    except sqlite.OperationalError as error:
        if not is_hindrance(error):
            raise


def highest(catalog: Catalog, most: int) -> dict[int, int]:
    """The counts of the memories that are used most, by their ids."""
    sql = (
        "SELECT id, count FROM uses CROSS JOIN memories USING (folder, key)"
        f" WHERE uses.folder IN ({catalog.within}) ORDER BY count DESC LIMIT ?"
    )
    return dict(catalog.db.execute(sql, (most,)))
