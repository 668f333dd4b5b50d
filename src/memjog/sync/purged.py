"""Keeping purged texts from coming back, from the remote or from a machine that still has them."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from memjog.approvals import proposals
from memjog.conversations.privacy import WORD, Unwanted
from memjog.errors import InvalidError
from memjog.memory.parsing import parse
from memjog.memory.text import decode, fold
from memjog.store import purges
from memjog.store.history import History
from memjog.store.versions import DamagedError
from memjog.sync.repository import Blob, Repository

_TELLING_WORDS = 4


class PurgedTexts:
    """For one round of a sync, under the write lock. `news` are the fingerprints that this machine learns of now."""

    def __init__(self, home: str, history: History, repository: Repository, tree: Mapping[str, Blob]) -> None:
        self._home, self._history, self._unwanted = home, history, Unwanted(home)
        self._ours, self._theirs = purges.read(home), _remote_counts(repository, tree)
        self._counts = self._ours | {key: n for key, n in self._theirs.items() if n > self._ours.get(key, 0)}
        self.news = {key for key, count in self._counts.items() if count % 2 and count != self._ours.get(key)}

    def is_purged(self, data: bytes) -> bool:
        fingerprint = fingerprint_of(data)
        if fingerprint in self._counts:
            return self._counts[fingerprint] % 2 == 1
        return bool(fingerprint) and self._history.is_refused(purges.purge_mark(fingerprint))

    def is_quoted_in(self, data: bytes | None) -> bool:
        """Whether a file holds a sentence that was purged here, and is no text that the person has saved again."""
        if not data or not self._unwanted.has_texts or fingerprint_of(data) in self._counts:
            return False
        text = decode(data)[0]
        return self._unwanted.masked(text) != text

    def note_sent(self, data: bytes) -> None:
        """A machine that has taken in a purge can have the text only if the person has saved it again."""
        fingerprint = fingerprint_of(data) if self._counts else ""
        if self._counts.get(fingerprint, 0) % 2 and fingerprint not in self.news:
            self._counts[fingerprint] += 1

    def save(self) -> dict[str, bytes]:
        """Keep the counts, once what they call for is done, and return the file to send if the remote lacks any."""
        if self._counts != self._ours:
            purges.write(self._home, self._counts)
        if self._counts == self._theirs:
            return {}
        return {purges.FILE: purges.FORMAT.dump({"counts": dict(sorted(self._counts.items()))})}


def is_edit_of(data: bytes | None, earlier: bytes | None) -> bool:
    """Whether a memory's text still has a few words in a row of an earlier one."""
    old, new = _words(earlier), _words(data)
    length = min(len(old), _TELLING_WORDS)
    return bool(old) and not _runs(old, length).isdisjoint(_runs(new, length))


def fingerprint_of(data: bytes) -> str:
    """Of a memory's text, whatever its name and keys; empty if it has none."""
    with suppress(InvalidError):
        if body := parse(data, "memory").body.strip():
            return proposals.wording(body)
    return ""


def _words(data: bytes | None) -> list[str]:
    try:
        return WORD.findall(fold(parse(data or b"", "memory").body))
    except InvalidError:
        return []


def _runs(words: list[str], length: int) -> set[tuple[str, ...]]:
    return {tuple(words[start : start + length]) for start in range(len(words) - length + 1)}


def _remote_counts(repository: Repository, tree: Mapping[str, Blob]) -> dict[str, int]:
    """None if the file is damaged there, so that it is written anew."""
    blob = tree.get(purges.FILE)
    if blob and blob.regular:
        with suppress(DamagedError):
            return purges.counts_in(purges.FORMAT.parse(repository.read([blob.id]).get(blob.id), purges.FILE))
    return {}
