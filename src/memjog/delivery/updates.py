"""What a running context must hear of between briefings: changes to preferences, reversals, and linked news."""

from __future__ import annotations

import os

from memjog.delivery.picks import Pick
from memjog.delivery.shortlist import usual_rung
from memjog.index import ambient
from memjog.memory.text import listed
from memjog.runs import frame
from memjog.runs.state import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from memjog.delivery.recipient import Recipient
    from memjog.index.cards import Card
    from memjog.index.catalog import Catalog
    from memjog.runs.state import Context

_MOST_NAMED = 10


class Watched(State):
    """The editions that the context has met, with spaces between them; None before its first look."""

    key = "watched"
    editions: str | None = None


def since_last_look(catalog: Catalog, context: Context) -> list[Pick]:
    """The watched memories whose text this context has not met. The first look only takes note."""
    now = ambient.watched_editions(catalog)
    state = context.state(Watched)
    new = now - set(state.editions.split()) if state.editions is not None else set()
    state.editions = " ".join(sorted(now))
    cards = [card for card in ambient.watched(catalog) if card.edition in new] if new else []
    return [_update(card, "it was saved or changed meanwhile") for card in cards]


def forget_committed(catalog: Catalog, context: Context) -> None:
    """Make the next look take the repository's memories as new."""
    state = context.state(Watched)
    met = set((state.editions or "").split()) - ambient.editions(catalog, lambda scope: scope.repository)
    state.editions = " ".join(sorted(met))


def note_followed(context: Context, cards: Iterable[Card]) -> None:
    """Keep track of the preferences and proposals among these, which the model follows until it is told otherwise."""
    for card in cards:
        if (card.kind == "preference" or card.scope.on_trial) and card.listed and not card.scope.source:
            context.followed[card.scope.path(f"{card.name}.md")] = card.name, card.edition


def withdrawals(recipient: Recipient, context: Context) -> tuple[list[str], list[Pick]]:
    """Lines on what this context was given and is no longer in force, and the memories that hold in its place."""
    catalog = recipient.catalog
    forgotten, namesakes = _forgotten(recipient, context)
    replaced = [card for card in ambient.conditional(catalog) if card.superseded and context.has_line(card)]
    for card in replaced:
        context.drop_line(card)
    successors = namesakes + ambient.with_names(catalog, [card.superseded for card in replaced])
    notes = []
    for fate, names in (("Forgotten", forgotten), ("Replaced", [card.name for card in replaced])):
        if names:
            which = listed(sorted(map(frame.line, names)), _MOST_NAMED)
            notes.append(f"{fate} since this context began, so no longer in force: {which}.")
    unknown = [card for card in successors if recipient.is_ambient(card) and not context.has_line(card)]
    return notes, [_update(card, "it holds in place of one that this context was given") for card in unknown]


def _forgotten(recipient: Recipient, context: Context) -> tuple[list[str], list[Card]]:
    """The names of the followed memories that have gone, and the memories that now have the names of any others."""
    catalog, followed = recipient.catalog, context.followed
    # The files tell, since the index may be in the middle of being made anew.
    gone = [followed.pop(path) for path in list(followed) if not _exists(catalog, path)]
    if not gone:
        return [], []
    moved = ambient.with_editions(catalog, [edition for _, edition in gone])
    editions = {card.edition for card in moved}
    names = [name for name, edition in gone if edition not in editions]
    namesakes = list(filter(recipient.wants, filter(recipient.is_ambient, ambient.with_names(catalog, names))))
    note_followed(context, moved + namesakes)
    taken = {card.name for card in namesakes}
    return [name for name in names if name not in taken], namesakes


def _update(card: Card, evidence: str) -> Pick:
    return Pick(card, usual_rung(card), "update", evidence)


def _exists(catalog: Catalog, path: str) -> bool:
    """A context follows the scopes of any project that it has been in, so a path need not lie in one of these."""
    if catalog.workspace.storage.is_local:
        return os.path.exists(path)
    holders = [scope for scope in catalog.scopes if path.startswith(scope.path(""))]
    return not holders or holders[0].exists(path.removeprefix(holders[0].path("")))
