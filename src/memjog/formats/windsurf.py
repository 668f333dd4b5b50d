"""Windsurf, now Devin: its rules. The memories that it generates are in an undocumented form, and are refused."""

from __future__ import annotations

from memjog.formats.source import RULES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memjog.formats.source import Places, Source


def find(places: Places) -> Iterator[Source]:
    for path in (".devin/rules", ".windsurf/rules"):
        yield from places.of_packages(path, RULES)
    yield from places.of_project(".windsurfrules", RULES)
    yield from places.of_person(".codeium/windsurf/memories/global_rules.md", RULES)


def given(places: Places, path: str) -> Iterator[Source]:
    return places.at(path, RULES)
