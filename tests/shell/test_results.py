import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memjog.shell import commands
from memjog.shell.results import results

PASSED = "..\n2 passed in 0.01s\n"
FAILED = "FAILED tests/test_a.py::test_a - assert 0\n1 failed, 1 passed in 0.02s\n"
LINTED = "All checks passed!\n"
UNLINTED = "a.py:1:8: F401 `os` imported but unused\nFound 1 error.\n"


def word(result):
    if result.passed or result.failed:
        return "passed" if result.passed else "failed"
    return {True: "ran", False: "skipped", None: "maybe"}[result.ran]


def checks(line, failed, output):
    found = commands(line)
    pairs = zip(found, results(found, failed, output), strict=True)
    return " ".join(
        word(result) for command, result in pairs if command.program in ("pytest", "ruff", "make", "a", "b")
    )


@pytest.mark.parametrize(
    ("line", "failed", "output", "expected"),
    [
        ("pytest", False, FAILED, "passed"),
        ("pytest", True, PASSED, "failed"),
        ("pytest", None, PASSED, "passed"),
        ("pytest", None, FAILED, "failed"),
        ("pytest > /dev/null", False, "", "passed"),
        ("cd x && source env && pytest", True, "", "failed"),
        ("cd x && pytest", True, "bash: line 1: cd: x: No such file or directory", "skipped"),
        ("pytest && echo done", True, "", "failed"),
        ("pytest 2>&1 | tail -20", False, PASSED, "passed"),
        ("pytest 2>&1 | tail -20", False, "", "passed"),
        ("pytest 2>&1 | tail -20", False, FAILED, "failed"),
        ("pytest 2>&1 | tail -20", True, "Command timed out", "ran"),
        ("pytest 2>&1 | tail", False, "bash: pytest: command not found", "failed"),
        ("pytest |& tee log | cat", False, PASSED, "passed"),
        ("pytest | grep passed", False, PASSED, "ran"),
        ("pytest | grep FAILED", True, "", "ran"),
        ("pytest | tail | head -3", False, FAILED, "failed"),
        ("pytest > log 2>&1; tail log", False, PASSED, "passed"),
        ("pytest > log 2>&1; tail log", False, FAILED, "failed"),
        ("pytest > log 2>&1; cat log | grep x", False, "x", "ran"),
        ("pytest > log 2>&1; tail other", False, PASSED, "ran"),
        ("pytest | tee log | grep x; tail log", False, PASSED, "passed"),
        ('out=$(pytest); echo "$out" | tail', False, PASSED, "passed"),
        ("out=$(pytest); ls", False, "", "ran"),
        ("(cd x; pytest) 2>&1 | tail", False, FAILED, "failed"),
        ("bash -c 'pytest' | head -2", False, PASSED, "ran"),
        ("ruff check 2>&1 | head -50", False, LINTED, "passed"),
        ("ruff check 2>&1 | head -n 50", False, UNLINTED, "failed"),
        ("a 2>&1 | head", False, "", "passed"),
        ("pytest | sed -n 1,3p", False, PASSED.strip(), "passed"),
        ("pytest | head -3", False, "session starts\ncollected 2 items", "ran"),
        ("pytest | head -500", False, "..\n... [498 lines truncated] ...\n..\n", "ran"),
        ("pytest | head -50 | tail -2", False, "..\n..\n", "ran"),
        ("pytest | head -50 | tail -20", False, PASSED, "passed"),
        ("pytest | head -c 50", False, "..", "ran"),
        ("pytest > log; head -50 log", False, PASSED, "passed"),
        ("pytest | grep -E 'passed|failed' | head", False, PASSED, "passed"),
        ("pytest | grep -v Warning", False, PASSED, "passed"),
        ("pytest | grep -v failed", False, PASSED, "ran"),
        ("make test | grep -E '^(ok|FAIL)'", False, "ok  \ta/b\t0.1s\n", "passed"),
        ("make test | grep -E '^(ok|FAIL)'", False, "ok  \ta/b\t0.1s\nFAIL\ta/c\n", "failed"),
        ("make test | grep ^ok", False, "ok  \ta/b\t0.1s\n", "ran"),
        ("set -o pipefail; pytest | tail", True, "", "failed"),
        ("set -o pipefail; pytest | grep passed", False, PASSED, "passed"),
        ("pytest | head; exit ${PIPESTATUS[0]}", False, "", "passed"),
        ('a; echo "exit $?"', False, "exit 2", "failed"),
        ('a >/dev/null; echo "exit $?"', False, "exit 0", "passed"),
        ('a | tail; echo "exit $?"', False, FAILED + "exit 0", "failed"),
        ("a | head; echo rc=${PIPESTATUS[0]}", False, "rc=0", "passed"),
        ("a; echo $?; b; echo $?", False, "1\n0\n", "failed passed"),
        ("a; echo done", True, "", "ran"),
        ("pytest || true", False, FAILED, "failed"),
        ("pytest || true", False, PASSED, "passed"),
        ("a || echo broke", False, "broke", "failed"),
        ("a &>/dev/null || echo broke", False, "", "passed"),
        ("a >/dev/null && echo yes || echo no", False, "yes", "passed"),
        ("a >/dev/null && echo yes || echo no", False, "no", "failed"),
        ("a >/dev/null || true", False, "", "ran"),
        ("pytest &", False, PASSED, "ran"),
        ("! a", False, "", "failed"),
        ("ruff check && pytest", False, "", "passed passed"),
        ("ruff check && pytest", True, UNLINTED, "failed skipped"),
        ("ruff check && pytest", True, LINTED + FAILED, "passed failed"),
        ("ruff check && pytest", None, UNLINTED, "failed skipped"),
        ("ruff check && pytest", True, "", "ran maybe"),
        ("a && b", True, "something", "ran maybe"),
        ("a && b", True, "Error: which of them?", "ran maybe"),
        ("make fmt && make lint", True, UNLINTED + "make: *** Error 1", "passed failed"),
        ("ruff check && a", True, "bash: -c: line 1: syntax error near unexpected token", "ran maybe"),
        ("git stash && pytest | tail; git status", False, PASSED + "nothing to commit", "passed"),
        ("echo 'FAIL lines:'; pytest | tail", False, "FAIL lines:\n" + PASSED, "passed"),
        ("a | tail", False, "2 tests failed", "failed"),
        ("a | tail", False, "0 tests failed\nTests failed: 0", "passed"),
        ("a || b", False, "", "passed skipped"),
        ("ruff check; pytest", False, UNLINTED + PASSED, "failed passed"),
        ("ruff check; pytest", True, LINTED + FAILED, "passed failed"),
        ("make one && make two", True, "make: *** [Makefile:4: two] Error 1", "passed failed"),
        ("make lint | tail; make test | tail", False, FAILED, "passed failed"),
        ("make lint && git commit", True, "nothing to commit, working tree clean", "passed"),
        ("make lint | tail; git push", True, "error: failed to push some refs", "passed"),
        ("pytest | tail; fix; pytest | tail", False, FAILED + PASSED, "failed passed"),
        ("pytest x && pytest y", True, PASSED + FAILED, "passed failed"),
        ("for x in y z; do pytest $x; done", False, FAILED + PASSED, "failed"),
    ],
)
def test_how_the_checks_went(line, failed, output, expected):
    assert checks(line, failed, output) == expected


@pytest.mark.parametrize(
    ("line", "background", "reason"),
    [
        ("pytest | grep passed", False, "its output was filtered by grep"),
        ("pytest > /dev/null; ls", False, "its output was discarded"),
        ("pytest > log; ls", False, "its output went to a file"),
        ("pytest &", False, "it ran in the background"),
        ("pytest", True, "it ran in the background"),
    ],
)
def test_the_reason_for_not_knowing(line, background, reason):
    first = results(commands(line), False, PASSED, background=background)[0]
    assert (word(first), first.reason) == ("ran", reason)


def joined(parts):
    shapes = ["{} && {}", "{} || {}", "{}; {}", "( {} ) | ( {} )", "{{ {}; }} && ( {} )"]
    shapes += ["if {}; then {}; fi", "(set -e; {}; {})", "(set -o pipefail; ( {} ) | ( {} ) )", "( {} || exit 1; {})"]
    return st.builds(str.format, st.sampled_from(shapes), parts, parts)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.recursive(st.sampled_from(["step @ 0", "step @ 1", "! step @ 0", "! step @ 1"]), joined, max_leaves=6))
def test_what_the_status_alone_tells_is_what_bash_did(shape):
    first, *pieces = shape.split("@")
    line = first + "".join(f"{number}{piece}" for number, piece in enumerate(pieces))
    run = subprocess.run(
        ["bash", "-c", f"step() {{ echo $1 >&2; return $2; }}\n{line}"], capture_output=True, text=True
    )
    found = commands(f"{{ {line}; }} > /dev/null")
    steps = {command.index: command.words for command in found if command.program == "step"}
    ran = {index for index, words in steps.items() if words[1] in run.stderr.split()}
    passed = {index for index in ran if steps[index][2] == "0"}
    for index, result in enumerate(results(found, run.returncode != 0, "")):
        if index in steps:
            assert result.ran in (None, index in ran)
            assert result.passed <= (index in passed)
            assert result.failed <= (index in ran - passed)
        for earlier in (earlier for earlier in steps if earlier < index and index in ran):
            given = found[index].given(found[earlier])
            assert ("passed" in given) <= (earlier in passed)
            assert ("failed" in given) <= (earlier in ran - passed)


PIECES = [
    *"\"'`(){}<>|&;!\n ",
    "$(",
    "$?",
    "&&",
    "if ",
    "then ",
    "for ",
    "do ",
    "while ",
    "case ",
    "exit ",
    "echo ",
    "a ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join), st.sampled_from([True, False, None]))
def test_any_line_has_results(line, failed):
    found = commands(line)
    assert [result.passed and result.failed for result in results(found, failed, "0\na")] == [False] * len(found)
