"""What an import does, or would do, with each memory."""

from __future__ import annotations

import pickle
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from itertools import chain, islice
from typing import Any, Literal

from memjog.memory.record import Surface

Action = Literal["create", "update", "unchanged", "duplicate", "conflict", "gone", "skipped", "failed"]
_MOST_UNPACKED, _BLOCK = 5_000, 1_000


@dataclass(frozen=True, slots=True)
class PlanItem:
    """A memory of the file `source`, or with no `name` the file as a whole. `reason` explains the action.

    A memory that is `gone` from its source is kept here. `failed` means that the source is at fault.
    """

    action: Action
    format: str
    source: str
    scope: str
    name: str = ""
    position: int | None = None
    title: str = ""
    description: str = ""
    type: str = ""
    kind: str = ""
    surfaces: tuple[Surface, ...] = ()
    redactions: int = 0
    reason: str = ""
    warnings: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    """In plain words."""

    def to_json(self) -> dict[str, Any]:
        data = {field.name: getattr(self, field.name) for field in fields(self)}
        surfaces = [surface.to_json() for surface in self.surfaces]
        return data | {"surfaces": surfaces, "warnings": list(self.warnings), "rules": list(self.rules)}


class PackedItems(Sequence[PlanItem]):
    """The items of a very large plan, compressed a block at a time: as objects they take 600 bytes each."""

    def __init__(self, items: Iterable[PlanItem]) -> None:
        self._blocks: list[bytes] = []
        self._length, rest = 0, iter(items)
        while block := list(islice(rest, _BLOCK)):
            self._blocks.append(zlib.compress(pickle.dumps(block), 1))
            self._length += len(block)
        self._block = lru_cache(maxsize=1)(lambda number: pickle.loads(zlib.decompress(self._blocks[number])))

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        positions = range(self._length)[index]
        if isinstance(positions, range):
            return tuple(map(self.__getitem__, positions))
        return self._block(positions // _BLOCK)[positions % _BLOCK]


def collected(items: Iterator[PlanItem]) -> Sequence[PlanItem]:
    """As a tuple, unless they are very many."""
    first = tuple(islice(items, _MOST_UNPACKED))
    return first if len(first) < _MOST_UNPACKED else PackedItems(chain(first, items))


@dataclass(frozen=True)
class Plan:
    """`status` is `planned` for a dry run, and `proposed` while an agent's import waits for approval."""

    status: Literal["planned", "applied", "proposed", "declined"]
    items: Sequence[PlanItem]
    proposal: str = ""

    @property
    def counts(self) -> Counter[str]:
        return Counter(item.action for item in self.items)

    @property
    def failures(self) -> list[str]:
        return [f"{item.source}: {item.reason}" for item in self.items if item.action == "failed"]

    def to_json(self) -> dict[str, Any]:
        items = [item.to_json() for item in self.items]
        return {"status": self.status, "proposal": self.proposal, "counts": dict(self.counts), "items": items}
