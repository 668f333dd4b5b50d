"""The memories of one workspace, read through the index."""

from __future__ import annotations

import json
import os
import time

from memjog.index.cards import Card
from memjog.index.database import INDEX, index_path
from memjog.index.freshness import Follower
from memjog.index.view import IndexView
from memjog.memory.text import fold
from memjog.store import sqlite
from memjog.store.cache_files import CacheFile, is_hindrance, with_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from typing import TypeVar

    from memjog.memory.record import Memory
    from memjog.store.scope import Scan, Scope
    from memjog.store.workspace import Workspace

    T = TypeVar("T")

_HURRIED_WAIT_SECONDS = 0.5
_HURRIED_INDEXING_SECONDS = 3.0


def with_catalog(
    workspace: Workspace,
    scopes: Sequence[Scope],
    work: Callable[[Catalog], T],
    *,
    hurried: bool = False,
    scans: Mapping[str, Scan] | None = None,
) -> T:
    """Do the work on the index, or on a new one if that proves damaged.

    A `hurried` caller waits only briefly for other processes, and indexes only for a few seconds.
    `scans` are any that the caller has just made, by their scope's key, which spares looking at those files again.
    """
    wait = _HURRIED_WAIT_SECONDS if hurried else workspace.caller.patience
    deadline = time.monotonic() + _HURRIED_INDEXING_SECONDS if hurried else None
    path = index_path(workspace.home, workspace.settings)
    return with_cache(
        path, INDEX, lambda index: work(Catalog(workspace, scopes, index, deadline, scans or {})), wait=wait
    )


def in_memory(workspace: Workspace, scopes: Sequence[Scope], work: Callable[[Catalog], T]) -> T:
    """Do the work on an index of its own, which is not kept."""
    return with_cache(None, INDEX, lambda index: work(Catalog(workspace, scopes, index, None, {})))


class Catalog(IndexView):
    """Call `refresh` or `glance` before reading."""

    def __init__(
        self,
        workspace: Workspace,
        scopes: Sequence[Scope],
        index: CacheFile,
        deadline: float | None,
        scans: Mapping[str, Scan],
    ) -> None:
        super().__init__(index)
        self.workspace, self.scopes, self.hurried = workspace, scopes, deadline is not None
        self._followers = [Follower(index, scope, deadline, scans.get(scope.key)) for scope in scopes]
        self._trusted: bool | None = None
        self.digest = 0
        """Differs whenever any file does."""
        self.backlog = 0
        """How many files a hurried refresh left unread."""

    def refresh(self) -> Catalog:
        """Follow every file."""
        for follower in self._followers:
            follower.refresh()
        return self._placed()

    def glance(self) -> Catalog:
        """Follow the scopes whose folders have changed, without looking at the files of the others."""
        for follower in self._followers:
            follower.glance()
        return self._placed()

    def scans(self) -> dict[str, Scan]:
        """What the latest refresh found in each scope that it looked through, by the scope's key."""
        return {each.scope.key: each.scan for each in self._followers if each.scan}

    def _placed(self) -> Catalog:
        self.places, self.digest = {}, 0
        for rank, follower in enumerate(self._followers):
            folder = follower.coverage.folder
            if folder and folder not in self.places:
                self.places[folder] = follower.scope, rank
                self.digest += follower.coverage.digest
        self.backlog = sum(follower.backlog for follower in self._followers)
        return self

    def cards(self) -> list[Card]:
        """Every memory, in no set order."""
        return self.select(f"folder IN ({self.within})")

    def listed(self) -> list[Card]:
        """Every memory but the notes in a MEMORY.md."""
        return self.select(f"folder IN ({self.within}) AND listed")

    def cards_in(self, keep: Callable[[Scope], object]) -> list[Card]:
        """Every memory of the scopes that are kept."""
        return self.select(f"folder IN ({self.folders(keep)})")

    def cards_by_id(self, ids: Iterable[int]) -> list[Card]:
        """In the order given, less those of other workspaces."""
        ids = list(ids)
        # The plus keeps SQLite from preferring a walk through the whole folder.
        wanted = f"id IN (SELECT value FROM json_each(?)) AND +folder IN ({self.within})"
        found = {card.id: card for card in self.select(wanted, json.dumps(ids))} if ids else {}
        return [found[id] for id in ids if id in found]

    def narrower_and_newer_first(self, ids: list[int]) -> list[int]:
        """It reads no cards, and so is quick for many."""
        if len(ids) < 2:
            return ids
        sql = (
            "SELECT id, folder FROM memories WHERE id IN (SELECT value FROM json_each(?))"
            f" AND +folder IN ({self.within}) ORDER BY updated DESC, name"
        )
        rows = self.db.execute(sql, (json.dumps(ids),)).fetchall()
        return [id for id, _ in sorted(rows, key=lambda row: self.places[row[1]][1])]

    def named(self, name: str) -> list[Card]:
        """The memory of this name in each scope that has one, whatever its letter case."""
        return self.select(f"folder IN ({self.within}) AND key = ?", fold(name))

    def with_fingerprint(self, fingerprint: str) -> list[Card]:
        return self.select(f"folder IN ({self.within}) AND fingerprint = ?", fingerprint)

    def count(self) -> int:
        """How many memories are listed."""
        return int(
            self.db.execute(f"SELECT count(*) FROM memories WHERE folder IN ({self.within}) AND listed").fetchone()[0]
        )

    def surfaces(self, on: str, text: str | None) -> list[tuple[int, str, str, int, str | None]]:
        """Each surface on this event that the text might match, or with None every one.

        Each is its memory's id, a pattern, its `!pattern`s with line ends between them, its rung and its gate.
        """
        sql = (
            "SELECT memory, pattern, exclusions, rung, gate FROM surfaces"
            f" WHERE event = ?1 AND folder IN ({self.within}) AND (?2 IS NULL OR instr(?2, needle))"
        )
        folded = text and text.casefold().encode("utf-8", "replace").decode().replace("\0", " ")
        return self.db.execute(sql, (on, " " if folded == "" else folded)).fetchall()

    def drop_missing(self) -> None:
        """Forget every scope whose folder is gone, also those of other workspaces."""
        from memjog.index import indexing

        try:
            indexing.drop_missing(self.db)
        except sqlite.OperationalError as error:
            if not is_hindrance(error):
                raise

    def by_name(self, cards: Iterable[Card]) -> list[Card]:
        """By scope and name, except that those with a position lead their category, in that order."""
        sql = f"SELECT id, position FROM memories WHERE folder IN ({self.within}) AND position IS NOT NULL"
        positions = dict(self.db.execute(sql))

        def place(card: Card) -> tuple[int, str, int, str]:
            key = card.key[: card.key.rfind("/") + 1] if card.id in positions else card.key
            return card.rank, key, positions.get(card.id, 0), card.name

        return sorted(cards, key=place)

    def body(self, card: Card) -> str:
        row = self.db.execute("SELECT body FROM records WHERE id = ?", (card.id,)).fetchone()
        return str(row[0]) if row else ""

    def memories(self, cards: Iterable[Card]) -> list[Memory]:
        """The whole records, less any that another process has just taken out."""
        from memjog.memory.record import Memory

        found = []
        for card in cards:
            if row := self.db.execute("SELECT record, body FROM records WHERE id = ?", (card.id,)).fetchone():
                place = {"scope": card.scope.name, "source": card.scope.source, "trusted": self.is_trusted(card)}
                found.append(Memory.from_json({**json.loads(row[0]), **place, "body": row[1]}))
        return found

    def problems(self) -> list[tuple[Scope, str, str]]:
        """The scope, path and fault of each file that cannot be read, or only in part."""
        rows = self.db.execute(
            "SELECT folder, file, problem FROM files INDEXED BY problems"
            f" WHERE problem != '' AND folder IN ({self.within or 0})"
        )
        return [(self.places[f][0], self.places[f][0].path(os.fsdecode(file)), why) for f, file, why in rows]

    def is_trusted(self, card: Card) -> bool:
        if not card.scope.repository:
            return True
        if self._trusted is None:
            self._trusted = self.workspace.trust.granted
        return self._trusted or card.revision in self.workspace.trust.known

    def is_visible(self, card: Card) -> bool:
        """Whether the caller may find and read it. Only the person sees what is not yet trusted."""
        return self.workspace.caller.role == "person" or self.is_trusted(card)
