"""Catching, at the end of a turn, the writes that no hook could see: a script's, a formatter's, an MCP tool's.

Every call that can write is timed. Now and then a checkout is *looked at*: git says which files have changed, and each
new breach in them is put down for good either to the agent, if the file last changed during one of its calls, or to
someone else. A look is due whenever that evidence could be lost: before the turn's first call, before git moves files
about, and before a call if someone else has just changed a file.
"""

from __future__ import annotations

import os
import time
from contextlib import contextmanager
from functools import cached_property
from itertools import takewhile

from memjog.errors import MemjogError
from memjog.rules.rule import checksum
from memjog.rules.turns import TurnRecord
from memjog.runs.state import State
from memjog.store.files import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence

    from memjog.rules.blame import Blame, Writer
    from memjog.rules.judge import Breach, Verdict
    from memjog.rules.sites import Site
    from memjog.runs.events import AfterCall
    from memjog.runs.state import Context

_CLOCK_LAG = 0.01
"""A file's times come from a clock that moves in ticks, and so is behind by up to this."""
_HOOK_DELAY = 1.0
_MOST_CALLS, _MOST_RUNNING, _MOST_WATCHED = 200, 20, 300
_MOVE_FILES = "am checkout cherry-pick merge pull rebase reset restore revert stash switch"
_PRINT_FILES = "cat-file show"


class CallTimes(State):
    """When each `running` call began, the start and end of those that have `ended`, and the checkouts they were in."""

    key, of_run = "call times", True
    running: Mapping[str, float] = {}
    ended: Sequence[Sequence[float]] = ()
    roots: Sequence[str] = ()

    def shortest_around(self, moment: float) -> float | None:
        """The seconds of the shortest call that was under way then and has ended; None if there is none."""
        return min((end - start for start, end in self.ended if start <= moment <= end), default=None)

    def running_since(self) -> float:
        return min(self.running.values(), default=_now())


class Looks(State):
    """For each checkout: how far its changes have been looked at, for which rules, and what to keep an eye on.

    A look is `overdue` after git has moved files, and what it has `brought` lies under those paths. `stashes` counts
    the agent's own.
    """

    key, of_run = "looks", True
    at: Mapping[str, float] = {}
    rules: Mapping[str, Sequence[str]] = {}
    files: Mapping[str, Sequence[str]] = {}
    overdue: Sequence[str] = ()
    brought: Sequence[str] = ()
    stashes: int = 0


class Watch:
    """For one event. The sites are those that have a rule which a file's text alone can break."""

    def __init__(self, sites: Sequence[Site], context: Context) -> None:
        self._sites, self._context, self._call = sites, context, sites[0].call
        self._times, self._looks = context.state(CallTimes), context.state(Looks)

    def before(self, call_id: str, let_through: Iterable[Breach]) -> None:
        times, turn_began = self._times, self._context.state(TurnRecord).began - _CLOCK_LAG
        times.running = {key: start for key, start in times.running.items() if start > turn_began}
        for site, root in self._checkouts():
            if root not in times.roots:
                times.roots = [*times.roots, root]
            if self._looks.at.get(root, turn_began) <= turn_began or self._is_due(site, root):
                self._look(site, root)
        if len(times.ended) >= _MOST_CALLS:
            self._look_everywhere()
            times.ended = times.ended[-_MOST_CALLS // 4 :]
        if breaches := [breach for breach in let_through if breach.rule.needs_only_text]:
            for _, root in self._checkouts():
                self._blame().excuse(root, breaches)
        if self._call.named_writes or self._may_copy():
            self._follow_copies()
        times.running = dict([*times.running.items(), (self._key(call_id), _now())][-_MOST_RUNNING:])

    def after(self, event: AfterCall) -> None:
        """Its `seconds` leave out a wait for the person's permission, in which they may have changed files."""
        times, key, end = self._times, self._key(event.call_id), _now()
        if key not in times.running:
            return
        start = times.running[key]
        if event.seconds is not None:
            start = max(start, end - event.seconds - _HOOK_DELAY)
        times.running = {other: at for other, at in times.running.items() if other != key}
        times.ended = [*times.ended, (start, end)]
        for site, root in self._checkouts():
            if root not in times.roots:  # this call has made it
                times.roots = [*times.roots, root]
                self._note_look(site, root, start)
        if self._moves_files():
            self._follow_git()

    def add_breaches(self, verdict: Verdict) -> None:
        """Add the agent's that are still there to the verdict on its turn."""
        if not self._times.roots:
            return
        self._times.running = {}  # those were refused, or cut short
        self._look_everywhere()
        for root in filter(os.path.isdir, self._times.roots):
            self._blame().add_owed(self._sites[0].at(root), verdict)

    def close_turn(self) -> None:
        """What the agent leaves broken, the person has been told of or has allowed."""
        if self._times.roots:
            self._blame().forgive()

    def _checkouts(self) -> list[tuple[Site, str]]:
        found = []
        for site in self._sites:
            project = site.workspace.project
            if project and (project.checkout or project.branch):
                found.append((site, project.root))
        return found

    def _is_due(self, site: Site, root: str) -> bool:
        looked_at = self._looks.at[root]
        if root in self._looks.overdue or self._looks.rules.get(root) != _keys(site):
            return True
        if (self._moves_files() or self._may_copy()) and self._has_called_since(looked_at):
            return True
        named = [site.call.files.absolute(path) for path in site.call.named_writes]
        paths = named or [f"{root}/{file}" for file in self._looks.files.get(root, ())]
        changes = (changed for changed in map(_changed_at, paths) if changed > looked_at)
        return any(self._writer_at(changed) == "other" for changed in changes)

    def _has_called_since(self, moment: float) -> bool:
        return any(end > moment for _, end in self._times.ended)

    def _look_everywhere(self) -> None:
        for root in filter(os.path.isdir, self._times.roots):
            if self._has_called_since(self._looks.at.get(root, 0)):
                self._look(self._sites[0].at(root), root)

    def _look(self, site: Site, root: str) -> None:
        """At the first look for a rule, nothing that is found is the agent's. So the older rules get theirs before."""
        known = self._looks.rules.get(root)
        is_first = known != _keys(site)
        if known and is_first:
            from copy import copy

            as_it_was = copy(site)
            as_it_was.rules = [rule for rule in site.rules if rule.key in known]
            self._look_once(as_it_was, root, is_first=False)
        self._look_once(site, root, is_first=is_first)

    def _look_once(self, site: Site, root: str, *, is_first: bool) -> None:
        looks = self._looks
        since, brought, has_moved = looks.at.get(root, 0), looks.brought, root in looks.overdue
        self._note_look(site, root, self._times.running_since())

        def writer_of(path: str) -> Writer | None:
            changed = _changed_at(path)
            if is_first or any(is_inside(path, folder) for folder in brought):
                return "other"
            if changed <= since:  # but against another commit, other lines of it are new
                return "other" if has_moved else None
            writer = self._writer_at(changed)
            return "other" if writer == "agent" and self._is_another_runs(root, changed) else writer

        with self._telling_of_git():
            files = self._blame().look(site, writer_of, with_tracked=is_first, has_moved=has_moved)
            folders = dict.fromkeys([".", *(os.path.dirname(file) or "." for file in files)])  # where new files show
            watched = [*files[:_MOST_WATCHED], *list(folders)[: _MOST_WATCHED // 4], *looks.files.get(root, ())]
            looks.files = {**looks.files, root: list(dict.fromkeys(watched))[: _MOST_WATCHED * 5 // 4]}

    def _note_look(self, site: Site, root: str, at: float) -> None:
        looks = self._looks
        looks.at, looks.rules = {**looks.at, root: at}, {**looks.rules, root: _keys(site)}
        looks.overdue = [other for other in looks.overdue if other != root]
        looks.brought = looks.brought if looks.overdue else ()

    def _follow_copies(self) -> None:
        for site, _ in self._checkouts():
            for change in site.call.changes:
                if change.source:
                    self._blame().follow(site, change)

    def _follow_git(self) -> None:
        from memjog.rules.git_moves import brought_by

        looks, roots = self._looks, [root for _, root in self._checkouts()]
        brought, looks.stashes = brought_by(self._call, roots, looks.stashes)
        looks.overdue, looks.brought = sorted({*looks.overdue, *roots}), [*looks.brought, *brought]

    def _writer_at(self, moment: float) -> Writer:
        if self._times.shortest_around(moment) is not None:
            return "agent"
        return "not yet known" if self._times.running and moment >= self._times.running_since() else "other"

    def _is_another_runs(self, root: str, moment: float) -> bool:
        """If another run had a call under way in that checkout too, the shorter call is the likelier writer."""
        others = (times.shortest_around(moment) for times in self._recent_runs if root in times.roots)
        return any(seconds < (self._times.shortest_around(moment) or 0) for seconds in filter(None, others))

    @cached_property
    def _recent_runs(self) -> list[CallTimes]:
        earliest = min((start for start, _ in self._times.ended), default=_now()) - _HOOK_DELAY
        recorded = self._sites[0].workspace.storage.runs.recorded(CallTimes.key)
        return [CallTimes.loaded(state) for _, _, state in takewhile(lambda run: run[1] > earliest, recorded)]

    @contextmanager
    def _telling_of_git(self) -> Iterator[None]:
        try:
            yield
        except MemjogError as error:
            self._sites[0].faults.append(f"Files that scripts write are not checked in this turn. {error}")

    def _blame(self) -> Blame:
        from memjog.rules.blame import Blame

        return Blame(self._context)

    def _moves_files(self) -> bool:
        words = self._call.words
        verbs = f"{_MOVE_FILES} {_PRINT_FILES}" if ">" in self._call.line else _MOVE_FILES
        return not words.isdisjoint(("git", "gh")) and not words.isdisjoint(verbs.split())

    def _may_copy(self) -> bool:
        return not self._call.words.isdisjoint(("mv", "cp"))

    def _key(self, call_id: str) -> str:
        return str(checksum(call_id or repr(self._call.action)))


def _keys(site: Site) -> list[str]:
    return sorted({rule.key for rule in site.rules if rule.needs_only_text})


def _changed_at(path: str) -> float:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return 0
    # On Windows `st_ctime` is when the file was made, which for a copy is later than when it was written.
    return max(status.st_mtime, status.st_ctime) if os.name == "nt" else status.st_ctime


def _now() -> float:
    return time.time() - _CLOCK_LAG
