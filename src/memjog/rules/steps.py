"""Which of the rules' steps have happened in a run, and in what order."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from memjog.rules.rule import checksum
from memjog.runs.state import State
from memjog.store.files import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from memjog.memory.actions import FileChange
    from memjog.rules.files import Files
    from memjog.rules.rule import Rule, RuleStep

    When = Sequence[int]
    """A time, and the time at which its turn began."""

OF_COMMANDS = ("ran", "passed", "failed")
_OF_THE_WHOLE_RUN = ("read", "called", "said")
"""The other steps count only in the repository where they were taken."""
_MOST_FILES = 300
_NO_FILE = -1


class StepLog(State):
    """Times are counts of what has happened, steps go by their keys, and a file's text goes by a checksum.

    clock      the latest time
    turn       when the person's latest prompt came; `turn_ns` is that by the system's clock
    said       the `said` steps that this turn's prompt matched, and when
    done       for each step, when it last happened
    perhaps    for each step that may have happened, when. That keeps a rule, but sets none off
    unclear    for a `passed` or `failed` whose command ran without counting, when, and why not
    writes     for each written file, which may yet be taken back: when, the text that was left, and its steps
    originals  for each such file, its text before the run first wrote it
    roots      the checkouts in which steps were taken
    """

    key, of_run = "steps", True
    clock: int = 0
    turn: int = 0
    turn_ns: int = 0
    said: Mapping[str, int] = {}
    done: Mapping[str, When] = {}
    perhaps: Mapping[str, int] = {}
    unclear: Mapping[str, tuple[int, str]] = {}
    writes: Mapping[str, tuple[When, int | None, Sequence[str]]] = {}
    originals: Mapping[str, int | None] = {}
    roots: Sequence[str] = ()

    def tick(self) -> int:
        self.clock += 1
        return self.clock

    def begin_turn(self) -> None:
        self.turn, self.turn_ns = self.tick(), time.time_ns()

    def hear(self, matched: Iterable[RuleStep]) -> None:
        """Add to what the person has said in this turn."""
        self.said = {**self.said, **dict.fromkeys((step.key for step in matched), self.tick())}


class Steps:
    """The log as one repository sees it. `repository` is any text that stands for that one."""

    def __init__(self, log: StepLog, files: Files, repository: str = "", *, is_ahead: bool = False) -> None:
        self._log, self._files, self._repository, self._is_ahead = log, files, repository, is_ahead

    def ahead(self, files: Files) -> Steps:
        """A copy that can be told of steps which may never happen."""
        log = StepLog()
        vars(log).update(vars(self._log))
        return Steps(log, files, self._repository, is_ahead=True)

    def tick(self) -> None:
        self._log.tick()

    def note(self, steps: Iterable[RuleStep], *, surely: bool = True) -> None:
        log, keys = self._log, self._keys(steps)
        if keys and surely:
            log.done = {**log.done, **dict.fromkeys(keys, (log.clock, log.turn))}
            self._note_root()
        elif keys:
            log.perhaps = {**log.perhaps, **dict.fromkeys(keys, log.clock)}

    def cancel(self, steps: Iterable[RuleStep]) -> None:
        if keys := self._keys(steps):
            self._log.done = {key: when for key, when in self._log.done.items() if key not in keys}
            self._log.perhaps = {key: at for key, at in self._log.perhaps.items() if key not in keys}

    def note_unclear(self, steps: Iterable[RuleStep], reason: str) -> None:
        if keys := self._keys(steps):
            self._log.unclear = {**self._log.unclear, **dict.fromkeys(keys, (self._log.clock, reason))}

    def note_originals(self, changes: Iterable[FileChange]) -> None:
        """Before these are made, so that it can be told when they have been taken back."""
        originals = dict(self._log.originals)
        for path in (self._files.real(change.path) for change in changes):
            if path not in originals and len(originals) < _MOST_FILES:
                originals[path] = self._text_at(path)
        self._log.originals = originals

    def note_write(self, change: FileChange, steps: Sequence[RuleStep]) -> None:
        log, path = self._log, self._files.real(change.path)
        if change.restores:
            log.writes = {file: write for file, write in log.writes.items() if not self._is_restored(file, path)}
        elif self._undoes_the_others(change, path):
            log.writes = {file: write for file, write in log.writes.items() if file != path}
        elif path in log.writes or len(log.writes) < _MOST_FILES:
            left = None if self._is_ahead else self._text_at(path)
            earlier = log.writes[path][2] if path in log.writes else ()
            log.writes = {**log.writes, path: ((log.clock, log.turn), left, sorted({*earlier, *self._keys(steps)}))}
            self._note_root()
        else:
            self.note(steps)

    def note_scripts_writes(self, rules: Iterable[Rule], root: str) -> None:
        """A file that `unless` names in full may have been written by a script, which no hook sees."""
        if not self._log.turn_ns:
            return
        for step in (step for rule in rules for step in rule.unless if step.kind == "wrote"):
            for path in step.patterns.globs:
                with suppress(OSError, ValueError):
                    if os.stat(os.path.join(root, path.lstrip("/"))).st_mtime_ns > self._log.turn_ns:
                        self.tick()
                        self.note([step], surely=False)

    def triggers(self, rule: Rule) -> list[RuleStep]:
        """Those of the rule's `after` steps that have happened. For a rule on a turn's end, in this turn."""
        earliest = self._log.turn if rule.on == "stop" else 0
        return [step for step in rule.after if self._latest(step)[0] > earliest]

    def sets_off(self, rule: Rule) -> bool:
        """Whether the rule's `after` and `unless` both hold."""
        if rule.after and not self.triggers(rule):
            return False
        for step in rule.unless:
            at = max(self._latest(step)[0], self._log.perhaps.get(self._key(step), 0))
            if at > self._counts_from(rule, step):
                return False
        return True

    def why_unclear(self, rule: Rule) -> str:
        """Why a command that would have kept the rule did not count; empty if there was none."""
        for step in rule.unless:
            at, reason = self._log.unclear.get(self._key(step), (0, ""))
            if at > self._counts_from(rule, step):
                return reason
        return ""

    def _counts_from(self, rule: Rule, step: RuleStep) -> int:
        """A command must follow the latest `after` step, and a write must be in that step's turn or later."""
        if step.kind in _OF_THE_WHOLE_RUN:
            return 0
        at, turn = max((self._latest(trigger) for trigger in self.triggers(rule)), default=(0, 0))
        return at if step.kind in OF_COMMANDS else turn

    def _latest(self, step: RuleStep) -> tuple[int, int]:
        log, key = self._log, self._key(step)
        if step.kind == "said":
            return log.said.get(key, 0), log.turn
        at, turn = log.done.get(key, (0, 0))
        written = [(when[0], when[1], path) for path, (when, _, keys) in log.writes.items() if key in keys]
        for written_at, its_turn, path in sorted(written, reverse=True):
            if written_at > at and not self._is_as_it_was(path):
                return written_at, its_turn
        return at, turn

    def _undoes_the_others(self, change: FileChange, path: str) -> bool:
        if change.how == "remove":
            return path in self._log.writes and self._log.originals.get(path) == _NO_FILE
        return not self._is_ahead and path in self._log.writes and self._is_as_it_was(path)

    def _is_as_it_was(self, path: str) -> bool:
        original, left = self._log.originals.get(path), self._log.writes[path][1]
        return original is not None and original != left and original == self._text_at(path)

    def _is_restored(self, file: str, restored: str) -> bool:
        """Git leaves a file alone that it does not know, or whose change has been staged or committed."""
        if not is_inside(file, restored):
            return False
        original, left = self._log.originals.get(file), self._log.writes[file][1]
        if original == _NO_FILE:
            return False
        return self._is_ahead or left in (None, original) or left != self._text_at(file)

    def _text_at(self, path: str) -> int | None:
        """None if it is not known."""
        if self._files.exists(path) is False:
            return _NO_FILE
        text = self._files.text(path)
        return None if text is None else checksum(text)

    def _note_root(self) -> None:
        if self._files.roots and self._files.roots[-1] not in self._log.roots:
            self._log.roots = [*self._log.roots, self._files.roots[-1]]

    def _key(self, step: RuleStep) -> str:
        return step.key if step.kind in _OF_THE_WHOLE_RUN else step.key + self._repository

    def _keys(self, steps: Iterable[RuleStep]) -> list[str]:
        return [self._key(step) for step in steps]
