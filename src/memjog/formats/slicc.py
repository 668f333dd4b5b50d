"""SLICC: a MEMORY.md of sections and titled entries for everyone, for each cone and for each role."""

from __future__ import annotations

import os
import re

from memjog.formats.entry import SourceEntry
from memjog.formats.grammars.blocks import heading_of
from memjog.formats.grammars.notes import notes
from memjog.formats.source import Source, store_in
from memjog.memory.text import fold, one_line
from memjog.store.workspace import as_label

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memjog.formats.entry import SourceFile
    from memjog.formats.source import Places
    from memjog.formats.writing import ExportFiles
    from memjog.memory.record import Memory

FILE = "MEMORY.md"
_MAX_BYTES, _LINES_SHOWN = 16_384, 200
_TAGS = ("user", "feedback", "project")


def find(places: Places) -> Iterator[Source]:
    if places.root:
        yield from _stores(places, os.path.join(places.root, ".pi", "agent-memory"), "@project", places.root)
    for folder in ("memory", "agent-memory"):
        yield from _stores(places, os.path.join(places.in_home(".pi/agent", "PI_CODING_AGENT_DIR"), folder))


def given(places: Places, path: str) -> Iterator[Source]:
    stores = list(_stores(places, path)) if os.path.isdir(path) else []
    if any(source.scope != "user" for source in stores):
        return iter(stores)
    return places.at(stores[0].path if stores else store_in(path, FILE), "slicc")


def _stores(places: Places, folder: str, place: str = "", bound: str = "") -> Iterator[Source]:
    """The file at the top is everyone's, and one further down is the agent's that its folders name."""
    if not os.path.isdir(folder):
        return
    for file, _ in Source("", folder, "", bound=bound).walk():
        *folders, leaf = file.split("/")
        if leaf.lower() == FILE.lower() or (leaf and not leaf.lower().endswith(".md")) or not file:
            agent = re.sub(r"^(?:agent/)?(?:agent-)?memory(?:/|$)", "", "/".join(folders))
            scope = f"agent:{as_label(agent)}{place}" if agent else "project" if place else "user"
            yield from places.at(os.path.normpath(os.path.join(folder, file)), "slicc", scope, bound=bound)


def read(file: SourceFile) -> Iterator[SourceEntry]:
    section = "Notes"
    for level, heading, lines in _parts(file.markdown().split("\n")):
        if level < 3:
            section = heading or section
            yield from notes("\n".join(lines), file.warnings, section)
            continue
        first, _, rest = "\n".join(lines).lstrip().partition("\n")
        tag = re.fullmatch(rf"(?i)tag:\s*({'|'.join(_TAGS)})\s*", first, re.ASCII)
        body = rest if tag else "\n".join(lines)
        yield SourceEntry(
            body if body.strip() else heading,
            category=section,
            key=fold(f"{section} / {heading}"),
            title=heading,
            type=tag[1].lower() if tag else None,
        )


def _parts(lines: list[str]) -> list[tuple[int, str, list[str]]]:
    """The head, then each section and entry, as its level, heading and own lines."""
    parts: list[tuple[int, str, list[str]]] = [(0, "", [])]
    code = _fenced(lines)
    for number, line in enumerate(lines):
        heading = heading_of(line) if line.startswith("##") and number not in code else None
        if heading and heading[0] <= 3:
            parts.append((*heading, []))
        else:
            parts[-1][2].append(line)
    return parts


def _marks(lines: list[str]) -> list[int]:
    return [number for number, line in enumerate(lines) if line.lstrip().startswith(("```", "~~~"))]


def _fenced(lines: list[str]) -> set[int]:
    """To SLICC any fence mark closes any other. One that is never closed opens nothing here."""
    marks = _marks(lines)
    return {number for start, end in zip(marks[::2], marks[1::2], strict=False) for number in range(start, end)}


def write(memories: list[Memory], output: ExportFiles) -> None:
    from memjog.formats.writing import BEYOND_TEXT, current

    sections: dict[str, dict[str, tuple[Memory, str]]] = {}
    size = 0
    for memory in current(memories, output):
        section = one_line(memory.category or "notes").capitalize()
        entries = sections.get(section, {})
        title, number = one_line(memory.title), 1
        while fold(title) in entries:  # SLICC would take them for one entry
            number += 1
            title = f"{one_line(memory.title)} ({number})"
        body = _harmless(memory.body)
        text = f"### {title}\ntag: {memory.type if memory.type in _TAGS else 'project'}\n\n{body}\n\n"
        cost = len((text if entries else f"## {section}\n\n{text}").encode())
        if size + cost > _MAX_BYTES:
            output.leave_out(memory, "A SLICC file holds 16 KB")
            continue
        size += cost
        sections.setdefault(section, entries)[fold(title)] = memory, text
        if body != memory.body:
            output.note(memory, "Its headings were lowered or its code fence closed, so that it stays one entry")
        if memory.type not in _TAGS:
            output.note(memory, f"SLICC has no tag `{memory.type}`, so it has `project`")
        output.cannot_hold(memory, [key for key in BEYOND_TEXT if key != "title"])
        output.add(memory)
    output.files[FILE] = _joined(sections, output)


def _joined(sections: dict[str, dict[str, tuple[Memory, str]]], output: ExportFiles) -> str:
    whole = ""
    for section, entries in sections.items():
        whole += f"## {section}\n\n"
        for memory, text in entries.values():
            whole += text
            if whole.count("\n") - 1 > _LINES_SHOWN:
                output.note(memory, f"SLICC shows its model only the first {_LINES_SHOWN} lines of the file")
    return whole[:-1]


def _harmless(body: str) -> str:
    """The text such that it cannot start an entry or swallow the next."""
    lines = body.split("\n")
    marks = _marks(lines)
    if len(marks) % 2:
        lines.append(lines[marks[-1]].lstrip()[:3])
    code = _fenced(lines)
    return "\n".join(line if n in code else re.sub(r"^ {0,3}###?(?!#)", "####", line) for n, line in enumerate(lines))
