"""The MEMORY.md of a folder of topic files: what it says of each file, and the facts that only it holds."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from memjog.errors import InvalidError
from memjog.formats.entry import SourceEntry, SourceFile
from memjog.formats.grammars.blocks import fenced, heading_of
from memjog.formats.grammars.notes import notes
from memjog.formats.source import TOPICS, file_in
from memjog.memory import listing
from memjog.memory.text import printable
from memjog.store.spellings import Spellings

_LONGEST_POINTER = 3
"""A label of more words than this says something, beyond where its link leads."""
_TABLE_RULE = r"(?=.*\|)[\s|:-]+"
_WRAPPED = r"""\s+(?!\d+[.)]\s)[\w`("']"""


@dataclass(slots=True)
class IndexLine:
    """`section` is the heading that it stands under."""

    label: str = ""
    hint: str = ""
    section: str = ""


@dataclass
class TopicIndex:
    """`lines` are by the file's path from the index; `rest` is all its other text."""

    lines: dict[str, IndexLine] = field(default_factory=dict)
    rest: list[str] = field(default_factory=list)

    def notes(self, folder: str, warnings: list[str]) -> list[SourceEntry]:
        category = folder.rstrip("/").rpartition("/")[2] or "facts"
        return notes("\n".join(self.rest), warnings, category, phrases=False)  # a bare heading had entries


def is_index(file: SourceFile) -> bool:
    return file.leaf.lower() == "memory.md" and file.path == _index_in(file, file.folders[-1]).path


def read(file: SourceFile) -> list[SourceEntry]:
    return _parsed(file, file.markdown()).notes(file.folders[-1], file.warnings)


def line_for(file: SourceFile) -> IndexLine | None:
    """What the nearest index that lists the file says of it."""
    return _line_in(file.folders, file)


def _line_in(folders: list[str], file: SourceFile) -> IndexLine | None:
    for folder in reversed(folders):
        key = f"lines of {folder}"
        if key not in file.shared:
            index = _index_in(file, folder)
            file.shared[key] = _parsed(index, _text(index)).lines
        line: IndexLine | None = file.shared[key].get(file.name.removeprefix(folder))
        if line:
            return line
    return None


def start_of(file: SourceFile, limits: tuple[int, int] | None) -> tuple[list[str], list[SourceEntry]]:
    """The names listed, and the notes held whole, in the index's first so many lines and bytes."""
    whole = _text(file)
    start = whole
    if limits:
        data = "".join(f"{line}\n" for line in whole.split("\n", limits[0])[: limits[0]]).encode()[: limits[1]]
        start = data[: data.rfind(b"\n") + 1].decode()
    index = _parsed(file, start)
    held = index.notes("", [])
    if held and len(start) < len(whole):
        uncut = {entry.content for entry in _parsed(file, whole).notes("", [])}
        held = [entry for entry in held if entry.content in uncut]
    return [name[:-3] for name in index.lines], held


def _index_in(file: SourceFile, folder: str) -> SourceFile:
    key = f"index of {folder}"
    if key not in file.shared:
        path = file.source.path_of(folder + listing.LISTING)
        found = path if os.path.exists(path) else file_in(os.path.dirname(path), listing.LISTING)
        file.shared[key] = os.path.basename(found)
    return file.other(folder + file.shared[key])


def _text(file: SourceFile) -> str:
    try:
        return file.markdown()
    except (OSError, InvalidError):  # reported when the index itself is read
        return ""


def _parsed(file: SourceFile, text: str) -> TopicIndex:
    reader, lines = _Reader(file), text.split("\n")
    code = fenced(lines)
    for number, line in enumerate(lines):
        reader.index.rest.append(line if number in code else reader.take(line))
    return reader.index


class _Reader:
    """Reads an index line by line. A line's words are left in the `rest` unless a file's memory will have them."""

    def __init__(self, file: SourceFile) -> None:
        self.index = TopicIndex()
        self._file, self._on_disk = file, _finder(os.path.dirname(file.path))
        self._section = ""
        self._open: IndexLine | None = None
        """The entry that the next line may go on with."""

    def take(self, line: str) -> str:
        """Returns what is left of the line."""
        above, self._open = self._open, None
        if heading := heading_of(line):
            self._section = printable(heading[1]) if heading[0] > 1 else ""
        if entry := listing.entry(line):
            return self._take_entry(line, *entry)
        pointers = _pointers(line)
        if pointers and all(map(self._on_disk, pointers)):
            for pointer, label in pointers.items():
                self.index.lines.setdefault(self._on_disk(pointer), IndexLine(label, "", self._section))
            return ""
        if above and re.match(_WRAPPED, line):
            above.hint = f"{above.hint} {printable(line.strip())}".lstrip()
            self._open = above
            return ""
        return line if line.strip(" \t-") else ""

    def _take_entry(self, line: str, target: str, hint: str) -> str:
        label, found, rest = _label(line), self._on_disk(target), self.index.rest
        if found and found not in self.index.lines:
            entry = self.index.lines[found] = IndexLine(printable(label), printable(hint.strip()), self._section)
            if len(rest) > 1 and re.fullmatch(_TABLE_RULE, rest[-1]):
                del rest[-2:]  # the head of a table of entries
            if self._will_have(found, entry):
                self._open = entry
                return ""
            if not hint and len(label.split()) <= _LONGEST_POINTER:
                return ""
        return f"- {label}: {hint} (see {target})" if label and hint else line

    def _will_have(self, target: str, entry: IndexLine) -> bool:
        """Whether the file becomes a memory that takes this line. An index or a hidden file becomes none."""
        source, parts = self._file.source, target.split("/")
        is_skipped = any(part.startswith(".") or part in source.passed_over for part in parts)
        if source.grammar != TOPICS or is_skipped or parts[-1].lower() == "memory.md":
            return False
        folders = self._file.folders
        other = self._file.other(folders[-1] + target)
        nearer = _line_in(other.folders[len(folders) :], other)
        return not nearer or bool(entry.hint and entry.hint == nearer.hint)


def _finder(folder: str) -> Callable[[str], str]:
    """Gives the file that a link means, in whatever letter case it was written, or nothing."""
    spellings = Spellings.on_disk(folder)

    def on_disk(target: str) -> str:
        file = spellings.in_use(target)
        return file if os.path.isfile(os.path.join(folder, file)) else ""

    return on_disk


def _pointers(line: str) -> dict[str, str]:
    """The files that a line of several links and no other words leads to, each with its label."""
    pieces = re.split(r"(\[[^\[\]]{1,300}\]\([^()]{1,300}\))", line)
    entries = {link: listing.entry(link) for link in pieces[1::2]}
    found = {entry[0]: printable(_label(link)) for link, entry in entries.items() if entry}
    return found if 1 < len(found) == len(pieces) // 2 and not re.search(r"\w", "".join(pieces[::2])) else {}


def _label(line: str) -> str:
    found = re.search(r"\[((?:\\.|[^\]\\]){1,300})\]\(", line[:400])
    return re.sub(r"\\(.)", r"\1", found[1]).strip("*` ") if found else ""
