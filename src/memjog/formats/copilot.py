"""GitHub Copilot: its instructions for a repository, for paths in it, and for the person."""

from __future__ import annotations

from memjog.formats.source import RULES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memjog.formats.source import Places, Source


def find(places: Places) -> Iterator[Source]:
    yield from places.of_project(".github/copilot-instructions.md", RULES, host="copilot")
    yield from places.of_project(".github/instructions", RULES, suffixes=(".instructions.md",), host="copilot")
    home = places.in_home(".copilot", "COPILOT_HOME")
    yield from places.of_person(f"{home}/copilot-instructions.md", RULES, host="copilot")
    yield from places.of_person(f"{home}/instructions", RULES, suffixes=(".instructions.md",), host="copilot")


def given(places: Places, path: str) -> Iterator[Source]:
    return places.at(path, RULES, suffixes=("instructions.md",))
