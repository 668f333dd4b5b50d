"""Where cited things are now.

On the usual path this is a look-up and a `stat` for each file that a thing was last seen in. git runs, within a time
limit, only for a citation that is new or is no longer where it was.
"""

from __future__ import annotations

import os
import time
from zlib import crc32

from memjog.citations.cache import GONE, HERE, UNSEEN, Location, source_text
from memjog.citations.parsing import PATH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable

    from memjog.citations.cache import CitationCache
    from memjog.citations.project_files import ProjectFiles
    from memjog.store.project import Project

_DAY = 86_400
RETRY_SECONDS = 3_600
"""How long what ran out of time is let be, so that a project too large for the limit does not slow every delivery."""


class Tracker:
    """It may spend `seconds` in all on git and on reading source, going `commits` back.

    Locations in a state that is `doubted` are made afresh, even if no file that they rest on has changed.
    """

    def __init__(self, project: Project, seconds: float, commits: int, doubted: Collection[int]) -> None:
        self._project, self._seconds, self._commits, self._doubted = project, seconds, commits, doubted
        self._stamps: dict[str, int] = {}
        self._tree: ProjectFiles | None = None
        self.locations: dict[str, Location] = {}
        self.ran_out_of_time = False

    def track(self, cache: CitationCache, citations: Iterable[str]) -> None:
        """Give each citation a location."""
        wanted = [citation for citation in citations if citation not in self.locations]
        earlier, changed, doubtful = cache.locations(wanted), {}, {}
        for citation in wanted:
            last = earlier.get(citation) or Location(UNSEEN)
            now = self._without_git(citation, last)
            self.locations[citation] = now or last
            if now is None:
                doubtful[citation] = last
            elif now is not last:
                changed[citation] = now
        if doubtful and not self.ran_out_of_time:
            changed |= self._located(doubtful)
        self.locations |= changed
        cache.keep_locations(changed)

    def in_time(self, work: Callable[[ProjectFiles], object]) -> None:
        """Do as much of some slow work as there is time left for."""
        from memjog.citations.project_files import ProjectFiles

        deadline = time.monotonic() + self._seconds
        self._tree = self._tree or ProjectFiles(self._project.root, deadline)
        self._tree.deadline = deadline
        try:
            work(self._tree)
        except TimeoutError:
            self.ran_out_of_time = True
        self._seconds = deadline - time.monotonic()

    def _without_git(self, citation: str, last: Location) -> Location | None:
        """What can be told from the one file that the last location rests on."""
        kind, _, text = citation.partition(" ")
        if last.state == HERE and kind == PATH:
            return last if self._stamp(last.file) else None
        if last.state == HERE:
            if last.stamp == self._stamp(last.file):
                return last
            from memjog.citations.definitions import holds

            is_there = holds(citation, source_text(self._project.root, last.file))
            return self._dated(citation, Location(HERE, last.file, last.owned)) if is_there else None
        if last.state in self._doubted:
            return None
        if kind == PATH and self._stamp(text):
            return Location(HERE, text, last.owned)
        return last if time.time() < last.due and last.stamp == self._stamp_for(citation, last) else None

    def _located(self, doubtful: dict[str, Location]) -> dict[str, Location]:
        from memjog.citations.locating import locate

        found: dict[str, Location] = {}
        self.in_time(lambda tree: found.update(locate(tree, doubtful, self._commits)))
        dated = {citation: self._dated(citation, location) for citation, location in found.items()}
        if UNSEEN in self._doubted:  # a delivery should still try what a save had no time for
            return dated
        for citation in doubtful.keys() - found.keys():
            last = doubtful[citation]
            unsettled = Location(GONE if last.state == GONE else UNSEEN, last.file, last.owned)
            dated[citation] = self._dated(citation, unsettled, RETRY_SECONDS)
        return dated

    def _dated(self, citation: str, location: Location, lasts: int = _DAY) -> Location:
        location.stamp, location.due = self._stamp_for(citation, location), time.time() + lasts
        return location

    def _stamp_for(self, citation: str, location: Location) -> int:
        """What is gone may come back in any file; a change to git's index is the cheap sign of that."""
        stamp = self._stamp(location.file) if location.file else 0
        checkout = self._project.checkout
        if location.state == GONE and checkout and citation != f"{PATH} {location.file}":
            stamp ^= self._stamp(os.path.join(checkout.folder, "index"))
        return stamp

    def _stamp(self, file: str) -> int:
        """0 for a file that is not there."""
        if file not in self._stamps:
            try:
                status = os.lstat(os.path.join(self._project.root, file))
                self._stamps[file] = 1 + crc32(b"%d %d %d" % (status.st_mtime_ns, status.st_ctime_ns, status.st_size))
            except (OSError, ValueError):
                self._stamps[file] = 0
        return self._stamps[file]
