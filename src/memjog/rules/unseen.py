"""Catching, at the end of a turn, the writes that no hook could see: a script's, a formatter's, an MCP tool's.

The agent is blamed for a breach only if the file last changed during one of its own tool calls, and the breach is not
*excused*. Excused are those that were there at the prompt, that turned up between its calls, that git brought, and
that were let through.
"""

from __future__ import annotations

import os
import time
from collections import Counter
from functools import cached_property
from zlib import crc32

from memjog.memory.actions import CallTool, ReadFiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence

    from memjog.rules.calls import Call
    from memjog.rules.diff import ChangedFiles
    from memjog.rules.judge import Breach, Verdict
    from memjog.rules.rule import Rule

_CLOCK_LAG = 0.01
"""A file's times come from a clock that moves in ticks, and so is behind by up to this."""
_HOOK_DELAY = 1.0
_GIT_SECONDS = 5.0
_MOST_WATCHED, _MOST_CALLS, _MOST_OPEN = 300, 500, 20
_BRINGING = (
    "pull",
    "merge",
    "rebase",
    "checkout",
    "switch",
    "restore",
    "stash",
    "cherry-pick",
    "revert",
    "reset",
    "am",
)


class WatchLog:
    """One turn's record. The attributes can be kept as JSON, and hold no text of any file.

    root, head  the project, and its commit at the prompt
    watched     files that are looked at before each call, in case someone else has changed them
    excused     a checksum for each breach that is not the agent's
    running     when each call began that has not ended; `calls` has the start and end of the others
    quiet_from  when the latest call ended
    """

    root: str = ""
    head: str = ""
    watched: Sequence[str] = ()
    excused: Sequence[int] = ()
    running: Mapping[str, float] = {}
    calls: Sequence[Sequence[float]] = ()
    quiet_from: float = 0


class Watch:
    """Its methods raise MemjogError if git fails."""

    def __init__(self, root: str, rules: Sequence[Rule], log: WatchLog) -> None:
        self._root, self._rules, self._log = root, rules, log

    def begin_turn(self) -> None:
        log = self._log
        vars(log).clear()
        log.quiet_from, log.head = _now(), self._files.commit("HEAD")
        changed = self._files.changed(log.head)
        self._excuse_files(changed)
        log.watched = list(dict.fromkeys([*changed, *self._files.tracked()]))[:_MOST_WATCHED]
        log.root = self._root

    def before(self, call: Call, call_id: str, let_through: Iterable[Breach]) -> None:
        log = self._log
        if not _can_write(call):
            return
        if log.root != self._root:
            self.begin_turn()
        named = [name for path in call.named_writes for name in call.files.names(path)]
        self._excuse_files(path for path in named or log.watched if self._changed_at(path) > log.quiet_from)
        self.excuse(let_through)
        if "mv " in call.line or "cp " in call.line or call.named_writes:
            for change in (change for change in call.changes if change.source):
                self._excuse_text(call.files.names(change.path)[0], call.files.text(change.source))
        log.running = dict([*log.running.items(), (_key(call, call_id), _now())][-_MOST_OPEN:])

    def after(self, call: Call, call_id: str, seconds: float | None) -> None:
        """`seconds` is how long the call itself took, which leaves out a wait for the person's permission."""
        log, key, end = self._log, _key(call, call_id), _now()
        if key not in log.running:
            return
        start = max(log.running[key], end - seconds - _HOOK_DELAY if seconds is not None else 0)
        log.running = {other: at for other, at in log.running.items() if other != key}
        log.quiet_from = end
        if _brings_changes(call):
            changed = self._files.changed(self._files.commit("HEAD"))
            self._excuse_files(path for path in changed if self._changed_at(path) >= start)
        else:
            log.calls = [*log.calls[-_MOST_CALLS:], (start, end)]

    def add_breaches(self, verdict: Verdict) -> None:
        """Add those that are the agent's to the verdict on its turn."""
        if self._log.root != self._root or not self._log.calls:
            return
        excused = set(self._log.excused)
        for _, of_file in self._files.verdicts(self._base(), self._is_the_agents):
            verdict.stopped += of_file.stopped if of_file else []
            for breach in of_file.breaches if of_file else ():
                if lines := [line for mark, line in _marks(breach) if mark not in excused]:
                    verdict.breaches.append(breach.but(offence=breach.offence.but(lines=tuple(filter(None, lines)))))
        verdict.kept += self._rules

    def _base(self) -> str:
        """The latest state of the checkout that is not one of this turn's commits."""
        head = self._log.head
        if not head or self._files.commit("HEAD") == head:
            return head
        for entry in os.fsdecode(self._files.git("reflog", "-n", "200", "--format=%H %gs")).splitlines():
            commit, _, subject = entry.partition(" ")
            if commit == head or not subject.startswith(("commit:", "commit (amend):")):
                return commit
        return head

    def _is_the_agents(self, path: str) -> bool:
        changed = self._changed_at(path)
        return any(start <= changed <= end for start, end in self._log.calls)

    def _changed_at(self, path: str) -> float:
        try:
            status = os.stat(os.path.join(self._root, path))
        except (OSError, ValueError):
            return 0
        return status.st_mtime if os.name == "nt" else status.st_ctime

    def _excuse_files(self, paths: Iterable[str]) -> None:
        from memjog.rules.files import Disk

        for path in paths:
            self._excuse_text(path, Disk(self._root).text(f"./{path}"))

    def _excuse_text(self, path: str, text: str | None) -> None:
        if text is not None:
            for old in (None, ""):  # as a new file and as an edit, since a rule may be about just one of them
                self.excuse(self._files.judged(path, old, text).breaches)

    def excuse(self, breaches: Iterable[Breach]) -> None:
        if marks := [mark for breach in breaches if breach.rule.needs_only_text for mark, _ in _marks(breach)]:
            self._log.excused = sorted({*self._log.excused, *marks})

    @cached_property
    def _files(self) -> ChangedFiles:
        from memjog.rules.diff import ChangedFiles

        return ChangedFiles(self._root, self._rules, _GIT_SECONDS)


def _marks(breach: Breach) -> Iterator[tuple[int, str]]:
    """A checksum for each offending line. It goes by letters and digits alone, and so outlasts a formatter."""
    seen: Counter[str] = Counter()
    for line in breach.offence.lines or [""]:
        seen[bare := "".join(filter(str.isalnum, line))] += 1
        yield crc32(f"{breach.rule.key} {breach.offence.what} {bare} {seen[bare]}".encode(errors="replace")), line


def _can_write(call: Call) -> bool:
    """Of a host's own other tools, some wait for the person or for a subagent, whose calls come by themselves."""
    return "/" in call.action.name if isinstance(call.action, CallTool) else not isinstance(call.action, ReadFiles)


def _brings_changes(call: Call) -> bool:
    if not any(verb in call.line for verb in _BRINGING) or not ("git" in call.line or "gh " in call.line):
        return False
    return any(
        command.program in ("git", "gh")
        and any(word in _BRINGING for word in command.words[1:3])
        and not {"-b", "-c"}.intersection(command.words[-2:])
        for command in call.commands
    )


def _key(call: Call, call_id: str) -> str:
    return str(crc32((call_id or repr(call.action)).encode(errors="replace")))


def _now() -> float:
    return time.time() - _CLOCK_LAG
