"""`on: tool`: a call of any tool that is not for files or the shell."""

from __future__ import annotations

import json

from memjog.memory import globs
from memjog.rules.kinds import Subject

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.memory.actions import CallTool
    from memjog.rules.rule import Patterns


class ToolUse(Subject):
    def __init__(self, call: CallTool) -> None:
        self._call, self.what = call, call.name

    def matches(self, patterns: Patterns) -> bool:
        return bool(globs.first_match(patterns.globs, [self._call.name, *self._call.aliases], _matches))

    def text(self) -> str:
        """The arguments as compact JSON, and then each string in them as it is."""
        parts = [json.dumps(self._call.arguments, ensure_ascii=False, separators=(",", ":"), default=str)]
        pending: list[object] = [self._call.arguments]
        for value in pending:
            if isinstance(value, str):
                parts.append(value)
            elif isinstance(value, dict | list):
                pending += value.values() if isinstance(value, dict) else value
        return "\n".join(parts)


def _matches(pattern: str, name: str) -> bool:
    """Hosts differ in letter case, and some turn a dash into an underscore. Cursor names no server at all."""
    pattern, name = (text.casefold().replace("-", "_") for text in (pattern, name))
    tool = pattern.rpartition("/")[2]
    if name.startswith("/") and tool.strip("*"):
        pattern = f"/{tool}"
    return globs.match_whole(pattern, name)
