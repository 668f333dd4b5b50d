import pytest
import tree_sitter
import tree_sitter_bash
from hypothesis import given
from hypothesis import strategies as st

from memjog.memory.globs import match_command
from memjog.shell import commands, patched_files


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
    ],
)
def test_a_tool_s_own_options_are_seen_through(pattern, line):
    assert runs(pattern, line)


@pytest.mark.parametrize("line", ['git commit -qm "--force"', 'git grep "--force"', "bash -n <<A\nrm --force\nA"])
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
        ("cp a b; cp c d/; mv e f; rm -rf -- -g; touch h", [], ["b", "d/c", "e", "f", "-g", "h"]),
        ("git -C x mv a b; git rm c; git rm --cached d", [], ["x/a", "x/b", "c"]),
        ('D=db; export F="$D/a"; cat ${F}.sql > "$D"/b; D=x ls; rm $D $E', ["db/a.sql"], ["db/b", "db", "$E"]),
        ('for f in a b; do cat "x/$f"; done; touch y/{c,d}.py', ["x/a", "x/b"], ["y/c.py", "y/d.py"]),
        ('cd a; cat "$PWD/b" $(pwd)/c $HOME/d', ["a/b", "a/c", "~/d"], []),
        ('cd a; cd "$(git rev-parse --show-toplevel)/b"; cat c', ["b/c"], []),
        ("git show HEAD~1:a; git show HEAD; git blame -L 1,5 b; yq e .x c", ["a", "b", "c"], []),
        ("cp a.sql db; cp b.sql c.sql", [], ["db", "db/a.sql", "c.sql"]),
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
        ("--- /dev/null\n+++ b/a\t2030-01-01\n", ["a"]),
        ("--- a/a\n+++ b/a\n@@ -1 +1 @@\n--- no\n+++ no\n", ["a"]),
        ("diff --git a/a b/b\nrename from a\nrename to b\ndiff --git a/c d b/c d\n", ["a", "b", "c d"]),
        ('--- "a/\\303\\251"\n+++ "b/\\303\\251"', ["é"]),
    ],
)
def test_patched_files(patch, paths):
    assert patched_files(patch) == paths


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
def test_plain_lines_are_cut_as_the_grammar_cuts_them(pieces):
    line = "".join(f"run {words}{tail}" for words, tail in pieces) + "ls"
    tree = tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language())).parse(line.encode())

    def parsed(node):
        return [node.text.decode()] if node.type == "command" else [c for n in node.children for c in parsed(n)]

    assert [command.forms[0] for command in commands(line)] == parsed(tree.root_node)


PIECES = [*"\"'`\\$(){}<>|&;#=\n -é\0\ud800", "<<", "$(", "case ", " in ", "bash -c ", "git ", "cd ", "cp ", "a"]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_tail_hides_the_first_command(tail):
    assert commands(f"ls -l\n{tail}")[0].forms == ("ls -l",)
