"""Reading everything afresh."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from memjog.search import indexing
from memjog.search.catalog import Catalog

Progress = Callable[[str, int, int], None]
"""Told what is being done, how much of it is done, and how much there is."""


@dataclass(frozen=True)
class Reloaded:
    memories: int
    problems: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def reload(catalog: Catalog, progress: Progress | None) -> Reloaded:
    indexing.drop_missing(catalog.db)
    count = sum(card.listed for card in catalog.refresh().cards())
    return Reloaded(count, tuple(f"{path}: {problem}" for _, path, problem in catalog.problems()))
