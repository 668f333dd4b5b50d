"""What is not as it should be: untrusted, unreadable, newly pulled or waiting memories."""

from __future__ import annotations

from contextlib import suppress

from memjog.index import ambient
from memjog.memory.text import counted, listed, shorten
from memjog.runs.frame import line
from memjog.store import inbox

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.index.catalog import Catalog

_NAMED = 5


def standing(catalog: Catalog) -> list[str]:
    """Sentences for the model and the person alike, for as long as they hold."""
    notices = untrusted(catalog)
    waiting = len(inbox.waiting(catalog.workspace)) if catalog.workspace.caller.scopes is None else 0
    if waiting:
        notices.append(f"Waiting for approval in `memjog review`: {counted(waiting, 'proposal')}.")
    if problems := catalog.problems():
        notices.append(f"{counted(len(problems), 'memory file')} could not be read in full; `memjog check` says why.")
    if catalog.backlog:
        notices.append(f"Not indexed yet: {counted(catalog.backlog, 'memory file')}. `memjog reload` finishes that.")
    return notices


def untrusted(catalog: Catalog) -> list[str]:
    unknown = [] if catalog.workspace.trust.granted else _unknown(catalog)
    if not unknown:
        return []
    return [
        f"Not loaded: {counted(len(unknown), 'memory')} that came with this repository."
        " The person can look them over and run `memjog trust`."
    ]


def arrivals(catalog: Catalog, *, announce: bool) -> list[str]:
    """A sentence on the memories that a pull brought to a trusted checkout. Once announced, they are known."""
    trust = catalog.workspace.trust
    cards = catalog.cards_by_id(_unknown(catalog)) if trust.granted else []
    if not cards:
        return []
    cards.sort(key=lambda card: card.name)
    if announce:
        with suppress(OSError):  # then they are announced again
            trust.learn(card.revision for card in cards)
    names = listed([line(shorten(card.name, 80)) for card in cards], _NAMED)
    return [f"New or changed in this repository's memory: {names}."]


def _unknown(catalog: Catalog) -> list[int]:
    revisions = ambient.committed_revisions(catalog)
    return [id for id, revision in revisions.items() if revision not in catalog.workspace.trust.known]
