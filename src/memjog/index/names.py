"""The queries that find memories by what they are called, or by what they may call others."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memjog.index.cards import Card
    from memjog.index.catalog import Catalog


def with_leaf(catalog: Catalog, leaf: str) -> list[Card]:
    """Those whose name ends in this segment, which is given in its loose form."""
    return catalog.select(f"folder IN ({catalog.within}) AND leaf = ?", leaf)


def with_title(catalog: Catalog, title: str) -> list[Card]:
    """The title is given in its loose form."""
    return catalog.select(f"folder IN ({catalog.within}) AND title = ?", title)


def containing(catalog: Catalog, pieces: Sequence[str]) -> list[Card]:
    """The listed memories that have each of these folded pieces of text in their name, title or preview."""
    tests = " AND instr(key || ' ' || title || ' ' || lower(preview), ?)" * len(pieces)
    return catalog.select(f"folder IN ({catalog.within}) AND listed{tests}", *pieces)


def naming_others(catalog: Catalog) -> list[Card]:
    """Those that may name another memory: as their successor, in a surface or by a link."""
    return catalog.select(
        f"folder IN ({catalog.within}) AND (superseded != ''"
        " OR EXISTS (SELECT 1 FROM surfaces WHERE memory = id AND event = 'memory-read')"
        " OR (SELECT instr(body, '[[') OR instr(body, '.md') FROM records WHERE records.id = memories.id))"
    )
