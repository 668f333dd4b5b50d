"""Narrowing a listing or a search."""

from __future__ import annotations

from dataclasses import dataclass, field

from memjog.errors import InvalidError
from memjog.index.cards import Card
from memjog.index.catalog import Catalog
from memjog.memory.periods import Period, as_written, period
from memjog.memory.record import KINDS, TYPES
from memjog.search.lookup import in_category


@dataclass(frozen=True)
class Filters:
    type: str | None = None
    kind: str | None = None
    category: str | None = None
    since: str | None = None
    until: str | None = None
    _period: Period | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        for key, value, allowed in (("type", self.type, TYPES), ("kind", self.kind, KINDS)):
            if value and value not in allowed:
                raise InvalidError(f"`{key}` is one of {', '.join(allowed)}, not `{value[:40]}`.")
        if self.since or self.until:
            object.__setattr__(self, "_period", period(self.since, self.until))

    def admits(self, catalog: Catalog, card: Card) -> bool:
        """What the caller may not see is never admitted."""
        return (
            (not self.type or card.type == self.type)
            and (not self.kind or card.kind == self.kind)
            and (not self.category or in_category(card, self.category))
            and (not self._period or self._period.holds(as_written(card.updated)))
            and catalog.is_visible(card)
        )
