"""The keyword table of the index: which passages have each term, and how much.

A word's postings are one sorted blob per folder: an entry for each passage that has the word, in the order of how much,
and likewise for each pair that the word starts. So the hook reads only a few of a common term's entries, and still has
the ones that matter. FTS5 has no such order, and serves for phrases.
"""

from __future__ import annotations

from bisect import bisect_left
from zlib import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence

    from memjog.index.view import IndexView

# An entry is a 64-bit number. From the top: the code of the word that follows, or 0 for the word alone; whether it is
# in a cue; the term's count, in eighths; and the passage, which is its number within a memory, and that one's id.
# The id comes last because passages are keys of dictionaries, which are slow for keys with the same low bits.
_NUMBER_BITS, _ID_BITS, _COUNT_BITS = 9, 28, 9
_COUNT_SHIFT = _NUMBER_BITS + _ID_BITS
_PASSAGE_MASK, _COUNT_MASK = (1 << _COUNT_SHIFT) - 1, (1 << _COUNT_BITS) - 1
_ID_MASK, _LAST_NUMBER = (1 << _ID_BITS) - 1, (1 << _NUMBER_BITS) - 1
IN_CUE = 1 << _COUNT_SHIFT + _COUNT_BITS
_CODE_UNIT = IN_CUE << 1
_CODES = (1 << 64) // _CODE_UNIT - 1
COUNT_UNIT = 8
_MOST_COUNTED = 50
EVERY_MEMORY = ""
"""A word with no entries, whose row counts the folder's memories."""


def follower_code(word: str) -> int:
    """The top bits of the entries of a pair that ends in this word. A rare clash only nudges a score."""
    return (crc32(word.encode()) % _CODES + 1) * _CODE_UNIT


def low_bits(id: int, number: int, count: int) -> int:
    """Those of an entry for a memory's passage of this number."""
    return min(count, _COUNT_MASK) << _COUNT_SHIFT | min(number, _LAST_NUMBER) << _ID_BITS | id


def memory_of(passage: int) -> int:
    """The id of the memory that a passage belongs to. Outside this module, a passage is only a number."""
    return passage & _ID_MASK


class Postings:
    """Where one term is. `memories` is how many have it."""

    __slots__ = ("_in_cues", "_in_text", "memories")

    def __init__(self) -> None:
        self.memories = 0
        self._in_text: list[Sequence[int]] = []
        self._in_cues: list[Sequence[int]] = []

    def extend(self, entries: Sequence[int], memories: int) -> None:
        """With those of one folder."""
        first_cue = bisect_left(entries, entries[-1] // _CODE_UNIT * _CODE_UNIT + IN_CUE)
        self._in_text.append(entries[:first_cue])
        self._in_cues.append(entries[first_cue:])
        self.memories += memories

    def in_text(self, most: int | None = None) -> Iterator[tuple[float, Iterator[int]]]:
        """Each count, and the passages that have the term so often. `most` leaves out each folder's lowest."""
        return _by_count(self._in_text, most)

    def in_cues(self, most: int | None = None) -> Iterator[tuple[float, Iterator[int]]]:
        """Likewise for the phrases that are a memory's cues, which count for each of its passages."""
        return _by_count(self._in_cues, most)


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
        if first not in rows or (second and second not in rows):
            continue
        code = follower_code(second) if second else 0
        for memories, entries in rows[first]:
            if own := entries[bisect_left(entries, code) : bisect_left(entries, code + _CODE_UNIT)]:
                having = min(memories, _memories_among(own)) if second else memories
                found.setdefault(term, Postings()).extend(own, having)
    return sum(memories for memories, _ in rows.get(EVERY_MEMORY, ())), found


def commonest_starting_with(catalog: IndexView, start: str, most: int) -> list[str]:
    """Longer words that start with this one, as `postgresql` does with `postgr`."""
    sql = (
        f"SELECT word FROM postings WHERE folder IN ({catalog.within}) AND word > ? AND word < ?"
        " GROUP BY word ORDER BY sum(memories) DESC, word LIMIT ?"
    )
    return [word for (word,) in catalog.db.execute(sql, (start, start + "\U0010ffff", most))]


def _by_count(folders: list[Sequence[int]], most: int | None) -> Iterator[tuple[float, Iterator[int]]]:
    for entries in folders:
        end = len(entries)
        first = 0 if most is None else max(0, end - most)
        while end > first:
            high_bits = entries[end - 1] & ~_PASSAGE_MASK
            start = bisect_left(entries, high_bits, first, end)
            count = high_bits >> _COUNT_SHIFT & _COUNT_MASK
            yield count / COUNT_UNIT, map(high_bits.__xor__, entries[start:end][::-1])
            end = start


def _memories_among(entries: Sequence[int]) -> int:
    """Exact for a few entries; of many, each further one is taken for another memory."""
    ids = {memory_of(entry) for entry in entries[:_MOST_COUNTED]}
    return len(ids) + len(entries[_MOST_COUNTED:])
