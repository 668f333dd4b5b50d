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
from memjog.formats.source import file_in
from memjog.memory import listing
from memjog.memory.text import printable
from memjog.store.spellings import Spellings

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
    for folder in reversed(file.folders):
        if (key := f"lines of {folder}") not in file.shared:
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
    if (key := f"index of {folder}") not in file.shared:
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
    index, on_disk, lines = TopicIndex(), _finder(os.path.dirname(file.path)), text.split("\n")
    code, section, above = fenced(lines), "", None
    for number, line in enumerate(lines):
        if number in code:
            index.rest.append(line)
            continue
        if heading := heading_of(line):
            section = printable(heading[1]) if heading[0] > 1 else ""
        target, hint = listing.entry(line) or ("", "")
        label, entry, rest = _label(line) if target else "", None, ""
        if target and (found := on_disk(target)) and found not in index.lines:
            entry = index.lines[found] = IndexLine(printable(label), printable(hint.strip()), section)
            if len(index.rest) > 1 and re.fullmatch(_TABLE_RULE, index.rest[-1]):
                del index.rest[-2:]  # the head of a table of entries
        elif (pointers := _pointers(line)) and all(map(on_disk, pointers)):
            for pointer, name in pointers.items():
                index.lines.setdefault(on_disk(pointer), IndexLine(name, "", section))
        elif label and hint:  # all that is left of a memory whose file is gone
            rest = f"- {label}: {hint} (see {target})"
        elif above and not target and re.match(_WRAPPED, line):
            entry = above
            entry.hint = f"{entry.hint} {printable(line.strip())}".lstrip()
        elif line.strip(" \t-"):
            rest = line
        index.rest.append(rest)
        above = entry
    return index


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
    found = {entry[0]: printable(_label(link)) for link in pieces[1::2] if (entry := listing.entry(link))}
    return found if 1 < len(found) == len(pieces) // 2 and not re.search(r"\w", "".join(pieces[::2])) else {}


def _label(line: str) -> str:
    found = re.search(r"\[((?:\\.|[^\]\\]){1,300})\]\(", line[:400])
    return re.sub(r"\\(.)", r"\1", found[1]).strip("*` ") if found else ""
