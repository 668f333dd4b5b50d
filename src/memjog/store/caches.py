"""Where the caches are. Whatever is in that folder can be deleted at any time, and is made again from the files."""

from __future__ import annotations

import os
from collections import defaultdict
from contextlib import suppress
from zlib import crc32

from memjog.store import files
from memjog.store.settings import Settings, usable_settings

_TIE = ".folder"
_TIED_KINDS = ("rules", "citations")
"""The folders of the cache that have files for each scope or checkout."""


def cache_folder(home: str, settings: Settings | None = None) -> str:
    """`cache` in the home, unless MEMJOG_CACHE or the `cache` setting names another place.

    There each home has a folder of its own, so that homes can share the place and memjog touches nothing else in it.
    Pass the `settings` if they are at hand, which saves reading them.
    """
    place = os.environ.get("MEMJOG_CACHE", "").strip() or (settings or usable_settings(home)).cache.strip()
    if not place:
        return os.path.join(home, "cache")
    own = f"memjog-{crc32(os.fsencode(os.path.realpath(home))):08x}"
    return os.path.normpath(os.path.join(home, os.path.expanduser(place), own))


def read_checked(path: str) -> bytes:
    """What `write_checked` put there; nothing if that is missing or damaged."""
    try:
        with open(path, "rb") as file:
            checksum, data = file.read(8), file.read()
    except OSError:
        return b""
    return data if checksum == b"%08x" % crc32(data) else b""


def write_checked(path: str, data: bytes) -> None:
    """On a disk that is full or read-only, the file stays as it was."""
    with suppress(OSError):
        files.write(path, b"%08x" % crc32(data) + data, durable=False)


def tie(stem: str, folder: str) -> None:
    """Note that the cache files `STEM.*` are about this folder, and so are of no use once it has gone."""
    if not os.path.exists(stem + _TIE):
        write_checked(stem + _TIE, os.fsencode(folder))


def drop_orphans(cache: str) -> bool:
    """Remove the caches of folders that have gone, as an agent's worktrees do. Returns whether there were any."""
    found = False
    for kind in _TIED_KINDS:
        stems = defaultdict(list)
        with suppress(OSError):  # another process may be at it too, and the next start tries again
            for name in files.children(os.path.join(cache, kind)):
                stems[name.rpartition(".")[0]].append(name)
            stems.pop("caches", None)  # the folder's lock
            for stem, names in stems.items():
                if not os.path.exists(read_checked(os.path.join(cache, kind, stem + _TIE))):
                    found = True
                    for name in names:
                        files.remove(os.path.join(cache, kind, name))
    return found
