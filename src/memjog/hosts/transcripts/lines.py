"""Files of JSON lines, read a line at a time and with no trust in their shape."""

from __future__ import annotations

import glob
import json
import os
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import IO, Any

from memjog.conversations.types import Turn

Record = dict[str, Any]

MAX_LINE_BYTES = 8_000_000
_OPENING_LINES = 200


def records(path: str, after: str = "") -> Iterator[tuple[Record | None, str]]:
    """Each line after a mark, with its own mark. A line that is damaged or too long is None."""
    with open(path, "rb") as file:
        _seek(file, after)
        while True:
            start, line = file.tell(), file.readline(MAX_LINE_BYTES)
            if not line:
                return
            if len(line) == MAX_LINE_BYTES and not line.endswith(b"\n"):
                while line and not line.endswith(b"\n"):
                    line = file.readline(65_536)
                yield None, ""
            elif line.strip():
                record = parsed(line)
                if record is not None or line.endswith(b"\n"):  # else the host is still writing it
                    yield record, _mark(start, line)


def opening(path: str) -> Iterator[Record]:
    return (record for record, _ in islice(records(path), _OPENING_LINES) if record)


def turns(path: str, after: str, turn_of: Callable[[Record], Turn | None]) -> Iterator[Turn]:
    for record, mark in records(path, after):
        if turn := Turn("unreadable") if record is None else turn_of(record):
            yield replace(turn, mark=mark)


def parsed(data: object) -> Record | None:
    try:
        text = data.decode("utf-8-sig", "replace") if isinstance(data, bytes) else str(data)
        record = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def dig(value: object, *keys: str) -> Any:
    """What lies under these keys; None if anything on the way is not a map."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_of(content: object) -> str:
    """The text of a message's content, which every host gives as a string or a list of blocks."""
    blocks = content if isinstance(content, list) else [content]
    texts = [
        block if isinstance(block, str) else dig(block, "text")
        for block in blocks
        if dig(block, "type") in (None, "text", "Text") and not dig(block, "thought")
    ]
    return "\n".join(text for text in texts if isinstance(text, str))


def under(folder: str, *pattern: str) -> list[str]:
    return glob.glob(os.path.join(glob.escape(folder), *pattern), recursive=True)


def _mark(start: int, line: bytes) -> str:
    return f"{start}:{zlib.crc32(line.rstrip())}"


def _seek(file: IO[bytes], mark: str) -> None:
    """To the line after the mark, or to the start if the file has been rewritten since."""
    if found := re.match(r"([0-9]{1,15}):", mark):
        file.seek(start := min(int(found[1]), os.fstat(file.fileno()).st_size))
        if _mark(start, file.readline(MAX_LINE_BYTES)) != mark:
            file.seek(0)
