"""An action is judged where it lands, and steps follow the facts."""

import pytest

from memjog import Memjog

ON_MAIN = "{on: pre-command, match: 'git commit*', gate: {branch: main}}"
NPM = "{on: pre-command, match: 'npm install*'}"
LINT = "{on: pre-command, match: 'git commit*', after: {wrote: '*.go'}, unless: {passed: 'make lint*'}}"


@pytest.fixture(autouse=True)
def repository(project, write, git):
    for name in ("a.go", "b.go", "README.md", "docs/a.md"):
        write(project / name, "old\n")
    git("add", "-A")
    git("commit", "-qm", "Start")
    git("worktree", "add", "-qb", "feature", "../side")
    git("init", "-q", "../other")


def refused(agent, lines, **options):
    return [line for line in lines if agent.run(line, **options).refused]


def test_the_branch_is_the_one_on_which_the_command_would_run(rule, agent, project):
    rule(ON_MAIN)
    elsewhere = [
        "git checkout -b fix && git commit",
        "git switch -c fix; git commit",
        "git checkout feature && git commit",
        "cd ../side && git commit",
        "git -C ../side commit",
        "git worktree add -b new ../new && cd ../new && git commit",
        "git checkout - && git commit",
        'cd "$WHERE" && git commit',
    ]
    on_main = [
        "git commit && git checkout -b fix",
        "git checkout -b fix || git commit",
        "git checkout README.md && git commit",
        "git -C ../side checkout -b fix && git commit",
        "(cd ../side && ls) && git commit",
        "git switch -c fix && git switch main && git commit",
    ]
    assert refused(agent, elsewhere + on_main) == on_main
    from_the_worktree = ["cd ../shop && git commit", "git checkout main && git commit"]
    assert refused(agent, ["git commit", *from_the_worktree], cwd=str(project.parent / "side")) == from_the_worktree


def test_going_back_to_the_previous_branch_is_followed(rule, agent, git):
    rule(ON_MAIN)
    there_and_back = "git switch -c other && git switch - && git commit"
    assert refused(agent, [there_and_back]) == [there_and_back]
    git("checkout", "-qb", "fix")
    on_main = ["git checkout - && git commit", "cd docs && git switch '@{-1}' && git commit"]
    assert refused(agent, [there_and_back, "git checkout -; git checkout -; git commit", *on_main]) == on_main


def test_a_write_lands_on_the_branch_of_its_file(rule, agent):
    rule("{on: write, gate: {branch: main}}")
    assert [agent.write(path).refused for path in ("a.go", "../side/a.go")] == [True, False]


def test_a_projects_rule_holds_anywhere_but_in_another_project(rule, agent, git, project):
    git("clone", "-q", ".", "../lib")
    git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "../lib", "lib")
    git("init", "-q", "nested")
    rule(NPM)
    held = [f"cd {folder} && npm install" for folder in ("docs", "..", "../side", "lib", "$X")]
    free = ["cd ../other && npm install", "cd nested; npm install", "git init ../new && cd ../new && npm install"]
    free += ["cd .. && gh repo clone acme/web -- --depth 1 && cd web && npm install"]
    assert refused(agent, held + free) == held
    assert agent.run("npm install", cwd=str(project / "lib")).refused


def test_another_projects_rule_and_the_persons_own_hold_there(rule, agent, project):
    Memjog(project=project.parent / "other").save("No make", rules=[{"on": "pre-command", "match": "make"}])
    rule(NPM, scope="user")
    there = ["cd ../other && make", "cd ../other && npm install"]
    assert refused(agent, ["make", "ls ../other; make", *there]) == there


def test_an_absolute_pattern_reaches_into_another_project(rule, agent, project):
    rule(f"{{on: write, match: ['{(project.parent / 'other').as_posix()}/gen/**', '*.lock']}}")
    assert [agent.write(f"../other/{path}").refused for path in ("gen/a", "a.lock")] == [True, False]


def test_steps_count_in_the_repository_where_they_were_taken(rule, agent):
    rule(LINT, "{on: stop, after: {wrote: '*.go'}, unless: {passed: 'make test'}}", scope="user")
    agent.write("../other/a.go")
    assert refused(agent, ["git commit", "cd ../other && git commit"]) == ["cd ../other && git commit"]
    agent.run("make lint && make test")
    assert agent.run("git -C ../other commit").refused
    assert agent.stop().refused
    agent.run("cd ../other && make lint && make test")
    assert not agent.run("git -C ../other commit").refused
    assert not agent.stop().refused


@pytest.mark.slow
@pytest.mark.parametrize("line", ["git restore a.go", "git checkout -- .", "git reset -q --hard", "git stash -q"])
def test_a_write_that_was_taken_back_is_no_step(rule, agent, line):
    rule(LINT)
    agent.write("a.go")
    agent.really_run(line)
    assert not agent.run("git commit").refused
    agent.write("b.go")
    agent.really_run("git restore a.go")
    assert agent.run("git commit").refused


def test_nor_is_one_that_was_edited_back_or_a_scratch_file(rule, agent):
    rule(LINT)
    agent.edit("a.go", "old", "new")
    agent.edit("a.go", "new", "old")
    agent.really_run("echo x > scratch.go && cat scratch.go && rm scratch.go")
    assert not agent.run("git commit").refused


def test_restoring_does_not_take_back_what_is_committed(rule, agent):
    rule("{on: stop, after: {wrote: '*.go'}}")
    agent.write("a.go")
    agent.really_run("git commit -qam x")
    agent.really_run("git checkout -- .")
    assert agent.stop().refused


def test_a_later_failure_cancels_a_pass(rule, agent):
    rule(LINT)
    agent.write("a.go")
    agent.run("make lint")
    agent.run("make lint", fails=True)
    assert "does not count: it failed" in agent.run("git commit").text


def test_a_commit_that_is_known_to_hold_only_other_files(rule, agent, git):
    rule(LINT)
    agent.write("a.go")
    agent.write("README.md")
    other_files = ["git add README.md && git commit", "git commit README.md -m x", "git add '*.md' docs; git commit"]
    unknown = ["git commit", "git commit -am x", "git add . && git commit", "git add $FILES && git commit"]
    assert refused(agent, other_files + unknown) == unknown
    git("add", "README.md")
    assert not agent.run("git commit -m x").refused
    git("add", "a.go")
    assert agent.run("git add README.md && git commit -m x").refused


def test_help_and_dry_runs_neither_break_a_rule_nor_keep_one(rule, agent):
    rule(LINT, "{on: pre-command, match: 'git push*', unless: {ran: 'git push --dry-run*'}}")
    agent.write("a.go")
    agent.run("make lint --help")
    assert refused(agent, ["git commit --help", "git commit --dry-run", "git commit"]) == ["git commit"]
    assert refused(agent, ["git push", "git push --dry-run", "git push origin"]) == ["git push"]


def test_each_worktree_has_its_own_steps(rule, agent):
    rule(LINT)
    agent.write("a.go")
    agent.write("../side/a.go")
    agent.run("make lint")
    assert refused(agent, ["git commit -am x", "cd ../side && git commit -am x"]) == ["cd ../side && git commit -am x"]


def test_a_checkout_is_found_however_the_line_gets_there(rule, agent, git, project):
    rule(ON_MAIN)
    git("checkout", "-qb", "work")
    git("worktree", "add", "-q", "../my main", "main")
    lines = [
        "cd .. && cd 'my main' && git commit -m x",
        r"cd .. && git -C my\ main commit -m x",
        f'cd "{project.parent}/my main" && git commit -m x',
    ]
    assert refused(agent, [*lines, "git commit -m x"]) == lines


def test_a_write_is_taken_back_to_what_the_step_saw(rule, agent):
    rule(LINT)
    agent.edit("a.go", "old", "new")
    agent.run("make lint")
    agent.edit("a.go", "new", "new debug")
    assert agent.run("git commit -am x").refused
    agent.edit("a.go", "new debug", "new")
    assert not agent.really_run("git commit -qam x").refused
    agent.edit("a.go", "new", "old")
    assert agent.run("git commit -am y").refused


def test_restoring_to_what_is_staged_keeps_the_staged_write(rule, agent):
    rule(LINT)
    agent.edit("a.go", "old", "new")
    agent.really_run("git add a.go")
    agent.edit("a.go", "new", "newer")
    agent.really_run("git restore a.go")
    assert agent.run("git commit -m x").refused


def test_one_commands_failure_does_not_cancel_anothers_pass(rule, agent):
    rule("{on: pre-command, match: 'git commit*', unless: {passed: ['make lint*', 'golangci-lint run*']}}")
    agent.run("make lint")
    agent.run("golangci-lint run", fails=True, output="Exit code 127")
    assert not agent.run("git commit -am x").refused


def test_a_command_in_a_linked_folder_runs_in_that_project(rule, agent, project):
    (project / "link").symlink_to("../other")
    rule(NPM, "{on: write, match: link/**}")
    assert refused(agent, ["cd link && npm install", "echo a > link/a"]) == ["echo a > link/a"]


def test_a_commit_that_adds_no_file(rule, agent):
    rule("{on: pre-command, match: 'git commit*', after: {wrote: '*.go'}, unless: {passed: 'make lint'}}")
    agent.write("a.go")
    empty = ["git commit --allow-empty -m x", "git commit --amend -m x", "git add a.go; git commit --amend --only"]
    holding = ["git add a.go && git commit --amend", "git commit -a --allow-empty", "git commit --amend --only a.go"]
    assert refused(agent, empty + holding) == holding
