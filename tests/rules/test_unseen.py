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
    assert [reply.notice for reply in (agent.prompt(), agent.run("true"), agent.stop())] == ["", "", ""]


def test_without_git_the_person_is_told(agent, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "not checked in this turn" in agent.run("true").notice
