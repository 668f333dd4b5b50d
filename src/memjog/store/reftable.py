"""Reading HEAD from git's reftable format, in which the file named HEAD is only a stub.

The format is described in git's Documentation/technical/reftable.
"""

from __future__ import annotations

import os

from memjog.store import files

_SYMBOLIC = 3


def head(git_folder: str) -> str:
    """The name of the ref that HEAD points at; empty if it is detached or the tables cannot be read."""
    folder = os.path.join(git_folder, "reftable")
    for _ in range(3):  # git may merge the tables, and delete the old ones, while they are being read
        try:
            for name in reversed((files.read(os.path.join(folder, "tables.list")) or b"").split()):
                if (target := _head_in(os.path.join(folder, os.fsdecode(name)))) is not None:
                    return os.fsdecode(target)
            break
        except FileNotFoundError:
            continue
        except (OSError, IndexError, ValueError):
            break
    return ""


def _head_in(path: str) -> bytes | None:
    """None if the table says nothing of HEAD. Names are sorted, so it is among the first records of the first block."""
    with open(path, "rb") as file:
        header = file.read(32)
        start = 24 if header[4] == 1 else 28
        if header[start : start + 1] != b"r":
            return None
        block = header + file.read(int.from_bytes(header[start + 1 : start + 4]) - len(header))
    id_length = 32 if header[24:start] == b"s256" else 20
    end = len(block) - 2 - 3 * int.from_bytes(block[-2:])  # a table of offsets follows the records
    position, name = start + 4, b""
    while position < end and name < b"HEAD":
        shared, position = _number(block, position)
        length_and_kind, position = _number(block, position)
        length, kind = divmod(length_and_kind, 8)
        name = name[:shared] + block[position : position + length]
        _, position = _number(block, position + length)
        length, position = _number(block, position) if kind == _SYMBOLIC else (kind * id_length, position)
        if name == b"HEAD":
            return block[position : position + length] if kind == _SYMBOLIC else b""
        position += length
    return None


def _number(data: bytes, position: int) -> tuple[int, int]:
    """One of git's variable-length integers, and the position after it."""
    value = data[position] & 0x7F
    while data[position] & 0x80:
        position += 1
        value = ((value + 1) << 7) | (data[position] & 0x7F)
    return value, position + 1
