"""The queries on the memories' whole text, for phrases and regular expressions."""

from __future__ import annotations

from memjog.memory.text import is_unspaced

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memjog.index.catalog import Catalog


def every_text(catalog: Catalog) -> Iterator[tuple[int, str, str]]:
    """The id, head and body of each memory. The head is its name, title and description."""
    return catalog.db.execute(f"SELECT id, head, body {_own_texts(catalog)}")


def whole(catalog: Catalog, id: int) -> str:
    """All that is searched of one memory: its head, cues and body."""
    return "\n".join(catalog.db.execute("SELECT head, cues, body FROM texts WHERE rowid = ?", (id,)).fetchone() or ())


def hint(catalog: Catalog, id: int) -> str:
    """What a MEMORY.md says of the memory, if that is not just its description."""
    row = catalog.db.execute("SELECT head FROM texts WHERE rowid = ?", (id,)).fetchone()
    return str(row[0]).split("\n")[2] if row else ""


def having_phrase(catalog: Catalog, phrase: str) -> set[int]:
    """The memories that have these words in this order, stop words too."""
    if any(map(is_unspaced, phrase)):  # FTS5 takes a whole Chinese sentence for one word
        rows = catalog.db.execute(
            f"SELECT id {_own_texts(catalog)} AND (instr(head, ?1) OR instr(body, ?1) OR instr(cues, ?1))", (phrase,)
        )
    elif catalog.places:
        folders, words = " OR ".join(map(str, catalog.places)), phrase.replace('"', " ")
        query = f'folder: ({folders}) AND {{head body cues}}: "{words}"'
        rows = catalog.db.execute("SELECT rowid FROM texts WHERE texts MATCH ?", (query,))
    else:
        return set()
    return {id for (id,) in rows}


def _own_texts(catalog: Catalog) -> str:
    return f"FROM memories CROSS JOIN texts ON texts.rowid = id WHERE memories.folder IN ({catalog.within})"
