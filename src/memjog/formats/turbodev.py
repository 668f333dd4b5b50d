"""TurboDev: one file in the project, with a section of bullets for each category."""

from __future__ import annotations

import re

from memjog.formats.entry import Entry
from memjog.formats.grammars.blocks import described, facts, is_sentence
from memjog.formats.source import store_in
from memjog.memory.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memjog.formats.entry import File
    from memjog.formats.exporting import Parcel
    from memjog.formats.grammars.blocks import Block
    from memjog.formats.source import Places, Source
    from memjog.memory.record import Memory

FILE = "memory.md"
CATEGORIES = ("preferences", "decisions", "architecture", "facts")


def find(places: Places) -> Iterator[Source]:
    return places.of_project(".turbodev/memory.md", "turbodev", "local")


def given(places: Places, path: str) -> Iterator[Source]:
    return places.at(store_in(path, FILE), "turbodev")


def read(file: File) -> Iterator[Entry]:
    """TurboDev gives its model the raw file, so what is no bullet or under no known section counts too."""
    for block in facts(file.markdown()):
        category, context = _section(block)
        yield Entry(block.text, category=category, description=described(context, block.text))


def _section(block: Block) -> tuple[str, str]:
    """The category, and whatever else the headings say."""
    category, context = "facts", []
    for level, text in block.headings:
        words = re.findall(r"\w+", text.lower())
        if words and words[0] in CATEGORIES and (level == 2 or len(words) == 1):
            category = words[0]
        elif level == 2:
            category = text
        if level > 1 and words != [category.lower()] and not is_sentence(text):
            context.append(text)
    return category, " / ".join(context)


def write(memories: list[Memory], parcel: Parcel) -> None:
    from memjog.formats.exporting import BEYOND_TEXT, current

    sections: dict[str, list[str]] = {category: [] for category in CATEGORIES}
    for memory in current(memories, parcel):
        category = memory.name.partition("/")[0].lower()
        if category not in sections:
            category = "preferences" if memory.kind == "preference" or memory.type == "user" else "facts"
        if memory.category and memory.category.lower() != category:
            parcel.note(memory, f"TurboDev has only four categories, so it went to {category}")
        text = memory.body.strip()
        if len(text.splitlines()) > 1:
            text = one_line(text)
            parcel.note(memory, "An entry is one line, so its lines were joined")
        parcel.cannot_hold(memory, BEYOND_TEXT)
        sections[category].append(f"- {text}\n")
        parcel.add(memory)
    parts = [f"\n## {category}\n{''.join(lines)}" for category, lines in sections.items() if lines]
    parcel.files[FILE] = "# Project Memory\n" + "".join(parts)
