"""What each of the person's sentences has led to, so that a model's rewording of that is known for what it is.

A sentence is read again with `--again`, when it is said again, and when a host copies it into a resumed conversation.
One sentence can hold two lessons, so a text is known by which of the sentence's words it takes up. Only hashes and
positions are kept.
"""

from __future__ import annotations

from dataclasses import dataclass

from memjog.approvals.proposals import wording
from memjog.extraction.queue import place
from memjog.index.terms import words
from memjog.memory.parsing import fingerprint
from memjog.store.versions import RecordFormat

_FORMAT = RecordFormat()

_DIRECTIVES = frozenset(words("always never use prefer keep make run remember")[0])
"""`Yes, always use that` holds no lesson of its own, and may lead to a new one each time that it is said."""


@dataclass(frozen=True)
class Marks:
    """A text's hashes: the one that the index has for it, and the one by which it is refused."""

    exact: str
    wording: str

    @classmethod
    def of(cls, text: str) -> Marks:
        return cls(fingerprint(text), wording(text))


def note(home: str, quote: str, text: str) -> None:
    path, marks = _path(home, quote), Marks.of(text)
    entry = {"wording": marks.wording, "positions": sorted(_positions(quote, text))}
    _FORMAT.write(path, _FORMAT.read(path) | {marks.exact: entry})


def earlier(home: str, quote: str, text: str) -> list[Marks]:
    """The texts that were drawn from the same part of this sentence before."""
    taken = _positions(quote, text)
    return [
        Marks(exact, entry["wording"])
        for exact, entry in _FORMAT.read(_path(home, quote)).items()
        if _overlap(taken, set(entry["positions"]))
    ]


def _overlap(one: set[int], other: set[int]) -> bool:
    """More than one word, and more than half of the fewer."""
    return len(one & other) > max(1, min(len(one), len(other)) / 2)


def _positions(quote: str, text: str) -> set[int]:
    used = set(words(text)[0]) - _DIRECTIVES
    return {position for position, word in enumerate(dict.fromkeys(words(quote)[0])) if word in used}


def _path(home: str, quote: str) -> str:
    return place(home, "quotes", f"{wording(quote)}.json")
