"""What the model is shown of memory, so that it revises in place of repeating."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, zip_longest

from memjog.approvals import proposals
from memjog.errors import MemjogError
from memjog.extraction.prompt import WHOLE_CHARACTERS
from memjog.index.catalog import Catalog
from memjog.memory.parsing import parse
from memjog.memory.record import Memory
from memjog.search import finder
from memjog.search.filters import Filters
from memjog.store.workspace import Workspace

_MOST_MEMORIES = 12
_MOST_CHARACTERS = 4_000
_MOST_SEARCHES = 40


def memories(catalog: Catalog, said: Sequence[str]) -> list[Memory]:
    """The best match for each of the person's turns, then each one's second best, and so on."""
    queries = sorted(dict.fromkeys(said), key=len, reverse=True)[:_MOST_SEARCHES]
    everything = Filters()
    hits = [finder.search(catalog, text[:2_000], everything, limit=5, grep=False, explain=False) for text in queries]
    chosen: dict[str, Memory] = {}
    room = _MOST_CHARACTERS
    for hit in filter(None, chain.from_iterable(zip_longest(*hits))):
        size = min(len(hit.body), WHOLE_CHARACTERS)
        if hit.trusted and not (hit.shadowed or hit.superseded_by or hit.name in chosen) and size <= room:
            chosen[hit.name], room = hit, room - size
    return list(chosen.values())[:_MOST_MEMORIES]


def waiting(workspace: Workspace) -> list[Memory]:
    """The memories that are proposed here, newest first."""
    found = []
    for kept in proposals.waiting(workspace):
        with suppress(MemjogError):
            found += [(kept.at, parse(file.data, file.name)) for file in kept.files if file.data]
    return [memory for _, memory in sorted(found, key=lambda pair: pair[0], reverse=True)]
