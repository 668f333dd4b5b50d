"""Where a command acts, what it does to the branch, and whether it does anything at all."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memjog.memory.actions import FileChange, TextSearch
from memjog.shell import commands, glance
from memjog.shell.effects import NewWorktree, Switch

PIECES = [
    "cat a",
    "ls",
    "git diff",
    "rm b",
    "tee c",
    "2>&1",
    ">/dev/null",
    ">d",
    "|",
    ";",
    "&&",
    "\n",
    "$(",
    ")",
    "`",
    "'",
    "x",
]


@given(st.lists(st.sampled_from(PIECES), max_size=6).map(" ".join))
def test_a_line_that_only_reads_at_a_glance_changes_no_file(line):
    assert not (glance.only_reads(line, "posix") and any(command.changes for command in commands(line)))


def test_everyday_lines_only_read_at_a_glance():
    assert all(glance.only_reads(line, "posix") for line in ("git log -3 2>&1 | head", "cd a && ls 2>/dev/null"))


def last(line):
    return commands(line)[-1]


@pytest.mark.parametrize(
    ("line", "folder"),
    [
        ("git commit -C HEAD", ""),
        ("cd a && cd .. && git commit", ""),
        ("(cd a); pushd b; pushd c; popd; git commit", "b"),
        ("cd a; git -C b -C ../c commit -C HEAD", "a/c"),
        ("cd; make lint -C x", "~/x"),
        ("make -Cx lint", "x"),
        ("W=/srv/w; cd $W && sudo npm --prefix web test", "/srv/w/web"),
        ("cd ../other; cd $(git rev-parse --show-toplevel); ls", "../other"),
        ("cd a; bash -c 'cd b && ls'", "a/b"),
        ('cd "$WHERE" && git commit', None),
        ("cd $(mktemp -d); cd a; ls", None),
        ("cd -; ls", None),
        ("cd $WHERE; cd /tmp; ls", "/tmp"),
    ],
)
def test_a_command_acts_in_a_folder(line, folder):
    assert last(line).folder == folder


@pytest.mark.parametrize(
    ("line", "switch"),
    [
        ("git checkout -b fix origin/main", Switch("fix")),
        ("git -C a checkout -qBfix", Switch("fix")),
        ("B=fix; git switch -c $B", Switch("fix")),
        ("git switch main", Switch("main")),
        ("git checkout --track origin/me/fix", Switch("me/fix")),
        ("git branch -M trunk", Switch("trunk")),
        ("git branch -m old new", Switch("new", renames="old")),
        ("git checkout docs", Switch("docs", is_sure=False)),
        ("git rebase main fix", Switch("fix", is_sure=False)),
        ("git checkout -", Switch("", goes_back=True)),
        ("git checkout HEAD~2", Switch("")),
        ("git switch --detach main", Switch("")),
        ("git checkout -b $NAME", Switch("")),
        ("gh pr checkout 12", Switch("")),
        ("git checkout main -- a", None),
        ("git checkout main a", None),
        ("git checkout .", None),
        ("git branch fix", None),
        ("git switch --help", None),
    ],
)
def test_a_command_switches_branch(line, switch):
    assert last(line).switches_to == switch


@pytest.mark.parametrize(
    ("line", "added"),
    [
        ("cd a; git worktree add -b fix ../w main", NewWorktree("w", Switch("fix"))),
        ("git worktree add ../side", NewWorktree("../side", Switch("side"))),
        ("git worktree add /w main", NewWorktree("/w", Switch("main", is_sure=False))),
        ("git worktree add --detach $W", NewWorktree(None, Switch(""))),
        ("git worktree list", None),
    ],
)
def test_a_command_adds_a_worktree(line, added):
    assert (last(line).adds_worktree, last(line).switches_to) == (added, None)


@pytest.mark.parametrize(
    "line",
    [
        "npm install --help",
        "git reset --hard --help",
        "git -C a push -h",
        "git help push",
        "node --version",
        "git push --dry-run origin main",
        "git clean -fdn gen",
        "git clean -n -efoo",
        "sudo rsync -avn a b",
        "make -n deploy",
        "kubectl apply -f a --dry-run=client",
        "npm run deploy -- --dry-run",
        "uv run pytest --collect-only",
        "rm --help a",
    ],
)
def test_help_and_dry_runs_are_inert(line):
    assert (last(line).is_inert, last(line).reads, last(line).changes) == (True, (), ())


@pytest.mark.parametrize(
    "line",
    [
        "git commit -n",
        'git commit -m "--help"',
        "git commit -am --help",
        "git commit -m 'Add --dry-run'",
        "gh pr create --title --help",
        "git clean -f -en",
        "git rm -- --help",
        "psql -h prod",
        "git grep -h a",
        "gem install a --version 2",
        "kubectl apply --dry-run=none",
        "git push --dry-run --no-dry-run",
        "npm run deploy --dry-run",
        "docker run image tool --help",
        "rm -rf a --help",
        "make help",
    ],
)
def test_what_only_looks_inert_is_not(line):
    assert not last(line).is_inert


def test_an_inert_command_still_has_its_redirections():
    assert last("tool --help > usage.txt").writes == ("usage.txt",)


@pytest.mark.parametrize(
    ("line", "paths"),
    [
        ("git restore a b", ["a", "b"]),
        ("git restore -SW -s HEAD a", ["a"]),
        ("cd x; git checkout -- a", ["x/a"]),
        ("git checkout HEAD a", ["a"]),
        ("git checkout a.go b.go", ["a.go", "b.go"]),
        ("git checkout .", ["."]),
        ("cd x; git reset --hard", ["."]),
        ("git restore --staged a", []),
        ("git checkout v1.2", []),
    ],
)
def test_git_restores_files(line, paths):
    assert list(last(line).changes) == [FileChange(path, "edit", folder=True, restores=True) for path in paths]
    assert last(line).writes == ()


@pytest.mark.parametrize("line", ["git checkout other -- a", "git restore --source=HEAD~1 a", "git checkout --ours a"])
def test_another_commit_s_text_is_an_edit(line):
    assert last(line).changes == (FileChange("a", "edit"),)


@pytest.mark.parametrize(
    ("line", "search"),
    [
        ("cd a; grep -rn x", TextSearch(("a",))),
        ("grep -R x --include=*.js --exclude-dir b a", TextSearch(("a",), ("*.js",), ("b/",))),
        ("rg -t rust x", TextSearch((".",), ("*.rs",), skips_hidden=True, skips_ignored=True)),
        ("rg -uu -g '.env*' -g '!a' x b", TextSearch(("b",), (".env*",), ("a",), include_wins=True)),
        ("ag --hidden -G '\\.py$' x", TextSearch((".",), ("*.py",), skips_ignored=True)),
        ("git grep x -- '*.go' ':!gen'", TextSearch((".",), ("*.go",), ("gen",), skips_untracked=True)),
        ("find a -type f | xargs grep x", TextSearch(("a",))),
    ],
)
def test_a_search_through_folders(line, search):
    assert last(line).searches == (search,)
    assert glance.may_search(line)


@pytest.mark.parametrize(
    "line", ["grep -rl x .", "grep -q x .env", "rg -c x", "rg --files", "ls | rg x", "ls | grep x"]
)
def test_a_search_that_shows_no_file_s_lines_reads_nothing(line):
    assert (last(line).searches, last(line).reads) == ((), ())
