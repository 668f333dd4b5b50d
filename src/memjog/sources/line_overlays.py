"""Reading an instruction file line by line, and finding the line that an overlay lies over.

A "line" is a bullet or a paragraph, however many lines of text it takes.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache

from memjog.formats.source import INSTRUCTIONS, Source
from memjog.memory.record import Memory
from memjog.sources import LINE_OVERLAYS, drafting, overlays
from memjog.store.reading import Loaded


def read_lines(path: str, root: str) -> Loaded:
    """The file's lines as memories that nothing delivers, since hosts load such files themselves."""
    bound = "" if root == os.path.expanduser("~") else root  # a person's own files may be links into their dotfiles
    source = Source(INSTRUCTIONS, path, INSTRUCTIONS, bound=bound, is_file=True)
    (loaded,) = drafting.as_linked(source, [source.only])
    return replace(loaded, memories=[replace(m, surfaces=(), ambient=False, warnings=()) for m in loaded.memories])


def named(line: Memory, name: str) -> Memory:
    return replace(line, name=name, origin=line.origin | {"overlay": LINE_OVERLAYS + name})


def with_lines(files: Iterable[Loaded], path_of: Callable[[str], str], root: str) -> Iterator[Loaded]:
    """For each overlay's file, the line that it lies over, which keeps the overlay's name when it is reworded."""
    lines_in = cache(lambda path: read_lines(path, root))
    for loaded in files:
        if not loaded.memories:
            yield loaded
            continue
        overlay, path = loaded.memories[0], path_of(loaded.file)
        lines = lines_in(path)
        same = [line for line in lines.memories if line.description == overlay.description]
        if line := overlays.closest(overlay, same) or overlays.closest(overlay, lines.memories):
            yield replace(loaded, memories=[overlays.merged(named(line, overlay.name), overlay)])
        else:
            why = lines.problem or "it no longer has the line"
            yield Loaded(loaded.file, problem=f"what it lays over {path} is not in force, because {why}")
