import json

import pytest

from memjog import DeniedError, Memjog
from memjog.store.caller import Caller

NO_NPM = [{"on": "pre-command", "match": "npm install*"}]


def as_agent(**target):
    return Memjog(caller=Caller("agent", "codex"), **target)


def test_a_preference_reaches_this_project_as_an_agents_proposal(memjog, agent, git, tmp_path):
    outcome = agent.save("Answer in Norwegian", category="preferences")
    assert (outcome.status, outcome.scope, outcome.on_trial) == ("proposed", "user", True)
    assert "Answer in Norwegian [on trial: an agent proposed this" in agent.context().text
    assert [hit.scope for hit in agent.search("Norwegian")] == ["trial"]
    assert "an agent proposed this" in agent.read(outcome.name).warnings[0]
    assert (agent.list(), memjog.list(), memjog.inbox.list()[0].on_trial) == ([], [], True)

    git("init", "-q", other := tmp_path / "other")
    assert "Norwegian" not in agent.context(project=other).text
    assert agent.search("Norwegian", project=other) == agent.search("Norwegian", project="") == []
    assert not memjog.inbox.list(project=other)[0].on_trial


def test_a_rule_on_trial_stops_the_next_breach_as_a_reminder(agent, hook):
    agent.save("Use pnpm", rules=NO_NPM)
    stopped = hook("PreToolUse", tool_name="Bash", tool_input={"command": "npm install zod"})
    assert (stopped.held, "Use pnpm" in stopped.text, "the person's memory" in stopped.text) == (True, True, False)
    hook("UserPromptSubmit", prompt="It is fine this time")
    assert not hook("PreToolUse", tool_name="Bash", tool_input={"command": "npm install zod"}).held


def test_it_holds_in_a_worktree(agent, git, tmp_path):
    git("commit", "-qm", "Begin", "--allow-empty")
    git("worktree", "add", "-q", tmp_path / "tree")
    agent.save("Answer in Norwegian", scope="user")
    assert "Norwegian" in agent.context(project=tmp_path / "tree").text


@pytest.mark.slow
@pytest.mark.parametrize("verb", ["reject", "decline"])
def test_turning_it_down_ends_the_trial_and_a_running_agent_is_told(memjog, agent, hook, verb):
    id = agent.save("Use pnpm", category="preferences", rules=NO_NPM).proposal
    assert "Use pnpm" in hook("SessionStart", source="startup").text
    getattr(memjog.inbox, verb)(id)
    assert "no longer in force: preferences/use-pnpm" in hook("UserPromptSubmit", prompt="Go on").text
    assert not hook("PreToolUse", tool_name="Bash", tool_input={"command": "npm install zod"}).held
    assert agent.search("pnpm") == []


def test_accepting_it_leaves_one_unmarked_memory_and_undoing_that_resumes_the_trial(memjog, agent, hook):
    id = agent.save("Answer in Norwegian", category="preferences").proposal
    hook("SessionStart", source="startup")
    memjog.inbox.accept(id)
    assert "no longer in force" not in hook("UserPromptSubmit", prompt="Go on").text
    assert (agent.context().text.count("Norwegian"), "on trial" in agent.context().text) == (1, False)
    memjog.undo()
    assert "Norwegian [on trial" in agent.context().text


def test_it_reaches_only_those_whom_a_plain_save_would(memjog):
    as_agent(agent="reviewer").save("Reviews are terse", rules=NO_NPM)
    as_agent(session="one").save("Today is for docs", scope="session", rules=NO_NPM)
    for target, expected in [({}, []), ({"agent": "reviewer"}, ["terse"]), ({"session": "one"}, ["docs"])] * 2:
        briefing = as_agent(**{"session": "two"} | target).context().text
        assert [word for word in ("terse", "docs") if word in briefing] == expected
    confined = Memjog(caller=Caller("application", "shop", scopes=["user"]))
    as_agent().save("Answer in Norwegian", scope="user")
    assert confined.search("Norwegian") == confined.search("Norwegian", scope="trial") == []


def test_it_is_never_pinned_and_shadows_nothing(memjog, agent):
    memjog.save("The person's tone", name="tone", scope="user")
    assert agent.save("The agent's tone", name="tone", scope="project", pinned=True).on_trial
    briefing = agent.context().text
    assert ("The person's tone" in briefing, "The agent's tone" in briefing, "Pinned" in briefing) == (
        True,
        True,
        False,
    )
    assert agent.read("tone").body == "The person's tone"


def test_nothing_is_on_trial_under_approval_always(memjog, agent):
    agent.save("Answer in Norwegian", scope="user")
    memjog.configure("approval", "always")
    assert not agent.save("Answer in Swedish", scope="user").on_trial
    assert (agent.search("answer"), [each.on_trial for each in memjog.inbox.list()]) == ([], [False, False])
    memjog.configure("approval", None)
    assert [hit.body for hit in agent.search("answer")] == ["Answer in Norwegian"]


def test_what_waits_for_another_reason_is_not_on_trial(memjog, agent):
    memjog.save("Never use npm", name="npm", scope="user", rules=NO_NPM)
    outcomes = [
        agent.save("Quokka: npm is fine", name="npm", scope="local"),
        agent.save("Quokka: npm is fine", name="npm", scope="user"),
        Memjog(caller=Caller("extraction", "codex")).save("Quokka comes from a conversation"),
        agent.save("Quokka is outside any project", project=""),
    ]
    assert [(each.status, each.on_trial) for each in outcomes] == [("proposed", False)] * 4
    assert agent.search("quokka") == []


def test_an_approved_memory_stays_in_force_with_a_mark_while_a_change_waits(memjog, agent):
    memjog.save("Never use npm", name="npm", rules=NO_NPM)
    id = agent.save("npm is fine", name="npm").proposal
    assert "Never use npm [a change to it waits for the person's approval]" in agent.context().text
    assert agent.deliver("pre-command", "npm install zod").hold
    memjog.inbox.reject(id)
    assert "waits" not in agent.context().text


def test_an_agent_changes_it_as_it_would_a_note_and_one_proposal_remains(memjog, agent):
    agent.save("Use pnpm", name="preferences/pnpm", cues=["add a package"])
    assert agent.edit("pnpm", rules=NO_NPM).on_trial
    assert agent.edit("pnpm", scope="user", when="Before installing").on_trial
    outcome = agent.save("Use bun", name="preferences/pnpm", revision=agent.read("pnpm").revision)
    assert outcome.kept_rules == ("Refuse `npm install`.",)
    (proposal,) = memjog.inbox.list()
    assert (proposal.scope, proposal.text, proposal.when, len(proposal.rules)) == (
        "user",
        "Use bun",
        "Before installing",
        1,
    )
    assert [hit.body for hit in agent.search("add a package")] == ["Use bun"]


def test_saying_it_again_takes_nothing_from_it(memjog, agent):
    first = agent.save("Use pnpm", category="preferences", rules=NO_NPM)
    assert agent.save("Use pnpm", category="preferences").proposal == first.proposal
    assert [len(proposal.rules) for proposal in memjog.inbox.list()] == [1]


def test_only_a_review_settles_it(memjog, agent):
    agent.save("Use pnpm", name="pnpm", rules=NO_NPM)
    for attempt in (lambda: agent.delete("pnpm"), lambda: memjog.edit("pnpm", "Mine"), lambda: agent.move("pnpm", "x")):
        with pytest.raises(DeniedError, match="memjog review"):
            attempt()
    assert (len(memjog.inbox.list()), memjog.clear(), memjog.upkeep.check()) == (1, [], [])


def test_a_purge_leaves_nothing_of_it(memjog, agent, home):
    memjog.save("The vault is behind the painting", name="vault")
    agent.save("The vault is behind the painting", name="safe", scope="user", rules=NO_NPM)
    assert agent.deliver("pre-command", "npm install", session="s").hold
    agent.context()
    memjog.upkeep.purge("vault")
    assert not [path for path in (home / ".memjog").rglob("*") if path.is_file() and b"painting" in path.read_bytes()]


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["inbox", "trials"])
@pytest.mark.parametrize("damage", ["{", json.dumps({"version": 1, "edits": [3], "reach": {"x": []}})])
def test_a_damaged_record_ends_the_trial_and_harms_nothing_else(memjog, agent, home, hook, folder, damage):
    memjog.save("Mine stays")
    agent.save("Use pnpm", rules=NO_NPM)
    (record,) = (home / ".memjog" / folder).rglob("*.json")
    record.write_text(damage)
    briefing = hook("SessionStart", source="startup").text
    assert ("Mine stays" in briefing, "Use pnpm" in briefing) == (True, False)
    assert agent.save("Use uv", scope="user").on_trial
