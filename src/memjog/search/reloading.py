"""Reading everything afresh."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from memjog.index.catalog import Catalog

Progress = Callable[[str, int, int], None]
"""Told what is being done, how much of it is done, and how much there is."""


@dataclass(frozen=True)
class Reloaded:
    memories: int
    problems: tuple[str, ...]
    model: str = ""
    """The embedding model, if `semantic` is on and it works."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def reload(catalog: Catalog, progress: Progress | None) -> Reloaded:
    """The catalog has just been refreshed."""
    catalog.drop_missing()
    count = catalog.count()
    problems = tuple(f"{path}: {problem}" for _, path, problem in catalog.problems())
    if not catalog.workspace.settings.semantic:
        return Reloaded(count, problems)
    from memjog.search import semantic

    status = semantic.prepare(catalog, partial(progress, "Embedding") if progress else None)
    if status.problem:
        return Reloaded(count, (*problems, f"{status.problem} Until then, keywords serve."))
    return Reloaded(count, problems, status.model)
