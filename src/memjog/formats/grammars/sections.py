"""A handbook: a memory for each of its top sections."""

from __future__ import annotations

from collections import Counter

from memjog.formats.entry import SourceEntry, SourceFile
from memjog.formats.grammars.blocks import fenced, heading_of
from memjog.formats.grammars.notes import notes


def read(file: SourceFile) -> list[SourceEntry]:
    lines = file.markdown().split("\n")
    code = fenced(lines)
    headings = {n: found for n, found in enumerate(map(heading_of, lines)) if found and n not in code}
    levels = Counter(level for level, _ in headings.values())
    top = min((level for level, count in levels.items() if count > 1), default=min(levels, default=0))
    starts = [number for number, (level, _) in headings.items() if level <= top]
    entries = notes("\n".join(lines[: starts[0] if starts else None]), file.warnings)
    for start, end in zip(starts, [*starts[1:], None], strict=False):
        title = headings[start][1]
        text = "\n".join(lines[start + 1 : end])
        entries.append(SourceEntry(text, title=title, key=title))
        if not text.strip() and headings[start][0] == top:
            file.warnings.append(f"A heading with nothing under it is left out: {title}")
    return entries
