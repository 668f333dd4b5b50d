"""Secrets in a table, known by the heading of their column. It may be in Markdown, or have commas or tabs."""

from __future__ import annotations

import re

from memjog.redaction.prose import FOREIGN_PASSWORD, is_password
from memjog.redaction.values import JUDGED_LENGTH, is_generated, is_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_CJK_PASSWORD = ("密码", "密碼", "パスワード", "비밀번호")
_HINTS = ("pass", "pw", "cred", "secret", "token", "key", *FOREIGN_PASSWORD, *_CJK_PASSWORD)
_BEFORE, _AFTER = r"(?:[^\W_]{1,30}+(?:[ _-]| ?/ ?)){0,2}", r"s?(?: \([^()]{1,30}\))?"
_PASSWORD = (
    rf"{_BEFORE}(?:pass(?:word|wd|phrase)|pwd?|cred(?:ential)?|{'|'.join(FOREIGN_PASSWORD + _CJK_PASSWORD)}){_AFTER}"
)
_KEY = rf"{_BEFORE}(?:secret|token|(?:api|access|secret|licen[cs]e)[ _-]?key){_AFTER}"
_VALUE = r"""(?:[\w.@-]{1,60}+[`*]{0,2} / )?[`*"]{0,2}(\S+?)[`*"]{0,2}(?: \([^()]{1,60}\))?"""
_PADDING = ' \t\r`*"'


def find(text: str, lowered: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and rule of each secret; `lowered` is the text in lower case, at the same offsets."""
    if "\n" not in text or not any(map(lowered.__contains__, _HINTS)):
        return
    separator, passwords, keys, end = "", set[int](), set[int](), -1
    for line in lowered.split("\n"):
        start, end = end + 1, end + 1 + len(line)
        if separator and separator in line and not (separator == "|" and _is_underlined(lowered, end)):
            for column, (at, cell) in enumerate(_cells(text, start, end, separator)):
                if column in passwords or column in keys:
                    yield from _secret_in(cell, at, is_for_passwords=column in passwords)
        elif separator := _separator_of_heading(line):
            heading = [cell for _, cell in _cells(lowered, start, end, separator)]
            has_users = any(cell in ("user", "username", "login") for cell in heading)  # or `pass` counts tests
            passwords = {
                n for n, cell in enumerate(heading) if re.fullmatch(_PASSWORD, cell) or (has_users and cell == "pass")
            }
            keys = {n for n, cell in enumerate(heading) if re.fullmatch(_KEY, cell)}
            follows_a_row = start > 0 and separator in lowered[lowered.rfind("\n", 0, start - 1) + 1 : start]
            is_row = separator == "|" and follows_a_row and not _is_underlined(lowered, end)
            if is_row or not (passwords or keys):
                separator = ""


def _separator_of_heading(line: str) -> str:
    """Empty if the line cannot head a column of secrets. In prose and in code, a space follows each comma."""
    if "|" in line:
        separator = "|"
    elif "\t" in line.strip():
        separator = "\t"
    elif "," in line and ", " not in line:
        separator = ","
    else:
        return ""
    return separator if any(hint in line for hint in _HINTS) else ""


def _is_underlined(text: str, end: int) -> bool:
    """Whether the line that ends there is marked as the heading of a Markdown table."""
    return bool(re.compile(r"\n[ \t>|:]*+-++:? ?\|[-:| \t]*+\r?\n").match(text, end))


def _secret_in(cell: str, start: int, *, is_for_passwords: bool) -> Iterator[tuple[int, int, str]]:
    """A user's name may stand before it, and a remark in brackets after."""
    found = re.fullmatch(_VALUE, cell) if len(cell) <= JUDGED_LENGTH else None
    first, last = found.span(1) if found else (0, len(cell))
    value = cell[first:last][:JUDGED_LENGTH]
    if is_for_passwords and value and is_password(value) and not is_name(value):
        yield start + first, start + last, "password-column"
    elif is_generated(value):
        yield start + first, start + last, "key-column"


def _cells(text: str, start: int, end: int, separator: str) -> list[tuple[int, str]]:
    """Where each cell of a line starts, and its text without padding or emphasis."""
    cells = []
    for cell in text[start:end].replace("\\|", "\\/").split(separator):
        content = cell.strip(_PADDING)
        cells.append((start + cell.index(content), content))
        start += len(cell) + 1
    return cells[1:] if separator == "|" and not cells[0][1] else cells
