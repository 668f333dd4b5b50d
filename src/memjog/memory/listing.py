"""MEMORY.md: a line per memory, among whatever else the person keeps there.

An *entry* is a line that starts with its only link. Any other line is the person's own text.
"""

from __future__ import annotations

import codecs
import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from memjog.memory.text import decode, encode, one_line

LISTING = "MEMORY.md"

_ENTRY = re.compile(
    r"""(?:\d{1,6}[.)])?[^\w\[`]{0,12}
    (?: \[(?:\\.|[^\]\\]|\](?!\())*+\]\((?P<link><[^>]*>|[^)]*)\)
      | \[\[(?P<wiki>[^\]|]+)\]\]
      | `?(?P<bare>[\w./-]+\.md)`?(?=[\s|:*]|$) )
    [*_]{0,2}\s*(?:[—–:|]|--?(?!\w))?\s*(?P<hint>.*)""",
    re.VERBOSE,
)
_USUAL_ENTRY = re.compile(r"- \[[^\]]*\]\((\w[\w/-]*\.md)\) — ([^\]]*)")
_LINE = re.compile(rb"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_LINE_AFTER_USUAL_ENTRIES = re.compile(
    rb"(?:- \[[^\]\r\n]*+\]\(\w[\w/-]*+\.md\) %b [^\]\r\n]*+[\r\n]++)*+([^\r\n]*+)" % "—".encode()
)
_ESCAPE = re.compile(rb"%[0-9A-Fa-f]{2}")
_MOST_SEARCHES = 16
"""Past this many files, parsing every line once is cheaper than searching for each."""
_PIECE_BYTES = 1 << 16
_OTHER_LINK = re.compile(r"\]\([^)\s:]{1,300}\.md\)")


def entry(line: str) -> tuple[str, str] | None:
    """The file that an entry links, relative to its MEMORY.md, and what it says of it."""
    if usual := _USUAL_ENTRY.fullmatch(line):  # several times quicker, and there may be 100,000
        return usual[1], usual[2].strip()
    found = _ENTRY.match(line.strip())
    if not found or found.string.startswith("#") or _OTHER_LINK.search(found["hint"]):
        return None
    target = found["link"] or found["bare"] or (found["wiki"] or "").removesuffix(".md") + ".md"
    file = posixpath.normpath(unquote(target.strip("<>")))
    if not file.lower().endswith(".md") or file.startswith(("/", "~", "../")) or ":" in file:
        return None
    return file, found["hint"].rstrip(" |")


def _is_entry(line: str, exists: Callable[[str], bool]) -> bool:
    found = entry(line)
    return bool(found and ("](" in line or "[[" in line or exists(found[0])))


def entry_line(file: str, title: str, description: str) -> str:
    label = re.sub(r"[\[\]\\]", r"\\\g<0>", one_line(title))
    target = re.sub(r"[ ()#%]", lambda c: f"%{ord(c[0]):02X}", file)
    # A link in the description would make this read as a line about two memories.
    return f"- [{label}]({target}) — " + one_line(description).replace("](", "] (")


class Listing:
    """One MEMORY.md. Every line that is not changed keeps its bytes.

    It may have 100,000 lines, so it stays in bytes, and only the lines that could be a file's entry are parsed.
    """

    def __init__(self, data: bytes = b"") -> None:
        self._encoding = "utf-8"
        if not _is_utf8(data):
            text, encoding = decode(data)
            if encoding:
                data, self._encoding = text.encode(), encoding
        self._begin(data)

    def _begin(self, data: bytes) -> None:
        self._data, self._start = data, _bom_length(data)
        first_end = re.search(rb"\r\n|\r|\n", data)
        self._newline = first_end[0] if first_end else b"\n"
        self._places: dict[str, _Place | None] = {}
        self._is_parsed = False
        self._new_lines: dict[str, str | None] = {}
        self._restored = False

    def hints(self) -> dict[str, str]:
        """What each entry says of its file."""
        return dict(filter(None, (entry(_text(line[0])) for line in _LINE.finditer(self._current(), self._start))))

    def hint(self, file: str) -> str | None:
        """What the file's entry says of it; None if it has no entry."""
        found = self.find(file)
        parsed = entry(found[1]) if found else None
        return parsed[1] if parsed else None

    def notes(self, exists: Callable[[str], bool] = bool) -> str:
        """The person's own text, under the headings that it stands under.

        `- CHANGELOG.md is generated` links nothing, so it is an entry only if such a file `exists` here.
        """
        kept: list[str] = []
        heading = ""
        for found in _LINE_AFTER_USUAL_ENTRIES.finditer(self._current(), self._start):
            line = found[1].decode("utf-8", "replace").rstrip()
            if re.match(r"#{1,6}\s", line):
                heading = line
            elif line.strip(" \t-=|:*_") and not _is_entry(line, exists):
                kept += [heading, line] if heading else [line]
                heading = ""
        return "\n".join(kept)

    def find(self, file: str) -> tuple[int, str] | None:
        """The number and text of the file's entry."""
        place = self._place(file)
        if file in self._new_lines:
            line = self._new_lines[file]
            return (place.number if place else len(self._data), line) if line else None
        return place and (place.number, _text(self._data[place.start : place.end]).rstrip("\r\n"))

    def put(self, file: str, line: str | None) -> None:
        """Replace the file's entry, add it at the end, or with None take it out."""
        found = self.find(file)
        if line != (found and found[1]):
            self._new_lines[file] = line

    def restore(self, entries: list[tuple[int, str]]) -> None:
        """Put entries that were taken out back at their old numbers."""
        data = self._current()
        lines = _LINE.findall(data + self._line_end_lacking(data), self._start)
        for number, line in sorted(entries):
            lines.insert(number, self._encoded(line))
        self._begin(data[: self._start] + b"".join(lines))
        self._restored = True

    @property
    def is_changed(self) -> bool:
        return self._restored or any(line or self._places.get(file) for file, line in self._new_lines.items())

    def appended(self) -> bytes | None:
        """What adding to the end of the file gives `to_bytes`; None if that is not enough."""
        if self._restored or self._encoding != "utf-8" or any(map(self._places.get, self._new_lines)):
            return None
        return self._added_to(self._data)

    def to_bytes(self) -> bytes:
        data = self._current()
        return data if self._encoding == "utf-8" else encode(_text(data), self._encoding)

    def _current(self) -> bytes:
        pieces: list[bytes | memoryview] = []
        old, position = memoryview(self._data), 0
        replaced = []
        for file, line in self._new_lines.items():
            if place := self._places.get(file):
                replaced.append((place, line))
        for place, line in sorted(replaced):
            pieces += [old[position : place.start], self._encoded(line) if line else b""]
            position = place.end
        data = b"".join([*pieces, old[position:]]) if pieces else self._data
        return data + self._added_to(data)

    def _added_to(self, data: bytes) -> bytes:
        added = [line for file, line in self._new_lines.items() if line and not self._places.get(file)]
        return self._line_end_lacking(data) + b"".join(map(self._encoded, added)) if added else b""

    def _line_end_lacking(self, data: bytes) -> bytes:
        return self._newline if len(data) > self._start and not data.endswith((b"\r", b"\n")) else b""

    def _encoded(self, line: str) -> bytes:
        return line.encode("utf-8", "surrogateescape") + self._newline

    def _place(self, file: str) -> _Place | None:
        """Of the file's last entry, as the listing was read."""
        if file in self._places or self._is_parsed:
            return self._places.get(file)
        if len(self._places) < _MOST_SEARCHES:
            self._places[file] = self._searched_for(file)
        else:
            self._places = {}
            for number, line in enumerate(_LINE.finditer(self._data, self._start)):
                if found := entry(_text(line[0])):
                    self._places[found[0]] = _Place(number, *line.span())
            self._is_parsed = True
        return self._places.get(file)

    def _searched_for(self, file: str) -> _Place | None:
        data = self._data
        for start in sorted(set(self._lines_that_may_link(file)), reverse=True):
            line = _LINE.match(data, start)
            found = entry(_text(line[0])) if line else None
            if line and found and found[0] == file:
                return _Place(_lines_before(start, data), *line.span())
        return None

    def _lines_that_may_link(self, file: str) -> Iterator[int]:
        """Where they start. A link holds the file's own name, unless it is a wiki's or has escapes."""
        data, leaf = self._data, file.rpartition("/")[2].encode("utf-8", "surrogateescape")
        for sign in (leaf, leaf[:-3] + b"]]", b"%"):
            found = data.find(sign)
            while found >= 0:
                start = data.rfind(b"\n", 0, found) + 1
                if sign != b"%" or _ESCAPE.match(data, found):
                    yield max(start, data.rfind(b"\r", start, found) + 1, self._start)
                found = data.find(sign, found + 1)


class _Place(NamedTuple):
    number: int
    start: int
    end: int


def _text(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def _lines_before(place: int, data: bytes) -> int:
    lone_returns = data.count(b"\r", 0, place) - data.count(b"\r\n", 0, place) if b"\r" in data else 0
    return data.count(b"\n", 0, place) + lone_returns


def _bom_length(data: bytes) -> int:
    return len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0


def _is_utf8(data: bytes) -> bool:
    """Piece by piece, since the whole as text would take twice its size again."""
    pieces = (data[start : start + _PIECE_BYTES] for start in range(0, len(data), _PIECE_BYTES))
    try:
        return b"\0" not in data and all(codecs.iterdecode(pieces, "utf-8"))
    except UnicodeDecodeError:
        return False
