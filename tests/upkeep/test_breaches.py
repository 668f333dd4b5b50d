"""`check --diff` and `check --staged` in the states that git can be in."""

import subprocess

import pytest

from memjog import Memjog, NotFoundError
from tests.conftest import program

RULES = """---
description: Never use eval
rules:
  - {on: write, match: '*.py', content: 'eval[(]'}
---
"""


@pytest.fixture(autouse=True)
def ruled(project, team, write, commit):
    write(team / "no-eval.md", RULES)
    write(project / "src/price.py", "total = 1\n")
    commit()


@pytest.fixture
def breaches(memjog):
    return lambda ref: [f"{f.level}: {f.detail}" for f in memjog.rules.check_diff(ref) if f.problem == "breach"]


@pytest.fixture
def is_let_through(project, write):
    """Runs git with the check as its hooks."""

    def is_let_through(*arguments):
        for name in ("pre-commit", "pre-merge-commit"):
            hook = f"#!/bin/sh\nexec '{program('memjog')}' check --scope project --staged\n"
            write(project / ".git/hooks" / name, hook).chmod(0o755)
        return subprocess.run(["git", *arguments], capture_output=True).returncode == 0

    return is_let_through


def test_it_is_the_index_that_git_will_commit_that_is_checked(project, write, git, is_let_through):
    write(project / "src/price.py", "total = eval(text)\n")
    assert not is_let_through("commit", "-am", "All")
    assert not is_let_through("commit", "-m", "One", "src/price.py")
    git("add", "-A")
    write(project / "src/price.py", "total = 2\n")
    assert is_let_through("commit", "-am", "Mended")


def test_a_merge_is_to_blame_only_for_what_neither_side_had(project, write, git, commit, breaches):
    git("branch", "topic")
    write(project / "legacy.py", "eval(old)\n")
    write(project / "src/price.py", "total = eval(main)\n")
    commit()
    git("switch", "topic")
    write(project / "src/price.py", "total = eval(topic_has_this_one)\n")
    commit()
    assert subprocess.run(["git", "merge", "main"], capture_output=True).returncode
    write(project / "src/price.py", "total = eval(main)\ntotal = eval(topic_has_this_one)\n")
    git("add", "-A")
    assert breaches(None) == breaches("HEAD") == []
    assert ["topic_has_this_one" in each for each in breaches("main")] == [True]
    write(project / "legacy.py", "eval(old)\nprint(eval(brand + new))\n")
    git("add", "-A")
    assert ["with `print(eval(brand + new))`." in each for each in breaches(None)] == [True]


def test_a_merge_with_no_conflict_passes_its_own_hook(project, write, git, commit, is_let_through):
    git("branch", "topic")
    write(project / "legacy.py", "eval(old)\n")
    commit()
    git("switch", "topic")
    assert is_let_through("merge", "--no-ff", "--no-edit", "main")


def test_a_sparse_checkout_hides_neither_a_breach_nor_the_rules(project, memjog, write, git, commit, breaches):
    write(project / "src/price.py", "total = eval(text)\n")
    commit()
    git("sparse-checkout", "set", ".memjog")
    assert len(breaches("HEAD~")) == 1
    git("sparse-checkout", "set", "src")
    assert [(f.problem, f.level) for f in memjog.rules.check_diff("HEAD~")] == [("skipped", "error")]


@pytest.mark.parametrize("ref", ["HEAD", None])
def test_a_filtered_file_is_judged_by_its_text(project, memjog, write, git, commit, breaches, ref):
    git("config", "filter.box.clean", "tr a-z b-za")
    git("config", "filter.box.smudge", "tr b-za a-z")
    write(project / ".gitattributes", "boxed.py filter=box\n")
    write(project / "boxed.py", "total = eval(text)\n")
    commit()
    for more, count in (("n = 1\n", 0), ("print(1 + eval(more))\n", 1)):
        write(project / "boxed.py", f"total = eval(text)\n{more}")
        git("add", "-A")
        assert len(breaches(ref)) == count
    git("config", "filter.box.smudge", "false")
    git("config", "filter.box.required", "true")
    assert ["filter for them failed: boxed.py" in f.detail for f in memjog.rules.check_diff(ref)] == [True]


@pytest.mark.parametrize("ref", ["HEAD", None])
def test_a_file_past_the_limit_is_named(project, memjog, write, git, ref):
    write(project / "huge.py", "x = 1\n" * 400_000)
    git("add", "-A")
    assert ["2 MiB: huge.py" in finding.detail for finding in memjog.rules.check_diff(ref)] == [True]


def test_the_diff_has_the_messages_of_its_commits_but_not_of_merges(team, write, git, commit, breaches):
    rules = [
        "{on: pre-command, match: 'git commit*', content: '^Made-by: it.s a robot'}",
        "{on: pre-command, match: 'git commit -m*', content: WIP, do: warn}",
        "{on: pre-command, match: 'git commit --amend*', content: robot}",
        "{on: pre-command, match: 'git commit*', content: robot, lacks: Signed}",
        "{on: pre-command, match: 'git commit*', content: robot, unless: {ran: make}}",
        "{on: pre-command, match: 'git commit*', content: '^git commit(?!.* -s)'}",
        "{on: pre-command, match: '*', content: robot}",
    ]
    write(team / "messages.md", f"---\nrules: [{', '.join(rules)}]\n---\nPlain messages")
    git("add", "-A")
    git("commit", "-m", "WIP from before")
    git("switch", "-c", "side")
    git("commit", "--allow-empty", "-m", "WIP\n\nMade-by: it's a robot")
    made = git("rev-parse", "--short", "HEAD")
    git("switch", "-c", "topic", "main")
    git("merge", "--no-ff", "-m", "WIP merge", "side")
    assert breaches("main") == [
        f"error: It is broken by the message of commit {made}, with `Made-by: it's a robot`. Plain messages",
        f"warning: It is broken by the message of commit {made}, with `WIP`. Plain messages",
    ]
    assert breaches("HEAD") == breaches(None) == []


@pytest.mark.parametrize("ref", ["HEAD", None])
def test_a_link_and_a_moved_empty_file_are_no_new_text(project, team, write, commit, git, breaches, ref):
    write(team / "header.md", RULES.replace("content: 'eval[(]'", "lacks: Copyright"))
    write(project / "src/__init__.py", "")
    commit()
    git("mv", "src", "lib")
    (project / "price.py").symlink_to("lib/price.py")
    git("add", "-A")
    assert breaches(ref) == []


def test_a_range_is_no_commit(commit, breaches):
    commit()
    with pytest.raises(NotFoundError, match="There is no commit"):
        breaches("HEAD~..HEAD")


def test_a_clone_that_is_too_shallow_is_said_to_be(project, git, commit):
    git("checkout", "-qb", "fix")
    commit()
    git("clone", "-q", "--depth=1", "--no-single-branch", project.as_uri(), "../shallow")
    rules = Memjog(project=project.parent / "shallow").rules
    assert ["shallow clone" in finding.detail for finding in rules.check_diff("origin/main")] == [True]
    assert rules.check_diff("HEAD") == []
