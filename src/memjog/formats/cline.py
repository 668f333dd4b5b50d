"""Cline: its rules, as a file or a folder, and a project's memory bank."""

from __future__ import annotations

from memjog.formats.source import RULES, TOPICS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memjog.formats.source import Places, Source

_SUFFIXES = (".md", ".txt")
_NOT_RULES = ("workflows", "hooks", "skills")


def find(places: Places) -> Iterator[Source]:
    for path in (".clinerules", ".cline/rules"):
        yield from places.of_project(path, RULES, suffixes=_SUFFIXES, passed_over=_NOT_RULES)
    yield from places.of_project("memory-bank", TOPICS)
    for path in (".cline/rules", "Documents/Cline/Rules", "Cline/Rules"):
        yield from places.of_person(path, RULES, suffixes=_SUFFIXES)


def given(places: Places, path: str) -> Iterator[Source]:
    return places.at(path, RULES, suffixes=_SUFFIXES, passed_over=_NOT_RULES)
