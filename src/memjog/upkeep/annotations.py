"""Findings as GitHub Actions shows them, beside the lines of a pull request."""

from __future__ import annotations

import os
import re
from contextlib import suppress

from memjog.errors import InvalidError
from memjog.memory.text import decode
from memjog.store.files import is_inside
from memjog.store.reading import read_file
from memjog.upkeep.findings import Finding

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}


def annotation(finding: Finding, root: str) -> str:
    """A workflow command. It names the file if that lies in the repository at `root`."""
    place = {}
    if is_inside(finding.path, root):
        place = {"file": os.path.relpath(finding.path, root).replace(os.sep, "/"), "line": str(_line(finding))}
    title = f"memjog: {finding.problem} {finding.name}".rstrip()
    properties = ",".join(f"{key}={_escaped(value, ':,')}" for key, value in (place | {"title": title}).items())
    return f"::{_COMMANDS[finding.level]} {properties}::{_escaped(f'{finding.detail} {finding.fix}')}"


def _escaped(text: str, more: str = "") -> str:
    return re.sub(f"[%\r\n{more}]", lambda sign: f"%{ord(sign[0]):02X}", text)


def _line(finding: Finding) -> int:
    """The first line that holds what the finding quotes, other than the file's own path."""
    with suppress(OSError, InvalidError):
        text = decode(read_file(finding.path))[0]
        for quoted in ("".join(found).rstrip("…") for found in re.findall(r"`([^`]+)`|\[\[(.+?)\]\]", finding.detail)):
            if quoted in text and not finding.path.endswith(quoted):
                return text.count("\n", 0, text.index(quoted)) + 1
    return 1
