"""Which memories are stale: something that they cite was in the project when they were written, and has left since.

`tracking` says what is gone now. Only for that does `judging` ask when the memory was written and what the project
then had. Both answers are cached, so that a delivery seldom runs git.
"""

from __future__ import annotations

import os
import time
from contextlib import suppress

from memjog.citations.cache import (
    GONE,
    HERE,
    NOT_STALE,
    SHARED,
    UNSEEN,
    Cited,
    Judgement,
    source_text,
    with_citation_cache,
)
from memjog.citations.parsing import citations, shown, unambiguous
from memjog.citations.tracking import RETRY_SECONDS, Tracker
from memjog.errors import MemjogError
from memjog.memory.text import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence

    from memjog.citations.cache import CitationCache, Location
    from memjog.citations.judging import StalenessJudge
    from memjog.citations.project_files import ProjectFiles
    from memjog.index.cards import Card
    from memjog.index.catalog import Catalog
    from memjog.memory.record import Memory
    from memjog.store.scope import Scope

MISSING = (GONE, UNSEEN)
KNOWN_GONE = "known_gone"
"""The frontmatter key for what a memory cites although it is gone, and was when the memory was verified."""

_SECONDS, _COMMITS = 2.0, 200
_NAMED = 3
_JUST_NOW_SECONDS = 60


class Staleness:
    """One look at the project. `Tracker` explains the limits. With UNSEEN `doubted`, judgements are made afresh too."""

    def __init__(
        self, catalog: Catalog, *, seconds: float = _SECONDS, commits: int = _COMMITS, doubted: Collection[int] = ()
    ) -> None:
        project = catalog.workspace.project
        self._catalog, self._home, self._is_thorough = catalog, catalog.workspace.home, UNSEEN in doubted
        self._root, self._project_id = (project.root, project.id) if project else ("", "")
        self._tracker = Tracker(project, seconds, commits, doubted) if project else None
        self._judge: StalenessJudge | None = None
        self._cited: dict[int, list[str]] = {}
        self._stale: dict[int, dict[str, Judgement]] = {}

    @property
    def locations(self) -> dict[str, Location]:
        return self._tracker.locations if self._tracker else {}

    @property
    def ran_out_of_time(self) -> bool:
        return bool(self._tracker and self._tracker.ran_out_of_time)

    def warning(self, card: Card) -> str:
        """A short sentence, or nothing if the memory is not stale."""
        stale = list(self.stale(card))
        if not stale:
            return ""
        return f"May be stale: {_named(stale)} no longer {'exists' if len(stale) == 1 else 'exist'}."

    def stale(self, card: Card) -> dict[str, Judgement]:
        """The citations that make the memory stale, or may."""
        self.look([card])
        return self._stale.get(card.id, {})

    def cited(self, card: Card) -> list[str]:
        """Each of these has a location."""
        self.look([card])
        return self._cited[card.id]

    def look(self, cards: Iterable[Card]) -> None:
        """Settle these memories together, which costs far less than one by one."""
        unsettled = [card for card in cards if card.id not in self._cited]
        self._cited |= {card.id: [] for card in unsettled}
        own = [card for card in unsettled if card.scope.name != "builtin"]
        tracker = self._tracker
        if tracker and own:
            with_citation_cache(self._home, self._root, lambda cache: self._look(tracker, cache, own))

    def release(self) -> None:
        """Let go of what the memories so far cite. Where the cited things are is kept, for those still to come."""
        self._cited, self._stale = {}, {}

    def saved(self, memory: Memory) -> str:
        """Note where a memory was just saved and what of its citations was there, which git may never know.

        Returns a sentence on those that have left the project, if any have.
        """
        scope, tracker = self._catalog.workspace.scope(memory.scope), self._tracker
        found = self._citations(_text(memory.preview, memory.body), memory.path) if tracker else []
        if tracker and found:
            with_citation_cache(self._home, self._root, lambda cache: tracker.track(cache, found))
        if found or not _is_of_one_project(scope):
            key = _saved_as(scope, memory.name)
            places = self._places(found) if _is_just_written(memory) else {}
            with_citation_cache(
                self._home, SHARED, lambda shared: shared.keep_save(key, memory.revision, self._project_id, places)
            )
        gone = [citation for citation in found if self.locations[citation].state == GONE]
        return f"It names {_named(gone)}, which the project no longer has." if gone else ""

    def _places(self, cited: list[str]) -> dict[str, str]:
        """Where each thing is, as far as that is known. A library's symbol is not in the project, though it is used."""
        places = {}
        for citation in cited:
            location = self.locations[citation]
            if location.state == HERE and location.owned:
                places[citation] = location.file
            elif not self.ran_out_of_time:
                places[citation] = ""
        return places

    def _look(self, tracker: Tracker, cache: CitationCache, cards: list[Card]) -> None:
        by_key = {_key(card): card for card in cards}
        known = cache.cited(list(by_key))
        unread = {key: card for key, card in by_key.items() if key not in known or known[key].revision != card.revision}
        if unread:
            read = self._read(unread)
            cache.keep_cited(read)
            known |= read
        tracker.track(cache, {citation for cited in known.values() for citation in cited.citations})
        for key, card in by_key.items():
            cited = known[key]
            self._cited[card.id] = cited.citations
            if gone := [citation for citation in cited.citations if tracker.locations[citation].state == GONE]:
                judgements = self._judgements(tracker, cache, card, gone, cited.is_ours)
                self._stale[card.id] = {each: judgements[each] for each in gone if judgements[each].level != NOT_STALE}

    def _read(self, cards: dict[str, Card]) -> dict[str, Cited]:
        """A memory that holds in every project is surely about this one only if it was saved here or names it."""
        saves = [_saved_as(card.scope, card.name) for card in cards.values()]
        saved_in = with_citation_cache(self._home, SHARED, lambda shared: shared.projects_saved_in(saves))
        read = {}
        for key, card in cards.items():
            text = _text(card.preview, self._catalog.body(card))
            found = self._citations(text, card.scope.path(f"{card.name}.md"))
            projects = saved_in.get(_saved_as(card.scope, card.name), set())
            is_ours = _is_of_one_project(card.scope) or self._project_id in projects
            if found and not is_ours:
                is_ours = self._is_named_in(text)
            if found and not is_ours:
                found = [] if projects else unambiguous(found, text)
            read[key] = Cited(card.revision, is_ours, found)
        return read

    def _judgements(
        self, tracker: Tracker, cache: CitationCache, card: Card, gone: list[str], is_ours: bool
    ) -> dict[str, Judgement]:
        key = _key(card)
        kept = {
            each: judgement
            for each, judgement in cache.judgements(key, card.revision).items()
            if self._stands(judgement)
        }
        unjudged = {citation: tracker.locations[citation] for citation in gone if citation not in kept}
        if not unjudged:
            return kept
        saved_as = _saved_as(card.scope, card.name)
        seen = with_citation_cache(self._home, SHARED, lambda shared: shared.seen_at_saves(saved_as, self._project_id))
        new = dict.fromkeys(unjudged, Judgement(NOT_STALE, due=time.time() + RETRY_SECONDS))
        tracker.in_time(lambda tree: new.update(self._judge_of(tree).judgements(card, unjudged, seen, is_ours)))
        cache.keep_judgements(key, card.revision, new)
        return kept | new

    def _stands(self, judgement: Judgement) -> bool:
        """That a thing had gone already stays true, and the file times that showed it may not show it again."""
        if judgement.due:
            return not self._is_thorough and time.time() < judgement.due
        return judgement.level == NOT_STALE or not self._is_thorough

    def _judge_of(self, tree: ProjectFiles) -> StalenessJudge:
        from memjog.citations.judging import StalenessJudge

        self._judge = self._judge or StalenessJudge(self._catalog, tree)
        return self._judge

    def _citations(self, text: str, path: str) -> list[str]:
        found = citations(text, self._root)
        accepted = known_gone(path) if found else ()
        return [citation for citation in found if citation.partition(" ")[2] not in accepted]

    def _is_named_in(self, text: str) -> bool:
        import re

        name = re.escape(os.path.basename(self._root))
        return self._root in text or bool(re.search(rf"(?i)(?<![\w/-]){name}`? (?:repo|project)", text))


def note_move(home: str, card: Card, scope: Scope, name: str) -> None:
    """What was seen at a memory's saves goes with it."""
    old, new = _saved_as(card.scope, card.name), _saved_as(scope, name)
    with_citation_cache(home, SHARED, lambda shared: shared.copy_saves(old, new))


def _key(card: Card) -> str:
    return f"{card.scope.key} {card.name}"


def _saved_as(scope: Scope, name: str) -> str:
    """A key that is the same in each worktree of a project."""
    return f"{scope.source}:{scope.address} {name}"


def _is_of_one_project(scope: Scope) -> bool:
    return bool(scope.project) or scope.name in ("session", "local")


def _is_just_written(memory: Memory) -> bool:
    """A save that changes nothing, or only cues, leaves the memory as old as it was."""
    from memjog.memory.periods import timestamp

    written = max(timestamp(stated) or 0 for stated in (memory.created, memory.updated, memory.verified))
    return time.time() - written < _JUST_NOW_SECONDS


def _text(preview: str, body: str) -> str:
    """A preview that was cut from the body may end in the middle of a name."""
    return body if preview.removesuffix("…") in " ".join(body[:2000].split()) else f"{preview}\n{body}"


def _named(cited: list[str]) -> str:
    names = [shown(citation) for citation in cited]
    if not 1 < len(names) <= _NAMED:
        return listed(names, _NAMED)
    return f"{', '.join(names[:-1])} and {names[-1]}"


def known_gone(path: str) -> Sequence[str]:
    text = source_text("", path)
    if KNOWN_GONE not in text:
        return ()
    from memjog.memory.document import Document

    with suppress(MemjogError):
        named = Document(text.encode()).fields.get(KNOWN_GONE)
        items = named if isinstance(named, list) else [named]
        return [str(item) for item in items if item]
    return ()


def warnings(catalog: Catalog, card: Card) -> tuple[str, ...]:
    """What the reader of a memory should know before believing it."""
    found = []
    if card.superseded:
        found.append(f"It is superseded by {card.superseded}, and is no longer delivered.")
    if card.expires is not None and card.expires <= time.time():
        day = time.strftime("%Y-%m-%d", time.gmtime(max(card.expires - 1, 0)))
        found.append(f"It expired on {day}, and is no longer delivered.")
    if stale := Staleness(catalog, doubted=[GONE]).warning(card):
        found.append(stale)
    return tuple(found)
