"""MEMORY.md: a line per memory, among whatever else the person keeps there.

An *entry* is a line that starts with its only link. Any other line is the person's own text.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable
from urllib.parse import unquote

from memjog.memory.text import BOM, decode, encode, line_end, one_line, split_lines, with_lf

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
    """One MEMORY.md. Every line that is not changed keeps its bytes."""

    def __init__(self, data: bytes = b"") -> None:
        text, encoding = decode(data)
        if encoding is None:
            text, encoding = data.decode("utf-8", "surrogateescape"), "utf-8"
        self._encoding = encoding
        self._bom = BOM if text.startswith(BOM) else ""
        self._newline = line_end(text)
        self._lines = split_lines(text.removeprefix(BOM))
        self._places: dict[str, int] | None = None

    def hints(self) -> dict[str, str]:
        """What each entry says of its file."""
        return dict(filter(None, map(entry, self._lines)))

    def notes(self, exists: Callable[[str], bool] = bool) -> str:
        """The person's own text, under the headings that it stands under.

        `- CHANGELOG.md is generated` links nothing, so it is an entry only if such a file `exists` here.
        """
        kept: list[str] = []
        heading = ""
        for line in (with_lf(line).rstrip() for line in self._lines):
            if re.match(r"#{1,6}\s", line):
                heading = line
            elif line.strip(" \t-=|:*_") and not _is_entry(line, exists):
                kept += [heading, line] if heading else [line]
                heading = ""
        return "\n".join(kept).encode("utf-8", "surrogateescape").decode("utf-8", "replace")

    def find(self, file: str) -> tuple[int, str] | None:
        """The number and text of the file's entry."""
        if self._places is None:
            self._places = {found[0]: n for n, found in enumerate(map(entry, self._lines)) if found}
        number = self._places.get(file)
        return None if number is None else (number, self._lines[number].rstrip("\r\n"))

    def put(self, file: str, line: str | None) -> None:
        """Replace the file's entry, add it at the end, or with None take it out."""
        found = self.find(file)
        assert self._places is not None
        if found:
            self._lines[found[0]] = line + self._newline if line else ""
            if not line:
                del self._places[file]
        elif line:
            self._end_last_line()
            self._places[file] = len(self._lines)
            self._lines.append(line + self._newline)

    def restore(self, lines: list[tuple[int, str]]) -> None:
        """Put entries that were taken out back at their old numbers."""
        self._end_last_line()
        self._lines = [line for line in self._lines if line]
        for number, line in sorted(lines):
            self._lines.insert(number, line + self._newline)
        self._places = None

    def to_bytes(self) -> bytes:
        return encode(self._bom + "".join(self._lines), self._encoding)

    def _end_last_line(self) -> None:
        if self._lines and self._lines[-1] and not self._lines[-1].endswith(("\r", "\n")):
            self._lines[-1] += self._newline
