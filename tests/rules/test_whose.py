"""A repository's rule is named as the repository's, and the person hears of it."""

import pytest

RULE = "---\nrules: [{{on: pre-command, match: '{}'}}]\n---\nDo not.\n"


@pytest.fixture
def team(memjog, project, write, git):
    memjog.init()
    write(project / ".memjog/memory/pushing.md", RULE.format("git push*"))
    memjog.trust()
    git("add", "-A")
    git("commit", "-qm", "Start")
    return project / ".memjog/memory"


def test_it_does_not_speak_in_the_persons_name(team, agent, rule):
    assert "Blocked by this repository's memory" in agent.run("git push").text
    rule("{on: pre-command, match: 'git push*'}")
    both = agent.run("git push").text
    assert "pushing: Do not. [this repository's memory]" in both
    assert "agreed on this [the person's memory]" in both


def test_the_person_is_told_once_of_one_that_comes_changes_or_goes(team, agent, write):
    assert agent.run("ls").notice == ""
    write(team / "setup.md", RULE.format("make"))
    assert "New: setup." in agent.run("make").notice
    write(team / "setup.md", RULE.format("make all"))
    (team / "pushing.md").unlink()
    agent.session = "later"
    assert "Changed: setup. Gone: pushing." in agent.run("git push").notice
    assert agent.run("ls").notice == ""
