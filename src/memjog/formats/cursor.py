"""Cursor: its rules, and the single file that came before them."""

from __future__ import annotations

from memjog.formats.source import RULES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memjog.formats.source import Places, Source


def find(places: Places) -> Iterator[Source]:
    yield from places.of_packages(".cursor/rules", RULES, suffixes=(".mdc", "rule.md"), host="cursor")
    yield from places.of_project(".cursorrules", RULES, host="cursor")


def given(places: Places, path: str) -> Iterator[Source]:
    return places.at(path, RULES, suffixes=(".mdc", "rule.md"))
