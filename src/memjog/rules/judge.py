"""The one evaluator: whether an action breaks a rule. The hook, examples, `check --diff` and replay all use it."""

from __future__ import annotations

from functools import partial
from itertools import starmap

from memjog.memory.actions import CallTool, RunCommand
from memjog.memory.frozen import Frozen
from memjog.memory.regexes import TimedSearch
from memjog.rules.concern import concerned
from memjog.rules.following import LineAhead
from memjog.rules.kinds import Offence, UncheckedError
from memjog.rules.landing import Landing
from memjog.rules.reach import EVERYWHERE
from memjog.rules.steps import StepLog, Steps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence

    from memjog.memory.actions import FileChange, TextSearch
    from memjog.rules.calls import Call
    from memjog.rules.files import Files
    from memjog.rules.kinds import Subject
    from memjog.rules.reach import Reach
    from memjog.rules.rule import Patterns, Rule

PATTERN_SECONDS = 0.5
ACTION_SECONDS = 3.0


class Breach(Frozen):
    """`doubt` says why a command that would have kept the rule did not count, and `topic` is its subject's."""

    rule: Rule
    offence: Offence
    doubt: str = ""
    topic: str = ""


class Verdict:
    """What came of each rule that an action was the subject of, besides its `breaches`.

    kept       it is not broken; with the subject's topic
    withheld   it would be, but is not in force there; with why not
    stopped    its pattern ran out of time
    unchecked  the text is past a limit; with which
    """

    def __init__(self) -> None:
        self.breaches: list[Breach] = []
        self.kept: list[tuple[Rule, str]] = []
        self.withheld: list[tuple[Rule, str]] = []
        self.stopped: list[Rule] = []
        self.unchecked: list[tuple[Rule, str]] = []

    def add(self, other: Verdict) -> None:
        for name, found in vars(other).items():
            getattr(self, name).extend(found)


class Judge:
    """Some rules, for one event. `log` gives the run's steps, and is called only if a rule has any.

    `was_written` tells whether such a file has been written since a time by something that the log cannot see.
    """

    def __init__(
        self,
        rules: Sequence[Rule],
        log: Callable[[], StepLog] = StepLog,
        reach: Reach = EVERYWHERE,
        was_written: Callable[[Patterns, int], bool] = lambda patterns, since: False,
    ) -> None:
        self._rules, self._log, self._reach, self._was_written = rules, log, reach, was_written
        self._search, self._verdict = TimedSearch(PATTERN_SECONDS, ACTION_SECONDS), Verdict()

    def before(self, call: Call) -> Verdict:
        self._verdict = Verdict()
        rules, action = concerned(self._rules, call), call.action
        if not rules:
            return self._verdict
        files = call.files.fork()
        steps = self._steps(rules, files)
        if isinstance(action, RunCommand):
            self._try_line(rules, call, files, steps)
            return self._verdict
        if isinstance(action, CallTool):
            from memjog.rules.kinds.tools import ToolUse

            self._try(_on("tool", rules), ToolUse(action), Landing(files.folder, call), lambda: steps)
        searches = action.searches if isinstance(action, CallTool) else ()
        self._try_reads(_on("pre-read", rules), call.named_reads, searches, Landing(None, call), lambda: steps)
        self._try_writes(rules, call.changes, files, Landing(None, call), lambda: steps)
        return self._verdict

    def stop(self, answer: str | None, call: Call) -> Verdict:
        from memjog.rules.kinds.stops import FinalAnswer

        self._verdict = Verdict()
        rules = _on("stop", self._rules)
        steps = self._steps(rules, call.files)
        self._try(rules, FinalAnswer(answer), Landing(call.files.folder, call), lambda: steps)
        return self._verdict

    def _steps(self, rules: list[Rule], files: Files) -> Steps:
        log = self._log() if any(rule.has_steps for rule in rules) else StepLog()
        return Steps(log, files, self._reach)

    def _try_line(self, rules: list[Rule], call: Call, files: Files, steps: Steps) -> None:
        from memjog.rules.kinds.commands import CommandRun

        line = LineAhead(rules, call, self._reach, steps)
        on_commands, on_reads = _on("pre-command", rules), _on("pre-read", rules)
        for command in call.commands:
            landing, so_far = Landing.of(command, call), partial(line.steps_before, command, files)
            self._try(on_commands, CommandRun(command, files), landing, so_far)
            self._try_reads(on_reads, call.expanded(command.reads), command.searches, landing, so_far)
            self._try_writes(rules, call.changes_of(command), files, landing, so_far)
            line.move_past(command)

    def _try_reads(
        self,
        rules: list[Rule],
        paths: Sequence[str],
        searches: Sequence[TextSearch],
        landing: Landing,
        steps: Callable[[], Steps],
    ) -> None:
        if not rules:
            return
        from memjog.rules.kinds.reads import FileRead

        files = landing.call.files
        for path in dict.fromkeys([*paths, *_found_by(searches, rules, files)]):
            self._try(rules, FileRead(path, files), landing.but(path=files.absolute(path)), steps)

    def _try_writes(
        self,
        rules: list[Rule],
        changes: Sequence[FileChange],
        files: Files,
        landing: Landing,
        steps: Callable[[], Steps],
    ) -> None:
        """`files` is told of each change, since a later command of the line may build on it."""
        if not changes:
            return
        from memjog.rules.kinds.writes import FileWrite, removes_nothing

        on_writes, reads_text = _on("write", rules), any(rule.content or rule.lacks for rule in rules)
        for change in changes:
            last = landing.call.last_changes[change.path]
            if change.restores or (change.how == "remove" and (last.how == "put" or removes_nothing(change, files))):
                continue  # a file that the same call writes anew has only been edited
            write = FileWrite(change, files, final=last is change)
            self._try(on_writes, write, landing.but(path=files.absolute(change.path)), steps)
            files.remember(change.path, write.after if reads_text else None, exists=change.how != "remove")

    def _try(self, rules: list[Rule], subject: Subject, landing: Landing, steps: Callable[[], Steps]) -> None:
        verdict = self._verdict
        for rule in rules:
            if rule in verdict.stopped or not subject.matches(rule.match):
                continue
            if not self._reach.covers(rule, subject, landing):
                continue
            try:
                breach = self._breach(rule, subject, landing, steps)
            except TimeoutError:
                verdict.stopped.append(rule)
            except UncheckedError as error:
                verdict.unchecked.append((rule, str(error)))
            else:
                self._record(rule, breach, subject, landing, steps)

    def _breach(self, rule: Rule, subject: Subject, landing: Landing, steps: Callable[[], Steps]) -> Breach | None:
        doubt = ""
        if rule.has_steps:
            so_far = steps()
            if not so_far.sets_off(rule):
                return None
            doubt = so_far.why_unclear(rule)
        offence = subject.offence(rule, self._search)
        if not offence or (rule.unless and any(starmap(self._was_written, steps().awaited_writes(rule)))):
            return None
        return Breach(rule, offence, doubt, subject.topic)

    def _record(
        self, rule: Rule, breach: Breach | None, subject: Subject, landing: Landing, steps: Callable[[], Steps]
    ) -> None:
        if not breach:
            self._verdict.kept.append((rule, subject.topic))
        elif rule.after and self._commits_other_files(rule, landing, steps()):
            self._verdict.kept.append((rule, "other files"))
        elif reason := self._reach.why_off(rule, landing):
            self._verdict.withheld.append((rule, reason))
        else:
            self._verdict.breaches.append(breach)

    def _commits_other_files(self, rule: Rule, landing: Landing, steps: Steps) -> bool:
        """Whether only writes set the rule off, and this is a commit that is known to hold no such file."""
        triggers, command = steps.triggers(rule), landing.command
        if rule.on != "pre-command" or not (command and landing.path) or "commit" not in command.words:
            return False
        if not triggers or any(step.kind != "wrote" for step in triggers):
            return False
        from memjog.rules.kinds.reads import FileRead
        from memjog.rules.staging import is_commit

        staging = self._reach.staging_at(self._reach.root_of(landing.path)) if is_commit(command) else None
        held = staging.held_by(landing) if staging else None
        if held is None:
            return False
        files = [FileRead(path, landing.call.files) for path in held]
        return not any(file.matches(step.patterns) for file in files for step in triggers)


def _on(kind: str, rules: Iterable[Rule]) -> list[Rule]:
    return [rule for rule in rules if rule.on == kind]


def _found_by(searches: Sequence[TextSearch], rules: list[Rule], files: Files) -> Iterator[str]:
    """For each rule, a file of its own that the searches would read."""
    for search in searches:
        from memjog.rules.searched_files import file_read_by

        yield from filter(None, (file_read_by(search, rule.match.globs, files) for rule in rules))
