"""Serena: a Markdown file for each memory, for a project and for the person."""

from __future__ import annotations

from memjog.formats.source import TOPICS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memjog.formats.source import Places, Source


def find(places: Places) -> Iterator[Source]:
    yield from places.of_project(".serena/memories", TOPICS, "local")
    yield from places.of_person(".serena/memories/global", TOPICS)


def given(places: Places, path: str) -> Iterator[Source]:
    return places.at(path, TOPICS)
