"""The hookify plugin of Claude Code: a file for each rule, `.claude/hookify.NAME.local.md`."""

from __future__ import annotations

import os

from memjog.store.files import children

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memjog.formats.source import Places, Source

_GRAMMAR = "grammars.hook_rules"


def find(places: Places) -> Iterator[Source]:
    return _in_folder(places, os.path.join(places.root, ".claude"), places.root) if places.root else iter(())


def given(places: Places, path: str) -> Iterator[Source]:
    return _in_folder(places, path) if os.path.isdir(path) else places.at(path, _GRAMMAR)


def _in_folder(places: Places, folder: str, bound: str = "") -> Iterator[Source]:
    if not os.access(folder, os.R_OK):
        return
    for name in children(folder):
        if name.startswith("hookify.") and name.endswith(".local.md"):
            yield from places.at(os.path.join(folder, name), _GRAMMAR, bound=bound, is_file=True)
