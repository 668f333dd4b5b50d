"""The files that a text names, be it a memory or a prompt."""

from __future__ import annotations

import re
from itertools import groupby

from memjog.memory.text import is_unspaced

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_LONGEST_PATH = 300
# Web frameworks put brackets in the names of routes, as in `app/(shop)/[id]/page.tsx` and `posts/[slug].vue`.
_RUN = re.compile(r"(?:[\w./~@+$-]+|(?<=/)[(\[]{1,2}[\w.-]{1,50}[)\]]{1,2}(?=[/.]))+")
_FILE_NAME = re.compile(r"(?!\w\.\w$).*\.[A-Za-z][\w-]*|[A-Z][a-z]*file")  # but not `e.g`


def named_files(text: str) -> Iterator[str]:
    """Each word that could be a file's path, once. Most that are not will never be like a file that is touched."""
    words = (word for word in _words(text) if len(word) <= _LONGEST_PATH and not word.startswith("//"))
    for path in dict.fromkeys(word.rstrip(".").removeprefix("@").removeprefix("./") for word in words):
        folder, _, name = path.rpartition("/")
        if name and (folder or _FILE_NAME.fullmatch(name)):
            yield path


def _words(text: str) -> Iterator[str]:
    """In a script with no spaces, the words beside a path may or may not be part of it."""
    for run in _RUN.findall(text.replace("\\", "/")):
        yield run
        if not run.isascii():
            yield from ("".join(part) for is_prose, part in groupby(run, is_unspaced) if not is_prose)
