"""Loose notes: a memory for each bullet or paragraph."""

from __future__ import annotations

from memjog.formats.entry import SourceEntry
from memjog.formats.grammars.blocks import described, facts, standalone

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.formats.entry import SourceFile


def read(file: SourceFile) -> list[SourceEntry]:
    return notes(file.markdown())


def notes(text: str, category: str = "facts", *, phrases: bool = True) -> list[SourceEntry]:
    return [
        SourceEntry(fact, category=category, description=described(context, fact))
        for fact, context in map(standalone, facts(text, lead_ins=True, phrases=phrases))
    ]
