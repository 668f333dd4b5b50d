"""Files of JSON lines, read a line at a time and with no trust in their shape."""

from __future__ import annotations

import glob
import json
import os
import re
import zlib
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import IO, Any

from memjog.memory.text import BOM

Record = dict[str, Any]

MAX_LINE_BYTES = 8_000_000
_OPENING_LINES = 200
_OPENING_BYTES = 600
_BUFFER_BYTES = 131_072
_DECODER = json.JSONDecoder(strict=False)


def records(path: str, after: str = "", noise: Sequence[bytes] = ()) -> Iterator[tuple[Record | None, str]]:
    """Each line after a mark, with its own mark. A line that is damaged or too long is None.

    One whose opening holds any of the `noise` is passed over without being parsed.
    """
    with open(path, "rb", _BUFFER_BYTES) as file:
        _seek(file, after)
        while True:
            start, line = file.tell(), file.readline(MAX_LINE_BYTES)
            if not line:
                return
            if len(line) == MAX_LINE_BYTES and not line.endswith(b"\n"):
                while line and not line.endswith(b"\n"):
                    line = file.readline(65_536)
                yield None, ""
            elif not line.isspace() and not any(map(line[:_OPENING_BYTES].__contains__, noise)):
                found = _in_line(line)
                if found or line.endswith(b"\n"):  # else the host is still writing it
                    for record in found or [None]:
                        yield record, _mark(start, line)


def opening(path: str) -> Iterator[Record]:
    return (record for record, _ in islice(records(path), _OPENING_LINES) if record)


def header(path: str) -> Record:
    """The first record; an empty one if there is none."""
    return next(opening(path), {})


def parsed(data: object) -> Record | None:
    try:
        text = data.decode(errors="replace") if isinstance(data, bytes) else str(data)
        record = _DECODER.decode(text.removeprefix(BOM))
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def dig(value: object, *keys: str) -> Any:
    """What lies under these keys; None if anything on the way is not a map."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def string(value: object, *keys: str) -> str:
    """The text under these keys; empty if something else is there."""
    return found if isinstance(found := dig(value, *keys), str) else ""


def maps(value: object) -> list[Record]:
    """The maps in what should be a list of them."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def time_of(value: object) -> float:
    """Seconds since 1970, from an ISO time or from milliseconds; 0 for anything else."""
    try:
        seconds = value / 1000 if isinstance(value, int | float) else datetime.fromisoformat(str(value)).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0
    return seconds if 0 < seconds < 1 << 33 else 0


def text_of(content: object) -> str:
    """The text of a message's content, which every host gives as a string or a list of blocks."""
    if isinstance(content, str):
        return content
    blocks = content if isinstance(content, list) else [content]
    texts = [
        block if isinstance(block, str) else dig(block, "text")
        for block in blocks
        if dig(block, "type") in (None, "text", "Text", "input_text") and not dig(block, "thought")
    ]
    return "\n".join(text for text in texts if isinstance(text, str))


def under(folder: str, *pattern: str) -> list[str]:
    return glob.glob(os.path.join(glob.escape(folder), *pattern), recursive=True)


def stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def _in_line(line: bytes) -> list[Record | None]:
    """Claude Code at times writes two records with no line break between them. A damaged line gives nothing."""
    text, found = line.decode(errors="replace").removeprefix(BOM).strip(), list[Record | None]()
    end = 0
    while end < len(text):
        try:
            record, end = _DECODER.raw_decode(text, end)
        except (ValueError, RecursionError):
            return []
        if not isinstance(record, dict):
            return []
        found.append(record)
    return found


def _mark(start: int, line: bytes) -> str:
    return f"{start}:{zlib.crc32(line.rstrip())}"


def _seek(file: IO[bytes], mark: str) -> None:
    """To the line after the mark, or to the start if the file has been rewritten since."""
    if found := re.match(r"([0-9]{1,15}):", mark):
        file.seek(start := min(int(found[1]), os.fstat(file.fileno()).st_size))
        if _mark(start, file.readline(MAX_LINE_BYTES)) != mark:
            file.seek(0)
