import pytest
from hypothesis import given
from hypothesis import strategies as st

from memjog.memory.actions import FileChange, Replacement
from memjog.memory.globs import match_command
from memjog.shell import commands
from memjog.shell.patches import file_changes


def runs(pattern, line):
    return any(match_command(pattern, form) for command in commands(line) for form in command.forms)


@pytest.mark.parametrize(
    "line",
    [
        "cd x && git push 2>&1 | tail",
        "git \"push\" 'origin'",
        "\\git \\\n  push",
        "A='b c' sudo -Eu root env B=1 timeout -s KILL 5 nice -n 3 /usr/bin/git -C x -c a=b --no-pager push",
        "bash -euo pipefail -c 'sh -lc \"eval git push\"'",
        "echo a | xargs -I {} git push {}",
        "find . -exec git push {} \\;",
        "for r in a b; do git push $r; done",
        "if ! git push; then :; fi",
        "case $a in x|y) ls;; *) git push;; esac",
        "f() { git push; }; (f) &",
        "time { git push; }",
        'echo "a $(git push) b"',
        "echo `git push`",
        'a=$(case b in b) git push ")";; esac)',
        "diff <(git push) b",
        "bash <<'EOF'\ngit push\nEOF",
        "cat <<EOF | sh\ngit push\nEOF",
        "cat <<A <<-B; ls\nit's\nA\n\t(\n\tB\ngit push",
        "git commit -m \"$(cat <<'EOF'\nit's :) \"\nEOF\n)\" && git push",
        "echo $((1 << 2)) a#b\ngit push",
        "uv run --with x npx -y git@2 push",
        "python3 -u -m git push",
        "git push 'never closed",
        "mise exec -- doppler run -- nix develop -c direnv exec . git push",
        "npx dotenv -e .env -- git push",
        "yarn workspace api run git push",
        "script -q -c 'git push' /dev/null",
        "python -mcoverage run -m git push",
        "arch -arm64 xcrun --sdk macosx script -q /dev/null git push",
        "nocorrect noglob =git push",
        "repeat 2 git push",
        "repeat 2; do git push; done",
        "if [[ -f a ]] { ls } elif (( 1 )) { ls } else { git push }",
        "while [[ -f a ]] { git push }",
        "for r (a b) git push $r",
        "foreach r (a b)\n ls\n git push $r\nend",
        "{ ls } always { git push }",
        "ls *(.) &! git push",
        "git.EXE push",
    ],
)
def test_a_command_is_seen(line):
    assert runs("git push", line)


@pytest.mark.parametrize(
    ("pattern", "line"),
    [
        ("docker compose down*", "docker --context a compose -f b.yml --profile c down -v"),
        ("aws s3 rm*", "aws --profile prod s3 rm a"),
        ("make deploy", "make -j 4 ENV=prod deploy"),
        ("cargo test", "cargo +nightly test"),
        ("pip install*", "pip3 -q install a"),
        ("python manage.py migrate", "python3 -u manage.py migrate"),
        ("python -m pytest", "python3.12 -X dev -m pytest -q"),
        ("./bin/deploy*", "source bin/deploy"),
        ("make lint*", "make fmt lint test"),
        ("git checkout --force", "git checkout -f main"),
        ("git switch -f", "git switch --discard-changes main"),
        ("git worktree remove --force", "git worktree remove -f ../side"),
        ("git branch -D", "git branch --delete --force old"),
        ("git branch --delete --force *", "git branch -D old"),
        ("git push --force*", "git push origin +main"),
        ("npm test*", "npm run test"),
        ("git commit --no-verify*", "git -C x commit -m 'a b' --no-verify"),
    ],
)
def test_a_tool_s_own_options_are_seen_through(pattern, line):
    assert runs(pattern, line)


@pytest.mark.parametrize(
    ("pattern", "line"),
    [
        ("git clean -f*", "git clean -n -efoo"),
        ("git switch --force", "git switch -cfix"),
        ("git commit --no-verify", "git commit -uno -mnew"),
        ("git branch -D", "git branch -d old"),
        ("git push", "xcrun --find git push"),
    ],
)
def test_an_option_s_value_is_no_option(pattern, line):
    assert not runs(pattern, line)


@pytest.mark.parametrize(
    "line",
    ['git commit -qm "--force"', 'gh pr create -t "--force"', 'git grep "--force"', "bash -n <<A\nrm --force\nA"],
)
def test_one_word_can_be_text_too(line):
    assert not runs("*--force*", line)


@pytest.mark.parametrize(
    "line",
    [
        'echo "git push"',
        "echo 'git' 'push' '$(git push)'",
        'git commit -m "a; git push"',
        "ls # ; git push",
        "cat <<'EOF'\ngit push\nEOF",
        "python - <<EOF\ngit push\nEOF",
        "git commit -m \"$(cat <<'EOF'\n1) git push\nEOF\n)\"",
        "bash -c 'echo \"git push\"'",
        "a=(git push)",
        "for a in git push; do :; done",
    ],
)
def test_text_is_no_command(line):
    assert not runs("*git push*", line)


@pytest.mark.parametrize(
    ("line", "reads", "writes"),
    [
        ("cat a 'b c' > d 2>/dev/null", ["a", "b c"], ["d"]),
        ("head -n 5 a; tail -20 b; sed -n 1,5p c; wc < d", ["a", "b", "c", "d"], []),
        ("grep -n -A 3 x a; rg -e x -g '*.py' b", ["a", "b"], []),
        ("cd a && (cd b; cat c) && cat ../d /e", ["a/b/c", "d", "/e"], []),
        ("ls 2>&1 | sudo tee -a a >> b", [], ["a", "b"]),
        ("sed -i.bak s/a/b/ a; sed -i '' -e x b; perl -pi -e x c", [], ["a", "b", "c"]),
        ("cp a b; cp c d/; mv e f; rm -rf -- -g; touch h", ["a", "c"], ["b", "d/c", "f", "e", "-g", "h"]),
        ("git -C x mv a b; git rm c; git rm --cached d", [], ["x/b", "x/a", "c"]),
        ('D=db; export F="$D/a"; cat ${F}.sql > "$D"/b; D=x ls; rm $D $E', ["db/a.sql"], ["db/b", "db", "$E"]),
        ('for f in a b; do cat "x/$f"; done; touch y/{c,d}.py', ["x/a", "x/b"], ["y/c.py", "y/d.py"]),
        ('cd a; cat "$PWD/b" $(pwd)/c $HOME/d', ["a/b", "a/c", "~/d"], []),
        ('cd a; cd "$(git rev-parse --show-toplevel)/b"; cat c', ["b/c"], []),
        ("git show HEAD~1:a; git show HEAD; git blame -L 1,5 b; yq e .x c", ["a", "b", "c"], []),
        ("cp a.sql db; cp b.sql c.sql", ["a.sql", "b.sql"], ["db", "db/a.sql", "c.sql"]),
        ("source a; . ./b; git diff HEAD~1 c; git diff --stat d; git log -p main -- e", ["a", "b", "c", "e"], []),
        ("find a -name '*.b' -exec cat {} +; echo c d | xargs rm", ["a/**/*.b"], ["c", "d"]),
        ("echo >! a; echo >>! b; sed -I '' s/x/y/ c; ditto d e", ["d"], ["a", "b", "c", "e"]),
        ("rm a/*(.N) b; for f (c d) { cat $f }", ["c", "d"], ["a/*", "b"]),
        ('cd a && rm "C:\\b\\c" D:/e', [], ["C:/b/c", "D:/e"]),
        ("{ ls; } > a; [[ b > c ]]; (( d > e ))", [], ["a"]),
        ("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: a\n+b\n*** End Patch\nEOF", [], ["a"]),
        ("cd x; git apply <<EOF\n--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\nEOF", [], ["x/f"]),
    ],
)
def test_files(line, reads, writes):
    found = commands(line)
    assert [path for command in found for path in command.reads] == reads
    assert [path for command in found for path in command.writes] == writes


@pytest.mark.parametrize(
    ("patch", "paths"),
    [
        ("*** Update File: a\r\n*** Move to: b c\r\n *** Add File: no\r\n*** Delete File: d", ["a", "b c", "d"]),
        ("*** Begin Patch\n *** Add File: a\n+b\n  *** Delete File: c\n\t*** Update File: d\n+e", ["a", "c", "d"]),
        ("--- a/a\n+++ b/a\n@@ -1 +1,2 @@\n *** Add File: no\n+b\n", ["a"]),
        ("--- /dev/null\n+++ b/a\t2030-01-01\n", ["a"]),
        ("--- a/a\n+++ b/a\n@@ -1 +1 @@\n--- no\n+++ no\n", ["a"]),
        ("diff --git a/a b/b\nrename from a\nrename to b\ndiff --git a/c d b/c d\n", ["a", "b", "c d"]),
        ('--- "a/\\303\\251"\n+++ "b/\\303\\251"', ["é"]),
    ],
)
def test_the_files_of_a_patch(patch, paths):
    assert sorted(change.path for change in file_changes(patch)) == paths


@pytest.mark.slow
@pytest.mark.parametrize(
    "unit",
    [
        "$(",
        '"$(',
        "(",
        "sudo ",
        "eval ",
        "cd a;",
        "<<a ",
        "a=(",
        "${",
        "$(<<a\n",
        "a=$a$a;",
        "cat {a,b}{c,d};",
        "for a in $a $a b; do ",
    ],
)
def test_a_long_or_deep_line_keeps_its_start(unit):
    assert runs("git push", "git push;" + unit * 20_000)


WORDS = st.lists(st.sampled_from(["git", "-x", "a/b.c", "a#b", "x,y"]), min_size=1, max_size=3).map(" ".join)
TAILS = st.sampled_from([" && ", "||", "; ", " | ", "\n", " & ", " # c; d\n"])


@given(st.lists(st.tuples(WORDS, TAILS), max_size=4))
def test_plain_lines_are_cut_at_their_operators(pieces):
    line = "".join(f"run {words}{tail}" for words, tail in pieces) + "ls"
    assert [command.forms[0] for command in commands(line)] == [*(f"run {words}" for words, _ in pieces), "ls"]


PIECES = [*"\"'`\\$(){}<>|&;#=\n -é\0\ud800", "<<", "$(", "case ", " in ", "bash -c ", "git ", "cd ", "cp ", "a"]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_tail_hides_the_first_command(tail):
    assert commands(f"ls -l\n{tail}")[0].forms == ("ls -l",)


def changes(line):
    return [change for command in commands(line) for change in command.changes]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cat > f <<'A'\n$x\nA", [FileChange("f", "put", "$x\n")]),
        ("cat <<A | sudo tee -a f >/dev/null\nb $x\nA", [FileChange("f", "append", "b $x\n")]),
        ("echo -e 'a\\nb' c >> f", [FileChange("f", "append", "a\nb c\n")]),
        ("printf '%s=%%\\n' a b > f", [FileChange("f", "put", "a=%\nb=%\n")]),
        ("{ echo a; echo -n b; } > f", [FileChange("f", "put", "a\nb")]),
        ('echo "$(date)" > f; ls > g', [FileChange("f", "put"), FileChange("g", "put")]),
        ("echo a 2> f; > g", [FileChange("f", "put"), FileChange("g", "put", "")]),
        ("cat a > f", [FileChange("f", "put", source="a")]),
        ("sed -i s/a/b/ f", [FileChange("f", "edit")]),
        ("cd x; mv a b", [FileChange("x/b", "put", source="x/a"), FileChange("x/a", "remove", folder=True)]),
        ("rm a; git rm -r b", [FileChange("a", "remove"), FileChange("b", "remove", folder=True)]),
        ("git clean -fd; git clean -f a", [FileChange("a", "remove", folder=True)]),
        ("find db -type f -exec sed -i s/a/b/ {} +", [FileChange("db", "edit", folder=True)]),
        ("find db -print0 | xargs -0 rm", [FileChange("db", "remove", folder=True)]),
        ("find . -name '*.pyc' -delete", [FileChange("**/*.pyc", "remove")]),
        ("find . -mtime +9 -delete; find db -empty -delete", [FileChange("db", "remove")]),
    ],
)
def test_changes(line, expected):
    assert changes(line) == expected


CODEX_PATCH = """*** Begin Patch
*** Add File: a
+one
*** Update File: b
@@ def f():
 keep
-old
+new
@@
+last
*** Update File: c
*** Move to: d
*** Delete File: e
*** End Patch
"""
GIT_PATCH = """diff --git a/a b/a
new file mode 100644
--- /dev/null
+++ b/a
@@ -0,0 +1 @@
+one
diff --git a/b b/b
index 1..2 100644
--- a/b
+++ b/b
@@ -1,2 +1,2 @@
 keep
-old
+new
@@ -9,0 +10 @@
+last
diff --git a/c b/d
rename from c
rename to d
diff --git a/e b/e
deleted file mode 100644
"""


@pytest.mark.parametrize(("program", "patch"), [("apply_patch", CODEX_PATCH), ("git apply", GIT_PATCH)])
def test_what_a_patch_changes(program, patch):
    assert file_changes(patch) == [
        FileChange("a", "put", "one\n"),
        FileChange("b", "edit", replacements=(Replacement("keep\nold", "keep\nnew"), Replacement("", "last\n"))),
        FileChange("d", "put", source="c"),
        FileChange("c", "remove"),
        FileChange("e", "remove"),
    ]
    assert changes(f"{program} <<'EOF'\n{patch}EOF") == file_changes(patch)


def commit(line):
    return next(command for command in commands(line) if command.words[:2] == ("git", "commit"))


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("ls; A=1 git commit -m 'a b' 2>&1 | tail && ls # c", "A=1 git commit -m 'a b' 2>&1 | tail"),
        ("ls && git commit -F - <<A && cat <<B\na\nA\nb\nB", "git commit -F - <<A\na\nA"),
        ('git commit -m "$(cat <<A\n:)\nA\n)"; ls', 'git commit -m "$(cat <<A\n:)\nA\n)"'),
        ("cat <<A | git commit -F -\na\nA\nls", "cat <<A | git commit -F -\na\nA"),
        ("if ls; then bash -c 'ls; git commit -m a'; fi", "git commit -m a"),
    ],
)
def test_a_command_s_text_is_its_own_pipeline(line, text):
    assert commit(line).text == text


def test_message_files():
    line = "cd x; git commit -aF a; git tag --file=b; gh pr create --body-file c; git commit -F - < d; gh api -F e=1"
    assert [path for command in commands(line) for path in command.message_files] == ["x/a", "x/b", "x/c", "x/d"]


def lint_as_the_commit_starts(line):
    lint, git = (next(each for each in commands(line) if each.program == name) for name in ("lint", "git"))
    return git.given(lint)


@pytest.mark.parametrize(
    "line",
    [
        "lint && git commit",
        "cd x && lint >/dev/null 2>&1 &&\n git add . && git commit | tail",
        "set -e; lint; git commit",
        "set -euo pipefail\nlint | tail\ngit commit",
        "set -o pipefail; lint | tail && git commit",
        "if lint; then git commit; fi",
        "if ! lint; then echo no; else git commit; fi",
        "if ! lint; then exit 1; fi; git commit",
        "lint || exit 1; git commit",
        "lint || { echo no; exit 1; }; git commit",
        "(cd x && lint) && { ls; git commit; }",
        "bash -c 'lint' && git commit",
        "lint && bash -c 'git commit'",
        "bash -ec 'lint; git commit'",
        "out=$(lint) && git commit",
        "lint; [ $? -eq 0 ] && git commit",
        "lint; if [ $? -eq 0 ]; then git commit; fi",
        "lint; if [[ $? -ne 0 ]] { exit 1 }; git commit",
        "lint; rc=$?; ls; if [[ $rc -ne 0 ]]; then exit $rc; fi; git commit",
        'lint | tail; test "${PIPESTATUS[0]}" = 0 && git commit',
        "for a in b c; do lint || exit; done; git commit",
    ],
)
def test_a_command_needs_an_earlier_one(line):
    assert lint_as_the_commit_starts(line) == {"ran", "passed"}


@pytest.mark.parametrize(
    "line",
    [
        "lint; git commit",
        "lint | tail && git commit",
        "lint || git commit",
        "lint || true && git commit",
        "! lint && git commit",
        "lint & git commit",
        "lint && ls; git commit",
        "set -e; lint | tail; git commit",
        "set -e; lint && ls; git commit",
        "set -e; set +e; lint; git commit",
        "(set -e); lint; git commit",
        "set -e; bash -c 'lint; git commit'",
        "lint || (exit 1); git commit",
        "(lint; ls) && git commit",
        "echo $(lint) && git commit",
        "lint; ls; [ $? -eq 0 ] && git commit",
        "if lint; then ls; fi; git commit",
    ],
)
def test_a_command_only_follows_an_earlier_one(line):
    assert lint_as_the_commit_starts(line) - {"failed"} == {"ran"}


@pytest.mark.parametrize("line", ["ls || lint && git commit", "f() { lint; }; git commit", "git commit && lint"])
def test_a_command_may_run_without_another(line):
    assert "passed" not in lint_as_the_commit_starts(line)
