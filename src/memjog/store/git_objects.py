"""Asking `git cat-file --batch` for many objects at once, and reading its answer."""

import os
from collections.abc import Iterable


def request(names: Iterable[str]) -> bytes:
    """A name cannot hold a line end there, so one that does is asked for as another, which git will lack."""
    return b"".join(os.fsencode(name.replace("\n", " ")) + b"\n" for name in names)


def contents(answer: bytes) -> list[bytes | None]:
    """Each object's bytes, in the order asked; None for one that git lacks."""
    found: list[bytes | None] = []
    start = 0
    while start < len(answer):
        end = answer.index(b"\n", start) + 1
        size = answer[start:end].split()[-1]
        if size.isdigit():
            found.append(answer[end : end + int(size)])
            start = end + int(size) + 1
        else:
            found.append(None)
            start = end
    return found
