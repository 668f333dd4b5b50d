"""Loose notes: a memory for each bullet or paragraph, or for a section whose parts belong together."""

from __future__ import annotations

from memjog.formats.entry import SourceEntry
from memjog.formats.grammars.blocks import described, facts, gist, is_preference, standalone

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.formats.entry import SourceFile
    from memjog.formats.grammars.blocks import Block


def read(file: SourceFile) -> list[SourceEntry]:
    return notes(file.markdown(), file.warnings)


def notes(text: str, warnings: list[str], category: str = "facts", *, phrases: bool = True) -> list[SourceEntry]:
    """What is left out of the text is named in `warnings`."""
    return [entry_for(block, category) for block in facts(text, warnings, lead_ins=True, phrases=phrases)]


def entry_for(block: Block, category: str) -> SourceEntry:
    text, context = standalone(block)
    title = block.context[-1] if block.kind == "section" else None
    entry = SourceEntry(text, category=category, gist=gist(block), title=title, description=described(context, text))
    if is_preference(block):
        entry.category = "preferences" if category == "facts" else category
        entry.fields["type"] = "feedback"
    return entry
