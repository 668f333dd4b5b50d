"""The server's project follows the agent, as the hook tells it."""

import pytest

from memjog.fronts.mcp.local import LocalAgent

SAVE = {"content": "Deploy on Mondays", "name": "deploys"}


@pytest.fixture
def other(project, git):
    git("init", "-q", project.parent / "api")
    return project.parent / "api"


def announce(hook, folder, arguments=SAVE):
    hook("PreToolUse", tool_name="mcp__memjog__save_memory", tool_input=arguments, cwd=str(folder))


def test_a_save_goes_to_the_project_that_the_agent_has_moved_to(call, hook, memjog, other):
    announce(hook, other)
    call("save_memory", SAVE, client="claude-code")
    assert ([m.name for m in memjog.list(project=other)], memjog.list()) == (["deploys"], [])


def test_the_person_approves_it_there_too(call, hook, other):
    announce(hook, other, SAVE | {"scope": "project"})
    assert call("save_memory", SAVE | {"scope": "project"}, client="claude-code", answer="accept").asked
    assert (other / ".memjog/memory/deploys.md").exists()


@pytest.mark.parametrize("folder", ["home", "deleted"])
def test_outside_any_project_it_goes_to_the_one_that_the_server_was_started_in(call, hook, memjog, home, folder):
    announce(hook, home.parent / folder)
    call("save_memory", SAVE, client="claude-code")
    assert memjog.read("deploys").scope == "local"


def test_a_project_that_is_given_stays(hook, memjog, project, other):
    announce(hook, other)
    LocalAgent(project=str(project)).open("claude-code", {}, "save_memory", SAVE).memory.save("Deploy on Mondays")
    assert memjog.list() and not memjog.list(project=other)
