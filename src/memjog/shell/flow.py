"""What is certain about a line's commands at each point of it, whichever way the others went.

The script is walked once. Where two ways meet, only what holds on both is kept. None stands for a point that
cannot be reached.
"""

from __future__ import annotations

import re
from functools import reduce

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from memjog.shell.tree import Pipeline, Script, Stage

    Ends = tuple["Known | None", "Known | None"]
    """What is known if something has succeeded, and what if it has failed."""

STATUS_VARIABLE = r"\$\{?(\?|(?:PIPESTATUS|pipestatus)\[\d\]|\w+)\}?"
_EXIT_CODE = "lastexitcode"
_ASKS_FOR_ZERO = {"-eq": True, "=": True, "==": True, "-ne": False, "!=": False, "-gt": False}
_LONGEST_TEST = 40


class Known:
    """Sets of commands, with one bit for each. Those that `may_have_run` include those that `ran`."""

    __slots__ = ("failed", "may_have_run", "passed", "ran")

    def __init__(self, ran: int = 0, passed: int = 0, failed: int = 0, may_have_run: int = 0) -> None:
        self.ran, self.passed, self.failed, self.may_have_run = ran, passed, failed, may_have_run | ran


def holds(commands: int, index: int) -> bool:
    """Whether one of `Known`'s sets has this command."""
    return bool(commands >> index & 1)


def either(a: Known | None, b: Known | None) -> Known | None:
    if a is None or b is None:
        return a or b
    return Known(a.ran & b.ran, a.passed & b.passed, a.failed & b.failed, a.may_have_run | b.may_have_run)


def both(a: Known | None, b: Known | None) -> Known | None:
    if a is None or b is None or a.passed & b.failed or a.failed & b.passed:
        return None
    return Known(a.ran | b.ran, a.passed | b.passed, a.failed | b.failed, a.may_have_run | b.may_have_run)


class _Shell:
    """One shell process: its options, the ways in which it has exited, and the statuses that its variables hold."""

    def __init__(self, parent: _Shell | None = None) -> None:
        self.errexit: bool = parent.errexit if parent else False
        self.pipefail: bool = parent.pipefail if parent else False
        self.statuses: dict[str, Ends] = parent.statuses if parent else {}
        self.exits: Ends = (None, None)

    def set_options(self, words: list[str]) -> None:
        for option, following in zip(words, [*words[1:], ""], strict=False):
            if option[:1] in "-+" and option[1:].isalpha():
                named = following if option.endswith("o") else ""
                if "e" in option or named == "errexit":
                    self.errexit = option[0] == "-"
                if named == "pipefail":
                    self.pipefail = option[0] == "-"

    def by_status(self, name: str, known: Known | None) -> Ends:
        """What is known if this variable, such as `?`, holds success, and what if it holds failure."""
        ok, bad = self.statuses[name]
        return both(known, ok), both(known, bad)

    def status_variable(self, text: str) -> str:
        """The first in the text that holds a status, as `$?` does; or ""."""
        names = re.findall(STATUS_VARIABLE, text) if "$" in text else []
        return next((name for name in names if name in self.statuses), "")

    def exit(self, arguments: list[str], known: Known | None, by_its_variable: Ends) -> None:
        ends = by_its_variable
        if not arguments:
            ends = self.by_status("?", known)
        elif arguments[0].isdecimal():
            ends = (None, known) if arguments[0].strip("0") else (known, None)
        self.exits = _merged(self.exits, ends)


class Flow:
    """`starts` has what is known as each command starts, and `ends` what is known once the line is over.

    Commands may be taken to have `passed` or not, to have been `skipped`, or to have `printed_zero` as a status or not.
    """

    def __init__(
        self,
        script: Script,
        passed: Mapping[int, bool] | None = None,
        skipped: frozenset[int] = frozenset(),
        printed_zero: Mapping[int, bool] | None = None,
    ) -> None:
        self._passed, self._skipped, self._printed_zero = passed or {}, skipped, printed_zero or {}
        self.starts: dict[int, Known | None] = {}
        self.status_printers: set[int] = set()
        self.ends = self._process(script, Known(), _Shell(), tested=False)

    def _process(self, script: Script, known: Known | None, shell: _Shell, tested: bool) -> Ends:
        return _merged(self._script(script, (known, None), shell, tested), shell.exits)

    def _script(self, script: Script, ends: Ends, shell: _Shell, tested: bool) -> Ends:
        """`set -e` spares a script whose status is `tested`, as by `if` or `&&`."""
        for chain in script:
            if chain[0].background:
                known = either(*ends)
                later = either(*self._chain(chain, ends, _Shell(shell), tested=True))
                ends = both(known, Known(later.ran, 0, 0, later.may_have_run) if later else Known()), None
            else:
                ends = self._chain(chain, ends, shell, tested)
        return ends

    def _chain(self, chain: list[Pipeline], ends: Ends, shell: _Shell, tested: bool) -> Ends:
        for pipeline in chain:
            entering, passing = _parted(ends, pipeline.joiner)
            shell.statuses["?"] = entering
            spared = tested or pipeline.negated or pipeline is not chain[-1]
            ok, bad = self._pipeline(pipeline, either(*entering), shell, spared)
            if pipeline.sets_exit_code:
                shell.statuses[_EXIT_CODE] = _merged((ok, bad), passing)
            if shell.errexit and not spared and pipeline.stages[-1].kind in ("", "("):
                shell.exits, bad = _merged(shell.exits, (None, bad)), None
            ends = _merged((bad, ok) if pipeline.negated else (ok, bad), passing)
        return ends

    def _pipeline(self, pipeline: Pipeline, known: Known | None, shell: _Shell, tested: bool) -> Ends:
        stages = pipeline.stages
        if len(stages) == 1:
            each = [self._stage(stages[0], known, shell, tested)]
        else:
            each = []
            for stage in stages:
                own = _Shell(shell)
                each.append(_merged(self._stage(stage, known, own, tested), own.exits))
            all_over = reduce(both, (either(*ends) for ends in each))
            each = [(both(ok, all_over), both(bad, all_over)) for ok, bad in each]
        for number, ends in enumerate(each[:9]):  # zsh counts from one
            shell.statuses[f"PIPESTATUS[{number}]"] = shell.statuses[f"pipestatus[{number + 1}]"] = ends
        if shell.pipefail or pipeline.fails_with_any:
            return reduce(both, (ok for ok, _ in each)), reduce(either, (bad for _, bad in each))
        return each[-1]

    def _stage(self, stage: Stage, known: Known | None, shell: _Shell, tested: bool) -> Ends:
        substituted = self._substitutions(stage.substitutions, known, shell, tested)
        known = either(*substituted)
        if stage.index is not None:
            self.starts[stage.index] = known = None if stage.index in self._skipped else known
            known = both(known, Known(ran=1 << stage.index))
        if stage.kind:
            ok, bad = self._block(stage, known, shell, tested)
        elif stage.inner is not None:
            inner = _Shell()
            inner.set_options(stage.inner_options)
            ok, bad = self._process(stage.inner, known, inner, tested=False)
        elif all("=" in word.bare for word in stage.words):
            self._assign(stage, shell)
            ok, bad = both(known, substituted[0]), both(known, substituted[1])
        else:
            ok, bad = self._simple(stage, known, shell)
        if stage.index is None:
            return ok, bad
        passed = self._passed.get(stage.index)
        return (
            None if passed is False else both(ok, Known(passed=1 << stage.index)),
            None if passed else both(bad, Known(failed=1 << stage.index)),
        )

    def _substitutions(self, scripts: list[Script], known: Known | None, shell: _Shell, tested: bool) -> Ends:
        """Each is a process of its own, whose variables are lost. Only PowerShell's exit code is kept."""
        ends: Ends = (known, None)
        for script in scripts:
            inner = _Shell(shell)
            inner.errexit, inner.statuses = False, dict(shell.statuses)
            ends = self._process(script, either(*ends), inner, tested)
            if _EXIT_CODE in inner.statuses:
                shell.statuses[_EXIT_CODE] = inner.statuses[_EXIT_CODE]
        return ends

    def _assign(self, stage: Stage, shell: _Shell) -> None:
        for word in stage.words:
            name, _, value = word.text.partition("=")
            if variable := shell.status_variable(value):
                shell.statuses[name] = shell.statuses[variable]
            else:
                shell.statuses.pop(name, None)

    def _simple(self, stage: Stage, known: Known | None, shell: _Shell) -> Ends:
        name, *arguments = (word.text for word in stage.words)
        variable = shell.status_variable(" ".join(word.text for word in stage.words if word.expands))
        by_status = shell.by_status(variable, known) if variable else (known, known)
        if name == "exit":
            shell.exit(arguments, known, by_status)
            return None, None
        if name in ("[", "[[", "test") and variable:
            return _tested(arguments if name == "test" else arguments[:-1], known, shell)
        if name in ("echo", "printf") and variable and stage.index is not None:
            self.status_printers.add(stage.index)
            if stage.index in self._printed_zero:
                known = by_status[0 if self._printed_zero[stage.index] else 1]
        if name == "set":
            shell.set_options(arguments)
        if name == "setopt":  # zsh's, whose names may have underscores
            shell.set_options([word for each in arguments for word in ("-o", each.lower().replace("_", ""))])
        if name in ("true", ":", "set", "setopt", "echo"):
            return known, None
        return (None, known) if name == "false" else (known, known)

    def _block(self, block: Stage, known: Known | None, shell: _Shell, tested: bool) -> Ends:
        if block.kind == "(":
            return self._process(block.parts[0], known, _Shell(shell), tested)
        if block.kind == "{":
            return self._script(block.parts[0], (known, None), shell, tested)
        if block.kind == "if":
            return self._branches(block, known, shell, tested)
        after: Known | None = None if block.kind == "for" and block.words[2:] and block.parts else known
        bodies = block.parts
        if block.kind == "try":  # an exit from its first part may be caught by the others
            known = after = either(*self._process(block.parts[0], known, _Shell(shell), tested))
            bodies = block.parts[1:]
        if block.kind in ("while", "until"):
            ok, bad = self._script(block.parts[0], (known, None), shell, tested=True)
            known, after = (ok, bad) if block.kind == "while" else (bad, ok)
            bodies = block.parts[1:]
        for body in bodies:
            own = _Shell(shell) if block.kind == "function" else shell
            after = either(after, either(*self._script(body, (known, None), own, tested)))
        return after, after  # a loop's status is that of its last round alone

    def _branches(self, block: Stage, known: Known | None, shell: _Shell, tested: bool) -> Ends:
        before, parts = shell.statuses["?"], block.parts

        def entered(as_in_posix: Ends) -> Ends:
            way = either(*as_in_posix)
            return (both(way, before[0]), both(way, before[1])) if block.keeps_status else as_in_posix

        ends: Ends = (None, None)
        entering = shell.by_status("?", known)
        for condition, body in zip(parts[::2], parts[1::2], strict=False):
            ok, known = self._script(condition, entering, shell, tested=True)
            entering = entered((None, known))
            ends = _merged(ends, self._script(body, entered((ok, None)), shell, tested))
        return _merged(ends, self._script(parts[-1] if len(parts) % 2 else [], entered((known, None)), shell, tested))


def _tested(words: list[str], known: Known | None, shell: _Shell) -> Ends:
    """How a test of statuses ends. Only a comparison with 0 tells anything."""
    if "(" in words or len(words) > _LONGEST_TEST:
        return known, known
    for joiner in ("||", "-o", "&&", "-a"):
        if joiner in words:
            at = words.index(joiner)
            entering, passing = _parted(_tested(words[:at], known, shell), "||" if joiner in ("||", "-o") else "&&")
            return _merged(_tested(words[at + 1 :], either(*entering), shell), passing)
    variable = shell.status_variable(words[0]) if words[2:] == ["0"] else ""
    if not variable or words[1] not in _ASKS_FOR_ZERO:
        return known, known
    ok, bad = shell.by_status(variable, known)
    return (ok, bad) if _ASKS_FOR_ZERO[words[1]] else (bad, ok)


def _parted(ends: Ends, joiner: str) -> tuple[Ends, Ends]:
    """The ways that lead into what follows the joiner, and those that pass it by."""
    ok, bad = ends
    if joiner == "&&":
        return (ok, None), (None, bad)
    if joiner == "||":
        return (None, bad), (ok, None)
    return ends, (None, None)


def _merged(a: Ends, b: Ends) -> Ends:
    return either(a[0], b[0]), either(a[1], b[1])
