"""The hosts' own search tools, which show lines of the files that they look through. All are built on ripgrep."""

from __future__ import annotations

import re

from memjog.hosts.payloads import texts
from memjog.memory.actions import CallTool
from memjog.shell.searches import ripgrep

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

_PLACE_KEYS = ("path", "paths", "dir_path")
_GLOB_KEYS = ("glob", "include", "include_pattern", "glob_pattern")
_GLOB = r"(?:\{[^{}]*\}|[^\s,])+"
"""Spaces, and commas outside braces, separate globs."""


def search(tool: str, arguments: Mapping[str, Any], *, skips_hidden: bool) -> CallTool:
    """A place that it is given may be a file or a folder."""
    places = texts(arguments, *_PLACE_KEYS)
    globs = re.findall(_GLOB, " ".join(texts(arguments, *_GLOB_KEYS))[:2_000])
    skips_ignored = arguments.get("no_ignore") is not True
    through = ripgrep(
        places or (".",), globs, list(texts(arguments, "type")), skips_hidden=skips_hidden, skips_ignored=skips_ignored
    )
    return CallTool(tool, arguments, reads=places, searches=(through,))
