"""A MEMORY.md that has drifted from the files beside it."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator
from contextlib import suppress

from memjog.errors import MemjogError
from memjog.memory.listing import LISTING, Listing
from memjog.memory.text import printable
from memjog.store import edits
from memjog.store.reading import is_listing
from memjog.store.scope import Scope
from memjog.store.writer import Batch
from memjog.upkeep.findings import Fault, Finding


class Drift:
    """`unlisted` are the files that have no line; `dangling` the lines, by their MEMORY.md, that have no file."""

    def __init__(self, batch: Batch, scope: Scope) -> None:
        self._batch, self.scope = batch, scope
        self._listings: dict[str, Listing] = {}
        scan = scope.scan()
        found = sorted(scan.stamps.keys() - scan.problems.keys())
        for file in filter(is_listing, found):
            with suppress(MemjogError, OSError):  # reported as unreadable
                self._listings[file] = Listing(batch.read(scope, file.removesuffix(".md")) or b"")
        lines = [(file, target) for file, listing in self._listings.items() for target in listing.hints()]
        listed = {_joined(file, target) for file, target in lines}
        self.dangling = [
            line for line in lines if _joined(*line) not in scan.stamps and not self._leads_anywhere(*line)
        ]
        # A folder with no MEMORY.md at all is one where nobody wants it, or where memjog has not written yet.
        unlisted = (file for file in found if file not in listed and not is_listing(file) and self._nearest(file))
        self.unlisted = [file for file in unlisted if printable(file) == file and self._line(file)]

    def _leads_anywhere(self, listing: str, target: str) -> bool:
        """A line of the person's own may point at one of the project's files."""
        project = self._batch.workspace.project
        places = [self.scope.path(_joined(listing, target)), *([os.path.join(project.root, target)] if project else [])]
        return any(map(os.path.lexists, places))

    def _nearest(self, file: str) -> str:
        *folders, _ = file.split("/")
        above = (posixpath.join(*folders[:depth], LISTING) for depth in range(len(folders), -1, -1))
        return next((listing for listing in above if listing in self._listings), "")

    def _line(self, file: str) -> str | None:
        """None for a file that cannot be read, which is a finding of its own."""
        try:
            return edits.line_for(self._target(file), self._batch.read(self.scope, file.removesuffix(".md")) or b"")
        except (MemjogError, OSError):
            return None

    def _target(self, file: str) -> str:
        return file.removeprefix(self._nearest(file).removesuffix(LISTING))

    def faults(self) -> Iterator[Fault]:
        found = [(file, self._nearest(file), "has no line for it", "Add its line.") for file in self.unlisted]
        found += [(_joined(f, t), f, f"lists {t}, which does not exist", "Remove the line.") for f, t in self.dangling]
        for file, listing, detail, fix in found:
            name, path = printable(file.removesuffix(".md")), self.scope.path(listing)
            finding = Finding(name, self.scope.name, path, "drift", "warning", f"{listing} {detail}.", fix, True)
            yield Fault(finding, self.scope)

    def repair(self) -> None:
        """Put the mended MEMORY.md files in the batch, where they have the last word on their lines."""
        if not (self.dangling or self.unlisted):
            return
        batch = self._batch
        for file, target in self.dangling:
            self._listings[file].put(target, None)
        before = {edit.file: edit.before for edit in batch.edits if edit.scope.key == self.scope.key}
        unlisted = set(self.unlisted)
        for file in dict.fromkeys([*self.unlisted, *filter(self._nearest, before)]):
            target, line = self._target(file), self._line(file)
            if not is_listing(file) and (file in unlisted or line != edits.line_for(target, before[file] or b"")):
                self._listings[self._nearest(file)].put(target, line)
        for file, listing in self._listings.items():
            batch.put(self.scope, file.removesuffix(".md"), listing.to_bytes())


def _joined(listing: str, target: str) -> str:
    return posixpath.join(posixpath.dirname(listing), target)
