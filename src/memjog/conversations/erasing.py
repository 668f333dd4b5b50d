"""Taking text out of the index and the archive, and keeping it out. The caller holds the write lock."""

from __future__ import annotations

from collections.abc import Collection

from memjog.conversations import archive, index
from memjog.conversations.privacy import Unwanted
from memjog.errors import MemjogError
from memjog.store import files
from memjog.store.locks import locked

_WAIT_SECONDS = 60


def delete_index(home: str) -> None:
    """Whole, which leaves nothing in a free page. The next search reads the transcripts again."""
    path = index.index_path(home)
    with locked(f"{path}.lock", _WAIT_SECONDS):
        index.delete(path)


def forget(home: str, sessions: Collection[str], archived: Collection[str]) -> None:
    """The index drops them when it is next updated."""
    Unwanted(home).forget(sessions)
    for path in archived:
        files.remove(path)


def purge(home: str, texts: Collection[str]) -> list[str]:
    """Returns a sentence for each archived conversation that could not be rewritten."""
    unwanted, remains = Unwanted(home), []
    unwanted.purge(texts)
    for path in archive.paths(home):
        try:
            about, passages = archive.load(path)
        except MemjogError as error:
            remains.append(f"It may still be in the archive of conversations: {error}")
            continue
        masked = [passage._replace(text=unwanted.masked(passage.text)) for passage in passages]
        if masked != passages:  # a title is the start of a passage, so it may hold too little to be recognised
            archive.write(
                path, about._replace(title=next(p.text[:80] for p in masked if p.kind in ("person", "plan"))), masked
            )
    delete_index(home)
    return remains
