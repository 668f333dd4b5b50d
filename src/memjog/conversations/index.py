"""The cache in which conversations are searched: an SQLite file of its own, and all of its SQL.

Each conversation is in full-text tables twice, as a whole and as pieces of a few passages. A row of `passages` or
`pieces` has its conversation's id in the high bits of its own, so those of one conversation are a range.
"""

from __future__ import annotations

import math
import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import NamedTuple

from memjog.conversations.types import Kind, Passage, Synopsis, short_hash
from memjog.index.terms import words
from memjog.store.cache_files import CacheFile, CacheFormat, delete_cache
from memjog.store.caches import cache_folder
from memjog.store.locks import locked
from memjog.store.settings import Settings

_WAIT_SECONDS = 60
_BITS = 24
_PIECE_WORDS = 150
_STILL_AT_WORK_SECONDS = 3_600
"""A conversation that was this near to its file's latest may have gone on with no change to its time."""
_COLUMNS: dict[Kind, int] = {"person": 0, "agent": 1, "plan": 1, "summary": 1, "report": 1}
_UNSEARCHED = ("tasks", "called")
_WEIGHTS = {"wholes": "1, 0.25, 0.05", "pieces": "2, 1, 0.5"}
"""What a word counts for when the person said it, when the agent did, and in a command, path or error."""
_TOKENS = """tokenize = "ascii tokenchars '+#'" """
_SCHEMA = f"""
    CREATE TABLE files (path TEXT PRIMARY KEY, host TEXT, stamp TEXT) WITHOUT ROWID;
    CREATE TABLE conversations (id INTEGER PRIMARY KEY, behind, {", ".join(Synopsis._fields)}, UNIQUE (path, key));
    CREATE TABLE passages (id INTEGER PRIMARY KEY, kind TEXT, text TEXT, at REAL, folder TEXT);
    CREATE INDEX paths ON passages (text, kind) WHERE kind IN ('changed', 'read');
    CREATE TABLE vectors (id INTEGER PRIMARY KEY, model INTEGER, vector BLOB);
    CREATE VIRTUAL TABLE wholes USING fts5 (person, agent, tools, {_TOKENS});
    CREATE VIRTUAL TABLE pieces USING fts5 (person, agent, tools, first UNINDEXED, last UNINDEXED, at UNINDEXED,
        {_TOKENS})
"""


def index_path(home: str, settings: Settings | None = None) -> str:
    return os.path.join(cache_folder(home, settings), "conversations-1.db")


def format_for(settings: Settings) -> CacheFormat:
    """What a conversation holds depends on the exclusions, so other ones make a new index."""
    return CacheFormat(f"{_SCHEMA} /* {short_hash(*settings.recall_exclude)} */")


def locked_for_writing(home: str, settings: Settings, wait: float = _WAIT_SECONDS) -> AbstractContextManager[None]:
    """Held by whatever writes a conversation's text, or erases it."""
    return locked(f"{index_path(home, settings)}.lock", wait)


def delete(home: str, settings: Settings) -> None:
    """The next search reads the transcripts again."""
    delete_cache(index_path(home, settings), wait=_WAIT_SECONDS)


class Piece(NamedTuple):
    """The numbers of its first and last passage, the first's time, and its terms."""

    first: int
    last: int
    at: float
    terms: frozenset[str]


class ConversationIndex:
    """It has no write-ahead log, so that what is deleted is in no file afterwards."""

    def __init__(self, cache: CacheFile) -> None:
        self._db, self.is_kept = cache.db, cache.is_kept

    @contextmanager
    def changing(self) -> Iterator[None]:
        """One transaction, which every method that writes must be called in."""
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    @contextmanager
    def reading(self) -> Iterator[None]:
        """One state of the index for many queries, which then need not each lock the file and look for changes."""
        self._db.execute("BEGIN")
        with self._db:
            yield

    def files(self) -> dict[str, tuple[str, str]]:
        """The host of each file that has been looked at, and its stamp at the time."""
        return {path: (host, stamp) for path, host, stamp in self._db.execute("SELECT * FROM files")}

    def conversations(self) -> dict[int, Synopsis]:
        rows = self._db.execute(f"SELECT id, {', '.join(Synopsis._fields)} FROM conversations")
        return {row[0]: Synopsis._make(row[1:]) for row in rows}

    def behind(self) -> dict[int, float]:
        """Those whose transcripts have changed since they were read, and when; the latest first."""
        return dict(self._db.execute("SELECT id, behind FROM conversations WHERE behind ORDER BY 2 DESC"))

    def note_file(self, path: str, host: str, stamp: str, found: Sequence[Synopsis]) -> list[int]:
        """Record the conversations that a file holds, and return those that it no longer does."""
        (latest,) = self._db.execute("SELECT max(modified) FROM conversations WHERE path = ?", (path,)).fetchone()
        self._db.executemany(
            f"INSERT INTO conversations VALUES (NULL, ?{', ?' * len(Synopsis._fields)})"
            " ON CONFLICT (path, key) DO UPDATE SET behind = excluded.behind, folder = excluded.folder,"
            " touched = excluded.touched"
            " WHERE excluded.behind != modified OR modified > ?",
            [(about.touched or 1, *about, (latest or 0) - _STILL_AT_WORK_SECONDS) for about in found],
        )
        keys = {about.key for about in found}
        rows = self._db.execute("SELECT id, key FROM conversations WHERE path = ?", (path,))
        left = [id for id, key in rows if key not in keys]
        if left:  # no stamp is like this, so the file is noted again until they have been dropped
            self._db.execute("REPLACE INTO files VALUES (?, ?, 'changed')", (path, host))
        elif stamp:
            self._db.execute("REPLACE INTO files VALUES (?, ?, ?)", (path, host, stamp))
        else:
            self._db.execute("DELETE FROM files WHERE path = ?", (path,))
        return left

    def put(self, id: int, about: Synopsis, passages: Sequence[Passage], unchanged: int = 0) -> None:
        """Replace a conversation's text. Its first `unchanged` passages are there already."""
        self._erase(id, unchanged)
        fields = ", ".join(f"{field} = ?" for field in Synopsis._fields)
        self._db.execute(f"UPDATE conversations SET {fields} WHERE id = ?", (*about, id))
        self._db.execute("UPDATE conversations SET behind = 0 WHERE id = ? AND modified", (id,))
        base = id << _BITS
        numbered = list(enumerate(passages[: 1 << _BITS], base))[unchanged:]
        self._db.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?)", [(n, *passage) for n, passage in numbered])
        pieces = list(_pieces(passages))
        self._db.executemany(
            "INSERT INTO pieces (rowid, person, agent, tools, first, last, at) VALUES (?, ?, ?, ?, ?, ?, ?)",
            [(n, *texts, first, last, passages[first].at) for n, (first, last, texts) in enumerate(pieces, base)],
        )
        if pieces:
            person, agent, tools = (" ".join(texts[column] for _, _, texts in pieces) for column in range(3))
            whole = (id, " ".join([*_terms(about.title), person]), agent, tools)
            self._db.execute("INSERT INTO wholes (rowid, person, agent, tools) VALUES (?, ?, ?, ?)", whole)

    def drop(self, ids: Collection[int]) -> None:
        """Leave no word of them, which the full-text tables would keep until they next merge."""
        for id in ids:
            self._erase(id, 0)
            self._db.execute("DELETE FROM files WHERE path = (SELECT path FROM conversations WHERE id = ?)", (id,))
            self._db.execute("DELETE FROM conversations WHERE id = ?", (id,))
        for table in _WEIGHTS:
            self._db.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")

    def _erase(self, id: int, unchanged: int) -> None:
        first, last = _span(id)
        self._db.execute("DELETE FROM passages WHERE id BETWEEN ? AND ?", (first + unchanged, last))
        self._db.execute("DELETE FROM vectors WHERE id BETWEEN ? AND ?", (first + max(0, unchanged - 1), last))
        self._db.execute("DELETE FROM pieces WHERE rowid BETWEEN ? AND ?", (first, last))
        self._db.execute("DELETE FROM wholes WHERE rowid = ?", (id,))

    def passages(self, id: int, first: int = 0, last: int = (1 << _BITS) - 1) -> list[Passage]:
        sql = "SELECT kind, text, at, folder FROM passages WHERE id BETWEEN ? AND ? ORDER BY id"
        return list(map(Passage._make, self._db.execute(sql, ((id << _BITS) + first, (id << _BITS) + last))))

    def touching(self, path: str) -> list[tuple[int, int, Passage]]:
        """The conversation, number and passage of each time that this file, or one in this folder, was touched."""
        if path == ".":  # the project's root, from which only the paths inside it are given
            return self._touching("substr(text, 1, 1) != ?1", os.sep)
        return self._touching("(text = ?1 OR text BETWEEN ?1 || '/' AND ?1 || '0')", path)

    def touching_any_named(self, ending: str) -> list[tuple[int, int, Passage]]:
        return self._touching("substr(text, -length(?1) - 1) = '/' || ?1", ending)

    def _touching(self, condition: str, path: str) -> list[tuple[int, int, Passage]]:
        sql = f"SELECT * FROM passages INDEXED BY paths WHERE kind IN ('changed', 'read') AND {condition}"
        rows = self._db.execute(sql, (path,))
        return [(id >> _BITS, id % (1 << _BITS), Passage._make(rest)) for id, *rest in rows]

    def whole_scores(self, terms: Iterable[str]) -> dict[int, float]:
        """How much each conversation is about these terms, each weighed by its rarity among conversations."""
        sql = f"SELECT rowid, -bm25(wholes, {_WEIGHTS['wholes']}) FROM wholes WHERE wholes MATCH ?"
        total, scores = self._count("wholes"), defaultdict[int, float](float)
        for term in terms:
            rows = self._db.execute(sql, (f'"{term}"',)).fetchall()
            rarity, theirs = _rarities(len(rows), total)
            for id, score in rows:
                scores[id] += rarity * score / theirs
        return scores

    def piece_scores(
        self, terms: Iterable[str], ids: Collection[int]
    ) -> tuple[dict[str, float], dict[int, dict[int, float]]]:
        """Each term's rarity among pieces, and for each of these conversations the scores of its pieces."""
        sql = f"""SELECT rowid, -bm25(pieces, {_WEIGHTS["pieces"]}) FROM pieces
            WHERE pieces MATCH ? AND rowid >> {_BITS} IN ({", ".join(map(str, ids))})"""
        total, rarities = self._count("pieces"), {}
        scores: dict[int, dict[int, float]] = {id: defaultdict(float) for id in ids}
        for term in terms:
            phrase = (f'"{term}"',)
            (having,) = self._db.execute("SELECT count(*) FROM pieces WHERE pieces MATCH ?", phrase).fetchone()
            rarities[term], theirs = _rarities(having, total)
            for piece, score in self._db.execute(sql, phrase):
                scores[piece >> _BITS][piece] += rarities[term] * score / theirs
        return rarities, scores

    def _count(self, table: str) -> int:
        return int(self._db.execute(f"SELECT count(*) FROM {table}_docsize").fetchone()[0])

    def piece(self, piece: int) -> Piece:
        sql = "SELECT first, last, at, person || ' ' || agent || ' ' || tools FROM pieces WHERE rowid = ?"
        first, last, at, terms = self._db.execute(sql, (piece,)).fetchone()
        return Piece(first, last, at, frozenset(terms.split()))

    def unembedded(self, id: int, model: int) -> list[int]:
        """The numbers of the requests in a conversation that this model has made no vector for."""
        sql = """SELECT id FROM passages WHERE id BETWEEN ? AND ? AND kind IN ('person', 'plan')
            AND NOT EXISTS (SELECT 1 FROM vectors WHERE vectors.id = passages.id AND model = ?)"""
        return [passage - (id << _BITS) for (passage,) in self._db.execute(sql, (*_span(id), model))]

    def put_vector(self, id: int, number: int, model: int, vector: bytes) -> None:
        self._db.execute("REPLACE INTO vectors VALUES (?, ?, ?)", ((id << _BITS) + number, model, vector))

    def vectors(self, id: int, model: int) -> list[tuple[int, bytes]]:
        sql = "SELECT id, vector FROM vectors WHERE id BETWEEN ? AND ? AND model = ?"
        return [(passage - (id << _BITS), vector) for passage, vector in self._db.execute(sql, (*_span(id), model))]


def _span(id: int) -> tuple[int, int]:
    return id << _BITS, ((id + 1) << _BITS) - 1


def _rarities(having: int, total: int) -> tuple[float, float]:
    """Ours, and the one in SQLite's `bm25`, to divide by.

    SQLite gives no weight to a word that half of the rows have, as every telling word is among a few conversations.
    """
    odds = (max(0, total - having) + 0.5) / (having + 0.5)
    return math.log(1 + odds), math.log(odds) if odds > 1 else 1e-6


def _terms(text: str) -> list[str]:
    sequence, aliases = words(text, characters=True)
    return sequence + aliases


def _pieces(passages: Sequence[Passage]) -> Iterator[tuple[int, int, list[str]]]:
    """The first and last passage of each, and its terms by column. The person's words begin a new one."""
    first = last = size = 0
    columns: list[list[str]] = [[], [], []]
    for number, (kind, text, *_) in enumerate(passages):
        terms = [] if kind in _UNSEARCHED else _terms(text)
        for start in range(0, len(terms), _PIECE_WORDS):
            some = terms[start : start + _PIECE_WORDS]
            if size and (size + len(some) > _PIECE_WORDS or (kind == "person" and not start)):
                yield first, last, [" ".join(column) for column in columns]
                columns, size = [[], [], []], 0
            first, last, size = first if size else number, number, size + len(some)
            columns[_COLUMNS.get(kind, 2)] += some
    if size:
        yield first, last, [" ".join(column) for column in columns]
