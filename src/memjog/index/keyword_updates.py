"""Bringing the keyword tables up to date. Only indexing comes here."""

from __future__ import annotations

import sqlite3
from array import array
from bisect import bisect_left, bisect_right, insort
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, filterfalse, repeat

from memjog.index import keywords
from memjog.index.cues import is_phrase
from memjog.index.keywords import COUNT_UNIT, EVERY_MEMORY, IN_CUE
from memjog.index.terms import REMEMBERED_WORDS, passages, words
from memjog.memory.record import Memory
from memjog.memory.text import one_line

# Characters. A long file is ranked by its best passage, so its length neither drowns nor favours it.
_PASSAGE_LENGTH = 3_000
_HEAD_COUNT = 4 * COUNT_UNIT
_CUE_COUNT = 7 * COUNT_UNIT
# A fixed length in place of the store's average keeps each memory's entries free of all the others.
_USUAL_WORDS = 170
_LENGTH_EFFECT = 0.7
_MOST_SPLICES = 200
_WORDS_AT_ONCE = 20  # a common word's entries can take a megabyte

_Term = tuple[str, int]
"""A word, and the top bits of its entry: the code of the word that follows it, and whether it is in a cue."""

_follower_code = lru_cache(maxsize=REMEMBERED_WORDS)(keywords.follower_code)


class KeywordChanges:
    """The changes of one transaction, gathered so that each term's postings are rewritten once."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._folders: dict[int, _FolderChanges] = defaultdict(_FolderChanges)
        self._removed: dict[tuple[int, str], int] = {}
        self.characters = 0
        """How much text has been added since the last `write`."""

    def add(self, id: int, folder: int, memory: Memory, hint: str) -> None:
        """`hint` is what MEMORY.md says of the memory, if that is not just its description."""
        head = "\n".join(map(one_line, [memory.name, memory.title, hint, memory.description, memory.when]))
        cues = "\n".join(memory.cues)
        sql = "INSERT INTO texts (rowid, head, body, cues, folder) VALUES (?, ?, ?, ?, ?)"
        self._db.execute(sql, (id, head, memory.body, cues, folder))
        self._folders[folder].add(id, head, memory.body, cues)
        self.characters += len(head) + len(memory.body) + len(cues)
        # An edited memory takes over its vectors, so that only the passages that changed are embedded again.
        if former := self._removed.pop((folder, memory.name), None):
            self._db.execute("UPDATE vectors SET memory = ?, complete = 0 WHERE memory = ?", (id, former))

    def remove(self, id: int) -> None:
        """Call it while the memory is still in the `memories` table."""
        sql = "SELECT memories.folder, name, head, body, cues FROM memories JOIN texts ON texts.rowid = id AND id = ?"
        folder, name, head, body, cues = self._db.execute(sql, (id,)).fetchone()
        self._db.execute("DELETE FROM texts WHERE rowid = ?", (id,))
        self._folders[folder].remove(id, head, body, cues)
        self._removed[folder, name] = id

    def write(self) -> None:
        self._db.executemany("DELETE FROM vectors WHERE memory = ?", zip(self._removed.values()))
        for folder, changes in self._folders.items():
            changes.write(self._db, folder)
        self._folders.clear()
        self._removed.clear()
        self.characters = 0


class _FolderChanges:
    """What is to change in one folder's postings."""

    def __init__(self) -> None:
        self._entries: dict[str, list[int]] = defaultdict(list)
        self._memories: Counter[str] = Counter()
        self._removed: dict[str, list[int]] = defaultdict(list)

    def add(self, id: int, head: str, body: str, cues: str) -> None:
        self._memories.update(_enter(self._entries, id, head, body, cues))

    def remove(self, id: int, head: str, body: str, cues: str) -> None:
        self._memories.subtract(_enter(self._removed, id, head, body, cues))

    def write(self, db: sqlite3.Connection, folder: int) -> None:
        changed = sorted(self._memories)
        for start in range(0, len(changed), _WORDS_AT_ONCE):
            self._write_some(db, folder, changed[start : start + _WORDS_AT_ONCE])

    def _write_some(self, db: sqlite3.Connection, folder: int, changed: list[str]) -> None:
        marks = ", ".join("?" * len(changed))
        sql = f"SELECT word, memories, entries FROM postings WHERE folder = ? AND word IN ({marks})"
        stored = {}
        for word, memories, blob in db.execute(sql, (folder, *changed)):
            self._memories[word] += memories
            stored[word] = blob
        kept, emptied = [], []
        for word in changed:
            entries = _revised(stored.pop(word, b""), self._entries.pop(word, []), self._removed.pop(word, []))
            if self._memories[word] > 0:
                kept.append((folder, word, self._memories[word], entries))
            else:
                emptied.append((folder, word))
        # REPLACE would move each row, and so write the pages of the index on its word too.
        db.executemany(
            "INSERT INTO postings VALUES (?, ?, ?, ?) ON CONFLICT (folder, word)"
            " DO UPDATE SET memories = excluded.memories, entries = excluded.entries",
            kept,
        )
        db.executemany("DELETE FROM postings WHERE folder = ? AND word = ?", emptied)


def _enter(entries: dict[str, list[int]], id: int, head: str, body: str, cues: str) -> set[str]:
    """Add a memory's entries to those of each word, and return its words."""
    present = {EVERY_MEMORY}
    for number, counts in enumerate(_counts(head, body, cues)):
        low_bits = {count: keywords.low_bits(id, number, count) for count in set(counts.values())}
        for (word, code), count in counts.items():
            entries[word].append(code | low_bits[count])
            present.add(word)
    return present


def _revised(stored: bytes, added: list[int], removed: list[int]) -> bytearray:
    """A few changes are spliced in, since as Python's numbers a common word's entries take five times the room."""
    entries = array("Q", stored)
    if len(added) + len(removed) > min(_MOST_SPLICES, len(entries)):
        return bytearray(array("Q", sorted(filterfalse(set(removed).__contains__, chain(entries, added)))))
    for entry in added:
        insort(entries, entry)
    for entry in removed:
        del entries[bisect_left(entries, entry) : bisect_right(entries, entry)]
    return bytearray(entries)


def _counts(head: str, body: str, cues: str) -> Iterator[dict[_Term, int]]:
    """How much each passage has of each term: more in a short one, and most in the head."""
    in_every_passage = _cue_counts(cues) | _head_counts(head)
    for passage in passages(body, _PASSAGE_LENGTH):
        found = _terms(passage)
        length = len(found) / 2
        each = round(COUNT_UNIT / (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * length / _USUAL_WORDS)) or 1
        counts = in_every_passage.copy()
        for term in found:
            counts[term] = counts.get(term, 0) + each
        yield counts


def _cue_counts(cues: str) -> dict[_Term, int]:
    """The words of a path or a command say little by themselves, and count as one mention in the text."""
    counts: dict[_Term, int] = {}
    for cue in cues.splitlines():
        for word, code in set(_terms(cue)):
            if is_phrase(cue):
                counts[word, code | IN_CUE] = counts.get((word, code | IN_CUE), 0) + _CUE_COUNT
            else:
                counts[word, code] = COUNT_UNIT
    return counts


def _head_counts(head: str) -> dict[_Term, int]:
    name, title, hint, summary = head.split("\n", 3)
    category, _, leaf = name.rpartition("/")
    counts = dict.fromkeys(_terms(category), COUNT_UNIT)
    # A name, a title and a line in MEMORY.md mostly repeat each other, and count as one.
    counts |= dict.fromkeys(chain(_terms(leaf), _terms(title), _terms(hint)), _HEAD_COUNT)
    for term in set(_terms(summary)):
        counts[term] = counts.get(term, 0) + _HEAD_COUNT
    return counts


def _terms(text: str) -> list[_Term]:
    if not text:
        return []
    sequence, aliases = words(text, characters=True)
    pairs = zip(sequence, map(_follower_code, sequence[1:]), strict=False)
    return [*zip(sequence + aliases, repeat(0)), *pairs]
