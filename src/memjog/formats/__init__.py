"""Other tools' memory: a module for each format, to find, read and write it.

A format's module has `find(places)`, which yields the sources in its usual places, and
`given(places, path)`, for a path that is none of those. One that can be exported has
`write(memories)` and, if it is a single file, that file's name as `FILE`. A linked format is
imported by the hook, so these modules keep to cheap imports.
"""

from __future__ import annotations

import sys

from memjog.errors import InvalidError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

FORMATS = (
    "fulcrum",
    "turbodev",
    "slicc",
    "fx",
    "crouter",
    "claude",
    "codex",
    "gemini",
    "cursor",
    "copilot",
    "windsurf",
    "cline",
    "serena",
    "hookify",
    "instructions",
    "json",
)
EXPORTS = ("fulcrum", "turbodev", "slicc", "fx", "crouter", "json")


def load(format: str) -> ModuleType:
    if format not in FORMATS:
        raise InvalidError(f"There is no format `{format[:40]}`. The formats are {', '.join(FORMATS)}.")
    return module(format)


def module(name: str) -> ModuleType:
    __import__(f"{__name__}.{name}")  # importlib would cost the hook a millisecond
    return sys.modules[f"{__name__}.{name}"]
