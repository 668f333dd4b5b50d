"""The queries behind a briefing and the news that follows it. Both draw on the ambient memories."""

from __future__ import annotations

import json

from memjog.index.cards import KNOWLEDGE
from memjog.memory.text import fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterator

    from memjog.index.cards import Card
    from memjog.index.catalog import Catalog
    from memjog.store.scope import Scope

_CARDS_AT_ONCE = 50


class Group:
    """The ambient memories of one scope that are alike in their tier, in being `listed` and in their category.

    `rank` is as for a `Card`.
    """

    __slots__ = ("category", "count", "folder", "listed", "rank", "tier")

    def __init__(self, folder: int, tier: int, listed: bool, category: str, count: int, rank: int) -> None:
        self.rank = rank
        self.folder, self.tier, self.listed, self.category, self.count = folder, tier, listed, category, count


def groups(catalog: Catalog) -> list[Group]:
    """Those with the newest memories first."""
    sql = (
        "SELECT folder, tier, listed, category, count(*) FROM memories"
        f" WHERE folder IN ({catalog.within}) AND {_is_ambient(catalog)}"
        " GROUP BY folder, ambient, tier, listed, category ORDER BY max(recency) DESC, min(revision)"
    )
    return [
        Group(folder, tier, listed, category, count, catalog.places[folder][1])
        for folder, tier, listed, category, count in catalog.db.execute(sql)
    ]


def members(catalog: Catalog, group: Group) -> Iterator[Card]:
    """Newest first, and of equals in an order that has nothing to do with their names."""
    where = (
        f"folder = ? AND {_is_ambient(catalog)} AND tier = ? AND listed = ? AND category = ?"
        " ORDER BY recency DESC, revision LIMIT ? OFFSET ?"
    )
    for start in range(0, group.count, _CARDS_AT_ONCE):
        yield from catalog.select(where, group.folder, group.tier, group.listed, group.category, _CARDS_AT_ONCE, start)


def conditional(catalog: Catalog) -> list[Card]:
    """The memories that have a gate, an expiry, a successor or a passage that they restate."""
    has_condition = "gate IS NOT NULL OR expires IS NOT NULL OR superseded != '' OR restates != ''"
    return catalog.select(f"folder IN ({catalog.within}) AND ({has_condition})")


def originals(catalog: Catalog) -> Iterator[tuple[int, str]]:
    """The id of each ambient memory that is an imported copy, with the file that it came from."""
    where = f"folder IN ({catalog.within}) AND original IS NOT NULL AND {_is_ambient(catalog)}"
    return catalog.db.execute(f"SELECT id, original FROM memories WHERE {where}")


def namesakes(catalog: Catalog) -> list[Card]:
    """The memories whose name another scope has too."""
    found: dict[int, Card] = {}
    # The widest scope is usually much the largest, and this way it is never walked.
    for folder in list(catalog.places)[:-1]:
        others = ", ".join(str(other) for other in catalog.places if other != folder)
        shared = (
            "SELECT own.key FROM memories AS own CROSS JOIN memories AS other ON other.key = own.key"
            f" WHERE own.folder = {folder} AND other.folder IN ({others})"
        )
        found |= {card.id: card for card in catalog.select(f"folder IN ({catalog.within}) AND key IN ({shared})")}
    return list(found.values())


def watched(catalog: Catalog) -> list[Card]:
    """The ambient memories whose changes are news to a running agent: the personal and the linked."""
    return catalog.select(_watched(catalog))


def watched_editions(catalog: Catalog) -> set[str]:
    return {edition for (edition,) in catalog.db.execute(f"SELECT edition FROM memories WHERE {_watched(catalog)}")}


def editions(catalog: Catalog, keep: Callable[[Scope], object]) -> set[str]:
    """Of every memory in the scopes that are kept."""
    sql = f"SELECT edition FROM memories WHERE folder IN ({catalog.folders(keep)})"
    return {edition for (edition,) in catalog.db.execute(sql)}


def with_editions(catalog: Catalog, wanted: Collection[str]) -> list[Card]:
    return catalog.select(f"folder IN ({catalog.within}) AND edition IN ({', '.join('?' * len(wanted))})", *wanted)


def with_names(catalog: Catalog, names: Collection[str]) -> list[Card]:
    where = f"folder IN ({catalog.within}) AND key IN (SELECT value FROM json_each(?))"
    return catalog.select(where, json.dumps([fold(name) for name in names]))


def committed_revisions(catalog: Catalog) -> dict[int, str]:
    """The revision of each memory that lies in the repository, by its id."""
    folders = catalog.folders(lambda scope: scope.repository)
    return dict(catalog.db.execute(f"SELECT id, revision FROM memories WHERE folder IN ({folders})"))


def _watched(catalog: Catalog) -> str:
    among = f"SELECT id FROM memories WHERE {_is_ambient(catalog)} AND folder IN"
    personal, linked = f"({catalog.within}) AND tier < {KNOWLEDGE}", f"({catalog.folders(lambda scope: scope.source)})"
    return f"id IN ({among} {personal} UNION ALL {among} {linked})"


def _is_ambient(catalog: Catalog) -> str:
    return "ambient = 1" if catalog.workspace.settings.ambient else "ambient = 1 AND always_ambient"
