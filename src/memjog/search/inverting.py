"""Bringing the keyword tables up to date. Only indexing comes here."""

from __future__ import annotations

import sqlite3
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator

from memjog.memory.record import Memory
from memjog.memory.text import one_line
from memjog.search.keywords import COUNT_UNIT, EVERY_MEMORY, NUMBER_BITS, PASSAGE_BITS, PASSAGE_MASK
from memjog.search.terms import passages, terms

PASSAGE_LENGTH = 3_000
"""Characters. A long file is ranked by its best passage, so its length neither drowns nor favours it."""

_HEAD_COUNT = 4
# A fixed length in place of the store's average keeps each memory's entries free of all the others.
_USUAL_WORDS = 170
_LENGTH_EFFECT = 0.7
_HIGHEST_COUNT = 0xFFFF


class Batch:
    """The changes of one transaction, gathered so that each term's postings are rewritten once."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._folders: dict[int, _Changes] = defaultdict(_Changes)
        self._removed: dict[tuple[int, str], int] = {}

    def add(self, id: int, folder: int, memory: Memory, hint: str) -> None:
        """`hint` is what MEMORY.md says of the memory, if that is not just its description."""
        head = "\n".join(map(one_line, [memory.name, memory.title, hint, memory.description, memory.when]))
        self._db.execute("INSERT INTO texts (rowid, head, body) VALUES (?, ?, ?)", (id, head, memory.body))
        self._folders[folder].add(id, head, memory.body)
        # An edited memory takes over its vectors, so that only the passages that changed are embedded again.
        if former := self._removed.pop((folder, memory.name), None):
            self._db.execute("UPDATE vectors SET memory = ?, complete = 0 WHERE memory = ?", (id, former))

    def remove(self, id: int) -> None:
        """Call it while the memory is still in the `memories` table."""
        sql = "SELECT folder, name, head, body FROM memories JOIN texts ON texts.rowid = id WHERE id = ?"
        folder, name, head, body = self._db.execute(sql, (id,)).fetchone()
        self._db.execute("DELETE FROM texts WHERE rowid = ?", (id,))
        self._folders[folder].remove(id, head, body)
        self._removed[folder, name] = id

    def write(self) -> None:
        self._db.executemany("DELETE FROM vectors WHERE memory = ?", zip(self._removed.values()))
        for folder, changes in self._folders.items():
            changes.write(self._db, folder)


class _Changes:
    """What is to change in one folder's postings."""

    def __init__(self) -> None:
        self._entries: dict[str, list[int]] = defaultdict(list)
        self._memories: Counter[str] = Counter()
        self._removed: set[int] = set()
        self._losing: set[str] = set()

    def add(self, id: int, head: str, body: str) -> None:
        entries, present = self._entries, {EVERY_MEMORY}
        for number, counts in enumerate(_counts(head, body)):
            passage = id << NUMBER_BITS | min(number, (1 << NUMBER_BITS) - 1)
            present.update(counts)
            for term, count in counts.items():
                entries[term].append(min(round(count * COUNT_UNIT), _HIGHEST_COUNT) << PASSAGE_BITS | passage)
        self._memories.update(present)

    def remove(self, id: int, head: str, body: str) -> None:
        present = {EVERY_MEMORY}.union(*_counts(head, body))
        self._memories.subtract(present)
        self._losing |= present
        self._removed.add(id)

    def write(self, db: sqlite3.Connection, folder: int) -> None:
        changed = sorted(self._memories)
        stored = {term: (memories, blob) for term, memories, blob in _stored(db, folder, changed)}
        kept, emptied = [], []
        for term in changed:
            memories, entries = self._memories[term], self._entries.get(term, [])
            if term in stored:
                memories += stored[term][0]
                entries += array("Q", stored[term][1])
            if term in self._losing:
                entries = [e for e in entries if (e & PASSAGE_MASK) >> NUMBER_BITS not in self._removed]
            if memories:
                entries.sort(reverse=True)
                kept.append((folder, term, memories, array("Q", entries)))
            else:
                emptied.append((folder, term))
        db.executemany("REPLACE INTO postings VALUES (?, ?, ?, ?)", kept)
        db.executemany("DELETE FROM postings WHERE folder = ? AND term = ?", emptied)


def _stored(db: sqlite3.Connection, folder: int, wanted: list[str]) -> Iterator[tuple[str, int, bytes]]:
    for start in range(0, len(wanted), 500):
        some = wanted[start : start + 500]
        marks = ", ".join("?" * len(some))
        sql = f"SELECT term, memories, entries FROM postings WHERE folder = ? AND term IN ({marks})"
        yield from db.execute(sql, (folder, *some))


def _counts(head: str, body: str) -> Iterator[dict[str, float]]:
    """For each passage, how much it has of each term: more in a short one, and most in the head."""
    in_head = _head_counts(head, body)
    for passage in passages(body, PASSAGE_LENGTH):
        words, pairs = terms(passage, indexing=True)
        each = 1 / (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(pairs) / _USUAL_WORDS)
        counts = in_head.copy()
        for term in words + pairs:
            counts[term] = counts.get(term, 0) + each
        yield counts


def _head_counts(head: str, body: str) -> dict[str, float]:
    name, title, hint, summary = head.split("\n", 3)
    category, _, leaf = name.rpartition("/")
    counts: dict[str, float] = dict.fromkeys(_distinct(category), 1)
    # A name, a title and a line in MEMORY.md mostly repeat each other, and count as one.
    counts |= dict.fromkeys(_distinct(leaf, title, hint), _HEAD_COUNT)
    for term in _distinct(summary):
        counts[term] = counts.get(term, 0) + _HEAD_COUNT
    return counts


def _distinct(*texts: str) -> set[str]:
    return {term for text in texts if text for kind in terms(text, indexing=True) for term in kind}
