"""Whether a linked note has said anything new on the subject of the rules that lie over it.

Nothing here can tell a reversal from an elaboration. So either turns the rules off, and the person is asked to look.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping

from memjog.memory.parsing import fingerprint
from memjog.memory.record import Surface
from memjog.memory.text import fold

_NAMING_KEYS = ("match", "content", "lacks", "after", "unless")
_ESCAPE = r"\\\w"
_WORD = r"[^\W_]{2,}"
_BETWEEN_SENTENCES = r"(?<=[.!?])\s+|\n\s*(?:\n|[-*+#>]|\d+[.)])"


def noted(rules: Iterable[object], surfaces: Iterable[Surface], text: str) -> dict[str, str]:
    """The words of the rules' patterns, and a fingerprint of the sentences that have one of them."""
    patterns = [pattern for surface in surfaces if surface.holds for pattern in surface.match]
    for rule in rules:
        if isinstance(rule, Mapping):
            patterns += _texts([rule.get(key) for key in _NAMING_KEYS])
    words = sorted(_words(re.sub(_ESCAPE, " ", " ".join(patterns))))
    return {"words": " ".join(words), "sentences": _fingerprint(words, text)}


def is_unchanged(then: object, text: str) -> bool:
    """`then` is what was `noted`. An overlay that has no such note cannot tell."""
    if not isinstance(then, Mapping):
        return True
    return then.get("sentences") == _fingerprint(str(then.get("words", "")).split(), text)


def _fingerprint(words: list[str], text: str) -> str:
    sentences = re.split(_BETWEEN_SENTENCES, text)
    return fingerprint(" ".join(sentence for sentence in sentences if not _words(sentence).isdisjoint(words)))


def _words(text: str) -> set[str]:
    return set(re.findall(_WORD, fold(text)))


def _texts(value: object) -> Iterator[str]:
    """All that are in it, however deep, but for the keys of maps."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        yield from _texts(list(value.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _texts(item)
