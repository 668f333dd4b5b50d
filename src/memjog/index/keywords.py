"""The keyword tables of the index, and reading them in a time that does not grow with the store.

A word's postings are one sorted blob per folder: an entry for each passage that has the word, those that have
it most first, and likewise for each pair that the word starts. So the hook reads only the start of a common
term's entries, and still has the ones that matter. FTS5 has no such order, and serves for phrases.
"""

from __future__ import annotations

from bisect import bisect_left
from zlib import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence

    from memjog.index.view import IndexView

# An entry is a 64-bit number. From the top: the code of the word that follows, or 0 for the word alone;
# the term's count, in eighths; and the passage, which is the memory's id and then a number within it.
NUMBER_BITS = 9
NUMBER_MASK = (1 << NUMBER_BITS) - 1
PHRASES, PATTERNS = NUMBER_MASK, NUMBER_MASK - 1
"""The numbers of the two passages that a memory's cues make: those that are phrases, and the rest."""
PASSAGE_BITS = 37
PASSAGE_MASK = (1 << PASSAGE_BITS) - 1
COUNT_MASK = (1 << 9) - 1
COUNT_UNIT = 8
_CODE_SHIFT = PASSAGE_BITS + COUNT_MASK.bit_length()
_CODES = (1 << 64 - _CODE_SHIFT) - 1
_MOST_COUNTED = 50
EVERY_MEMORY = ""
"""A word with no entries, whose row counts the folder's memories."""


def follower_code(word: str) -> int:
    """The top bits of the entries of a pair that ends in this word. A rare clash only nudges a score."""
    return crc32(word.encode()) % _CODES + 1 << _CODE_SHIFT


class Postings:
    """A term's entries in each folder that has it. `memories` is how many have the term."""

    __slots__ = ("_lists", "memories")

    def __init__(self) -> None:
        self.memories = 0
        self._lists: list[Sequence[int]] = []

    def extend(self, entries: Sequence[int], memories: int) -> None:
        self._lists.append(entries[::-1])
        self.memories += memories

    def entries(self, most: int | None = None) -> Sequence[int]:
        """Those with the highest counts, or all."""
        if len(self._lists) == 1:
            return self._lists[0][:most]
        return sorted((entry for entries in self._lists for entry in entries[:most]), reverse=True)[:most]

    def by_count(self) -> Iterator[tuple[int, Iterator[int]]]:
        """Each count, highest first within a folder, and the passages that have the term so much."""
        for entries in (reversed_entries[::-1] for reversed_entries in self._lists):
            end = len(entries)
            while end:
                high_bits = entries[end - 1] & ~PASSAGE_MASK
                start = bisect_left(entries, high_bits, 0, end)
                yield high_bits >> PASSAGE_BITS & COUNT_MASK, map(high_bits.__xor__, entries[start:end][::-1])
                end = start


def look_up(catalog: IndexView, terms: Collection[str]) -> tuple[int, dict[str, Postings]]:
    """How many memories the catalog has, and the postings of those terms that any of them has."""
    wanted = {EVERY_MEMORY, *(word for term in terms for word in term.split())}
    sql = (
        "SELECT word, memories, entries FROM postings"
        f" WHERE folder IN ({catalog.within}) AND word IN ({', '.join('?' * len(wanted))})"
    )
    rows: dict[str, list[tuple[int, Sequence[int]]]] = {}
    for word, memories, blob in catalog.db.execute(sql, list(wanted)):
        rows.setdefault(word, []).append((memories, memoryview(blob).cast("Q")))
    found: dict[str, Postings] = {}
    for term in terms:
        first, _, second = term.partition(" ")
        if first in rows and (not second or second in rows):
            code = follower_code(second) if second else 0
            for memories, entries in rows[first]:
                if own := entries[bisect_left(entries, code) : bisect_left(entries, code + (1 << _CODE_SHIFT))]:
                    postings = found.get(term) or found.setdefault(term, Postings())
                    postings.extend(own, min(memories, _memories_among(own)) if second else memories)
    return sum(memories for memories, _ in rows.get(EVERY_MEMORY, ())), found


def memories_having(catalog: IndexView, words: Sequence[str]) -> dict[str, int]:
    """How many memories have each word. This reads none of the entries."""
    sql = (
        f"SELECT word, sum(memories) FROM postings WHERE folder IN ({catalog.within})"
        f" AND word IN ({', '.join('?' * len(words))}) GROUP BY word"
    )
    return dict.fromkeys(words, 0) | dict(catalog.db.execute(sql, words))


def commonest_starting_with(catalog: IndexView, start: str, most: int) -> list[str]:
    """Longer words that start with this one, as `postgresql` does with `postgr`."""
    sql = (
        f"SELECT word FROM postings WHERE folder IN ({catalog.within}) AND word > ? AND word < ?"
        " GROUP BY word ORDER BY sum(memories) DESC, word LIMIT ?"
    )
    return [word for (word,) in catalog.db.execute(sql, (start, start + "\U0010ffff", most))]


def _memories_among(entries: Sequence[int]) -> int:
    """Exact for a few entries; of many, each further one is taken for another memory."""
    ids = {(entry & PASSAGE_MASK) >> NUMBER_BITS for entry in entries[:_MOST_COUNTED]}
    return len(ids) + len(entries[_MOST_COUNTED:])
