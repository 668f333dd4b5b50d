"""A file that is memjog's alone may still have been edited. Before it is replaced or removed, a copy is kept."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from zlib import crc32

from memjog.hosts.recipes import HostFile, OwnFile
from memjog.install.plans import FileUpdate


def checksums(wanted: Sequence[HostFile]) -> dict[str, int]:
    """Of what `install` writes, by path."""
    return {file.path: _checksum(file.text) for file in wanted if isinstance(file, OwnFile)}


def copies(
    folder: str, wanted: Sequence[HostFile], changes: Sequence[FileUpdate], written: Mapping[str, int]
) -> list[FileUpdate]:
    """The files to make in `folder`. `written` has the checksums from the last `install`."""
    current, kept = checksums(wanted), []
    for change in changes:
        if change.path not in current or change.action == "unchanged" or not (change.old or "").strip():
            continue
        checksum = _checksum(change.old or "")
        path = os.path.join(folder, f"{checksum:08x}-{os.path.basename(change.path)}")
        if checksum not in (current[change.path], written.get(change.path)) and not os.path.exists(path):
            why = "which you had edited" if change.path in written else "in case you had edited it"
            kept.append(FileUpdate(path, f"a copy of {change.path}, {why}", None, change.old))
    return kept


def _checksum(text: str) -> int:
    """An extension's line of settings is left out, since it changes when memjog moves."""
    lines = re.sub(r"(?m)^const MEMJOG = .*", "", text).splitlines()
    return crc32("\n".join(lines).encode())
