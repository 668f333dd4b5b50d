"""Which of the things that a memory cites are gone from the project.

On the usual path this is a look-up and a `stat` for each file that a citation was last seen in. git
runs, within a time limit, only for a citation that is new or is no longer where it was.
"""

from __future__ import annotations

import os
import time
from contextlib import suppress
from zlib import crc32

from memjog.citations.cache import GONE, HERE, UNSEEN, Location, open_cache, source_text
from memjog.citations.parsing import PATH, citations, shown, unambiguous
from memjog.errors import MemjogError
from memjog.memory.text import listed
from memjog.store import sqlite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Sequence

    from memjog.citations.cache import CitationCache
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
"""In place of a root: the cache of the memories that hold in every project, and were saved in a known place."""


class Staleness:
    """One look at the project. It may spend `seconds` on git and on reading source, going `commits` back.

    Locations in a state that is `doubted` are made afresh, even if no file that they rest on has changed.
    """

    def __init__(
        self, catalog: Catalog, *, seconds: float = _SECONDS, commits: int = _COMMITS, doubted: Collection[int] = ()
    ) -> None:
        self._catalog, self._project = catalog, catalog.workspace.project
        self._root = self._project.root if self._project else ""
        self._seconds, self._commits, self._doubted = seconds, commits, doubted
        self._cited: dict[int, list[str]] = {}
        self._stamps: dict[str, int] = {}
        self.locations: dict[str, Location] = {}
        self.ran_out_of_time = False

    def warning(self, card: Card) -> str:
        """A short sentence, or nothing if all that the memory cites is there."""
        return _warning(self.gone(card))

    def gone(self, card: Card) -> list[str]:
        return [citation for citation in self.cited(card) if self.locations[citation].is_gone_for(card.updated)]

    def cited(self, card: Card) -> list[str]:
        """Each of these has a location."""
        if card.id not in self._cited:
            self.look([card])
        return self._cited[card.id]

    def look(self, cards: Iterable[Card]) -> None:
        """Settle these memories together, which costs far less than one by one."""
        cards = [card for card in cards if card.id not in self._cited]
        self._cited |= {card.id: [] for card in cards}
        if self._root and (cards := [card for card in cards if card.scope.name != "builtin"]):
            self._with_cache(lambda cache: self._look(cache, cards))

    def release(self) -> None:
        """Let go of what the memories so far cite. Where the cited things are is kept, for those still to come."""
        self._cited = {}

    def saved(self, memory: Memory) -> str:
        """Take note of a memory that was just saved, and of where, and return its warning."""
        key = _key("", memory.scope, memory.name)
        if not self._catalog.workspace.scope(memory.scope).project and memory.scope not in _OF_ONE_PROJECT:
            self._with_cache(lambda cache: cache.keep({key: (memory.revision, True, [])}, {}), _ANYWHERE)
        if not self._root:
            return ""
        found = self._citations(_text(memory.preview, memory.body), memory.path)
        entry = {key: (memory.revision, True, found)}
        self._with_cache(lambda cache: cache.keep(entry, self._update(cache, found)))
        return _warning([citation for citation in found if self.locations[citation].is_gone_for(time.time())])

    def _with_cache(self, work: Callable[[CitationCache], None], root: str = "") -> None:
        home, root = self._catalog.workspace.home, root or self._root
        with suppress(OSError, sqlite.DatabaseError), open_cache(home, root) as cache:
            return work(cache)
        with open_cache(home, root, lasting=False) as cache:
            return work(cache)

    def _look(self, cache: CitationCache, cards: list[Card]) -> None:
        keys = [_key(card.scope.source, card.scope.name, card.name) for card in cards]
        known, read = cache.cited(keys), {}
        placed: set[str] = set()
        if unread := [key for key, card in zip(keys, cards, strict=True) if known.get(key, ("",))[0] != card.revision]:
            self._with_cache(lambda anywhere: placed.update(anywhere.cited(unread)), _ANYWHERE)
        for key, card in zip(keys, cards, strict=True):
            revision, saved_here, _ = known.get(key, ("", False, []))
            if revision != card.revision:
                scope, text = card.scope, _text(card.preview, self._catalog.body(card))
                found = self._citations(text, scope.path(f"{card.name}.md"))
                # A memory that holds in every project is surely about this one only if it was saved here or names it.
                if found and not (
                    saved_here or scope.project or scope.name in _OF_ONE_PROJECT or self._is_named_in(text)
                ):
                    found = [] if key in placed else unambiguous(found, text)
                known[key] = read[key] = card.revision, saved_here, found
            self._cited[card.id] = known[key][2]
        cache.keep(read, self._update(cache, {citation for card in cards for citation in self._cited[card.id]}))

    def _update(self, cache: CitationCache, cited: Iterable[str]) -> dict[str, Location]:
        """Give each citation a location, and return those that the cache lacks."""
        wanted = [citation for citation in cited if citation not in self.locations]
        earlier, changed, doubtful = cache.locations(wanted), {}, {}
        for citation in wanted:
            last = earlier.get(citation) or Location(UNSEEN)
            now = self._without_git(citation, last)
            self.locations[citation] = now or last
            if now is None:
                doubtful[citation] = last
            elif now is not last:
                changed[citation] = now
        changed |= self._located(doubtful) if doubtful and self._seconds > 0 else {}
        self.locations |= changed
        return changed

    def _citations(self, text: str, path: str) -> list[str]:
        found = citations(text, self._root)
        accepted = known_gone(path) if found else ()
        return [citation for citation in found if citation.partition(" ")[2] not in accepted]

    def _is_named_in(self, text: str) -> bool:
        import re

        name = re.escape(os.path.basename(self._root))
        return self._root in text or bool(re.search(rf"(?i)(?<![\w/-]){name}`? (?:repo|project)", text))

    def _without_git(self, citation: str, last: Location) -> Location | None:
        """What can be told from the one file that the last location rests on."""
        kind, _, text = citation.partition(" ")
        if last.state == HERE and kind == PATH:
            if self._stamp(last.file):
                return last
            is_plain = last.owned and last.file == text and GONE not in self._doubted
            return self._dated(citation, Location(GONE, text, owned=True)) if is_plain else None
        if last.state == HERE:
            if last.stamp == self._stamp(last.file):
                return last
            from memjog.citations.definitions import holds

            is_there = holds(citation, source_text(self._root, last.file))
            return self._dated(citation, Location(HERE, last.file, last.owned)) if is_there else None
        if last.state in self._doubted:
            return None
        if kind == PATH and self._stamp(text):
            return Location(HERE, text, last.owned)
        return last if time.time() < last.due and last.stamp == self._stamp_for(citation, last) else None

    def _located(self, doubtful: dict[str, Location]) -> dict[str, Location]:
        from memjog.citations.locating import locate
        from memjog.citations.project_files import ProjectFiles

        started = time.monotonic()
        found: dict[str, Location] = {}
        try:
            found.update(locate(ProjectFiles(self._root, started + self._seconds), doubtful, self._commits))
        except TimeoutError:
            self.ran_out_of_time = True
        self._seconds -= time.monotonic() - started
        found = {citation: self._dated(citation, location) for citation, location in found.items()}
        for citation in () if UNSEEN in self._doubted else doubtful.keys() - found.keys():
            # So that a project too large for the time limit does not slow every delivery.
            last = doubtful[citation]
            unsettled = Location(GONE if last.state == GONE else UNSEEN, last.file, last.owned, last.left_at)
            found[citation] = self._dated(citation, unsettled, _HOUR)
        return found

    def _dated(self, citation: str, location: Location, lasts: int = _DAY) -> Location:
        location.stamp, location.due = self._stamp_for(citation, location), time.time() + lasts
        return location

    def _stamp_for(self, citation: str, location: Location) -> int:
        """What is gone may come back in any file; a change to git's index is the cheap sign of that."""
        stamp = self._stamp(location.file) if location.file else 0
        checkout = self._project and self._project.checkout
        if location.state == GONE and checkout and citation != f"{PATH} {location.file}":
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
    *first, last = names = [shown(citation) for citation in gone]
    named = listed(names, _NAMED) if names[_NAMED:] else f"{', '.join(first)} and {last}"
    return f"May be stale: {named} no longer exist."


def known_gone(path: str) -> Sequence[str]:
    text = source_text("", path)
    if KNOWN_GONE not in text:
        return ()
    from memjog.memory.document import Document

    with suppress(MemjogError):
        named = Document(text.encode()).fields.get(KNOWN_GONE)
        return [str(item) for item in (named if isinstance(named, list) else [named]) if item]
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
