"""Merging two versions of a MEMORY.md. It never conflicts: what either added is kept, and what either removed goes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable

from memjog.memory.listing import Listing, entry
from memjog.memory.text import BOM, decode, encode, line_end, split_lines

_Lines = dict[Hashable, str]


def merged(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """In our encoding and line ends. Of two changes to one entry ours stays; of two to a line of text, both."""
    if ours == base or theirs in (base, ours):
        return theirs if ours == base else ours
    texts = [_text(data) for data in (base, ours, theirs)]
    versions = [[line.rstrip("\r\n") for line in split_lines(text.removeprefix(BOM))] for text, _ in texts]
    repeated = {line for lines in versions for line, count in Counter(lines).items() if count > 1}
    old, mine, other = (_keyed(lines, repeated) for lines in versions)
    we_reordered = [key for key in mine if key in old] != [key for key in old if key in mine]
    order = _interleaved(mine, other) if we_reordered else _interleaved(other, mine)
    lines = []
    for key in order:
        line = other.get(key) if mine.get(key) == old.get(key) else mine.get(key)
        if line is not None:
            lines.append(line)
    text, encoding = texts[1]
    bom, newline = BOM if text.startswith(BOM) else "", line_end(text)
    return encode(bom + "".join(line + newline for line in lines), encoding)


def with_entries(listing: bytes, source: bytes, files: Iterable[str]) -> bytes:
    """The listing with these files' entries as `source` has them."""
    files = list(files)
    if not files:
        return listing
    result, other = Listing(listing), Listing(source)
    for file in files:
        found = other.find(file)
        result.put(file, found[1] if found else None)
    return result.to_bytes()


def _text(data: bytes) -> tuple[str, str]:
    text, encoding = decode(data)
    return (text, encoding) if encoding else (data.decode("utf-8", "surrogateescape"), "utf-8")


def _keyed(lines: Iterable[str], repeated: set[str]) -> _Lines:
    """An entry is known by its file, and other text by itself; a blank or repeated line by what it follows."""
    keyed: _Lines = {}
    seen: Counter[Hashable] = Counter()
    anchor: Hashable = None
    for line in lines:
        linked = entry(line)
        key: Hashable = ("entry", linked[0]) if linked else ("text", line)
        if linked or (line.strip() and line not in repeated):
            anchor = key
        else:
            key = (anchor, line)
        seen[key] += 1
        keyed[key, seen[key]] = line
    return keyed


def _interleaved(first: _Lines, second: _Lines) -> list[Hashable]:
    """The keys of `first` in their order. Each run that only `second` has goes whole where it stands there."""
    runs: dict[Hashable, list[Hashable]] = {}
    anchor: Hashable = None
    for key in second:
        if key in first:
            anchor = key
        else:
            runs.setdefault(anchor, []).append(key)
    keys: list[Hashable] = []
    waiting = runs.get(None, [])
    for key in first:
        if key in second:
            keys += waiting
            waiting = runs.get(key, [])
        keys.append(key)
    return keys + waiting
