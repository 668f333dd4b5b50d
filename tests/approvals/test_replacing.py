import pytest

from memjog import ConflictError, DeniedError, InvalidError, Memjog, NotFoundError
from memjog.store.caller import Caller

NO_NPM = [{"on": "pre-command", "match": "npm install*"}]


def in_force(memjog):
    return [memory.body for memory in memjog.list() if not memory.superseded_by]


def test_it_is_one_step_in_the_old_ones_scope_and_category(memjog, run):
    memjog.save("PRs are squash-merged", category="decisions", scope="user")
    said = run("add", "--replaces", "prs-are-squash-merged", "Never squash").stdout
    assert "Saved decisions/never-squash in user. It replaces decisions/prs-are-squash-merged" in said
    assert memjog.read("prs-are-squash-merged").superseded_by == "decisions/never-squash"
    assert "squash-merged" not in memjog.context().text
    memjog.undo()
    assert [(memory.body, memory.superseded_by) for memory in memjog.list()] == [("PRs are squash-merged", "")]


def test_an_agent_replaces_its_own_note_at_once(agent):
    agent.save("The port is 80", name="port")
    assert agent.save("The port is 81", replaces="port").status == "created"
    assert in_force(agent) == ["The port is 81"]


def test_it_waits_if_either_half_would_with_the_new_on_trial_and_the_old_marked(memjog, agent):
    memjog.save("Never use npm", name="npm", rules=NO_NPM)
    outcome = agent.save("npm is fine", name="fine", replaces="npm")
    assert (outcome.status, outcome.on_trial, in_force(memjog)) == ("proposed", True, ["Never use npm"])
    briefing = agent.context().text
    assert "Never use npm [being replaced by fine, which waits" in briefing
    assert "npm is fine [on trial" in briefing
    assert agent.deliver("pre-command", "npm install zod").hold
    (proposal,) = memjog.inbox.list()
    assert (proposal.name, proposal.supersedes, proposal.routine) == ("fine", "npm", True)
    assert "It replaces npm" in memjog.inbox.accept(proposal.id).message
    assert (in_force(memjog), agent.deliver("pre-command", "npm install zod").hold) == (["npm is fine"], False)


def test_the_old_one_points_to_the_name_under_which_the_new_is_accepted(memjog, agent):
    memjog.save("Never use npm", name="npm")
    id = agent.save("npm is fine", replaces="npm").proposal
    with pytest.raises(ConflictError):
        memjog.inbox.accept(id, name="npm", force=True)
    memjog.inbox.accept(id, name="packages")
    assert memjog.read("npm").superseded_by == "packages"


def test_a_decision_that_is_reversed_twice_is_back_in_force(memjog, agent):
    first = memjog.save("Squash every PR").name
    second = memjog.save("Never squash", replaces=first).name
    outcome = agent.save("Squash every PR", replaces=second)
    assert (outcome.name, outcome.on_trial) == (first, True)
    memjog.inbox.accept(outcome.proposal)
    assert in_force(memjog) == ["Squash every PR"]


def test_replacing_what_is_on_trial_withdraws_it_and_takes_over_what_it_replaced(memjog, agent):
    memjog.save("Use npm", name="npm", scope="user")
    agent.save("Use pnpm", name="pnpm", replaces="npm")
    assert "is withdrawn" in agent.save("Use bun", name="bun", replaces="pnpm").message
    assert [(each.name, each.scope, each.supersedes) for each in memjog.inbox.list()] == [("bun", "user", "npm")]
    assert agent.save("Use npm", replaces="bun").status == "unchanged"
    assert (memjog.inbox.list(), in_force(memjog)) == ([], ["Use npm"])


@pytest.mark.parametrize("first_scope", ["local", "user"])
@pytest.mark.parametrize("by_name", [True, False])
def test_an_agent_that_learns_of_the_old_one_from_the_reply_ends_with_one_memory(memjog, agent, first_scope, by_name):
    memjog.save("PRs are squash-merged", name="squash")
    first = agent.save("Never squash PRs", scope=first_scope)
    assert [other.name for other in first.nearest] == ["squash"]
    agent.edit(first.name, replaces="squash") if by_name else agent.save("Never squash PRs", replaces="squash")
    assert f"[being replaced by {first.name}," in agent.context().text
    (proposal,) = memjog.inbox.list()
    memjog.inbox.accept(proposal.id)
    assert in_force(memjog) == ["Never squash PRs"]


def test_what_cannot_be_replaced_is_refused_and_nothing_is_saved(memjog, project, write):
    write(project / ".serena" / "memories" / "login.md", "Login is by token\n")
    memjog.sources.link("serena")
    memjog.save("First", name="first")
    memjog.save("Second", name="second", replaces="first")
    for error, text, fields in [
        (NotFoundError, "Third", {"replaces": "nothing"}),
        (InvalidError, "Second", {"replaces": "second"}),
        (InvalidError, "Third", {"replaces": "second", "name": "second"}),
        (ConflictError, "Third", {"replaces": "first"}),
        (DeniedError, "Third", {"replaces": "login"}),
    ]:
        with pytest.raises(error):
            memjog.save(text, **fields)
    assert len(memjog.history()) == 2


def test_the_reply_names_the_three_nearest_that_the_caller_may_read(memjog, agent, project, write, run):
    write(project / ".memjog/memory/theirs.md", "Squash merge pull requests, says a stranger")
    memjog.save("Squash merge pull requests, once", name="gone", superseded_by="squash")
    Memjog(caller=Caller("agent", "pi"), agent="reviewer").save("Squash merge pull requests, privately")
    texts = {
        "squash": "Pull requests get a squash merge",
        "pulls": "Pull requests need a ticket",
        "merge": "Merge daily",
    }
    for name, text in (texts | {"tea": "Tea is good"}).items():
        memjog.save(text, name=name)
    outcome = agent.save("Never squash when you merge pull requests", name="new")
    assert [(other.name, other.preview) for other in outcome.nearest] == list(texts.items())
    assert agent.save("Never squash pull requests", name="new").nearest == ()
    said = run("add", "Tea is bad", env={"CLAUDECODE": "1"}).stdout
    assert said.splitlines()[-1] == "- tea (local): Tea is good"


def test_a_change_of_text_says_which_rules_the_memory_still_carries(memjog, agent):
    memjog.save("Never use npm", name="npm", rules=NO_NPM)
    outcome = agent.save("npm is fine from now on", name="npm")
    assert "It still carries 1 rule: Refuse `npm install`." in outcome.message
    assert "It still carries 1 rule: Refuse `npm install`." in memjog.inbox.accept(outcome.proposal).message
    assert memjog.edit("npm", when="Always").kept_rules == memjog.edit("npm", "Use any", rules=[]).kept_rules == ()
    memjog.save("Never push", name="push", surfaces=[{"on": "pre-command", "match": "git push*", "block": True}])
    assert memjog.edit("push", "Push freely").kept_rules == ("Refuse `git push`.",)


def test_a_proposal_can_come_to_replace_two(memjog, agent):
    memjog.save("Use npm", name="npm")
    memjog.save("Use yarn", name="yarn")
    agent.save("Use pnpm", name="pnpm", replaces="npm")
    id = agent.edit("pnpm", replaces="yarn").proposal
    assert [(each.id, each.others) for each in memjog.inbox.list()] == [(id, ("npm", "yarn"))]
    memjog.inbox.accept(id, name="packages")
    assert [memory.superseded_by for memory in memjog.list()] == ["packages", "", "packages"]


@pytest.mark.slow
@pytest.mark.parametrize("meanwhile", ["forgotten", "retired in favour of the other"])
def test_a_memory_is_not_retired_in_favour_of_one_that_has_gone(memjog, agent, run, meanwhile):
    memjog.save("Use pnpm", name="one")
    memjog.save("Install with pnpm", name="two")
    outcome = agent.edit("one", replaces="two")
    id = outcome.proposal
    assert "Nothing has changed yet: two in local waits" in outcome.message
    assert "retire two in favour of one, in local" in run("review").stdout
    memjog.delete("one") if meanwhile == "forgotten" else memjog.edit("two", replaces="one")
    assert (memjog.inbox.read(id).conflict, memjog.inbox.accept_all([id])) == (True, [])
    assert in_force(memjog) == ["Install with pnpm"]


@pytest.mark.parametrize("change", [{"replaces": "npm"}, {"name": "npm", "rules": []}])
def test_undoing_the_save_that_withdrew_a_proposal_puts_that_back_on_trial(memjog, agent, change):
    agent.save("Never use npm", name="npm", rules=NO_NPM)
    assert (agent.save("npm is fine", **change).proposal, memjog.inbox.list()) == ("", [])
    memjog.undo()
    assert [(proposal.text, proposal.on_trial) for proposal in memjog.inbox.list()] == [("Never use npm", True)]
    memjog.undo(memjog.history()[0].id)
    assert (in_force(memjog), memjog.inbox.list()) == (["npm is fine"], [])


def test_a_person_is_shown_the_nearest_too_but_not_told_to_call_a_tool(memjog, run):
    memjog.save("PRs are squash-merged", name="squash")
    said = run("add", "Never squash").stdout
    assert "- squash (local): PRs are squash-merged" in said
    assert ("--replaces" in said, "save_memory" in said) == (True, False)
