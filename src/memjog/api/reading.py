"""One memory, as its reader gets it."""

from __future__ import annotations

from dataclasses import replace

from memjog.citations.staleness import warnings
from memjog.errors import NotFoundError
from memjog.index import uses
from memjog.index.cards import Card
from memjog.index.catalog import Catalog
from memjog.memory.cues import SUGGEST_PAGE
from memjog.memory.record import Memory
from memjog.search import lookup
from memjog.search.eligibility import Eligibility
from memjog.store.inbox import InboxMarks


def named(catalog: Catalog, name: str) -> Memory:
    """The memory of that name, or the page of `/memjog suggest`, which is made afresh for each reader."""
    if name == SUGGEST_PAGE:
        from memjog.suggestions import paging

        return paging.as_memory(paging.next_page(catalog))
    card = lookup.find(catalog, name)
    if catalog.workspace.caller.role == "agent":
        uses.note(catalog, [card])
    return whole(catalog, card)


def whole(catalog: Catalog, card: Card) -> Memory:
    """The card's record and its warnings, also if another process has just indexed a newer version."""
    memories = Eligibility(catalog).memories
    mark = InboxMarks(catalog.workspace).of(card.scope, card.name)
    for found in memories([card]) or memories(lookup.candidates(catalog, card.name, card.scope.name)):
        marks = [f"{mark[0].upper()}{mark[1:]}."] if mark else []
        return replace(found, warnings=(*found.warnings, *marks, *warnings(catalog, card)))
    raise NotFoundError(f"{card.name} was removed just now.")
