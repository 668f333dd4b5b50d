"""The lines with which test runners, linters, compilers and the shell report failure or success."""

from __future__ import annotations

import re

from memjog.memory.frozen import Frozen

MAX_END = 100_000
"""Of a longer output, this many characters at each end are read."""

_COLOUR = r"\x1b(?:\[[\d;?]{0,40}[A-Za-z]|\(B|\][^\x07\x1b\n]{0,500}(?:\x07|\x1b\\))"
_TASK_LABEL = r"(?m)^\[(?!warn|error)[a-z][\w:.-]{0,40}\] "
_LONGEST_LINE = 400
_SOME = r"[1-9]\d*"
_COUNTS = r"[ =]*(?:\d+ \w+(?:,| \|) )*"
_FROM_SHELL = r"(?:\S*sh|\(eval\)|env|timeout|xargs|\S+\.sh):(?: ?(?:line )?\d+:)? "
_SYNTAX_ERROR = r"(?:\S*sh: (?:-c|eval): line |\(eval\):|zsh:)\d+: (?:syntax|parse) error|.*\bParserError:"


class Sign(Frozen):
    """A kind of line. `pattern` matches from its start, and is compiled only if the output holds the `needle`.

    `source` has the programs that print it, and the kinds of check (test, lint, format, build) that it comes from.
    A pattern's group is a word of the command that it speaks of. A `weak` sign may be mere noise in a good run.
    """

    source: str
    needle: str
    pattern: str
    weak: bool = False


class Report(Frozen):
    """A line of the output, by its number, that is a sign."""

    number: int
    failure: bool
    source: frozenset[str]
    about: str
    weak: bool


# A line counts as the first sign that it matches.
_FAILURES = (
    # Test runners
    ("pytest test", " in ", rf"{_COUNTS}{_SOME} (?:failed|errors?)\b.* in [\d.]+ ?s"),
    ("pytest test", "error", rf"={_COUNTS}{_SOME} errors?\b"),
    ("pytest test", "E   ", r"E   +\S", True),
    ("pytest test", ".py", r"(?:FAILED|ERROR) \S+\.py\b|\S+\.py::\S+ (?:FAILED|ERROR)\b"),
    ("pytest test", "no tests ran", r"[ =]*no tests ran in "),
    ("pytest test", " deselected", r"[ =]*\d+ deselected(?:, \d+ warnings?)? in "),
    ("pytest test", "ERROR: ", r"ERROR: (?:usage: |file or directory not found|not found: )"),
    ("pytest test", "===", r"=+ (?:FAILURES|ERRORS) =+$"),
    ("pytest test", "!!!", r"!+ (?:Interrupted|stopping after|KeyboardInterrupt)"),
    ("pytest test", "conftest", r"ImportError while loading conftest"),
    ("unittest test", "FAILED (", r"FAILED \((?:failures|errors|unexpected)"),
    ("jest vitest test", "failed", rf" *(?:Tests|Test Suites|Test Files|Snapshots):? +{_COUNTS}{_SOME} failed"),
    ("jest test", "Jest: ", r"Jest: .*threshold .*not met"),
    ("jest test", "● ", r" *● (?:Test suite failed to run|Validation Error)"),
    ("jest vitest test", "exiting with code 1", r"No test(?:s| files) found, exiting with code 1"),
    ("vitest test", "rror", rf" *Errors +{_SOME} errors?$|⎯+ (?:Startup|Unhandled) Errors? ⎯"),
    ("vitest test", "⎯ Failed", r"⎯+ Failed (?:Tests|Suites)"),
    ("mocha playwright bun test", " fail", rf" *{_SOME} (?:failing|fail)$|{_COUNTS}{_SOME} failed(?:$|,| \(| \|)"),
    ("node test", " fail ", rf"[#ℹ] fail {_SOME}$"),
    ("node bats test", "not ok ", r"not ok \d+(?!.*# (?i:todo|skip))"),
    ("go test", "FAIL", r" *--- FAIL: |FAIL\t|FAIL$"),
    ("gotestsum test", "DONE ", rf"DONE \d+ tests?,.* {_SOME} (?:failures?|errors?)\b"),
    ("cargo test", "FAILED", r"test result: FAILED|test \S+ \.\.\. FAILED$"),
    ("cargo test", "error: ", r"error: (?:(?:doc)?test(?: run)? failed|\d+ targets? failed)"),
    ("rspec mix rake test", " failure", rf"\d+ (?:examples?|tests?|runs?|doctests?|specs?),.* {_SOME} failures?\b"),
    ("rspec rake test", " error", rf"\d+ (?:examples?|runs?),.* {_SOME} errors?\b"),
    ("rspec test", "rspec ./", r"rspec \./\S+ # "),
    ("phpunit test", "S!", r"(?:FAILURES|ERRORS)!$"),
    ("phpunit test", "Assertions: ", rf"Tests: \d+, Assertions: .*(?:Failures|Errors): {_SOME}"),
    ("dotnet test", "Failed", r"Failed! +- |Test Run Failed\."),
    ("dotnet test", "Test summary", rf"Test summary: .*failed: {_SOME}"),
    ("ctest test", "tests failed", rf"\d+% tests passed, {_SOME} tests failed"),
    ("swift xcodebuild test", "Executed ", rf"\s*Executed \d+ tests?, with.* {_SOME} failures?"),
    ("flutter dart test", "Some tests failed", r".*: Some tests failed\."),
    ("tox test", "evaluation failed", r" *evaluation failed :\("),
    ("test", "ailed", rf"\W*(?:(?:{_SOME}(?: of \d+)? |Some )[Tt]ests?|Tests?(?: run| suite)?) [Ff]ailed\b(?!:? *0)"),
    ("go test", "[running]", r"goroutine \d+ \[running\]:$"),
    ("jest vitest test", "FAIL", r" *(?:\[ +)?FAIL(?:ED|URE)?(?:$|:? (?! *0\b)(?!Build))"),
    # Linters and type checkers
    ("ruff lint", "Found ", rf"Found \d+ errors? \(\d+ fixed, {_SOME} remaining\)"),
    ("mypy lint", "Found ", rf"Found {_SOME} errors? in \d+ files? \("),
    ("tsc lint build", "Found ", rf"Found {_SOME} errors? in "),
    ("ruff biome tsc lint", "Found ", rf"Found {_SOME} errors?\.$"),
    ("ruff lint", " fix", r"\[\*\] \d+ fixable with|No fixes available \("),
    ("ruff black format", "would be reformatted", rf"{_SOME} files? would be reformatted"),
    ("ruff black format", "ould reformat", r"[Ww]ould reformat:? \S"),
    ("ruff flake8 pylint lint", ".py:", r"\S+\.py:\d+:\d+: [A-Z]{1,5}\d{3,4}\b"),
    ("ruff lint", "ruff failed", r"ruff failed$"),
    ("mypy lint", ": error: ", r"\S+\.pyi?:\d+(?::\d+)?: error: "),
    ("pyright lint", " warning", rf"{_SOME} errors?, \d+ warnings?"),
    ("eslint stylelint lint", " problem", rf"\W*\d+ problems? \({_SOME} errors?"),
    ("eslint lint", "potentially fixable", rf" *{_SOME} errors? and \d+ warnings? potentially fixable"),
    ("eslint lint", " error ", r" +\d+:\d+ +error +\S"),
    ("eslint lint", "ESLint ", r"ESLint (?:found too many warnings|couldn't find)"),
    ("eslint lint", "Oops!", r"Oops! Something went wrong"),
    ("oxlint lint", "Found ", rf"Found \d+ warnings? and {_SOME} errors?"),
    ("prettier format", "Code style issues", r"\[warn\] Code style issues found"),
    ("golangci lint", " issue", rf"{_SOME} issues?:$"),
    ("golangci lint", ".go:", r"\S+\.go:\d+(?::\d+)?: .* \([a-z]\w+\)$"),
    ("golangci lint", "* ", rf"\* [a-z]\w+: {_SOME}$", True),
    ("golangci lint", "level=error", r'level=error msg="'),
    ("rubocop lint", " inspected, ", rf"\d+ files? inspected, {_SOME} offenses? detected(?!.* corrected)"),
    ("pre lint", "...Failed", r".*\.\.\.Failed$"),
    ("cargo rustfmt format", "Diff in ", r"Diff in \S+\.rs\b"),
    # Compilers and build tools
    ("tsc lint build", " TS", r"(?:.*[:-] )?error TS\d+: "),
    (
        "cargo test lint build",
        "error",
        r"error(?:\[E\d+\]: |: could not (?:compile|find `Cargo)|: aborting due|: linking)",
    ),
    ("go test lint build", ".go:", r"(?:vet: )?\S+\.go:\d+:\d+: (?!warning|can inline|inlining)", True),
    ("go test lint build", "go", r"go: (?:.*(?:cannot find main|go\.mod file not found)|updates to go\.mod needed)"),
    ("go test lint build", "import cycle", r".*: import cycle not allowed"),
    ("dotnet test build", "rror", rf".*: error [A-Z]+\d+: | +{_SOME} Error\(s\)$"),
    ("dotnet test build", "Build ", r"Build (?:FAILED\.|failed with )"),
    ("gradle gradlew", "FAIL", r"BUILD FAILED\b|FAILURE: Build |> Task \S+ FAILED$|\S.* > .* FAILED$"),
    ("gradle gradlew", " completed, ", rf"\d+ tests? completed, {_SOME} failed"),
    ("mvn mvnw", "BUILD FAILURE", r"(?:\[\w+\] )?BUILD FAILURE"),
    ("mvn mvnw", "Tests run: ", rf"(?:\[\w+\] )?Tests run: \d+, .*(?:Failures|Errors): {_SOME}"),
    ("mvn mvnw", "[ERROR] ", r"\[ERROR\] (?:Failed to execute goal|COMPILATION ERROR|Re-run Maven|.*\[Help \d\])"),
    ("mvn mvnw", "[ERROR] ", r"\[ERROR\] (?:Failures:$|Errors:$|\S+\.(?:java|kt):\[\d|.*<<< (?:FAILURE|ERROR)!)"),
    ("mvn mvnw", "-rf :", r"\[ERROR\] +mvn .*-rf :"),
    ("xcodebuild", " FAILED **", r"\*\* \w+ FAILED \*\*"),
    ("next vite build", "ail", r"\W*(?:Failed to compile|Build failed)\b"),
    ("vite build", "error during build", r"error during build"),
    ("gcc clang javac build", "error: ", r"\S+:\d+(?::\d+)?: (?:fatal )?error: |collect2: error: ", True),
    ("javac clang build", " error", rf"{_SOME} errors?(?: generated\.)?$", True),
    ("ninja build", "ninja: ", r"ninja: (?:build stopped|error)"),
    # Programs that run the others
    ("make", "***", r"g?make(?:\[\d+\])?: \*\*\* (?:\[(?:\S+:\d+: )?(\S+)\]|No rule to make target .([^']+)')?"),
    ("npm", "npm ", r"npm (?:ERR!|error)(?: |$)"),
    ("pnpm", "ELIFECYCLE", r"\W*ELIFECYCLE\b"),
    ("pnpm", ": Failed", r"\S+ (\S+): Failed$"),
    ("pnpm", "ERR_PNPM_", r"\W*ERR_PNPM_"),
    ("yarn", "error Command ", r'error Command (?:failed|"(\S+)" not found)'),
    ("bun", "error: script ", r'error: script "(\S+)" exited with code'),
    ("just", "error: Recipe ", r"error: Recipe `(\S+)` failed"),
    ("task", "task: Failed", r'task: Failed to run task "(\S+)"'),
    ("mise", "ERROR ", r"mise ERROR |ERROR task failed"),
    ("turbo", "run failed", r"\W*ERROR\W+run failed"),
    ("rake", "aborted!", r"(?:rake|rails) aborted!"),
    ("git", "commit", r"(?:nothing (?:added )?|no changes added )to (commit)", True),
    ("git", "fatal: ", r"fatal: "),
    ("git", "error: ", r"error: (?:failed to push|pathspec|Your local changes|could not apply|cannot pull)"),
    ("git", "CONFLICT", r"CONFLICT \("),
    # The shell, and programs in general
    ("", "command not found: ", rf"{_FROM_SHELL}command not found: (\S+)"),
    ("", "not found", rf"{_FROM_SHELL}(\S+): (?:command )?not found$"),
    ("", "not recognized", r"(?:.*The term )?'([^']+)' is not recognized as"),
    ("", "No such file", rf"(?:{_FROM_SHELL})?\W?([\w./-]+)\W?: (?:.*: )?No such file or directory$"),
    ("", "no such file", r"\S*:(cd):\d+: no such file|\S*(?:sh|\)):\d+: no such file or directory: (\S+)"),
    ("", "no matches found", rf"{_FROM_SHELL}no matches found: "),
    ("", "can't cd", rf"{_FROM_SHELL}(cd): can't cd"),
    ("", "Permission denied", rf"{_FROM_SHELL}(\S+): Permission denied$"),
    ("", "No module named ", r"\S*python[\d.]*: No module named (\S+)"),
    ("", "Failed to spawn", r"error: Failed to spawn: `(\S+)`"),
    ("", "Traceback", r"Traceback \(most recent call last\):$", True),
    ("", "panic: ", r"panic: ", True),
    ("", "exit status ", rf"exit status {_SOME}$", True),
    ("", "rror", r"(?:error|(?:[A-Z]\w*)?Error(?: \[\w+\])?): ", True),
    ("", "Segmentation fault", r".*Segmentation fault(?: \(core dumped\)|: 11|$)", True),
    ("", "Killed", r"Killed(?:: 9)?$"),
    ("", "Terminated", r"Terminated(?:: 15)?$", True),
)
_SUCCESSES = (
    ("test", " pass", rf" *(?:Tests:?|[#ℹ] pass)? *{_COUNTS}\d+ pass(?:ed|ing)?\b"),
    ("test", "ok", r"ok +\t?\S+\s+(?:\(cached\)|[\d.]+s)|test result: ok\."),
    ("test", "OK", r"OK(?: \(.*\))?$"),
    ("test", "PASS", r"PASS$"),
    ("test", "DONE ", r"DONE \d+ tests?\b"),
    ("test", " 0 failures", r"\d+ \w+,.* 0 failures"),
    ("test", " fail 0", r"[#ℹ] fail 0$"),
    ("test", "Passed!", r"Passed! +- "),
    ("lint", "All checks passed", r"All checks passed!"),
    ("lint", "Success: ", r"Success: no issues found"),
    ("lint", "0 issues", r"0 issues\.$"),
    ("lint", " 0 remaining", r"Found \d+ errors? \(\d+ fixed, 0 remaining"),
    ("build", "Finished ", r" +Finished .* target\(s\) in "),
    ("test lint build", "BUILD SUCCESS", r"(?:\[INFO\] )?BUILD SUCCESS"),
    ("git", "] ", r"\[\S+(?: \(root-commit\))? [\da-f]{7,}\] "),
    ("build", "Build succeeded", r"Build succeeded"),
)


def plain_lines(output: str) -> list[str]:
    """The lines as a terminal would show them, without the `[task]` that some runners put in front."""
    if len(output) > 2 * MAX_END:
        output = f"{output[:MAX_END]}\n{output[-MAX_END:]}"
    if "\x1b" in output:
        output = re.sub(_COLOUR, "", output)
    if "] " in output:
        output = re.sub(_TASK_LABEL, "", output)
    return [line[:_LONGEST_LINE].rstrip() for line in output.splitlines()]


def reports(lines: list[str]) -> list[Report]:
    """The lines that are signs, in order, less the weak ones that a report of success outweighs."""
    text = "\n".join(lines)
    found: dict[int, Report] = {}
    for is_failure, table in ((True, _FAILURES), (False, _SUCCESSES)):
        for sign in (Sign(*row) for row in table if row[1] in text):
            for report in _reports_of(sign, lines, is_failure):
                found.setdefault(report.number, report)
    succeeded = {kind for report in found.values() if not report.failure for kind in report.source}
    return [report for _, report in sorted(found.items()) if not _is_outweighed(report, succeeded)]


def shows_syntax_error(lines: list[str]) -> bool:
    """Whether the shell gave up on the line itself."""
    return any(re.match(_SYNTAX_ERROR, line) for line in lines[:2] + lines[-3:] if "rror" in line)


def _reports_of(sign: Sign, lines: list[str], is_failure: bool) -> list[Report]:
    found = []
    for number, line in enumerate(lines):
        match = re.match(sign.pattern, line) if sign.needle in line else None
        if match:
            about = next(filter(None, match.groups()), "")
            found.append(Report(number, is_failure, frozenset(sign.source.split()), about, sign.weak))
    return found


def _is_outweighed(report: Report, succeeded: set[str]) -> bool:
    return report.weak and bool(succeeded & report.source if report.source else succeeded)
