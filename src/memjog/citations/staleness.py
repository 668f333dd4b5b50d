"""Which of the things that a memory cites are gone from the project.

On the usual path this is a look-up and a `stat` for each file that a citation was last seen in. git
runs, within a time limit, only for a citation that is new or is no longer where it was.
"""

from __future__ import annotations

import os
import time
from contextlib import suppress
from zlib import crc32

from memjog.citations.cache import GONE, HERE, UNSEEN, Sighting, open_ledger, source_text
from memjog.citations.parsing import PATH, citations, shown, telling
from memjog.errors import MemjogError
from memjog.store import sqlite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Sequence

    from memjog.citations.cache import Ledger
    from memjog.index.cards import Card
    from memjog.index.catalog import Catalog
    from memjog.memory.record import Memory

MISSING = (GONE, UNSEEN)
KNOWN_GONE = "known_gone"
"""The frontmatter key for what a memory cites although it is gone, and was when the memory was verified."""

_SECONDS, _COMMITS = 2.0, 200
_DAY, _HOUR = 86_400, 3_600
_NAMED = 3
_OF_ONE_PROJECT = ("session", "local")
_ANYWHERE = "anywhere"
"""In place of a root: the ledger of the memories that hold in every project, and were saved in a known place."""


class Staleness:
    """One look at the project. It may spend `seconds` on git and on reading source, going `commits` back.

    Sightings in a state that is `doubted` are made afresh, even if no file that they rest on has changed.
    """

    def __init__(
        self, catalog: Catalog, *, seconds: float = _SECONDS, commits: int = _COMMITS, doubted: Collection[int] = ()
    ) -> None:
        self._catalog, self._project = catalog, catalog.workspace.project
        self._root = self._project.root if self._project else ""
        self._seconds, self._commits, self._doubted = seconds, commits, doubted
        self._cited: dict[int, list[str]] = {}
        self._stamps: dict[str, int] = {}
        self.sightings: dict[str, Sighting] = {}
        self.ran_out_of_time = False

    def warning(self, card: Card) -> str:
        """A short sentence, or nothing if all that the memory cites is there."""
        return _warning(self.gone(card))

    def gone(self, card: Card) -> list[str]:
        return [citation for citation in self.cited(card) if self.sightings[citation].is_gone_for(card.updated)]

    def cited(self, card: Card) -> list[str]:
        """Each of these has a sighting."""
        if card.id not in self._cited:
            self.look([card])
        return self._cited[card.id]

    def look(self, cards: Iterable[Card]) -> None:
        """Settle these memories together, which costs far less than one by one."""
        cards = [card for card in cards if card.id not in self._cited]
        self._cited |= {card.id: [] for card in cards}
        if self._root and (cards := [card for card in cards if card.scope.name != "builtin"]):
            self._with_ledger(lambda ledger: self._look(ledger, cards))

    def saved(self, memory: Memory) -> str:
        """Take note of a memory that was just saved, and of where, and return its warning."""
        key = _key("", memory.scope, memory.name)
        if not self._catalog.workspace.scope(memory.scope).project and memory.scope not in _OF_ONE_PROJECT:
            self._with_ledger(lambda ledger: ledger.keep({key: (memory.revision, True, [])}, {}), _ANYWHERE)
        if not self._root:
            return ""
        found = self._citations(_text(memory.preview, memory.body), memory.path)
        entry = {key: (memory.revision, True, found)}
        self._with_ledger(lambda ledger: ledger.keep(entry, self._settle(ledger, found)))
        return _warning([citation for citation in found if self.sightings[citation].is_gone_for(time.time())])

    def _with_ledger(self, work: Callable[[Ledger], None], root: str = "") -> None:
        home, root = self._catalog.workspace.home, root or self._root
        with suppress(OSError, sqlite.DatabaseError), open_ledger(home, root) as ledger:
            return work(ledger)
        with open_ledger(home, root, lasting=False) as ledger:
            return work(ledger)

    def _look(self, ledger: Ledger, cards: list[Card]) -> None:
        keys = [_key(card.scope.source, card.scope.name, card.name) for card in cards]
        known, read = ledger.cited(keys), {}
        placed: set[str] = set()
        if unread := [key for key, card in zip(keys, cards, strict=True) if known.get(key, ("",))[0] != card.revision]:
            self._with_ledger(lambda anywhere: placed.update(anywhere.cited(unread)), _ANYWHERE)
        for key, card in zip(keys, cards, strict=True):
            revision, saved_here, _ = known.get(key, ("", False, []))
            if revision != card.revision:
                scope, text = card.scope, _text(card.preview, self._catalog.body(card))
                found = self._citations(text, scope.path(f"{card.name}.md"))
                # A memory that holds in every project is surely about this one only if it was saved here or names it.
                if found and not (
                    saved_here or scope.project or scope.name in _OF_ONE_PROJECT or self._is_named_in(text)
                ):
                    found = [] if key in placed else telling(found, text)
                known[key] = read[key] = card.revision, saved_here, found
            self._cited[card.id] = known[key][2]
        ledger.keep(read, self._settle(ledger, {citation for card in cards for citation in self._cited[card.id]}))

    def _settle(self, ledger: Ledger, cited: Iterable[str]) -> dict[str, Sighting]:
        """Give each citation a sighting, and return those that the ledger lacks."""
        wanted = [citation for citation in cited if citation not in self.sightings]
        earlier, changed, doubtful = ledger.sightings(wanted), {}, {}
        for citation in wanted:
            seen = earlier.get(citation) or Sighting(UNSEEN)
            now = self._at_a_glance(citation, seen)
            self.sightings[citation] = now or seen
            if now is None:
                doubtful[citation] = seen
            elif now is not seen:
                changed[citation] = now
        changed |= self._surveyed(doubtful) if doubtful and self._seconds > 0 else {}
        self.sightings |= changed
        return changed

    def _citations(self, text: str, path: str) -> list[str]:
        found = citations(text, self._root)
        accepted = known_gone(path) if found else ()
        return [citation for citation in found if citation.partition(" ")[2] not in accepted]

    def _is_named_in(self, text: str) -> bool:
        import re

        name = re.escape(os.path.basename(self._root))
        return self._root in text or bool(re.search(rf"(?i)(?<![\w/-]){name}`? (?:repo|project)", text))

    def _at_a_glance(self, citation: str, seen: Sighting) -> Sighting | None:
        """What can be told from the one file that the last sighting rests on."""
        kind, _, text = citation.partition(" ")
        if seen.state == HERE and kind == PATH:
            if self._stamp(seen.file):
                return seen
            is_plain = seen.owned and seen.file == text and GONE not in self._doubted
            return self._dated(citation, Sighting(GONE, text, owned=True)) if is_plain else None
        if seen.state == HERE:
            if seen.stamp == self._stamp(seen.file):
                return seen
            from memjog.citations.definitions import holds

            is_there = holds(citation, source_text(self._root, seen.file))
            return self._dated(citation, Sighting(HERE, seen.file, seen.owned)) if is_there else None
        if seen.state in self._doubted:
            return None
        if kind == PATH and self._stamp(text):
            return Sighting(HERE, text, seen.owned)
        return seen if time.time() < seen.due and seen.stamp == self._stamp_for(citation, seen) else None

    def _surveyed(self, doubtful: dict[str, Sighting]) -> dict[str, Sighting]:
        from memjog.citations.locating import survey
        from memjog.citations.project_files import Tree

        started = time.monotonic()
        found: dict[str, Sighting] = {}
        try:
            found.update(survey(Tree(self._root, started + self._seconds), doubtful, self._commits))
        except TimeoutError:
            self.ran_out_of_time = True
        self._seconds -= time.monotonic() - started
        found = {citation: self._dated(citation, sighting) for citation, sighting in found.items()}
        for citation in () if UNSEEN in self._doubted else doubtful.keys() - found.keys():
            # So that a project too large for the time limit does not slow every delivery.
            seen = doubtful[citation]
            unsettled = Sighting(GONE if seen.state == GONE else UNSEEN, seen.file, seen.owned, seen.left_at)
            found[citation] = self._dated(citation, unsettled, _HOUR)
        return found

    def _dated(self, citation: str, sighting: Sighting, lasts: int = _DAY) -> Sighting:
        sighting.stamp, sighting.due = self._stamp_for(citation, sighting), time.time() + lasts
        return sighting

    def _stamp_for(self, citation: str, sighting: Sighting) -> int:
        """What is gone may come back in any file; a change to git's index is the cheap sign of that."""
        stamp = self._stamp(sighting.file) if sighting.file else 0
        checkout = self._project and self._project.checkout
        if sighting.state == GONE and checkout and citation != f"{PATH} {sighting.file}":
            stamp ^= self._stamp(os.path.join(checkout.folder, "index"))
        return stamp

    def _stamp(self, file: str) -> int:
        """0 for a file that is not there."""
        if file not in self._stamps:
            try:
                status = os.lstat(os.path.join(self._root, file))
                self._stamps[file] = 1 + crc32(b"%d %d %d" % (status.st_mtime_ns, status.st_ctime_ns, status.st_size))
            except (OSError, ValueError):
                self._stamps[file] = 0
        return self._stamps[file]


def _key(source: str, scope: str, name: str) -> str:
    return f"{source}:{scope} {name}"


def _text(preview: str, body: str) -> str:
    """A preview that was cut from the body may end in the middle of a name."""
    return body if preview.removesuffix("…") in " ".join(body[:2000].split()) else f"{preview}\n{body}"


def _warning(gone: list[str]) -> str:
    if len(gone) < 2:
        return f"May be stale: {shown(gone[0])} no longer exists." if gone else ""
    *first, last = [*map(shown, gone[:_NAMED]), *([f"{len(gone) - _NAMED} more"] if gone[_NAMED:] else [])]
    return f"May be stale: {', '.join(first)} and {last} no longer exist."


def known_gone(path: str) -> Sequence[str]:
    text = source_text("", path)
    if KNOWN_GONE not in text:
        return ()
    from memjog.memory.document import Document

    with suppress(MemjogError):
        listed = Document(text.encode()).fields.get(KNOWN_GONE)
        return [str(item) for item in (listed if isinstance(listed, list) else [listed]) if item]
    return ()


def warnings(catalog: Catalog, card: Card) -> tuple[str, ...]:
    """What the reader of a memory should know before believing it."""
    found = []
    if card.superseded:
        found.append(f"It is superseded by {card.superseded}, and is no longer delivered.")
    if card.expires is not None and card.expires <= time.time():
        day = time.strftime("%Y-%m-%d", time.gmtime(max(card.expires - 1, 0)))
        found.append(f"It expired on {day}, and is no longer delivered.")
    return (*found, *filter(None, [Staleness(catalog, doubted=[GONE]).warning(card)]))
