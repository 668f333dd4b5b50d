"""The end of a transcript, for what a host leaves out of its payloads. One that cannot be read is empty."""

from __future__ import annotations

import os

from memjog.hosts.payloads import table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import Any

USUAL_BYTES = 128_000


def tail(path: str, size: int = USUAL_BYTES) -> tuple[int, bytes]:
    """The offset of the file's last `size` bytes, and those."""
    if not os.path.isfile(path):
        return 0, b""
    try:
        with open(path, "rb") as file:
            return file.seek(max(0, os.fstat(file.fileno()).st_size - size)), file.read()
    except OSError:
        return 0, b""


def latest(path: str, holding: str, size: int = USUAL_BYTES) -> Iterator[Mapping[str, Any]]:
    """The JSON lines among those bytes that hold a text, newest first."""
    needle = holding.encode(errors="replace")
    data = tail(path, size)[1]
    if needle not in data:
        return
    for line in reversed(data.split(b"\n")):
        record = table(line.decode("utf-8", "replace")) if needle in line else None
        if record:
            yield record
