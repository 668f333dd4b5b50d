"""The files that an instruction file pulls in with `@path`."""

from __future__ import annotations

import os
import re

from memjog.errors import InvalidError
from memjog.formats.entry import SourceFile
from memjog.formats.grammars.blocks import fenced
from memjog.formats.source import INSTRUCTIONS, Source
from memjog.store.files import is_inside

_MARKDOWN = (".md", ".mdc")
_MOST_HOPS = 5


def references(file: SourceFile, text: str) -> dict[str, str]:
    """Each `@path` outside code, with the path that it means. `@Data` names no file, and so is none."""
    lines = text.split("\n")
    code = fenced(lines)
    prose = re.sub(r"`[^`\n]*`", "", "\n".join(line for number, line in enumerate(lines) if number not in code))
    found = {}
    for word in dict.fromkeys(re.findall(r"(?<!\S)@[\w~./-]{0,500}\w", prose)):
        path = os.path.normpath(os.path.join(os.path.dirname(file.path), os.path.expanduser(word[1:])))
        if word.lower().endswith(_MARKDOWN) or os.path.isfile(path):
            found[word] = path
    return found


def with_included(sources: list[Source]) -> list[Source]:
    """The instruction files, and the Markdown that they include from within their own repository or folder.

    An included file may be one that git ignores, so it never goes to a committed scope by default.
    """
    taken = {os.path.realpath(file.path) for source in sources for file in _files(source)}
    every, latest = list(sources), sources
    for _ in range(_MOST_HOPS):
        latest = [part for source in latest for file in _files(source) for part in _included(file, taken)]
        every += latest
    for source in every:
        source.companions = taken
    return sorted(every, key=lambda source: source.is_personal)


def _files(source: Source) -> list[SourceFile]:
    return [SourceFile(source, name) for name in source.files()]


def _included(file: SourceFile, taken: set[str]) -> list[Source]:
    source, parts = file.source, []
    bound = source.bound or os.path.realpath(os.path.dirname(file.path))
    try:
        paths = references(file, file.text()).values()
    except (OSError, InvalidError):  # reported when the file itself is read
        return []
    for path in paths:
        real = os.path.realpath(path)
        if real not in taken and is_inside(real, bound) and real.lower().endswith(_MARKDOWN) and os.path.isfile(real):
            taken.add(real)
            part = Source(source.tool, path, INSTRUCTIONS, source.scope if source.is_personal else "local", bound=bound)
            part.includer = source.includer or file.path
            parts.append(part)
    return parts
