"""What the person has asked memjog not to keep, though a host's transcript still holds it."""

from __future__ import annotations

import hashlib
import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from memjog.conversations.types import Passage, Synopsis
from memjog.memory.text import fold
from memjog.store.versions import RecordFormat

PURGED = "[purged]"
_FORMAT = RecordFormat(
    {"sessions": list, "signs": list, "texts": dict}, advice="Mend it, or delete it to have them read again."
)
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
"""Thai, Lao, Japanese and Chinese, in which each character must stand for a word."""
WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]+[\u0300-\u036f]*)+")
_COARSE_WORD = re.compile(r"\w+")
"""Some stored hashes are of such words, and cannot be made anew."""


def place(home: str, *names: str) -> str:
    return os.path.join(home, "conversations", *names)


@dataclass
class Forgotten:
    """Conversations, known by their sessions, and by `signs` that their copies share."""

    sessions: set[str] = field(default_factory=set)
    signs: set[str] = field(default_factory=set)

    def includes(self, about: Synopsis, opening: Sequence[Passage] = ()) -> bool:
        """With its `opening`, a copy is known too."""
        if about.session in self.sessions or (about.origin and about.origin in self.sessions):
            return True
        return not self.signs.isdisjoint(_signs(about.host, opening, by_wording=bool(about.origin)))

    def add(self, about: Synopsis, said: Sequence[Passage]) -> None:
        self.sessions.add(about.session)
        self.signs.update(_signs(about.host, said, by_wording=True))


class Unwanted:
    """Forgotten conversations, and the texts of purged memories. Whoever changes it holds the write lock.

    A text is known by its hash. Beside that stand a byte of its first word's checksum and the count of its words,
    which tell where in a passage the hash is worth trying.
    """

    def __init__(self, home: str) -> None:
        self._path = place(home, "unwanted.json")
        record = _FORMAT.read(self._path)
        self.forgotten = Forgotten(set(record.get("sessions", ())), set(record.get("signs", ())))
        self._texts: dict[str, list[int]] = record.get("texts", {})
        self._lengths: dict[int, set[int]] = defaultdict(set)
        for hint, length in self._texts.values():
            self._lengths[hint].add(length)

    @property
    def has_texts(self) -> bool:
        return bool(self._texts)

    def forget(self, more: Forgotten) -> None:
        self.forgotten.sessions |= more.sessions
        self.forgotten.signs |= more.signs
        self._write()

    def purge(self, texts: Iterable[str]) -> None:
        for text in texts:
            if words := _words(text, WORD):
                self._texts[_hash(words)] = [_hint(words[0]), len(words)]
                self._lengths[_hint(words[0])].add(len(words))
        self._write()

    def masked(self, text: str) -> str:
        """Without the purged texts, whatever their case and punctuation."""
        if not self._texts:
            return text
        text = self._masked(text, WORD)
        return text if text.isascii() and "_" not in text else self._masked(text, _COARSE_WORD)

    def masked_passages(self, passages: Iterable[Passage]) -> list[Passage]:
        return [passage._replace(text=self.masked(passage.text)) for passage in passages]

    def forms_of(self, said: Sequence[Passage]) -> list[Sequence[Passage]]:
        """A purge rewrites what memjog has stored of a conversation, and not the copy that a host has."""
        return [said, self.masked_passages(said)] if self._texts else [said]

    def is_forgotten(self, about: Synopsis, opening: Sequence[Passage]) -> bool:
        return any(self.forgotten.includes(about, form) for form in self.forms_of(opening))

    def _masked(self, text: str, word: re.Pattern[str]) -> str:
        runs = list(self._purged_runs(_words(text, word)))
        if not runs:
            return text
        words, pieces, end = list(word.finditer(text)), [], 0
        for first, last in runs:
            if words[first].start() >= end:
                pieces += [text[end : words[first].start()], PURGED]
            end = max(end, words[last].end())
        return "".join([*pieces, text[end:]])

    def _purged_runs(self, words: list[str]) -> Iterator[tuple[int, int]]:
        """The numbers of the first and last word of each."""
        starts = {word for word in set(words) if _hint(word) in self._lengths}
        for first, word in enumerate(words):
            if word in starts:
                for length in self._lengths[_hint(word)]:
                    if first + length <= len(words) and _hash(words[first : first + length]) in self._texts:
                        yield first, first + length - 1

    def _write(self) -> None:
        sessions, signs = sorted(self.forgotten.sessions), sorted(self.forgotten.signs)
        _FORMAT.write(self._path, {"sessions": sessions, "signs": signs, "texts": self._texts})


def _signs(host: str, said: Sequence[Passage], *, by_wording: bool) -> Iterator[str]:
    """Hashes of what a copy has in common with its original.

    Most hosts' copies keep the time of the first request. Where there is none, or the host names the original and
    stamps the copy anew, the wording of the first exchange must do. A copy may also begin at one of the summaries.
    """
    asked = next((passage for passage in said if passage.kind in ("person", "plan")), None)
    answered = next((passage for passage in said if passage.kind == "agent"), None)
    if asked and asked.at:
        yield _hash([host, asked.text, str(asked.at)])
    if asked and answered and (by_wording or not asked.at):
        yield _hash([host, asked.text, answered.text])
    yield from (_hash([host, passage.text]) for passage in said if passage.kind == "summary")


def _words(text: str, word: re.Pattern[str]) -> list[str]:
    return list(map(fold, word.findall(text)))


@lru_cache(maxsize=10_000)
def _hint(word: str) -> int:
    return zlib.crc32(word.encode()) & 0xFF


def _hash(words: list[str]) -> str:
    return hashlib.sha256(" ".join(words).encode()).hexdigest()
