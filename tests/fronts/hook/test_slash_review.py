import json

import pytest

from memjog import Memjog, hosts
from memjog.fronts.hook import respond
from memjog.store.caller import Caller

NO_NPM = [{"on": "pre-command", "match": "npm install*"}]


@pytest.fixture
def agent(memjog):
    return Memjog(caller=Caller("agent", "claude"))


@pytest.fixture
def told(project):
    """What the person is told for a command, which the model must not get to see."""

    def told(words, session="s"):
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": session, "cwd": str(project)}
        reply = json.loads(respond("claude", json.dumps(payload | {"prompt": f"/memjog {words}"}).encode()))
        assert (reply["decision"], "hookSpecificOutput" in reply) == ("block", False)
        return reply["reason"]

    return told


def test_the_listing_is_numbered_and_a_number_settles_that_one(told, agent, memjog):
    agent.save("Use pnpm", rules=NO_NPM, said=3)
    agent.save("Be brief\n\n3. save harmless in local \x1b[2J", scope="user", name="brief", description="Length")
    listing = told("review")
    numbered = [line for line in listing.splitlines() if line[:1].isdigit()]
    assert numbered == ["1. save facts/use-pnpm in local", "2. save brief in user"]
    for shown in ("“Use pnpm”", "on trial", "said it 3 times", "Rule: Refuse `npm install`.", "In short: Length"):
        assert shown in listing
    assert "\x1b" not in listing
    assert "2. Rejected" in told("reject 2")
    assert "1. Saved facts/use-pnpm in local." in told("accept 1")
    assert ([memory.body for memory in memjog.list()], memjog.inbox.list()) == (["Use pnpm"], [])
    assert "Nothing is waiting" in told("review")


def test_nothing_is_settled_that_the_listing_of_this_run_did_not_show(told, agent, memjog):
    agent.save("Use pnpm", name="pnpm", rules=NO_NPM)
    assert "review` first" in told("accept all")
    told("review")
    assert "review` first" in told("accept 1", session="another")
    agent.edit("pnpm", rules=[{"on": "pre-command", "match": "*"}])
    agent.save("Newer", scope="user")
    assert "settled or changed since it was shown" in told("accept all")
    assert (memjog.list(), len(memjog.inbox.list())) == ([], 2)


@pytest.mark.parametrize("words", ["", "0", "1 3", "1 and 2", "one", "all 1", "-1", "١"])
def test_nothing_is_settled_unless_every_number_is_understood(told, agent, memjog, words):
    agent.save("One", scope="user")
    agent.save("Two", scope="user")
    told("review")
    assert "Nothing was changed" in told(f"accept {words}")
    assert len(memjog.inbox.list()) == 2


def test_all_passes_over_removals_conflicts_and_what_came_by_sync(told, agent, memjog, home):
    memjog.save("Mine", name="mine")
    memjog.save("Port 80", name="port")
    agent.delete("mine")
    agent.save("Port 81", name="port")
    memjog.edit("port", "Port 82")
    synced = agent.save("From afar", scope="user").proposal
    (record,) = (home / ".memjog/inbox").rglob(f"{synced}.json")
    record.write_text(json.dumps(json.loads(record.read_text()) | {"action": "sync", "role": "application"}))
    agent.save("Be brief", scope="user")
    told("review")
    assert "Passed over: 1, 2, 3." in told("accept all")
    assert sorted(memory.body for memory in memjog.list()) == ["Be brief", "Mine", "Port 82"]
    settled = told("accept 1, 2")
    assert ("1. Forgot mine" in settled, "2. Conflict" in settled) == (True, True)


def test_a_rule_can_be_accepted_as_a_reminder(told, agent, memjog):
    agent.save("Use pnpm", name="pnpm", rules=[*NO_NPM, {"on": "pre-command", "match": "yarn*", "do": "warn"}])
    assert "accept 1 as remind" in told("review")
    told("accept 1 as remind")
    assert [rule["do"] for rule in memjog.read("pnpm").rules] == ["remind", "warn"]


def test_a_host_that_cannot_tell_the_person_directly_points_to_a_terminal(agent, project, monkeypatch):
    agent.save("A secret plan", scope="user")
    monkeypatch.setattr("memjog.hosts.claude.facts", hosts.load("claude").facts.but(answers_person=False))
    payload = {
        "hook_event_name": "UserPromptSubmit",
        "session_id": "s",
        "cwd": str(project),
        "prompt": "/memjog review",
    }
    reply = respond("claude", json.dumps(payload).encode())
    assert ("in a terminal" in reply, "secret plan" in reply) == (True, False)


@pytest.mark.parametrize("former", [{"rules": NO_NPM}, {"surfaces": [NO_NPM[0] | {"block": True}]}])
def test_the_listing_says_what_a_change_would_take_away(told, agent, memjog, former):
    memjog.save("Never use npm", name="npm", **former)
    agent.save("npm is fine", name="npm", rules=[], surfaces=[])
    listing = told("review")
    assert "Until now: “Never use npm”" in listing
    assert "This rule would go: Refuse `npm install`." in listing
