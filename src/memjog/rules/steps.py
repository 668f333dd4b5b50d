"""Which of the rules' steps have happened in a run, and in what order."""

from __future__ import annotations

import time

from memjog.rules import taken_back
from memjog.rules.reach import EVERYWHERE
from memjog.rules.taken_back import text_at
from memjog.runs.state import State
from memjog.store.files import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence

    from memjog.memory.actions import FileChange
    from memjog.rules.files import Files
    from memjog.rules.reach import Reach
    from memjog.rules.rule import Patterns, Rule, RuleStep
    from memjog.rules.taken_back import Write

    When = Sequence[int]
    """A time, and the time at which its turn began."""

OF_COMMANDS = ("ran", "passed", "failed")
_OF_THE_WHOLE_RUN = ("read", "called", "said")
"""The other steps count only in the checkout where they were taken."""
_MOST_FILES, _MOST_WRITES, _MOST_TURNS = 300, 5, 30


class StepLog(State):
    """Times are counts of what has happened, and steps go by their keys.

    clock      the latest time
    turn       when the person's latest prompt came
    turns      the same for the last few prompts, each with the system's time in nanoseconds
    said       the `said` steps that this turn's prompt matched, and when
    done       for each step, when it last happened
    perhaps    for each step that may have happened, when. That keeps a rule, but sets none off
    unclear    for a `passed` or `failed` whose command ran without counting, when, and why not
    writes     each written file's latest writes, which may yet be taken back
    texts      for each file that a call is about to write, its text
    committed  when the latest commit was made. To undo what came before that is a change of its own
    roots      the checkouts in which steps were taken
    """

    key, of_run = "steps", True
    clock: int = 0
    turn: int = 0
    turns: Sequence[Sequence[int]] = ()
    said: Mapping[str, int] = {}
    done: Mapping[str, When] = {}
    perhaps: Mapping[str, int] = {}
    unclear: Mapping[str, tuple[int, str]] = {}
    writes: Mapping[str, Sequence[Write]] = {}
    texts: Mapping[str, int | None] = {}
    committed: int = 0
    roots: Sequence[str] = ()

    def tick(self) -> int:
        self.clock += 1
        return self.clock

    def begin_turn(self) -> None:
        self.turn = self.tick()
        self.turns = [*self.turns[-_MOST_TURNS:], (self.turn, time.time_ns())]

    def hear(self, matched: Iterable[RuleStep]) -> None:
        """Add to what the person has said in this turn."""
        self.said = {**self.said, **dict.fromkeys((step.key for step in matched), self.tick())}


class Steps:
    """The log as it looks from the checkout that is within `reach`."""

    def __init__(self, log: StepLog, files: Files, reach: Reach = EVERYWHERE, *, is_ahead: bool = False) -> None:
        self._log, self._files, self._reach, self._is_ahead = log, files, reach, is_ahead

    def ahead(self, files: Files) -> Steps:
        """A copy that can be told of steps which may never happen."""
        log = StepLog()
        vars(log).update(vars(self._log))
        return Steps(log, files, self._reach, is_ahead=True)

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

    def note_texts(self, changes: Sequence[FileChange]) -> None:
        """Before these are made, so that it can be told when they have been taken back."""
        paths = [self._files.real(change.path) for change in changes[:_MOST_FILES]]
        earlier = list(self._log.texts.items())[-_MOST_FILES:]
        self._log.texts = dict(earlier) | {path: text_at(self._files, path) for path in paths}

    def note_write(self, change: FileChange, steps: Sequence[RuleStep]) -> None:
        log, path = self._log, self._files.real(change.path)
        inside = {file: writes for file, writes in log.writes.items() if is_inside(file, path)}
        if change.restores:
            self._keep({file: taken_back.after_a_restore(inside[file], self._left_at(file)) for file in inside})
            return
        if change.how == "remove":
            scratch = [file for file in inside if taken_back.is_made_by(inside[file], since=log.committed)]
            self._keep(dict.fromkeys(scratch, ()))
            if path in scratch or not steps:
                return
        if path in log.writes or len(log.writes) < _MOST_FILES:
            self._add_write(path, steps)
        else:
            self.note(steps)

    def note_commit(self) -> None:
        self._log.committed = self._log.tick()

    def _add_write(self, path: str, steps: Sequence[RuleStep]) -> None:
        log, text = self._log, self._left_at(path)
        earlier = log.writes.get(path, ())
        writes = taken_back.standing(earlier, text, log.committed)
        if len(writes) == len(earlier):
            writes = [*earlier[-_MOST_WRITES:], ((log.clock, log.turn), log.texts.get(path), text, self._keys(steps))]
        self._keep({path: writes})
        self._note_root()

    def _keep(self, writes: Mapping[str, Sequence[Write]]) -> None:
        if writes:
            self._log.writes = {path: each for path, each in {**self._log.writes, **writes}.items() if each}

    def _left_at(self, path: str) -> int | None:
        return None if self._is_ahead else text_at(self._files, path)

    def awaited_writes(self, rule: Rule) -> Iterator[tuple[Patterns, int]]:
        """The files that `unless` waits for, each with the system's time from which a write to one counts."""
        for step in rule.unless:
            if step.kind == "wrote" and self._log.turns:
                earliest = self._counts_from(rule, step)
                yield step.patterns, next(began for turn, began in self._log.turns if turn >= earliest)

    def triggers(self, rule: Rule) -> list[RuleStep]:
        """Those of the rule's `after` steps that have happened. For a rule on a turn's end, in this turn."""
        earliest = self._log.turn if rule.on == "stop" else 0
        return [step for step in rule.after if self._latest(step)[0] > (0 if step.kind == "said" else earliest)]

    def sets_off(self, rule: Rule) -> bool:
        """Whether the rule's `after` and `unless` both hold. A turn may be put right in any worktree."""
        if rule.after and not self.triggers(rule):
            return False
        for step in rule.unless:
            widely = rule.on == "stop"
            at = max(self._latest(step, widely=widely)[0], self._log.perhaps.get(self._key(step, widely=widely), 0))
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

    def _latest(self, step: RuleStep, *, widely: bool = False) -> tuple[int, int]:
        log, key = self._log, self._key(step, widely=widely)
        if step.kind == "said":
            return log.said.get(key, 0), log.turn
        at, turn = log.done.get(key, (0, 0))
        for path, writes in sorted(log.writes.items(), key=lambda entry: -taken_back.last_made(entry[1])):
            if taken_back.last_made(writes) <= at:
                break
            if any(key in keys for *_, keys in writes):
                left = taken_back.standing(writes, text_at(self._files, path), log.committed)
                at, turn = max([(at, turn), *((when[0], when[1]) for when, *_, keys in left if key in keys)])
        return at, turn

    def _note_root(self) -> None:
        if self._files.roots and self._files.roots[-1] not in self._log.roots:
            self._log.roots = [*self._log.roots, self._files.roots[-1]]

    def _key(self, step: RuleStep, *, widely: bool = False) -> str:
        if step.kind in _OF_THE_WHOLE_RUN:
            return step.key
        return step.key + (self._reach.repository if widely else self._reach.checkout)

    def _keys(self, steps: Iterable[RuleStep]) -> list[str]:
        return sorted({self._key(step, widely=widely) for step in steps for widely in (False, True)})
