"""Overlays: cues, surfaces and rules that lie over a memory whose text stays in another tool's file.

An overlay is a file like a memory's, named as the memory is, in the folder that `Scope.overlays` gives. Its
text is the start of the memory's, by which the memory is found again if its source rewords or renames it.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from memjog.memory.record import Memory
from memjog.memory.text import fold
from memjog.sources.likeness import ALIKE, likeness
from memjog.store.reading import Loaded
from memjog.store.scope import Scope

KEYS = ("cues", "surfaces", "rules")
"""What an overlay can give a memory."""


def merged(memory: Memory, overlay: Memory) -> Memory:
    """The memory with what the overlay adds to it."""
    added: dict[str, Any] = {key: (*getattr(memory, key), *_beyond(overlay, memory, key)) for key in KEYS}
    return replace(
        memory,
        **added,
        revision=_combined(memory.revision, overlay.revision),
        warnings=(*memory.warnings, *overlay.warnings),
    )


def without(memory: Memory, overlay: Memory) -> Memory:
    """The reverse of `merged`."""
    own: dict[str, Any] = {key: _beyond(memory, overlay, key) for key in KEYS}
    warnings = _beyond(memory, overlay, "warnings")
    return replace(memory, **own, revision=_combined(memory.revision, overlay.revision), warnings=warnings)


def overlay_name(memory: Memory) -> str:
    """The name of the overlay that a linked memory has, or would have."""
    return str(memory.origin.get("overlay") or memory.name)


def closest(overlay: Memory, memories: Iterable[Memory]) -> Memory | None:
    """The memory that is a rewording of the one that the overlay was laid over."""
    scored = [(likeness(overlay.body, memory.body), memory) for memory in memories]
    score, memory = max(scored, key=lambda pair: pair[0], default=(0, None))
    return memory if score >= ALIKE else None


def _beyond(one: Memory, other: Memory, key: str) -> tuple[Any, ...]:
    return tuple(item for item in getattr(one, key) if item not in getattr(other, key))


def _combined(revision: str, other: str) -> str:
    """By exclusive or, so that combining a second time takes the other out again."""
    return f"{int(revision, 16) ^ int(other, 16):016x}"


class Overlays:
    """Some `files` of a folder of overlays, which are read when they are needed.

    The `loose` ones among them are not named after a file of the source, and so may belong in any of its files.
    """

    def __init__(self, folder: Scope, files: Iterable[str], loose: Sequence[str]) -> None:
        self._folder, self._loose_files = folder, loose
        self._files = {fold(file.removesuffix(".md")): file for file in files}

    def laid_over(self, loaded: Loaded) -> Loaded:
        """A source's file with its memories' overlays merged in. A flaw in one of those is a problem of the file."""
        memories, problems = {fold(memory.name): memory for memory in loaded.memories}, [loaded.problem]
        bare = {name: memory for name, memory in memories.items() if name not in self._files}
        for name in memories.keys() - bare.keys():
            for overlay in self._folder.load([self._files[name]], {}):
                memories[name] = merged(memories[name], *overlay.memories) if overlay.memories else memories[name]
                problems.append(overlay.problem and f"in {self._folder.path(overlay.file)}: {overlay.problem}")
        for loose in self._loose if bare else ():
            candidates = [memory for memory in bare.values() if _may_have_been(loose, memory)]
            if fold(loose.name) not in memories and (memory := closest(loose, candidates)):
                renamed = replace(bare.pop(fold(memory.name)), origin=memory.origin | {"overlay": loose.name})
                memories[fold(memory.name)] = merged(renamed, loose)
        return replace(loaded, memories=list(memories.values()), problem=" ".join(filter(None, problems)))

    @cached_property
    def _loose(self) -> list[Memory]:
        return [overlay for loaded in self._folder.load(self._loose_files, {}) for overlay in loaded.memories]


def _may_have_been(overlay: Memory, memory: Memory) -> bool:
    """Whether the overlay was made for an entry of the memory's file, or of a file beside it that has gone since."""
    folder, file = os.path.split(memory.path)
    former = str(overlay.origin.get("file", ""))
    is_near = former == file or not os.path.exists(os.path.join(folder, former))
    return is_near and overlay.origin.get("tool") == memory.origin.get("tool")
