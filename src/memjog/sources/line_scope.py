"""The lines of instruction files that have an overlay, as a read-only scope. They need no link."""

from __future__ import annotations

import os

from memjog.formats.source import INSTRUCTIONS
from memjog.sources import LINE_OVERLAYS
from memjog.store.scope import Scan, Scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from memjog.store.reading import Loaded

_DOT = "dot-"


class LineScope(Scope):
    """Its files are the overlays, in a folder for each instruction file under `root`: `api/AGENTS/no-mocks.md`."""

    source = INSTRUCTIONS

    def __init__(self, into: Scope, root: str) -> None:
        folder = into.overlays().path(LINE_OVERLAYS.rstrip("/"))
        super().__init__(into.name, folder, project=into.project, repository=into.repository, address=into.address)
        self.root = root

    @property
    def key(self) -> str:
        return f"{self.source}:{self.folder}:{self.root}"

    def category_of(self, path: str) -> str:
        """The folder for the overlays of this instruction file. A name may not start with a dot, nor hold `.md/`."""
        parts = os.path.relpath(path, self.root).removesuffix(".md").split(os.sep)
        return "/".join(_DOT + part[1:] if part.startswith(".") else part for part in parts)

    def instruction_file(self, name: str) -> str:
        """The path of the file that a line of this name stands in."""
        parts = ("." + part.removeprefix(_DOT) if part.startswith(_DOT) else part for part in name.split("/")[:-1])
        return os.path.join(self.root, *parts) + ".md"

    def scan(self) -> Scan:
        scan, sources = super().scan(), Scan()
        for path in set(map(self.instruction_file, scan.stamps)):
            scan.add_folder(path)  # a file's own time tells of a change to it
            if os.path.exists(path):
                sources.add(path, os.stat(path))
        scan.stamps = {f: stamp ^ sources.stamps.get(self.instruction_file(f), 0) for f, stamp in scan.stamps.items()}
        return scan

    def hints(self, files: Iterable[str]) -> dict[str, str]:
        return {}

    def load(self, files: Iterable[str], hints: dict[str, str]) -> Iterator[Loaded]:
        from memjog.sources.line_overlays import with_lines

        return with_lines(super().load(files, hints), self.instruction_file, self.root)
