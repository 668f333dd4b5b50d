"""How the person lifts a rule, and what is counted of that."""

import json
import os

import pytest

from memjog import Memjog
from memjog.fronts.hook import respond

PUSH = "{on: pre-command, match: 'git push*'}"


@pytest.fixture
def other(agent):
    """Another conversation in the same project."""
    other = type(agent)(agent.project)
    other.session = "other"
    return other


@pytest.fixture(autouse=True)
def no_pushing(rule):
    rule(PUSH)


def counts(memjog, name="the-rule"):
    (row,) = [row for row in memjog.why.stats().memories if row.name == name]
    return row.broken, row.kept, row.allowed


def test_a_refusal_tells_both_how_to_lift_it(agent):
    refusal = agent.run("git push")
    for text in (refusal.text, refusal.notice):
        assert "`/memjog allow`" in text
        assert "`/memjog pause the-rule`" in text
    assert "\n" not in refusal.notice


def test_the_same_action_after_an_answer_is_put_to_the_person_once(agent, memjog):
    assert [agent.run("git push").refused for _ in range(2)] == [True, True]
    agent.prompt("It is fine this time")
    assert agent.run("git push --force").refused
    assert agent.run("git push").asked
    assert agent.run("git push").refused
    assert counts(memjog)[2] == 1


def test_only_the_very_next_turn_is_an_answer_and_a_command_is_none(agent):
    agent.run("git push")
    agent.prompt("/memjog show")
    assert agent.run("git push").refused
    agent.prompt()
    agent.prompt()
    assert agent.run("git push").refused


def test_a_host_that_cannot_ask_refuses_again_and_names_its_own_command():
    def codex(event, **fields):
        payload = {"hook_event_name": event, "session_id": "run", "cwd": os.getcwd()} | fields
        return respond("codex", json.dumps(payload).encode())

    push = {"tool_name": "Bash", "tool_input": {"command": "git push"}}
    codex("PreToolUse", **push)
    codex("UserPromptSubmit", prompt="Go ahead")
    assert "`$memjog allow`" in json.loads(codex("PreToolUse", **push))["systemMessage"]


def test_allow_lets_that_one_action_through_however_many_refused_it(rule, agent, other):
    rule("{on: pre-command, match: 'git push --force*'}", name="force")
    assert "nothing to allow" in agent.prompt("/memjog allow").text
    agent.run("git push --force")
    agent.prompt("/memjog allow")
    assert other.run("git push --force").refused
    assert agent.run("git push --force origin main").refused
    assert [agent.run("git push --force").refused for _ in range(2)] == [False, True]


def test_allow_by_name_is_for_this_run_only(agent, other):
    agent.prompt("/memjog allow the-rule")
    assert other.run("git push").refused
    assert [agent.run("git push a").refused for _ in range(2)] == [False, True]


def test_pause_lasts_for_the_run_with_its_subagents(agent, other):
    agent.prompt("/memjog pause the-rule")
    agent.send("SessionStart", source="compact")
    assert not any(agent.run("git push", agent_id=id).refused for id in ("", "", "helper"))
    assert other.run("git push").refused


def test_allow_in_a_terminal_is_for_the_run_that_was_last_refused(agent, other, memjog):
    other.run("git push")
    agent.run("git push")
    other.prompt()
    memjog.rules.allow("the-rule")
    assert other.run("git push b").refused
    assert [agent.run("git push").refused for _ in range(2)] == [False, True]


def test_allow_in_a_terminal_with_no_refusal_is_for_this_project(agent, memjog, git, project):
    memjog.move("the-rule", to_scope="user")
    git("init", "-q", "../elsewhere")
    memjog.rules.allow("the-rule")
    agent.session = "elsewhere"
    assert agent.run("git push", cwd=str(project.parent / "elsewhere")).refused
    agent.session = "here"
    assert [agent.run("git push").refused for _ in range(2)] == [False, True]


def test_check_points_out_a_rule_that_is_overridden_three_times_until_it_changes(rule, agent, memjog):
    def is_pointed_out():
        return any(finding.problem == "overridden" and "remind" in finding.fix for finding in memjog.upkeep.check())

    for _ in range(3):
        assert not is_pointed_out()
        agent.run("git push")
        agent.prompt("/memjog allow")
        agent.run("git push")
    assert is_pointed_out()
    assert counts(memjog) == (3, 0, 3)
    rule("{on: pre-command, match: 'git push --force*'}")
    assert not is_pointed_out()


def test_only_the_same_thing_done_right_in_that_turn_counts_as_kept(rule, agent, memjog):
    rule("{on: write, content: TODO}", name="todo")
    agent.write("a.py", "TODO")
    agent.write("b.py")
    assert counts(memjog, "todo") == (1, 0, 0)
    agent.write("a.py")
    agent.write("c.py", "TODO")
    agent.prompt()
    agent.write("c.py")
    assert counts(memjog, "todo") == (2, 1, 0)


@pytest.mark.parametrize("by_hand", [False, True])
def test_counts_follow_a_renamed_rule(agent, memjog, by_hand):
    agent.run("git push")
    path = memjog.read("the-rule").path
    os.rename(path, path.replace("the-rule", "pushing")) if by_hand else memjog.move("the-rule", "pushing")
    assert counts(Memjog(), "pushing") == (1, 0, 0)


def test_allow_is_for_the_last_block_and_not_for_a_reminder_since(rule, agent):
    rule("{on: write, match: '*.md', do: remind}", name="notes")
    assert [agent.run("git push").refused, agent.write("a.md").refused] == [True, True]
    agent.prompt("/memjog allow")
    assert not agent.run("git push").refused


@pytest.mark.parametrize("verb", ["pause", "allow"])
def test_a_run_that_reached_in_from_outside_is_lifted_and_counted(agent, project, monkeypatch, verb):
    monkeypatch.chdir(project.parent)
    assert agent.run(f"cd {project.name} && git push").refused
    agent.prompt(f"/memjog {verb} the-rule")
    assert not agent.run(f"cd {project.name} && git push").refused
    monkeypatch.chdir(project)
    assert [row.broken for row in Memjog().why.stats().memories] == [1]


@pytest.mark.parametrize("move", [["renamed"], ["--scope", "user"]])
def test_a_pause_follows_its_memory_and_no_twin(agent, rule, run, move):
    agent.prompt("/memjog pause the-rule")
    run("move", "the-rule", *move)
    assert not agent.run("git push").refused
    rule(PUSH, name="twin", description="Pushing is for the release manager")
    assert "twin" in agent.run("git push").text


def test_a_pause_leaves_a_copy_of_its_memory_on(agent, rule):
    rule(PUSH, name="copy")
    agent.prompt("/memjog pause the-rule")
    assert "copy" in agent.run("git push").text


@pytest.mark.parametrize("verb", ["allow", "pause"])
def test_of_two_namesakes_the_one_that_refused_is_lifted(agent, rule, verb):
    rule("{on: pre-command, match: 'npm *'}", scope="user")
    agent.run("git push")
    agent.prompt(f"/memjog {verb} the-rule")
    assert not agent.run("git push").refused
    assert agent.run("npm install").refused
