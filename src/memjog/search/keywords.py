"""The keyword tables of the index, and reading them in a time that does not grow with the store.

A term's postings are one blob per folder: an entry for each passage that has the term, those that have it
most first. So the hook reads only the start of a common term's list, and still has the entries that matter.
FTS5 has no such order, so it serves for what it alone can do here: phrases, and queries of stop words.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from memjog.search.catalog import Catalog

# Any change to this text makes a new index. Raise the number when terms or their counts change.
SCHEMA = """
-- terms 1
CREATE TABLE postings (folder, term, memories, entries, UNIQUE (folder, term));
CREATE VIRTUAL TABLE texts USING fts5 (head, body, tokenize = 'porter unicode61 remove_diacritics 2');
CREATE TABLE vectors (memory INTEGER PRIMARY KEY, model, complete, marks, data);
"""

# An entry is a 64-bit number: the term's count in eighths, the memory's id, and the passage's number.
ENTRY_BYTES = 8
NUMBER_BITS = 10
PASSAGE_BITS = 48
PASSAGE_MASK = (1 << PASSAGE_BITS) - 1
COUNT_UNIT = 8
EVERY_MEMORY = ""
"""A term with no entries, whose row counts the folder's memories."""


class Postings:
    """`memories` is how many have the term."""

    __slots__ = ("_lists", "memories")

    def __init__(self) -> None:
        self.memories = 0
        self._lists: list[Sequence[int]] = []

    def entries(self, most: int | None = None) -> Sequence[int]:
        """Those with the highest counts, or all."""
        if len(self._lists) == 1:
            return self._lists[0][:most]
        return sorted((entry for entries in self._lists for entry in entries[:most]), reverse=True)[:most]


def look_up(catalog: Catalog, terms: Collection[str]) -> tuple[int, dict[str, Postings]]:
    """How many memories the catalog has, and the postings of those terms that any of them has."""
    sql = (
        "SELECT term, memories, entries FROM postings"
        f" WHERE folder IN ({catalog.within}) AND term IN (?{', ?' * len(terms)})"
    )
    found: dict[str, Postings] = {}
    for term, memories, entries in catalog.db.execute(sql, (EVERY_MEMORY, *terms)):
        postings = found.get(term) or found.setdefault(term, Postings())
        postings.memories += memories
        postings._lists.append(memoryview(entries).cast("Q"))
    return found.pop(EVERY_MEMORY, Postings()).memories, found
