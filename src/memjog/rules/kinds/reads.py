"""`on: pre-read`: a file that is about to be read."""

from __future__ import annotations

from memjog.memory import globs
from memjog.rules.kinds import Subject

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.rules.files import Files
    from memjog.rules.rule import Patterns


class FileRead(Subject):
    def __init__(self, path: str, files: Files) -> None:
        self._names = files.names(path)
        self.what = self._names[0]

    def matches(self, patterns: Patterns) -> bool:
        return bool(globs.first_match(patterns.globs, self._names, globs.match_path))
