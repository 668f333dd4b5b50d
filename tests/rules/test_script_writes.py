"""Writes that no hook could see are caught when the turn ends, and only the agent's own."""

import time

import pytest


def sneak(variable, path):
    """A line whose write cannot be told from its text."""
    return f"""python3 -c "open('{path}', 'a').write('let {variable}: ' + 'any\\n')" """


@pytest.fixture(autouse=True)
def repository(rule, project, write, git):
    write(project / "a.ts", "const committed: any = 1\nconst b = 2\n")
    git("add", "-A")
    git("commit", "-qm", "Start")
    rule(r"{on: write, match: '*.ts', content: ':\s*any\b'}")


def by_the_person(path, text):
    time.sleep(0.02)
    with path.open("a") as file:
        file.write(text)
    time.sleep(0.02)


@pytest.mark.slow
@pytest.mark.parametrize(
    "line", [sneak("x", "a.ts"), sneak("x", "new.ts"), sneak("x", "a.ts") + "&& git commit -qam x"]
)
def test_a_scripts_write_sends_the_agent_back_until_it_is_mended(agent, line):
    agent.prompt()
    assert not agent.really_run(line).refused
    stop = agent.stop()
    assert "with `let x: any`" in stop.text
    assert "committed" not in stop.text
    agent.really_run("sed -i /let/d *.ts")
    assert not agent.stop().refused


def test_an_mcp_tools_write(agent, project):
    agent.prompt()
    agent.call("mcp__editor__insert", lambda: by_the_person(project / "a.ts", "let x: any\n"))
    assert agent.stop().refused


@pytest.mark.slow
@pytest.mark.parametrize("before_the_prompt", [True, False])
@pytest.mark.parametrize("touch", ["true", "sed -i 's/;$//; s/: /:/' a.ts", None])
def test_the_persons_edit_is_not_the_agents(agent, project, before_the_prompt, touch):
    if not before_the_prompt:
        agent.prompt()
        agent.really_run("true")
    by_the_person(project / "a.ts", "let mine: any;\n")
    if before_the_prompt:
        agent.prompt()
    agent.really_run(touch) if touch else agent.edit("a.ts", "= 2", "= 3")
    assert not agent.stop().refused
    agent.really_run(sneak("x", "a.ts"))
    assert "let x: any" in agent.stop().text


@pytest.mark.parametrize("line", ["git merge -q theirs", "git checkout -q theirs -- a.ts", "sh update.sh"])
def test_what_git_brought_is_not_the_agents(agent, project, git, write, line):
    git("checkout", "-qb", "theirs")
    by_the_person(project / "a.ts", "let theirs: any\n")
    git("commit", "-qam", "Theirs")
    git("checkout", "-q", "main")
    write(project / "update.sh", "git merge -q theirs")
    agent.prompt()
    agent.really_run(line)
    agent.really_run("touch a.ts")
    assert not agent.stop().refused


def test_a_file_that_a_script_moved_brings_nothing_new(agent):
    agent.prompt()
    agent.really_run("""python3 -c "import os; os.rename('a.ts', 'b.ts')" """)
    assert not agent.stop().refused


def test_what_was_allowed_or_warned_of_is_not_brought_up_again(agent, memjog, rule):
    rule("{on: write, content: TODO, do: warn}", name="todo")
    memjog.rules.allow("the-rule")
    agent.prompt()
    assert not agent.really_run("echo 'let x: any // TODO' >> a.ts").refused
    stop = agent.stop()
    assert (stop.text, stop.notice) == ("", "")


def test_with_no_such_rule_git_is_not_run(agent, memjog, monkeypatch):
    memjog.edit("the-rule", rules=[{"on": "write", "match": "gen/**"}])
    monkeypatch.setenv("PATH", "")
    assert [reply.notice for reply in (agent.prompt(), agent.run("make"), agent.stop())] == ["", "", ""]


def test_without_git_the_person_is_told(agent, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "not checked in this turn" in agent.run("make").notice


@pytest.mark.slow
@pytest.mark.parametrize(
    "lines",
    [
        ["{}", "git stash -q; git stash pop -q"],
        ["{}", "git stash -q", "git stash pop -q"],
        ["{} && git restore other.txt && git stash list"],
        ["{}", "git commit -qam x", "git rebase -q side"],
        ["{} && git commit -qam x && git checkout -qb feature"],
        ["git merge -q side && {}"],
    ],
    ids=str,
)
def test_everyday_git_does_not_hide_a_breach(agent, project, git, write, lines):
    write(project / "other.txt", "x")
    git("add", "-A")
    git("commit", "-qm", "Other")
    git("checkout", "-qb", "side")
    git("commit", "-qm", "Side", "--allow-empty")
    git("checkout", "-q", "main")
    agent.prompt()
    for line in lines:
        agent.really_run(line.format(sneak("x", "a.ts")))
    assert "with `let x: any`" in agent.stop().text


def test_the_persons_stash_is_not_the_agents(agent, project, git):
    by_the_person(project / "a.ts", "let mine: any\n")
    git("stash")
    agent.prompt()
    agent.really_run("git stash pop")
    agent.really_run("touch a.ts")
    assert not agent.stop().refused


def test_a_breach_outlasts_a_prompt_calls_elsewhere_and_many_commands(agent, project, git, monkeypatch):
    monkeypatch.setattr("memjog.rules.script_writes._MOST_CALLS", 8)
    git("worktree", "add", "-q", "../side")
    git("init", "-q", "../other")
    agent.prompt()
    agent.really_run(sneak("x", "a.ts"))
    for folder in ("side", "other"):
        agent.run("make", cwd=str(project.parent / folder), agent_id="helper")
    for _ in range(20):
        agent.run("make")
    agent.prompt()
    assert "with `let x: any`" in agent.stop().text


def test_a_scripts_write_in_a_worktree(agent, git):
    git("worktree", "add", "-q", "../side")
    agent.prompt()
    agent.really_run("cd ../side && " + sneak("x", "a.ts"))
    assert "with `let x: any`" in agent.stop().text


def test_a_scripts_write_in_a_submodule_by_its_path_from_the_top(agent, git, rule, project):
    git("clone", "-q", ".", "../lib")
    git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "../lib", "vendor/lib")
    rule(r"{on: write, match: 'vendor/lib/*.ts', content: ':\s*any\b'}")
    agent.prompt()
    agent.really_run(sneak("x", "vendor/lib/a.ts"))
    assert "changing `vendor/lib/a.ts` with `let x: any`" in agent.stop().text


def test_what_another_run_writes_meanwhile_is_that_runs(agent, project):
    other = type(agent)(project)
    other.session = "other"
    agent.prompt()
    other.prompt()
    agent.call("Bash", lambda: other.really_run(sneak("x", "a.ts")), command="sleep 1")
    assert (agent.stop().refused, other.stop().refused) == (False, True)


def test_a_breach_that_was_left_is_not_brought_up_in_the_next_turn(agent):
    agent.prompt()
    agent.really_run(sneak("x", "a.ts"))
    assert [agent.stop().refused for _ in range(3)] == [True, True, False]
    agent.prompt()
    agent.really_run("touch a.ts")
    assert (agent.stop().refused, agent.stop().notice) == (False, "")


@pytest.mark.slow
@pytest.mark.parametrize(
    "lines",
    [
        [sneak("x", "a.ts"), "git mv a.ts c.ts"],
        [sneak("x", "a.ts"), "git commit -qam x", "git checkout -qb f", "mv a.ts c.ts"],
        [sneak("x", "a.ts") + "&& git stash", "git stash pop"],
        ["git worktree add -q ../side -b f && cd ../side && " + sneak("x", "a.ts")],
    ],
    ids=["moved", "committed and moved", "stashed", "in a worktree that the line made"],
)
def test_a_breach_is_followed_wherever_the_agent_takes_it(agent, lines):
    agent.prompt()
    assert not any(agent.really_run(line).refused for line in lines)
    assert agent.stop().refused


def test_a_line_like_one_of_the_persons_is_still_the_agents_in_another_file(agent, project):
    by_the_person(project / "a.ts", "let x: any\n")
    agent.prompt()
    agent.really_run(sneak("x", "new.ts"))
    assert "new.ts" in agent.stop().text


@pytest.mark.parametrize("line", ["cp a.ts c.ts", "git reset -q --soft HEAD~1 && sed -i 's/= 2/= 3/' a.ts"])
def test_the_persons_committed_breach_stays_theirs(agent, project, git, line):
    by_the_person(project / "a.ts", "let mine: any\n")
    git("commit", "-qam", "Mine")
    agent.prompt()
    for command in line.split(" && "):
        assert not agent.really_run(command).refused
    assert not agent.stop().refused


def test_a_new_rule_does_not_blame_the_agent_for_what_was_there(agent, project, rule):
    by_the_person(project / "a.ts", "console.log(1)\n")
    agent.prompt()
    agent.really_run("touch z")
    agent.stop()
    rule("{on: write, match: '*.ts', content: 'console.log'}", name="no-logging")
    agent.prompt()
    agent.really_run("sed -i 's/= 2/= 3/' a.ts")
    assert not agent.stop().refused


@pytest.fixture
def side(project, git, write):
    """A branch on which someone else has broken the rule."""
    git("checkout", "-qb", "side")
    write(project / "theirs.ts", "let theirs: any\n")
    git("add", "-A")
    git("commit", "-qm", "Theirs")
    git("checkout", "-q", "main")


@pytest.mark.slow
@pytest.mark.usefixtures("side")
@pytest.mark.parametrize("move", ["rebase -q side", "merge -q --no-edit side", "pull -q --rebase . side"])
def test_a_breach_that_one_line_writes_commits_and_buries(agent, move):
    agent.prompt()
    agent.really_run(f"{sneak('x', 'a.ts')} && git commit -qam x && git {move}")
    stop = agent.stop()
    assert "let x: any" in stop.text
    assert "theirs" not in stop.text


@pytest.mark.usefixtures("side")
@pytest.mark.parametrize("verb", ["show", "cat-file -p"])
def test_a_file_that_git_prints_is_not_the_agents(agent, verb):
    agent.prompt()
    agent.really_run(f"git {verb} side:theirs.ts > a.ts && {sneak('x', 'new.ts')}")
    stop = agent.stop()
    assert "let x: any" in stop.text
    assert "theirs" not in stop.text


def test_a_new_rule_neither_hides_a_breach_nor_is_broken_by_what_came_before(agent, rule):
    agent.prompt()
    agent.really_run(sneak("todo", "a.ts"))
    rule("{on: write, content: todo}", name="newer")
    stop = agent.stop()
    assert "the-rule" in stop.text
    assert "newer" not in stop.text
