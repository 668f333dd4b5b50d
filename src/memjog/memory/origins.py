"""What the `origin` of an imported copy tells: whether the copy was edited, and which file it came from."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Collection
from itertools import combinations
from typing import Any

from memjog.memory.document import Document
from memjog.memory.parsing import fingerprint, revision_of

_BOOKKEEPING = ("origin", "created", "updated", "verified")
_ADDABLE = ("cues", "rules", "surfaces")
_LOCAL_PATH = r"~?/|[A-Za-z]:[\\/]|\\\\"


def digest_of(document: Document, without: Collection[str] = ()) -> str:
    """Stands for all that a memory says, however its file is laid out."""
    fields = {key: value for key, value in document.fields.items() if key not in _BOOKKEEPING and key not in without}
    return revision_of(json.dumps([fields, document.body], sort_keys=True).encode())


def additions(document: Document) -> tuple[str, ...] | None:
    """The keys, of cues, rules and surfaces, that a copy has gained since its import. None if it was edited."""
    origin, present = document.fields.get("origin"), [key for key in _ADDABLE if key in document.fields]
    imported = origin.get("digest") if isinstance(origin, dict) else None
    choices = (keys for count in range(len(present) + 1) for keys in combinations(present, count))
    return next((keys for keys in choices if digest_of(document, keys) == imported), None)


def shareable(origin: Any, root: str) -> Any:
    """The origin as it may be committed to the repository at `root`: with no path of this machine."""
    if isinstance(origin, dict):
        return {key: shareable(value, root) for key, value in origin.items()}
    if isinstance(origin, str) and root and origin.startswith(root + os.sep):
        return origin[len(root) + 1 :].replace(os.sep, "/")
    return shareable_path(origin) if isinstance(origin, str) else origin


def shareable_path(path: str) -> str:
    """A path outside the repository as a hash and the file's name, by which a later import still knows it."""
    if not re.match(_LOCAL_PATH, path):
        return path
    name = re.split(r"[\\/]", path)[-1]
    return f"outside-{fingerprint(path)[:12]}" + (f"/{name}" if "." in name[1:] else "")


def is_hashed(path: str) -> bool:
    """Whether it is what `shareable_path` makes of a path outside the repository."""
    return bool(re.match(r"outside-[0-9a-f]{12}(?:/|$)", path))


def local_path(file: str, root: str) -> str:
    """Where an origin's `file` is on this machine: it starts at the project's root or at `~`, or is absolute."""
    return os.path.join(root, os.path.expanduser(file))
