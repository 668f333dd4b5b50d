"""TurboDev: one file in the project, with a section of bullets for each category."""

from __future__ import annotations

import re

from memjog.formats.entry import SourceEntry
from memjog.formats.grammars.blocks import described, facts, gist, is_preference, standalone
from memjog.formats.source import store_in
from memjog.memory.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memjog.formats.entry import SourceFile
    from memjog.formats.grammars.blocks import Block
    from memjog.formats.source import Places, Source
    from memjog.formats.writing import ExportFiles
    from memjog.memory.record import Memory

FILE = "memory.md"
CATEGORIES = ("preferences", "decisions", "architecture", "facts")


def find(places: Places) -> Iterator[Source]:
    return places.of_project(".turbodev/memory.md", "turbodev", "local", is_file=True)


def given(places: Places, path: str) -> Iterator[Source]:
    return places.at(store_in(path, FILE), "turbodev")


def read(file: SourceFile) -> Iterator[SourceEntry]:
    """TurboDev gives its model the raw file, so what is no bullet or under no known section counts too."""
    for block in facts(file.markdown(), file.warnings):
        category = _category(block)
        text, context = standalone(block)
        context = [heading for heading in context if _words(heading) != [category.lower()]]
        type = "feedback" if is_preference(block) else None
        yield SourceEntry(text, category=category, gist=gist(block), type=type, description=described(context, text))


def _category(block: Block) -> str:
    """A section goes by its first word. At another level only the bare name of a category starts one."""
    for level, text in reversed(block.headings):
        words = _words(text)
        if words and words[0] in CATEGORIES and (level == 2 or len(words) == 1):
            return words[0]
        if level == 2:
            return text
    return "facts"


def _words(heading: str) -> list[str]:
    return re.findall(r"\w+", heading.lower())


def write(memories: list[Memory], output: ExportFiles) -> None:
    from memjog.formats.writing import BEYOND_TEXT, current

    sections: dict[str, list[str]] = {category: [] for category in CATEGORIES}
    for memory in current(memories, output):
        category = memory.name.partition("/")[0].lower()
        if category not in sections:
            category = "preferences" if memory.kind == "preference" or memory.type == "user" else "facts"
        if memory.category and memory.category.lower() != category:
            output.note(memory, f"TurboDev has only four categories, so it went to {category}")
        text = memory.body.strip()
        if len(text.splitlines()) > 1:
            text = one_line(text)
            output.note(memory, "An entry is one line, so its lines were joined")
        output.cannot_hold(memory, BEYOND_TEXT)
        sections[category].append(f"- {text}\n")
        output.add(memory)
    parts = [f"\n## {category}\n{''.join(lines)}" for category, lines in sections.items() if lines]
    output.files[FILE] = "# Project Memory\n" + "".join(parts)
