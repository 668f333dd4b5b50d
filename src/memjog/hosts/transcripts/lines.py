"""Files of JSON lines, read a line at a time and with no trust in their shape."""

from __future__ import annotations

import glob
import json
import os
import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import Any

from memjog.memory.text import BOM

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Record = dict[str, Any]

MAX_LINE_BYTES = 8_000_000
_OPENING_LINES = 200
_OPENING_BYTES = 600
_BUFFER_BYTES = 131_072
_DECODER = json.JSONDecoder(strict=False)


def records(path: str, after: str = "", noise: Sequence[bytes] = ()) -> Iterator[tuple[Record | None, str]]:
    """Each line after a mark, with its own mark. A line that is damaged or too long is None.

    If the file has been rewritten since the mark, it is read from its start. A line whose opening holds any of the
    `noise` is passed over without being parsed.
    """
    is_resumed = has_mark(path, after)
    rest = _lines(path, offset_of(after) if is_resumed else 0)
    if is_resumed:
        next(rest, None)
    for start, line in rest:
        if not line:
            yield None, ""
        elif not line.isspace() and not any(map(line[:_OPENING_BYTES].__contains__, noise)):
            found = _in_line(line)
            if found or line.endswith(b"\n"):  # else the host is still writing it
                for record in found or [None]:
                    yield record, _mark(start, line)


def holding(path: str, *needles: bytes) -> Iterator[tuple[Record, str]]:
    """The records whose line holds any of these, with their marks. No other line is parsed."""
    for start, line in _lines(path):
        if any(map(line.__contains__, needles)):
            yield from ((record, _mark(start, line)) for record in _in_line(line) if record)


def raw(path: str) -> Iterator[bytes]:
    return (line for _, line in _lines(path))


def offset_of(mark: str) -> int:
    """Where the line with this mark starts; 0 for what is no mark."""
    found = re.match(r"([0-9]{1,12}):", mark)
    return int(found[1]) if found else 0


def has_mark(path: str, mark: str) -> bool:
    return bool(mark) and any(_mark(start, line) == mark for start, line in islice(_lines(path, offset_of(mark)), 1))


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
    found = dig(value, *keys)
    return found if isinstance(found, str) else ""


def mapping(value: object, *keys: str) -> Record:
    """The map under these keys; an empty one if something else is there."""
    found = dig(value, *keys)
    return found if isinstance(found, dict) else {}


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
        if dig(block, "type") in (None, "text", "Text", "input_text", "output_text") and not dig(block, "thought")
    ]
    return "\n".join(text for text in texts if isinstance(text, str))


def under(folder: str, *pattern: str) -> list[str]:
    return glob.glob(os.path.join(glob.escape(folder), *pattern), recursive=True)


def stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path).removesuffix(".zst"))[0]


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


def _lines(path: str, start: int = 0) -> Iterator[tuple[int, bytes]]:
    """Each line after its offset. One that is too long is empty, as is the end of a broken compressed file."""
    with zstd.open(path) if path.endswith(".zst") else open(path, "rb", _BUFFER_BYTES) as file:
        try:
            start = file.seek(start)
            while line := file.readline(MAX_LINE_BYTES):
                size = len(line)
                if size == MAX_LINE_BYTES and not line.endswith(b"\n"):
                    while line and not line.endswith(b"\n"):
                        line = file.readline(65_536)
                        size += len(line)
                    line = b""
                yield start, line
                start += size
        except (zstd.ZstdError, EOFError):
            yield start, b""
