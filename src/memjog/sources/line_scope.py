"""Stored overlays on the lines of instruction files, read as the memories that restate those lines.

None is made any more. Each becomes an ordinary file only when it is changed, since a hook must not rewrite a checkout.
"""

from __future__ import annotations

import os

from memjog.errors import MemjogError
from memjog.formats.source import INSTRUCTIONS, reason_of
from memjog.sources import LINE_OVERLAYS
from memjog.store.scope import Scan, Scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from memjog.store.reading import Loaded
    from memjog.store.writer import Batch

_DOT = "dot-"


class LineScope(Scope):
    """Its files are in a folder for each instruction file under `root`: `api/AGENTS/no-mocks.md`."""

    source = INSTRUCTIONS

    def __init__(self, into: Scope, root: str) -> None:
        folder = into.overlays().path(LINE_OVERLAYS.rstrip("/"))
        super().__init__(into.name, folder, project=into.project, repository=into.repository, address=into.address)
        self.root = root

    @property
    def key(self) -> str:
        return f"{self.source}:{self.folder}:{self.root}"

    def scan(self) -> Scan:
        scan, sources = super().scan(), Scan()
        paths = {file: os.path.join(self.root, _instruction_file(file)) for file in scan.stamps}
        for path in set(paths.values()):
            scan.add_folder(path)  # a file's own time tells of a change to it
            if os.path.exists(path):
                sources.add(path, os.stat(path))
        scan.stamps = {file: stamp ^ sources.stamps.get(paths[file], 0) for file, stamp in scan.stamps.items()}
        return scan

    def hints(self, files: Iterable[str]) -> dict[str, str]:
        return {}

    def load(self, files: Iterable[str], hints: dict[str, str]) -> Iterator[Loaded]:
        from memjog.store.reading import Loaded, parsed

        passages: dict[str, dict[str, str]] = {}
        for file in files:
            path = self.path(file)
            try:
                yield parsed(file, path, "", self.exists, self._converted(file, passages), os.path.getmtime(path))
            except MemjogError as error:
                yield Loaded(file, problem=str(error))
            except OSError as error:
                yield Loaded(file, problem=reason_of(error))

    def convert(self, batch: Batch, name: str) -> None:
        """Put the memory among its scope's own, in place of the overlay."""
        scope = batch.scope(self.address)
        batch.put(scope, name, self._converted(f"{name}.md", {}))
        batch.put(scope.overlays(), LINE_OVERLAYS + name, None)

    def _converted(self, file: str, passages: dict[str, dict[str, str]]) -> bytes:
        """`passages` keeps those of each instruction file that has been read."""
        from memjog.sources import line_overlays

        restated = _instruction_file(file)
        if restated not in passages:
            passages[restated] = line_overlays.passages_in(os.path.join(self.root, restated), self.root)
        shown = restated if self.project else f"~/{restated}"
        return line_overlays.as_restating(self.read(file) or b"", shown, passages[restated])


def _instruction_file(name: str) -> str:
    """`dot-claude/CLAUDE/no-mocks` is in `.claude/CLAUDE.md`."""
    parts = ("." + part.removeprefix(_DOT) if part.startswith(_DOT) else part for part in name.split("/")[:-1])
    return "/".join(parts) + ".md"
