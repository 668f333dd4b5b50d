"""The one evaluator: whether an action breaks a rule, and which steps it has taken."""

from __future__ import annotations

from functools import cached_property
from itertools import groupby

from memjog.memory.actions import CallTool, ChangeFiles, ReadFiles, RunCommand
from memjog.memory.frozen import Frozen
from memjog.rules.steps import StepLog

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from memjog.memory.actions import FileChange
    from memjog.rules.calls import Call
    from memjog.rules.files import Files
    from memjog.rules.kinds import Offence, Subject
    from memjog.rules.rule import Patterns, Rule, RuleStep
    from memjog.rules.searching import TimedSearch
    from memjog.shell import Command
    from memjog.shell.results import Result

_RULES_FOR = {
    RunCommand: ("pre-command", "pre-read", "write"),
    ReadFiles: ("pre-read",),
    ChangeFiles: ("write",),
    CallTool: ("tool", "pre-read"),
}
_STEPS_OF = {
    RunCommand: ("ran", "passed", "failed", "read", "wrote"),
    ReadFiles: ("read",),
    ChangeFiles: ("wrote",),
    CallTool: ("called", "read"),
}


class Breach(Frozen):
    """`doubt` says why a command that would have kept the rule did not count, if there was one."""

    rule: Rule
    offence: Offence
    doubt: str = ""


class Verdict:
    """`kept` are the rules that the action was the subject of and did not break. `stopped` ran out of time."""

    def __init__(self) -> None:
        self.breaches: list[Breach] = []
        self.kept: list[Rule] = []
        self.stopped: list[Rule] = []


def concerned(rules: Iterable[Rule], call: Call) -> list[Rule]:
    """The rules that a call could break, told with no parsing. Most calls leave none."""
    kinds = _RULES_FOR[type(call.action)]
    return [rule for rule in rules if rule.on in kinds and _may_match(rule.on, rule.match, call)]


def steps_in(rules: Iterable[Rule], call: Call) -> list[RuleStep]:
    """Likewise, the steps that it could be."""
    kinds = _STEPS_OF[type(call.action)]
    steps = {step.key: step for rule in rules for step in (*rule.after, *rule.unless) if step.kind in kinds}
    return [step for step in steps.values() if _may_match(step.kind, step.patterns, call)]


def _may_match(kind: str, patterns: Patterns, call: Call) -> bool:
    if kind in ("tool", "called"):
        return True
    if kind in ("write", "wrote"):
        return call.may_change_folders or patterns.may_match(call.folded_paths)
    return patterns.may_match(call.folded_paths if kind in ("pre-read", "read") else call.folded_command)


class Judge:
    """Some rules, and the `log` of the run that they are held against. It is for one event."""

    def __init__(self, rules: Sequence[Rule], log: StepLog | None = None) -> None:
        self._rules, self._log = rules, log or StepLog()

    def before(self, call: Call) -> Verdict:
        """A line is judged in order: each command as if those before it had run."""
        verdict, rules, action = Verdict(), concerned(self._rules, call), call.action
        if not rules:
            return verdict
        files, log, steps = call.files.fork(), self._log.fork(), steps_in(rules, call)
        if isinstance(action, CallTool):
            from memjog.rules.kinds.tools import ToolUse

            self._try(rules, "tool", ToolUse(action), log, verdict)
        if isinstance(action, RunCommand):
            self._try_line(rules, call, files, steps, verdict)
        else:
            changes = action.changes if isinstance(action, ChangeFiles) else ()
            self._try_files(rules, call.named_reads, changes, changes, files, log, verdict)
        return verdict

    def stop(self, answer: str | None) -> Verdict:
        from memjog.rules.kinds.stops import FinalAnswer

        verdict = Verdict()
        self._try(self._rules, "stop", FinalAnswer(answer), self._log, verdict)
        return verdict

    def after(self, call: Call, *, failed: bool | None = False, output: str = "", finished: bool = True) -> None:
        """Put what a call has done into the log. `failed` is None where that is not known."""
        action, log, steps = call.action, self._log, steps_in(self._rules, call)
        if not steps:
            return
        if isinstance(action, RunCommand):
            from memjog.shell.results import results

            ended = results(call.commands, failed, output, background=action.background or not finished)
            _note_line(log, steps, call, ended)
        elif not failed:
            log.tick()
            if isinstance(action, CallTool):
                from memjog.rules.kinds.tools import ToolUse

                log.note(step for step in steps if step.kind == "called" and ToolUse(action).matches(step.patterns))
            changes = action.changes if isinstance(action, ChangeFiles) else ()
            log.note(_file_steps(steps, call.named_reads, changes, call.files))

    def _try_line(self, rules: list[Rule], call: Call, files: Files, steps: list[RuleStep], verdict: Verdict) -> None:
        from memjog.rules.kinds.commands import CommandRun

        taken = [_steps_of(command, steps, call) for command in call.commands] if steps else []
        earlier = [(command, *own) for command, own in zip(call.commands, taken, strict=False) if any(own)]
        for command in call.commands:
            log = self._log.fork()
            for other, of_files, of_commands in (entry for entry in earlier if entry[0].index < command.index):
                if happened := command.given(other):
                    log.tick()
                    log.note(of_files)
                    log.tick()
                    log.note(step for step in of_commands if step.kind in happened)
            self._try(rules, "pre-command", CommandRun(command, files), log, verdict)
            self._try_files(
                rules, call.expanded(command.reads), call.changes_of(command), call.changes, files, log, verdict
            )

    def _try_files(
        self,
        rules: list[Rule],
        reads: Iterable[str],
        changes: Sequence[FileChange],
        of_the_call: Sequence[FileChange],
        files: Files,
        log: StepLog,
        verdict: Verdict,
    ) -> None:
        if any(rule.on == "pre-read" for rule in rules):
            from memjog.rules.kinds.reads import FileRead

            for path in reads:
                self._try(rules, "pre-read", FileRead(path, files), log, verdict)
        if changes:
            from memjog.rules.kinds.writes import FileWrite, removes_nothing

            last = {change.path: change for change in of_the_call}
            reads_text = any(rule.content or rule.lacks for rule in rules)
            for change in changes:
                if change.how == "remove" and (last[change.path].how == "put" or removes_nothing(change, files)):
                    continue  # a file that the same call writes anew has only been edited
                write = FileWrite(change, files, final=last[change.path] is change)
                self._try(rules, "write", write, log, verdict)
                files.remember(change.path, write.after if reads_text else None, exists=change.how != "remove")

    def _try(self, rules: Iterable[Rule], on: str, subject: Subject, log: StepLog, verdict: Verdict) -> None:
        for rule in rules:
            if rule.on != on or rule in verdict.stopped or not subject.matches(rule.match):
                continue
            try:
                offence = subject.offence(rule, self._search) if log.sets_off(rule) else None
            except TimeoutError:
                verdict.stopped.append(rule)
                continue
            if offence:
                verdict.breaches.append(Breach(rule, offence, log.why_unclear(rule)))
            else:
                verdict.kept.append(rule)

    @cached_property
    def _search(self) -> TimedSearch:
        from memjog.rules.searching import TimedSearch

        return TimedSearch()


def _note_line(log: StepLog, steps: list[RuleStep], call: Call, results: Sequence[Result]) -> None:
    """A pipeline's files come before its commands, so that `make test | tee log` does not outdate itself."""
    for _, pipeline in groupby(zip(call.commands, results, strict=True), lambda pair: pair[0].text):
        taken = [(result, *_steps_of(command, steps, call)) for command, result in pipeline if result.ran is not False]
        log.tick()
        for result, of_files, _ in taken:
            log.note(of_files, surely=bool(result.ran) and not result.failed)
        log.tick()
        for result, _, of_commands in taken:
            happened = {"ran": True, "passed": result.passed, "failed": result.failed}
            log.note((step for step in of_commands if happened[step.kind]), surely=bool(result.ran))
            if reason := "it failed" if result.failed else "it passed" if result.passed else result.reason:
                log.note_unclear((step for step in of_commands if not happened[step.kind]), reason)


def _steps_of(command: Command, steps: list[RuleStep], call: Call) -> tuple[list[RuleStep], list[RuleStep]]:
    """The steps that its reads and writes are, and those whose patterns it matches, however it ends."""
    from memjog.rules.kinds.commands import CommandRun

    run = CommandRun(command, call.files)
    of_commands = [step for step in steps if step.kind in ("ran", "passed", "failed") and run.matches(step.patterns)]
    return _file_steps(steps, call.expanded(command.reads), call.changes_of(command), call.files), of_commands


def _file_steps(
    steps: list[RuleStep], reads: Sequence[str], changes: Sequence[FileChange], files: Files
) -> list[RuleStep]:
    found = []
    if reads and (wanted := [step for step in steps if step.kind == "read"]):
        from memjog.rules.kinds.reads import FileRead

        subjects = [FileRead(path, files) for path in reads]
        found += [step for step in wanted if any(subject.matches(step.patterns) for subject in subjects)]
    if changes and (wanted := [step for step in steps if step.kind == "wrote"]):
        from memjog.rules.kinds.writes import is_written

        found += [step for step in wanted if any(is_written(change, files, step.patterns) for change in changes)]
    return found
