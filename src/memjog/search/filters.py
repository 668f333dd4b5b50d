"""Narrowing a listing or a search.

The library and its client pass the filters on as one value. A new one is a key and a test here; the CLI and the
HTTP routes then each declare it for their own help.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypedDict, Unpack

from memjog.errors import InvalidError
from memjog.index.cards import Card
from memjog.index.catalog import Catalog
from memjog.memory.periods import as_written, period
from memjog.memory.record import KINDS, TYPES
from memjog.search.lookup import in_category


class FilterKeys(TypedDict, total=False):
    """`since` and `until` bound a memory's last change. Each is a date, a time, or a span such as `7d`."""

    category: str | None
    type: str | None
    kind: str | None
    since: str | None
    until: str | None


def split_filters(keywords: Mapping[str, Any]) -> tuple[FilterKeys, Any]:
    """The filters among some keyword arguments, and the others."""
    filters: Any = {key: value for key, value in keywords.items() if key in FilterKeys.__annotations__}
    return filters, {key: value for key, value in keywords.items() if key not in filters}


class Filters:
    """Raises InvalidError for a value that no memory could have."""

    def __init__(self, **given: Unpack[FilterKeys]) -> None:
        self._category = given.get("category")
        self._type = _one_of("type", given.get("type"), TYPES)
        self._kind = _one_of("kind", given.get("kind"), KINDS)
        since, until = given.get("since"), given.get("until")
        self._period = period(since, until) if since or until else None

    def admits(self, catalog: Catalog, card: Card) -> bool:
        """What the caller may not see is never admitted."""
        return (
            (not self._type or card.type == self._type)
            and (not self._kind or card.kind == self._kind)
            and (not self._category or in_category(card, self._category))
            and (not self._period or self._period.holds(as_written(card.updated)))
            and catalog.is_visible(card)
        )


def _one_of(key: str, value: str | None, allowed: tuple[str, ...]) -> str | None:
    if value and value not in allowed:
        raise InvalidError(f"`{key}` is one of {', '.join(allowed)}, not `{value[:40]}`.")
    return value
