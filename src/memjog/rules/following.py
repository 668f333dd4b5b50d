"""From what the person says and what the agent does to the steps that rules wait for."""

from __future__ import annotations

from itertools import groupby

from memjog.memory.actions import CallTool, RunCommand
from memjog.rules.concern import steps_in
from memjog.rules.landing import Landing
from memjog.rules.steps import OF_COMMANDS, StepLog, Steps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from memjog.memory.actions import FileChange
    from memjog.rules.calls import Call
    from memjog.rules.files import Files
    from memjog.rules.reach import Reach
    from memjog.rules.rule import Rule, RuleStep
    from memjog.rules.sites import Site
    from memjog.runs.events import AfterCall
    from memjog.runs.state import Context
    from memjog.shell.command import Command
    from memjog.shell.results import Result

_MOST_EARLIER = 8
_SAID_SECONDS = 0.5


class Taken:
    """The steps that a call, or one command of a line, amounts to. Those `of_command` depend on how it ends."""

    def __init__(self, wanted: list[RuleStep], call: Call, reach: Reach, command: Command | None = None) -> None:
        reads = call.expanded(command.reads) if command else call.named_reads
        changes = call.changes_of(command) if command else call.changes
        self.command = command
        self.reads = _read_steps([step for step in wanted if step.kind == "read"], reads, call.files)
        self.writes = _write_steps([step for step in wanted if step.kind == "wrote"], changes, call, reach)
        self.of_command = _command_steps(wanted, command, call, reach) if command else []

    @property
    def keys(self) -> set[str]:
        """A change that can only take steps back has the empty one."""
        written = {key for _, steps in self.writes for key in [step.key for step in steps] or [""]}
        return written | {step.key for step in (*self.reads, *self.of_command)}

    def note_files(self, steps: Steps, *, surely: bool = True) -> None:
        steps.note(self.reads, surely=surely)
        for change, its_steps in self.writes:
            if surely:
                steps.note_write(change, its_steps)
            else:
                steps.note(its_steps, surely=False)

    def note_ending(self, steps: Steps, happened: set[str], *, surely: bool = True) -> None:
        """`happened` holds those of `ran`, `passed` and `failed` that are true of the command."""
        if "failed" in happened:
            steps.cancel(step for step in self.of_command if step.kind == "passed")
        steps.note((step for step in self.of_command if step.kind in happened), surely=surely)


class LineAhead:
    """A line that has not run yet. Each of its commands is judged as if those before it had."""

    def __init__(self, rules: Sequence[Rule], call: Call, reach: Reach, steps: Steps) -> None:
        self._wanted, self._call, self._reach, self._steps = steps_in(rules, call), call, reach, steps
        self._latest: dict[str, list[Taken]] = {}
        """For each step, the last few commands that were one. Keeping all would make a long line cost its square."""

    def steps_before(self, command: Command, files: Files) -> Steps:
        steps = self._steps.ahead(files)
        earlier = {taken.command.index: taken for each in self._latest.values() for taken in each if taken.command}
        for index in sorted(earlier):
            if happened := command.given(self._call.commands[index]):
                steps.tick()
                earlier[index].note_files(steps)
                steps.tick()
                earlier[index].note_ending(steps, happened)
        return steps

    def move_past(self, command: Command) -> None:
        if self._wanted:
            taken = Taken(self._wanted, self._call, self._reach, command)
            for key in taken.keys:
                self._latest[key] = [*self._latest.get(key, [])[-_MOST_EARLIER:], taken]


def steps_at(site: Site, context: Context) -> Steps:
    return Steps(context.state(StepLog), site.call.files, site)


def said_in(prompt: str, rules: Iterable[Rule]) -> list[RuleStep]:
    """The `said` steps that the person's words match. A pattern that runs too long matches nothing."""
    wanted = {step.key: step for rule in rules for step in rule.steps if step.kind == "said"}
    if not wanted:
        return []
    from memjog.memory.regexes import TimedSearch
    from memjog.memory.text import as_typed

    search, text, matched = TimedSearch(_SAID_SECONDS, 4 * _SAID_SECONDS), as_typed(prompt), []
    for step in wanted.values():
        try:
            if any(search.finds(as_typed(pattern), text, ignore_case=True) for pattern in step.patterns.written):
                matched.append(step)
        except TimeoutError:
            continue
    return matched


def note_texts(rules: Sequence[Rule], call: Call, reach: Reach, steps: Steps) -> None:
    """Before a call runs, note what the files are like that it will write."""
    if wanted := [step for step in steps_in(rules, call) if step.kind == "wrote"]:
        written = _write_steps(wanted, call.changes, call, reach)
        steps.note_texts([change for change, its_steps in written if its_steps])


def note_call(rules: Sequence[Rule], call: Call, reach: Reach, steps: Steps, ending: AfterCall) -> None:
    """Put what a call has done into the log."""
    action, wanted = call.action, steps_in(rules, call)
    if not wanted:
        return
    if isinstance(action, RunCommand):
        _note_line(wanted, call, reach, steps, ending)
    elif not ending.failed:
        steps.tick()
        Taken(wanted, call, reach).note_files(steps)
        if isinstance(action, CallTool):
            from memjog.rules.kinds.tools import ToolUse

            steps.note(step for step in wanted if step.kind == "called" and ToolUse(action).matches(step.patterns))


def _note_line(wanted: list[RuleStep], call: Call, reach: Reach, steps: Steps, ending: AfterCall) -> None:
    every = [Taken(wanted, call, reach, command) for command in call.commands]
    if any(taken.keys for taken in every):
        _note_results(every, call, steps, ending)
    if not ending.failed and any(command.program == "git" and "commit" in command.words for command in call.commands):
        steps.note_commit()


def _note_results(every: list[Taken], call: Call, steps: Steps, ending: AfterCall) -> None:
    """A pipeline's files come before its commands, so that `make test | tee log` does not outdate itself."""
    from memjog.shell.results import results

    is_over = ending.finished and not (isinstance(call.action, RunCommand) and call.action.background)
    ended = results(call.commands, ending.failed, ending.output, background=not is_over)
    for _, pipeline in groupby(zip(call.commands, every, ended, strict=True), lambda each: each[0].text):
        ran = [(taken, result) for _, taken, result in pipeline if result.ran is not False]
        steps.tick()
        for taken, result in ran:
            taken.note_files(steps, surely=bool(result.ran) and not result.failed)
        steps.tick()
        for taken, result in ran:
            happened, reason = _outcome(result)
            taken.note_ending(steps, happened, surely=bool(result.ran))
            if reason:
                steps.note_unclear((step for step in taken.of_command if step.kind not in happened), reason)


def _outcome(result: Result) -> tuple[set[str], str]:
    """What is true of a command that ran, and why the rest is not."""
    if result.failed:
        return {"ran", "failed"}, "it failed"
    if result.passed:
        return {"ran", "passed"}, "it passed"
    return {"ran"}, result.reason


def _command_steps(wanted: list[RuleStep], command: Command, call: Call, reach: Reach) -> list[RuleStep]:
    from memjog.rules.kinds.commands import CommandRun

    run = CommandRun(command, call.files)
    found = [step for step in wanted if step.kind in OF_COMMANDS and run.matches(step.patterns)]
    return found if found and reach.counts(Landing.of(command, call)) else []


def _read_steps(wanted: list[RuleStep], paths: Sequence[str], files: Files) -> list[RuleStep]:
    if not (wanted and paths):
        return []
    from memjog.rules.kinds.reads import FileRead

    subjects = [FileRead(path, files) for path in paths]
    return [step for step in wanted if any(subject.matches(step.patterns) for subject in subjects)]


def _write_steps(
    wanted: list[RuleStep], changes: Sequence[FileChange], call: Call, reach: Reach
) -> list[tuple[FileChange, list[RuleStep]]]:
    """The changes that are steps, each with its steps, and those that are none but may take others back."""
    if not (wanted and changes):
        return []
    from memjog.rules.kinds.writes import is_written

    found, files = [], call.files
    for change in changes:
        its_steps = [] if change.restores else [step for step in wanted if is_written(change, files, step.patterns)]
        if its_steps and not (
            files.is_outside(change.path) or reach.counts(Landing(files.absolute(change.path), call))
        ):
            continue
        if its_steps or change.restores or (change.how == "remove" and change.folder):
            found.append((change, its_steps))
    return found
