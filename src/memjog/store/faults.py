"""The log of faults that nobody was there to see: the hook's and the background worker's."""

from __future__ import annotations

import os
import time
import traceback
from contextlib import suppress

from memjog.memory.text import shorten
from memjog.redaction import redact
from memjog.store import files

_MAX_BYTES = 64_000


def log_path(home: str) -> str:
    return os.path.join(home, "errors.log")


def log(home: str, where: str, error: BaseException) -> None:
    """Add a line. The log keeps only its newer half when it grows too long, and never raises."""
    frames = traceback.extract_tb(error.__traceback__)
    place = f" ({os.path.basename(frames[-1].filename)}:{frames[-1].lineno})" if frames else ""
    message = shorten(redact(f"{where}: {type(error).__name__}: {error}")[0], 400)
    line = f"{time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime())} {message}{place}\n"
    path = log_path(home)
    with suppress(OSError):
        files.create_private(path)
        if os.path.getsize(path) > _MAX_BYTES:
            lines = read(home)
            files.write(path, "".join(f"{old}\n" for old in lines[len(lines) // 2 :]).encode(), durable=False)
        with open(path, "a", encoding="utf-8", errors="replace") as file:
            file.write(line)


def read(home: str) -> list[str]:
    """Oldest first; each line starts with its time in UTC."""
    try:
        with open(log_path(home), encoding="utf-8", errors="replace") as file:
            return file.read().splitlines()
    except FileNotFoundError:
        return []
