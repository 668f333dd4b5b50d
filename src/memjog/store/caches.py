"""Where the caches are. Whatever is in that folder can be deleted at any time, and is made again from the files."""

from __future__ import annotations

import os
from contextlib import suppress
from zlib import crc32

from memjog.store import files
from memjog.store.settings import Settings, usable_settings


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
