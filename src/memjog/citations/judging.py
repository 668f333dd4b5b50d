"""Whether a thing that is gone makes a memory stale. That goes by time, and never by the memory's wording.

It does if that very thing was in the project when the memory was written. It does not if the thing had gone already:
then the memory is most likely about its going. Whatever lies between is in doubt.
"""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator, Mapping, Sequence

from memjog.citations.cache import MAYBE_STALE, NOT_STALE, STALE, Judgement, Location
from memjog.citations.dating import Dating, Writing
from memjog.citations.git_history import Version
from memjog.citations.parsing import PATH
from memjog.citations.past import Past
from memjog.citations.project_files import ProjectFiles
from memjog.index.cards import Card
from memjog.index.catalog import Catalog
from memjog.memory import origins

_UNCOMMITTED_SECONDS = 3_600
"""How long before its commit a removal may well have been made."""
_CAME_LATER = "git does not show it in the project when the memory was written."
_MAY_HAVE_GONE = "It may have gone already when the memory was written."
_MAY_BE_ANOTHER = "The memory does not give its whole path, so it may mean another."
_MAY_BE_ELSEWHERE = "The memory holds in every project, so it may mean another project's."


class StalenessJudge:
    """The best witness is what memjog saw at a save. Next is the commit that brought the words, and last the clock."""

    def __init__(self, catalog: Catalog, tree: ProjectFiles) -> None:
        self._catalog, self._tree = catalog, tree
        self._dating, self._past = Dating(catalog.workspace, tree), Past(tree)

    def judgements(
        self, card: Card, gone: Mapping[str, Location], seen: Mapping[str, Mapping[str, str]], is_ours: bool
    ) -> Iterator[tuple[str, Judgement]]:
        """`seen` has, for each revision whose saving was seen, where each cited thing then was."""
        self._tree.time_left()
        for memory in self._catalog.memories([card]):
            source = origins.local_path(card.original, self._tree.root) if card.original else memory.path
            folder = os.path.dirname(source).removeprefix(os.path.join(self._tree.root, "")).replace(os.sep, "/")
            for citation, writing in self._dating.writings(card, memory, list(gone)):
                places, doubt = self._then(citation, gone[citation].file, writing, seen.get(writing.revision, {}))
                judgement = self._judgement(citation, places, doubt, folder)
                if judgement.level == STALE and not is_ours:
                    judgement = Judgement(MAYBE_STALE, judgement.place, _MAY_BE_ELSEWHERE)
                yield citation, judgement

    def _then(self, citation: str, last: str, writing: Writing, seen: Mapping[str, str]) -> tuple[Sequence[str], str]:
        """Where the thing was at the writing, and any doubt about that. `last` is where it was seen last."""
        if citation in seen:
            return [seen[citation]] if seen[citation] else [], ""
        if writing.committed:
            return self._at_commit(citation, last, writing.committed, writing.at)
        return self._at_time(citation, last, writing.at)

    def _at_commit(self, citation: str, last: str, version: Version, at: float) -> tuple[Sequence[str], str]:
        if places := self._past.places(citation, version.commit, last):
            return places, ""
        if self._past.last_change(citation, last, since=version.commit):
            return [last], _CAME_LATER
        if int(at) > version.at:
            return [], ""
        # The words may have waited for their commit while the thing was taken away. But a memory that is committed
        # along with a removal most often tells of it, unless this very checkout's file times say otherwise.
        went_earlier = not self._past.places(citation, f"{version.commit}^", last)
        if went_earlier or self._is_untouched_since(last, version.at):
            return self._at_time(citation, last, at)[0], _MAY_HAVE_GONE
        return [], ""

    def _at_time(self, citation: str, last: str, at: float) -> tuple[Sequence[str], str]:
        if self._touched(last) < at:
            return [], ""
        commits = self._past.commits_at(at)
        places = next(filter(None, (self._past.places(citation, commit, last) for commit in commits)), ())
        if not places:
            removal = self._past.last_change(citation, last)
            is_earlier = removal is not None and removal.committed <= at
            return ([], "") if is_earlier else ([last], _CAME_LATER)
        removal = self._past.last_change(citation, places[0])
        if removal is None or self._past.places(citation, "HEAD", places[0]):  # it is not committed yet
            return places, ""
        is_dated_by_disk = self._is_untouched_since(last, removal.committed)
        if removal.authored < int(at) or (removal.authored < at + _UNCOMMITTED_SECONDS and not is_dated_by_disk):
            return places, _MAY_HAVE_GONE
        return places, ""

    def _is_untouched_since(self, file: str, committed: float) -> bool:
        """If so, the time on the disk is likely that of the removal itself. git keeps whole seconds."""
        return self._touched(file) < committed + 1

    def _touched(self, file: str) -> float:
        """The latest that anything can have left a file, or a file its folder, by the times on the disk."""
        while file and not self._tree.exists(file):
            file = posixpath.dirname(file)
        status = os.lstat(os.path.join(self._tree.root, file))
        return max(status.st_mtime, status.st_ctime)

    def _judgement(self, citation: str, places: Sequence[str], doubt: str, folder: str) -> Judgement:
        """A path means that very thing if it is whole: from the root, or from the `folder` of the file that has it."""
        kind, _, cited = citation.partition(" ")
        if kind == PATH:
            whole = [place for place in places if place in (cited, posixpath.join(folder, cited))]
            places = whole or places
            if any(map(self._tree.exists, places)):
                return Judgement(NOT_STALE)
            if not whole or ("/" not in cited and self._is_still_a_name(cited)):
                doubt = doubt or _MAY_BE_ANOTHER
        if not places:
            return Judgement(NOT_STALE)
        return Judgement(MAYBE_STALE if doubt else STALE, places[0], doubt)

    def _is_still_a_name(self, name: str) -> bool:
        return any(f"/{name}/" in f"{file}/" and self._tree.exists(file) for file in self._tree.files)
