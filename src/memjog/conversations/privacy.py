"""What the person has asked memjog not to keep, though a host's transcript still holds it."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Iterable
from functools import lru_cache

from memjog.store.versions import RecordFormat

PURGED = "[purged]"
_FORMAT = RecordFormat({"sessions": list, "texts": dict}, advice="Mend it, or delete it to have them read again.")
_WORD = r"\w+"


def place(home: str, *names: str) -> str:
    return os.path.join(home, "conversations", *names)


class Unwanted:
    """Forgotten conversations, and the texts of purged memories. Whoever changes it holds the write lock.

    A text is known by its hash. Beside that stand the count of its words and a byte of its first word's checksum, which
    tell where in a passage the hash is worth trying.
    """

    def __init__(self, home: str) -> None:
        self._path = place(home, "unwanted.json")
        record = _FORMAT.read(self._path)
        self.sessions: set[str] = set(record.get("sessions", ()))
        self._texts: dict[str, list[int]] = record.get("texts", {})

    def is_current(self) -> bool:
        """Whether nothing has been forgotten or purged since this was read."""
        record = _FORMAT.read(self._path)
        return (set(record.get("sessions", ())), record.get("texts", {})) == (self.sessions, self._texts)

    def forget(self, sessions: Iterable[str]) -> None:
        self.sessions.update(sessions)
        self._write()

    def purge(self, texts: Iterable[str]) -> None:
        for words in filter(None, (re.findall(_WORD, text.casefold()) for text in texts)):
            self._texts[_hash(words)] = [_hint(words[0]), len(words)]
        self._write()

    def masked(self, text: str) -> str:
        """Without the purged texts, whatever their case and punctuation."""
        if not self._texts:
            return text
        lengths: dict[int, set[int]] = {}
        for hint, length in self._texts.values():
            lengths.setdefault(hint, set()).add(length)
        found = list(re.finditer(_WORD, text))
        words, pieces, end = [word[0].casefold() for word in found], [], 0
        for at, word in enumerate(words):
            for length in sorted(lengths.get(_hint(word), ()), reverse=True):
                if at + length <= len(words) and _hash(words[at : at + length]) in self._texts:
                    pieces += [text[end : found[at].start()], PURGED] if found[at].start() >= end else []
                    end = max(end, found[at + length - 1].end())
        return "".join([*pieces, text[end:]])

    def _write(self) -> None:
        _FORMAT.write(self._path, {"sessions": sorted(self.sessions), "texts": self._texts})


@lru_cache(maxsize=10_000)
def _hint(word: str) -> int:
    return zlib.crc32(word.encode()) & 0xFF


def _hash(words: list[str]) -> str:
    import hashlib

    return hashlib.sha256(" ".join(words).encode()).hexdigest()
