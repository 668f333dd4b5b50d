"""A team's rule, from its author to a teammate's agent and to CI."""

import pytest

from tests.agents.model_server import text_of

RULE = r"{on: write, match: '*.py', content: 'eval\('}"


@pytest.mark.parametrize("host", ["codex", "gemini"])
def test_a_teammate_and_ci_are_held_to_a_committed_rule(installed, run, git, write, project, tmp_path, host):
    theirs, author = tmp_path / "authors-clone", {"MEMJOG_HOME": str(tmp_path / "authors-home")}
    git("init", "-q", theirs)
    write(theirs / "a.py", "x = 1\n")
    run("init", cwd=theirs, env=author)
    run("add", "--scope", "project", "--name", "no-eval", "--rule", RULE, "No eval here", cwd=theirs, env=author)
    git("add", "-A", cwd=theirs)
    git("commit", "-qm", "Add a rule", cwd=theirs)

    git("remote", "add", "origin", theirs)
    git("pull", "-q", "origin", "main")
    assert "memjog trust" in run("doctor", status=1).stdout
    run("trust")
    bad, good = ({"edit": "a.py", "old": "x = 1", "new": new} for new in ("x = eval(y)", "x = 2"))
    result = installed(host, [bad, bad, good, {"say": "Done."}])
    assert text_of(result["requests"][-1]).count("No eval here") >= 2
    assert (project / "a.py").read_text() == "x = 2\n"

    runner, ci = tmp_path / "runner", {"MEMJOG_HOME": str(tmp_path / "runners-home"), "GITHUB_ACTIONS": "true"}
    git("clone", "-q", theirs, runner)
    write(runner / "a.py", "x = 1\nx = eval(y)\n")
    git("commit", "-qam", "Written without memjog", cwd=runner)
    report = run("check", "--scope", "project", "--diff", "origin/main", cwd=runner, env=ci, status=1).stdout
    assert "::error file=a.py" in report
    assert "No eval here" in report


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_one_line_on_a_fresh_machine_leaves_the_repositorys_rules_in_force(agent, run, git, write, home, project, host):
    rule = "---\ndescription: Ship nothing\nrules: [{on: pre-command, match: 'touch shipped'}]\n---\n"
    write(project / ".memjog/memory/no-shipping.md", rule)
    git("add", "-A")
    git("commit", "-qm", "Add a rule")
    assert not (home / ".memjog").exists()
    run("install", "--unattended", host)
    run("doctor")
    agent(host, [{"shell": "touch shipped"}, {"shell": "touch other"}, {"say": "Done."}], args=[])
    assert [(project / name).exists() for name in ("shipped", "other")] == [False, True]
