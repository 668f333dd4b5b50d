"""Memories as vectors: one for the head, one for each passage and one for the cues, a byte to a dimension."""

from __future__ import annotations

import sqlite3
import time
import zlib
from array import array

from memjog.index.cues import is_phrase
from memjog.index.terms import passages
from memjog.store.cache_files import is_hindrance

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from memjog.index.catalog import Catalog
    from memjog.index.model import Model, Vector

_PASSAGE_LENGTH = 900  # about as many characters as the model reads
_MOST_CUES = 16


def backlog(catalog: Catalog, model_mark: int) -> list[tuple[int, int]]:
    """The id and length of each memory that is not wholly embedded, newest first."""
    sql = (
        f"SELECT id, length FROM memories WHERE folder IN ({catalog.within}) AND NOT EXISTS"
        " (SELECT 1 FROM vectors WHERE memory = id AND model = ? AND complete) ORDER BY id DESC"
    )
    return catalog.db.execute(sql, (model_mark,)).fetchall()


def update(catalog: Catalog, model: Model, seconds: float, progress: Callable[[int, int], None] | None = None) -> None:
    """Embed what is new or changed, for about so long. `progress` hears the work done and the work in all."""
    deadline = time.monotonic() + seconds
    due = backlog(catalog, model.mark)
    done, total = 0, sum(length + _PASSAGE_LENGTH for _, length in due)
    for id, length in due:
        try:
            if time.monotonic() > deadline or not _embed(catalog.db, model, id, deadline):
                return
        except sqlite3.OperationalError as error:
            if not is_hindrance(error):
                raise
            return
        done += length + _PASSAGE_LENGTH
        if progress:
            progress(done, total)


class Matrix:
    """Every vector of the catalog's memories. `ids` gives the order of what `closeness` returns."""

    def __init__(self, catalog: Catalog, model: Model) -> None:
        import numpy as np

        sql = (
            "SELECT memory, data, cued FROM memories CROSS JOIN vectors ON id = memory"
            f" WHERE model = ? AND folder IN ({catalog.within}) AND length(data)"
        )
        rows = catalog.db.execute(sql, (model.mark,)).fetchall()
        self.ids: list[int] = [id for id, _, _ in rows]
        packed = np.frombuffer(b"".join(data for _, data, _ in rows), np.int8)
        self._vectors = packed.reshape(-1, model.width).astype(np.float32)
        self._vectors /= np.sqrt(np.einsum("ij,ij->i", self._vectors, self._vectors))[:, None] + 1e-9
        counts = np.array([len(data) // model.width for _, data, _ in rows], np.intp)
        self._heads = np.cumsum(counts) - counts
        self._cued = np.array([cued for _, _, cued in rows], bool)
        self._cues = (self._heads + counts - 1)[self._cued]
        self._has_passages = counts - self._cued > 1

    def centre(self) -> Vector:
        """What the memories have in common, as far as so many can show it."""
        return self._vectors[self._heads].sum(axis=0) / (len(self.ids) + 10)  # type: ignore[no-any-return]

    def closeness(self, query: Vector) -> Vector:
        """For each memory, the mean of its head's cosine and its best passage's, or its cues' if that is more."""
        import numpy as np

        cosines = self._vectors @ query
        heads, cues = cosines[self._heads], cosines[self._cues]
        cosines[self._heads[self._has_passages]] = cosines[self._cues] = -np.inf
        closeness: Vector = (heads + np.maximum.reduceat(cosines, self._heads)) / 2
        closeness[self._cued] = np.maximum(closeness[self._cued], cues)
        return closeness


def _embed(db: sqlite3.Connection, model: Model, id: int, deadline: float) -> bool:
    """Returns whether there was time for all of it. Passages that have not changed keep their vectors."""
    row = db.execute("SELECT head, body, cues FROM texts WHERE rowid = ?", (id,)).fetchone()
    if not row:
        return True
    head, body, cues = row
    known = _known(db, model, id)
    wanted = {zlib.crc32(text.encode()): [text] for text in _texts(head, body)}
    # Joined into one text, cues would blur. Each is embedded on its own, and their mean comes last.
    if phrases := [cue for cue in cues.splitlines() if is_phrase(cue)][:_MOST_CUES]:
        wanted[zlib.crc32(f"\0{cues}".encode())] = phrases
    for mark, texts in wanted.items():
        if mark not in known:
            vector = sum(map(model.embed, texts[1:]), model.embed(texts[0]))
            known[mark] = (vector * (127 / (abs(vector).max() or 1))).round().astype("int8").tobytes()
            if time.monotonic() > deadline:
                break
    marks = array("I", [mark for mark in wanted if mark in known])
    complete = len(marks) == len(wanted)
    db.execute(
        "REPLACE INTO vectors SELECT id, ?, ?, ?, ?, ? FROM memories WHERE id = ?",  # unless it has just gone
        (model.mark, complete, marks, b"".join(known[mark] for mark in marks), complete and bool(phrases), id),
    )
    return complete


def _known(db: sqlite3.Connection, model: Model, id: int) -> dict[int, bytes]:
    sql = "SELECT marks, data FROM vectors WHERE memory = ? AND model = ?"
    marks, data = db.execute(sql, (id, model.mark)).fetchone() or (b"", b"")
    return {mark: data[n * model.width : (n + 1) * model.width] for n, mark in enumerate(array("I", marks))}


def _texts(head: str, body: str) -> list[str]:
    """The head first. A short memory whose description is just its opening words needs no more than one."""
    name, title, _, description, when = head.split("\n", 4)
    if len(body) <= _PASSAGE_LENGTH and not when and " ".join(body.split()).startswith(description.rstrip("…")):
        return [body or title]
    label = name.rpartition("/")[2].replace("-", " ").replace("_", " ")
    return [f"{label}. {description} {when}", *filter(str.strip, passages(body, _PASSAGE_LENGTH))]
