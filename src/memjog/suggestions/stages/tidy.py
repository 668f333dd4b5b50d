"""The stage that finds memories which repeat or contradict each other."""

from __future__ import annotations

import time
from collections.abc import Container, Iterator, Sequence

from memjog.index.cards import Card
from memjog.index.catalog import Catalog
from memjog.memory.text import one_line, shorten
from memjog.search.nearest import nearest
from memjog.suggestions import candidates
from memjog.suggestions.stages.stage import Material, Portion, key_for

AIM = "point out overlapping memories"
STEPS = """\
Below is a line for each memory, with the day of its last change. Those that are near in wording stand together. Look \
for two that say one thing, and for one that a later one reverses. Most are neither. Where a line is not enough to \
tell, read both with read_memory.
- To keep one as it is, call save_memory with its `name` and `scope`, and `replaces`: the other's name.
- To merge two, make the same call with the merged text as `content`.
The one that is replaced loses its rules, so give those to the one that stays if they still hold."""

_AT_ONCE = 200
"""How many memories are grouped in one go. Each costs a search."""
_LINE_LENGTH = 240


def portions(material: Material) -> Iterator[Portion]:
    catalog = material.catalog
    cards = {card.id: card for card in candidates.unchanged_cards(catalog) if not card.restates}
    if len(cards) < 2:
        return
    keys = {card.id: key_for("tidy", card.scope.name, card.name, card.preview, card.length) for card in cards.values()}
    due = [card for card in cards.values() if keys[card.id] not in material.had]
    number = 0
    for start in range(0, len(due), _AT_ONCE):
        some = due[start : start + _AT_ONCE]
        paired = {card.id for card in some}
        groups = _groups(catalog, some, cards)
        for group in sorted(groups, key=lambda group: len(group) == 1):
            number += 1
            heading = f"Group {number}" if len(group) > 1 else "Near no other"
            for card in group:
                yield Portion(keys[card.id] if card.id in paired else "", heading, _line(card))


def _groups(catalog: Catalog, some: Sequence[Card], every: dict[int, Card]) -> list[list[Card]]:
    """Each of these memories in one group with its nearest, which may be one that has been given before.

    Two that are each other's nearest are the likeliest to say one thing, so no third comes between them.
    """
    nearest_to = {card.id: _nearest_id(catalog, card, every) for card in some}
    in_pairs = {id for id, other in nearest_to.items() if nearest_to.get(other) == id}
    group_of: dict[int, list[int]] = {}
    for id in sorted(nearest_to, key=lambda id: id not in in_pairs):
        other = nearest_to[id]
        own, joined = group_of.setdefault(id, [id]), group_of.setdefault(other, [other])
        if own is not joined:
            place = joined.index(other) + 1
            if other in in_pairs and nearest_to[other] in joined[place:]:
                place += 1
            joined[place:place] = own
            group_of.update(dict.fromkeys(own, joined))
    distinct = {group[0]: group for group in group_of.values()}
    return [[every[id] for id in group] for group in distinct.values()]


def _nearest_id(catalog: Catalog, card: Card, among: Container[int]) -> int:
    """Its own, if it shares no word with any other."""
    near = nearest(catalog, f"{card.preview}\n{catalog.body(card)}")
    return next((each.id for each in near if each.id != card.id and each.id in among), card.id)


def _line(card: Card) -> str:
    day = time.strftime("%Y-%m-%d", time.localtime(card.updated))
    return one_line(f"- {card.name} ({card.scope.name}, {day}): {shorten(card.preview, _LINE_LENGTH)}")
