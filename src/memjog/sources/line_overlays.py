"""Turning an overlay that was stored on a line of an instruction file into the memory that restates that line."""

from __future__ import annotations

import os

from memjog.errors import InvalidError
from memjog.formats.agents_block import without_block
from memjog.formats.entry import SourceFile
from memjog.formats.grammars.blocks import facts, said_under
from memjog.formats.source import INSTRUCTIONS, Source
from memjog.memory.document import Document
from memjog.memory.text import one_line
from memjog.sources.overlays import start_of


def passages_in(path: str, root: str) -> dict[str, str]:
    """Each bullet or paragraph of an instruction file, by the text that an overlay on it has."""
    bound = "" if root == os.path.expanduser("~") else root  # a person's own files may be links into their dotfiles
    source = Source(INSTRUCTIONS, path, INSTRUCTIONS, bound=bound, is_file=True)
    try:
        text = without_block(Document(SourceFile(source, source.only).markdown().encode()).body)
    except (OSError, InvalidError):  # the memory is then out of force, and that is reported
        return {}
    passages = {}
    for block in facts(text, [], lead_ins=True):
        for heading in ("", *(heading for _, heading in block.headings)):
            passages[one_line(start_of(said_under(heading, block.text)))] = block.text
    return passages


def as_restating(overlay: bytes, file: str, passages: dict[str, str]) -> bytes:
    """The memory's file. Like the overlay, it is not briefed."""
    document = Document(overlay)
    text = passages.get(one_line(document.body), document.body)
    return document.edited({"restates": file, "ambient": False}, text)
