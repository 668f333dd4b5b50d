"""The part of the index that belongs to some scopes, as the queries in this package see it."""

from __future__ import annotations

from memjog.index.cards import COLUMNS, Card

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from memjog.store import sqlite
    from memjog.store.cache_files import CacheFile
    from memjog.store.scope import Scope


class IndexView:
    """Nothing outside this package uses these members: there, a query has a name."""

    def __init__(self, index: CacheFile) -> None:
        self._index = index
        self.places: dict[int, tuple[Scope, int]] = {}
        """Each scope and its rank, by its number in the index."""

    @property
    def db(self) -> sqlite.Connection:
        return self._index.db

    @property
    def within(self) -> str:
        """The scopes' numbers, for `folder IN (...)`."""
        return ", ".join(map(str, self.places))

    def folders(self, keep: Callable[[Scope], object]) -> str:
        """Like `within`, for some of the scopes."""
        return ", ".join(str(folder) for folder, (scope, _) in self.places.items() if keep(scope))

    def select(self, where: str, *parameters: object) -> list[Card]:
        """The condition must keep to the scopes."""
        places = self.places
        rows = self.db.execute(f"SELECT {COLUMNS} FROM memories WHERE {where}", parameters)
        return [Card(row, *places[row[1]]) for row in rows]
