"""Keyword ranking, and the tables that it keeps in the index."""

from __future__ import annotations

from memjog.search.terms import words

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from memjog.memory.record import Memory
    from memjog.search.catalog import Catalog

SCHEMA = "CREATE VIRTUAL TABLE words USING fts5 (head, body, tokenize = 'porter unicode61');"


def add(db: sqlite3.Connection, id: int, folder: int, memory: Memory, hint: str) -> None:
    """`hint` is what MEMORY.md says of the memory, if that is not just its description."""
    head = " ".join([memory.name, memory.title, memory.description, memory.when, hint])
    row = (id, " ".join(words(head)), " ".join(words(memory.body)))
    db.execute("INSERT INTO words (rowid, head, body) VALUES (?, ?, ?)", row)


def remove(db: sqlite3.Connection, id: int) -> None:
    db.execute("DELETE FROM words WHERE rowid = ?", (id,))


def rank(catalog: Catalog, text: str) -> list[tuple[int, float]]:
    """The ids and scores of the memories that share a word with the text, best first."""
    query = " OR ".join(f'"{word}"' for word in list(dict.fromkeys(words(text)))[:64])
    sql = (
        "SELECT id, -bm25(words) AS score FROM words JOIN memories ON id = words.rowid"
        f" WHERE words MATCH ? AND +folder IN ({catalog.within}) ORDER BY score DESC LIMIT 500"
    )
    return catalog.db.execute(sql, (query,)).fetchall() if query else []
