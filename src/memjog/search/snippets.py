"""The line that shows why a memory was found."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from itertools import chain
from typing import NamedTuple

from memjog.index.terms import spelt_start, words
from memjog.memory.record import Memory
from memjog.memory.text import is_unspaced, one_line

LENGTH = 200
_LEAD = 30
_SPACE = re.compile(r"\s+")
_WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f\u0900-\u0963\u0966-\u0eff])*(?:\+\+|#)?")

_Match = tuple[int, int, str]
"""A start, an end, and what was matched."""


class Snippet(NamedTuple):
    text: str
    spans: tuple[tuple[int, int], ...]


def for_words(memory: Memory, stems: Collection[str], query: str) -> Snippet:
    """Where most of these stems come together. With no stems, where the query stands as it is."""
    if not stems:
        phrase = re.escape(one_line(query.replace('"', " ")))
        return _best(memory, lambda text: _spans(rf"(?i)(?<!\w){phrase}(?!\w)" if phrase else "(?!)", text))
    return _best(memory, lambda text: _words(text, stems))


def in_text(text: str, stems: Collection[str]) -> Snippet:
    """Likewise for any text. With no stems in it, its start."""
    matches = _words(text, stems)
    return _cut(text, _window(matches)[1], matches)


def for_spans(memory: Memory, find: Callable[[str], list[tuple[int, int]]]) -> Snippet:
    return _best(memory, lambda text: [(start, end, "") for start, end in find(text) if end > start])


def _spans(pattern: str, text: str) -> list[_Match]:
    return [(*found.span(), "") for found in re.finditer(pattern, text)]


def _words(text: str, stems: Collection[str]) -> list[_Match]:
    matches = []
    known: dict[str, list[str]] = {}
    for found in chain.from_iterable(_WORD.finditer(text, *span) for span in _stretches(text, stems)):
        word = found[0]
        if word not in known:
            known[word] = [stem for stem in dict.fromkeys(chain(*words(word, characters=True))) if stem in stems]
        for stem in known[word]:
            start = word.lower().find(stem) if not word.isascii() and any(map(is_unspaced, word)) else -1
            span = found.span() if start < 0 else (found.start() + start, found.start() + start + len(stem))
            matches.append((*span, stem))
    return sorted(matches)


def _stretches(text: str, stems: Collection[str]) -> set[tuple[int, int]]:
    """The stretches between spaces that may hold one of the stems, which spares stemming every other word.

    Any letter that is not plain ASCII becomes `?` here.
    """
    plain, found = text.encode("ascii", "replace").lower() + b" ", set()
    for sign in {b"?", *(spelt_start(stem).encode() for stem in stems)}:
        place = plain.find(sign)
        while place >= 0:
            start, end = plain.rfind(b" ", 0, place) + 1, plain.find(b" ", place)
            found.add((start, end))
            place = plain.find(sign, end)
    return found


def _best(memory: Memory, find: Callable[[str], list[_Match]]) -> Snippet:
    """From the preview, which was written to be shown, unless the body matches more."""
    in_preview, in_body = find(memory.preview), find(memory.body)
    preview_variety, preview_start = _window(in_preview)
    body_variety, body_start = _window(in_body)
    if body_variety > preview_variety:
        return _cut(memory.body, body_start, in_body)
    return _cut(memory.preview, preview_start, in_preview)


def _window(matches: list[_Match]) -> tuple[int, int]:
    """How many different things are matched within the best stretch, and where it starts."""
    best, end = (0, 0), 0
    for number, (start, _, _) in enumerate(matches):
        while end < len(matches) and (end <= number or matches[end][1] <= start + LENGTH - _LEAD):
            end += 1
        variety = len({what for _, _, what in matches[number:end]})
        if variety > best[0]:
            best = variety, start
    return best


def _cut(text: str, first: int, matches: list[_Match]) -> Snippet:
    start = max(0, min(first - _LEAD, len(text) - LENGTH))
    if start:
        start = text.rfind("\n", start, first) + 1 or text.find(" ", start, first) + 1 or start
    end = start + LENGTH
    space = text.rfind(" ", end - _LEAD, end)
    if end < len(text) and space > first:
        end = space
    line, spans, place = "…" if start else "", list[tuple[int, int]](), start
    for match in matches:
        begin, stop = max(match[0], place), min(match[1], end)
        if begin < stop:
            line += _SPACE.sub(" ", text[place:begin])
            mark = spans.pop()[0] if spans and spans[-1][1] == len(line) else len(line)
            line += _SPACE.sub(" ", text[begin:stop])
            spans.append((mark, len(line)))
            place = stop
    line += _SPACE.sub(" ", text[place:end]).rstrip()
    return Snippet(line + ("…" if end < len(text) else ""), tuple(spans))
