"""Which of the rules' steps have happened in a run, and in what order."""

from __future__ import annotations

import os
import time
from contextlib import suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from memjog.rules.rule import Rule, RuleStep

_OF_COMMANDS = ("ran", "passed", "failed")


class StepLog:
    """Times are counts of what has happened, and steps go by their keys. The attributes can be kept as JSON.

    clock    the latest time
    turn     when the person's latest prompt came; `turn_ns` is that by the system's clock
    done     for each step, when it last happened and when that turn began
    perhaps  for each step that may have happened, when. That keeps a rule, but sets none off
    unclear  for a `passed` or `failed` whose command ran without either being known, when, and why not
    """

    clock: int = 0
    turn: int = 0
    turn_ns: int = 0
    done: Mapping[str, Sequence[int]] = {}
    perhaps: Mapping[str, int] = {}
    unclear: Mapping[str, tuple[int, str]] = {}

    def begin_turn(self) -> None:
        self.turn, self.turn_ns = self.tick(), time.time_ns()

    def tick(self) -> int:
        self.clock += 1
        return self.clock

    def note(self, steps: Iterable[RuleStep], *, surely: bool = True) -> None:
        if keys := [step.key for step in steps]:
            if surely:
                self.done = {**self.done, **dict.fromkeys(keys, (self.clock, self.turn))}
            else:
                self.perhaps = {**self.perhaps, **dict.fromkeys(keys, self.clock)}

    def note_unclear(self, steps: Iterable[RuleStep], reason: str) -> None:
        if keys := [step.key for step in steps]:
            self.unclear = {**self.unclear, **dict.fromkeys(keys, (self.clock, reason))}

    def note_changed_files(self, rules: Iterable[Rule], root: str) -> None:
        """A file that `unless` names in full may have been written by a script, which no hook sees."""
        for step in (step for rule in rules for step in rule.unless if step.kind == "wrote" and self.turn_ns):
            for path in step.patterns.globs:
                with suppress(OSError, ValueError):
                    if os.stat(os.path.join(root, path.lstrip("/"))).st_mtime_ns > self.turn_ns:
                        self.tick()
                        self.note([step], surely=False)

    def fork(self) -> StepLog:
        """A copy that can be told of steps which may never happen."""
        copy = StepLog()
        vars(copy).update(vars(self))
        return copy

    def is_triggered(self, rule: Rule) -> bool:
        return not rule.after or bool(self._trigger(rule))

    def sets_off(self, rule: Rule) -> bool:
        """Whether the rule's `after` and `unless` both hold."""
        if not self.is_triggered(rule):
            return False
        latest = (max(self.done.get(step.key, [0])[0], self.perhaps.get(step.key, 0)) for step in rule.unless)
        return not any(at > self._counts_from(rule, step) for step, at in zip(rule.unless, latest, strict=True))

    def why_unclear(self, rule: Rule) -> str:
        """Why a command that would have kept the rule did not count; empty if there was none."""
        doubts = [(self.unclear[step.key], step) for step in rule.unless if step.key in self.unclear]
        return next((reason for (at, reason), step in doubts if at > self._counts_from(rule, step)), "")

    def _trigger(self, rule: Rule) -> Sequence[int] | None:
        """When the latest `after` step happened, and when its turn began."""
        earliest = self.turn if rule.on == "stop" else 0
        times = (tuple(self.done[step.key]) for step in rule.after if step.key in self.done)
        return max((time for time in times if time[0] > earliest), default=None)

    def _counts_from(self, rule: Rule, step: RuleStep) -> int:
        at, turn = self._trigger(rule) or (0, 0)
        return at if step.kind in _OF_COMMANDS else turn if step.kind == "wrote" else 0
