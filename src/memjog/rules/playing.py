"""A run that is only played through, as an example or a past conversation is. No file is known but those it wrote."""

from __future__ import annotations

from collections.abc import Sequence

from memjog.memory.actions import Action, ReadFiles
from memjog.rules import following
from memjog.rules.calls import Call
from memjog.rules.files import Files
from memjog.rules.judge import Judge, Verdict
from memjog.rules.reach import Reach
from memjog.rules.rule import Rule
from memjog.rules.staging import Staging
from memjog.rules.steps import StepLog, Steps
from memjog.runs.events import AfterCall, Origin
from memjog.store.files import is_inside


class PlayedRun(Reach):
    def __init__(self, rules: Sequence[Rule], root: str) -> None:
        self.rules, self.root = list(rules), root
        self.files, self._log, self._staging = Files(root, [root]), StepLog(), Staging()
        self.steps = Steps(self._log, self.files)

    def begin_turn(self, *, by_command: bool = False) -> None:
        self._log.begin_turn()
        if not by_command:
            self._log.said = {}

    def hear(self, words: str) -> None:
        self._log.hear(following.said_in(words, self.rules))

    def call(self, action: Action) -> Call:
        return Call(action, self.files)

    def judge(self, call: Call) -> Verdict:
        return Judge(self.rules, lambda: self._log, self).before(call)

    def judge_turn(self, answer: str) -> Verdict:
        return Judge(self.rules, lambda: self._log, self).stop(answer, self.call(ReadFiles(())))

    def carry_out(self, call: Call, *, failed: bool | None, output: str) -> None:
        following.note_texts(self.rules, call, self, self.steps)
        if not failed and (call.named_writes or ">" in call.line or not call.words.isdisjoint(("rm", "mv", "cp"))):
            call.carry_out()
        ending = AfterCall(Origin(), call.action, failed=failed, output=output)
        following.note_call(self.rules, call, self, self.steps, ending)
        self._follow_staging(call, failed=bool(failed))

    def _follow_staging(self, call: Call, *, failed: bool) -> None:
        if not call.line:
            self._staging = self._staging if failed else self._staging.with_changes(call.changes, self.files)
        elif "git" in call.words or call.is_parsed:
            for command in call.commands:
                if not (failed and "commit" in command.words):
                    self._staging = self._staging.after(command, call)

    def root_of(self, path: str) -> str | None:
        return self.root if is_inside(path, self.root) else None

    def staging_at(self, root: str | None) -> Staging | None:
        return self._staging if root == self.root else None
