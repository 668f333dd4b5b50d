"""Overlays: cues, surfaces and rules that lie over a memory whose text stays in another tool's file.

An overlay is a file like a memory's, named as the memory is, in the folder that `Scope.overlays` gives. Its text is the
start of the memory's. By that the memory is found again under a new name, and what can stop an agent holds only while
the memory still says it: a rule against npm must not outlive "use pnpm" in a note that now says "use npm". A note
may grow, but not by a sentence on what the rule is about, such as "npm is fine now": see `subject`.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from memjog.memory.passages import Passages
from memjog.memory.record import Memory
from memjog.memory.text import fold, one_line
from memjog.sources import subject
from memjog.store.reading import Loaded
from memjog.store.scope import Scope

KEYS = ("cues", "surfaces", "rules")
"""What an overlay can give a memory."""
_START = 300
"""How many characters of the memory's text an overlay has."""
_TRIMMED = 20
"""How many of those may have been white space at the end, which no file keeps."""
_LAPSED = "lapsed"


def start_of(text: str) -> str:
    return text[:_START]


def is_still_said(overlay: Memory, memory: Memory) -> bool:
    """Whether the memory has the text that the overlay was laid over, word for word."""
    said, text = overlay.body, memory.body or memory.preview
    if len(said) > _START - _TRIMMED:  # it may end in the middle of a sentence
        return one_line(said) in one_line(text)
    return one_line(said) == one_line(text) or said in Passages(text)


def _rules_still_fit(overlay: Memory, memory: Memory) -> bool:
    is_unchanged = subject.is_unchanged(overlay.origin.get("subject"), memory.body or memory.preview)
    return is_unchanged and is_still_said(overlay, memory)


def has_lapsed(memory: Memory) -> bool:
    """Whether `merged` has left its overlay's rules out."""
    return _LAPSED in memory.origin


def merged(memory: Memory, overlay: Memory) -> Memory:
    """The memory with what the overlay adds to it."""
    origin, passive = memory.origin, tuple(surface for surface in overlay.surfaces if not surface.holds)
    if (overlay.rules or passive != overlay.surfaces) and not _rules_still_fit(overlay, memory):
        origin, overlay = origin | {_LAPSED: True}, replace(overlay, rules=(), surfaces=passive)
    added: dict[str, Any] = {key: (*getattr(memory, key), *_beyond(overlay, memory, key)) for key in KEYS}
    return replace(
        memory,
        **added,
        origin=origin,
        revision=_combined(memory.revision, overlay.revision),
        warnings=(*memory.warnings, *overlay.warnings),
    )


def without(memory: Memory, overlay: Memory) -> Memory:
    """The reverse of `merged`."""
    own: dict[str, Any] = {key: _beyond(memory, overlay, key) for key in (*KEYS, "warnings")}
    origin = {key: value for key, value in memory.origin.items() if key != _LAPSED}
    return replace(memory, **own, origin=origin, revision=_combined(memory.revision, overlay.revision))


def overlay_name(memory: Memory) -> str:
    """The name of the overlay that a linked memory has, or would have."""
    return str(memory.origin.get("overlay") or memory.name)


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
        names = {fold(memory.name) for memory in loaded.memories}
        memories, problems = [], [loaded.problem]
        for memory in loaded.memories:
            if fold(memory.name) not in self._files:
                memories.append(self._with_former_overlay(memory, names))
                continue
            (overlay,) = self._folder.load([self._files[fold(memory.name)]], {})
            memories.append(merged(memory, *overlay.memories) if overlay.memories else memory)
            if overlay.problem:
                problems.append(f"in {self._folder.path(overlay.file)}: {overlay.problem}")
        return replace(loaded, memories=memories, problem=" ".join(filter(None, problems)))

    def _with_former_overlay(self, memory: Memory, names: set[str]) -> Memory:
        """With the one that was made for it under another name, if any. `names` are those in use in its file."""
        for loose in self._loose:
            if fold(loose.name) not in names and _may_have_been(loose, memory) and is_still_said(loose, memory):
                return merged(replace(memory, origin=memory.origin | {"overlay": loose.name}), loose)
        return memory

    @cached_property
    def _loose(self) -> list[Memory]:
        return [overlay for loaded in self._folder.load(self._loose_files, {}) for overlay in loaded.memories]


def _may_have_been(overlay: Memory, memory: Memory) -> bool:
    """Whether the overlay was made for an entry of the memory's file, or of a file beside it that has gone since."""
    folder, file = os.path.split(memory.path)
    former = str(overlay.origin.get("file", ""))
    is_near = former == file or not os.path.exists(os.path.join(folder, former))
    return is_near and overlay.origin.get("tool") == memory.origin.get("tool")
