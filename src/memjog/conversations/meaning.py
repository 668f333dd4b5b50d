"""With `semantic` on: how near in meaning a query is to each request, taken together with the answer that it got."""

from __future__ import annotations

import heapq
import sqlite3
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile

from memjog.conversations.index import ConversationIndex, Piece
from memjog.conversations.types import OnProgress, Passage
from memjog.index import model
from memjog.index.model import Model
from memjog.index.terms import words
from memjog.store.workspace import Workspace

_CHARACTERS = 300
"""Of a request, and of its answer. A longer text takes longer to embed, and its vector says less."""
_RELATED = 0.25
"""The cosine, above chance, from which a request counts."""
_MOST_RESULTS = 40


class Meaning:
    """Raises NoModelError if the model is not at hand."""

    def __init__(self, index: ConversationIndex, workspace: Workspace) -> None:
        folder = model.locate(workspace.home, workspace.settings.semantic_model or model.DEFAULT_MODEL)
        self._index = index
        self._model: Model = model.load(folder, model.mark(folder), briefly=False)

    def embed(self, ids: Sequence[int], deadline: float, progress: OnProgress | None) -> int:
        """Embed what is new in these conversations, in this order. Returns how many there was no time for."""
        lacking = {id: self._index.unembedded(id, self._model.mark) for id in ids}
        due = {id: numbers for id, numbers in lacking.items() if numbers}
        done = 0
        with suppress(sqlite3.OperationalError):  # a read-only index serves with the vectors that it has
            for id, numbers in takewhile(lambda _: time.monotonic() < deadline, due.items()):
                passages = self._index.passages(id)
                vectors = {number: self._model.embed(_exchange(passages, number)) for number in numbers}
                with self._index.changing():
                    for number, vector in vectors.items():
                        self._index.put_vector(id, number, self._model.mark, vector.astype("float16").tobytes())
                done += 1
                if progress:
                    progress("Embedding conversations", done, len(due))
        return len(due) - done

    def nearest(self, query: str, ids: Sequence[int]) -> dict[int, tuple[float, Piece]]:
        import numpy as np

        wanted, chance = self._model.embed(query), self._model.chance
        found = []
        for id in ids:
            if rows := self._index.vectors(id, self._model.mark):
                cosines = np.frombuffer(b"".join(row[1] for row in rows), "float16").reshape(len(rows), -1) @ wanted
                found.append(((float(cosines.max()) - chance) / (1 - chance), id, rows[int(cosines.argmax())][0]))
        best = (each for each in heapq.nlargest(_MOST_RESULTS, found) if each[0] > _RELATED)
        return {id: (cosine - _RELATED, self._piece(id, number)) for cosine, id, number in best}

    def _piece(self, id: int, number: int) -> Piece:
        [request] = self._index.passages(id, number, number)
        return Piece(number, number, request.at, frozenset(words(request.text[:_CHARACTERS])[0]))


def _exchange(passages: Sequence[Passage], number: int) -> str:
    following = takewhile(lambda passage: passage.kind != "person", passages[number + 1 :])
    answers = [passage.text for passage in following if passage.kind == "agent"]
    return "\n".join(text[:_CHARACTERS] for text in [passages[number].text, *answers[-1:]])
