"""Which of a line's commands a report of failure is about."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.shell.command import Command
    from memjog.shell.reports import Report

_MOST_REPORTS = 50

# These fail only with a message that names them, so they are not suspected when a line fails.
_RELIABLE = (
    *("cd", "pushd", "popd", "export", "unset", "source", "echo", "printf", "sleep", "pwd", "date", "mkdir", "touch"),
    *("cat", "tee", "head", "tail", "wc", "sort", "uniq", "cut", "tr", "sed", "ls", "rm", "cp", "mv", "chmod"),
)
CONDITIONS = ("test", "[", "[[", "grep", "rg", "which", "command", "pgrep")
_NO_CHECKS = (*_RELIABLE, *CONDITIONS, "git", "gh", "find", "awk", "jq", "true", "false", "exit")
_KINDS = {
    "test": "test tests spec e2e pytest unittest jest vitest mocha rspec phpunit gotestsum nextest tox ctest",
    "lint": "lint typecheck vet clippy ruff mypy pyright flake8 pylint eslint biome tsc rubocop",
    "format": "fmt format black prettier gofmt",
    "build": "build compile gcc clang javac",
}


def culprits(commands: list[Command], shown: list[Command], found: list[Report]) -> list[list[Command]]:
    """For each sort of failure that is reported, the commands that fit it best. The surest come first."""
    failures: dict[tuple[frozenset[str], str], list[int]] = {}
    for report in found:
        if report.failure:
            failures.setdefault((report.source, report.about), []).append(report.number)
    groups = []
    for (source, about), numbers in list(failures.items())[:_MOST_REPORTS]:
        fits = {command: _fit(command, source, about, command in shown) for command in commands}
        best = max(fits.values(), default=())
        group = [command for command in commands if best and fits[command] == best]
        # Where the same check runs twice, a success before or after all the failures is the first or last run's.
        kinds = kinds_of(group[0]) if group else set()
        successes = [report.number for report in found if not report.failure and report.source & kinds]
        if len(group) > 1 and successes and successes[-1] > numbers[-1]:
            group.pop()
        if len(group) > 1 and successes and successes[0] < numbers[0]:
            group.pop(0)
        groups.append(group)
    return sorted(groups, key=len)


def _fit(command: Command, source: frozenset[str], about: str, is_shown: bool) -> tuple[bool, ...]:
    """The ways in which a report fits the command, the most telling first; none if it cannot be about it."""
    names, kinds = _names(command), kinds_of(command)
    is_named = bool(about) and about in (command.words if source & names else command.words[:1])
    same_program, same_kind = bool((source - _KINDS.keys()) & names), bool(source & kinds)
    other_kind = bool(kinds and source & _KINDS.keys()) and not same_kind
    is_check = command.program not in _NO_CHECKS and not is_reliable(command)
    # git prints what its hooks report, but no other program prints what git reports.
    could_print = (is_check and source != {"git"}) or (command.program == "git" and not about)
    if not (is_named or could_print):
        return ()
    return is_named, same_kind, same_program and not other_kind, is_check, not other_kind, is_shown


def _names(command: Command) -> set[str]:
    """The parts of the program's name, and of its subcommands or targets."""
    words = [command.program, *(word for word in command.words[1:4] if word[:1].isalpha() and "/" not in word)]
    return set("".join(letter if letter.isalnum() else " " for letter in " ".join(words)[:200].lower()).split())


def kinds_of(command: Command) -> set[str]:
    """The kinds of check that its name or subcommand speaks of, as with `pytest` and `npm run lint`."""
    if command.program in _NO_CHECKS:
        return set()
    if command.program == "ruff" and "format" in command.words:
        return {"format"}
    by_program = {kind for kind, names in _KINDS.items() if command.program in names.split()}
    return by_program or {kind for kind, names in _KINDS.items() if _names(command).intersection(names.split())}


def is_reliable(command: Command) -> bool:
    first_form = command.forms[0] if command.forms else ""
    return not command.words or command.program in _RELIABLE or first_form.startswith(("source ", ". ", "git add "))
