"""Which files a host loads by itself: its instruction files, and the sources that are its own memory or rules."""

from __future__ import annotations

import os
from functools import cached_property

from memjog import formats
from memjog.store.files import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from memjog.formats.source import Source
    from memjog.store.workspace import Workspace


class LoadedFiles:
    """Delivery's `HostFiles`. `instructions` is the host's own word on the instruction file at a path."""

    def __init__(self, workspace: Workspace, host: str, instructions: Callable[[str], bool]) -> None:
        self._workspace, self._host, self._instructions = workspace, host, instructions
        self._listed: dict[str, set[str]] = {}

    def __call__(self, path: str) -> bool:
        from memjog.host_names import INSTRUCTION_FILES

        if os.path.basename(path) in INSTRUCTION_FILES or path in self._global_instructions:
            return self._instructions(path)
        return any(is_inside(path, source.path) and self._reaches(source, path) for source in self._sources)

    @property
    def shares_notes(self) -> bool:
        from memjog.sources import links

        if self._host != "claude" or not any(
            (k.format, k.path) == ("claude", "") for k in links.applying(self._workspace)
        ):
            return False
        from memjog.formats import claude

        return claude.keeps_notes(self._workspace)

    @cached_property
    def _global_instructions(self) -> set[str]:
        return set(self._workspace.global_instructions().values())

    @cached_property
    def _sources(self) -> list[Source]:
        from memjog.sources import locating

        tools = [
            tool for tool in dict.fromkeys([self._host, "claude"]) if tool in formats.FORMATS
        ]  # others load its rules
        found = locating.in_usual_places(self._workspace, tools, deep=False)
        return [source for source in found if self._host and self._host in (source.host, *source.other_hosts)]

    def _reaches(self, source: Source, path: str) -> bool:
        """Of a folder of notes, a host loads only the start of the index."""
        from memjog.formats.source import TOPICS

        if source.grammar != TOPICS or os.path.basename(path) == "MEMORY.md":
            return True
        if source.path not in self._listed:
            from memjog.sources import drafting

            self._listed[source.path] = {source.path_of(f"{name}.md") for name in drafting.loaded_by_host(source)}
        return path in self._listed[source.path]
