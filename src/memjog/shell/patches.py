"""The files that a patch touches."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_ENVELOPE_HEADERS = ("*** Update File:", "*** Add File:", "*** Delete File:", "*** Move to:")
_MOVE_HEADERS = ("rename from ", "rename to ", "copy to ")
_HUNK_HEADER = r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@"


def patched_files(patch: str) -> list[str]:
    """Each file that a Codex-style patch or a unified diff creates, changes, moves or removes, in order."""
    lines = patch.replace("\r\n", "\n").split("\n")
    paths = list(_envelope_paths(lines)) or _diff_paths(lines)
    return [path for path in dict.fromkeys(paths) if path not in ("", "/dev/null")]


def _envelope_paths(lines: list[str]) -> Iterator[str]:
    # A header is indented as far as the envelope; one indented further is a line of some file.
    indent = next((line.index("*") for line in lines if line.strip() == "*** Begin Patch"), 0)
    for line in lines:
        header = line.lstrip()
        if header.startswith(_ENVELOPE_HEADERS) and len(line) - len(header) <= indent:
            yield header.partition(":")[2].strip()


def _diff_paths(lines: list[str]) -> Iterator[str]:
    removed = added = 0  # the lines still due in this hunk, which may look like headers
    for line, following, third in zip(lines, [*lines[1:], ""], [*lines[2:], "", ""], strict=False):
        is_pair = line.startswith("--- ") and following.startswith("+++ ")
        # Models miscount their hunks, so a pair that a hunk follows is a header whatever is due.
        if is_pair and (max(removed, added) <= 0 or third.startswith("@@")):
            yield from _without_prefixes(_header_path(line[4:]), _header_path(following[4:]))
            removed = added = 0
        elif line.startswith("@@") and (hunk := re.match(_HUNK_HEADER, line)):
            removed, added = int(hunk[1] or 1), int(hunk[2] or 1)
        elif line.startswith("diff --git "):
            removed = added = 0
            yield from _git_header_paths(line.removeprefix("diff --git "))
        elif line.startswith(_MOVE_HEADERS):
            yield _header_path(line.split(" ", 2)[2])
        else:
            removed -= not line.startswith(("+", "\\"))
            added -= not line.startswith(("-", "\\"))


def _git_header_paths(names: str) -> list[str]:
    """The file of `a/NAME b/NAME`, which is all that a binary or empty file's diff gives."""
    middle = len(names) // 2
    old, new = _without_prefixes(_header_path(names[:middle]), _header_path(names[middle + 1 :]))
    return [new] if old == new else []


def _without_prefixes(old: str, new: str) -> tuple[str, str]:
    if old.startswith(("a/", "/dev/null")) and new.startswith(("b/", "/dev/null")):
        return old.removeprefix("a/"), new.removeprefix("b/")
    return old, new


def _header_path(field: str) -> str:
    """The path without a time stamp, and without git's quotes and octal escapes."""
    path = field.partition("\t")[0].strip()
    if len(path) < 2 or not path.startswith('"') or not path.endswith('"'):
        return path
    escaped = path[1:-1].encode("utf-8", "replace")
    raw = re.sub(rb'\\([0-3][0-7]{2})|\\(["\\])', lambda m: m[2] or bytes([int(m[1], 8)]), escaped)
    return raw.decode("utf-8", "replace")
