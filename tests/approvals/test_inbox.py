import json

import pytest

from memjog import ConflictError, DeniedError, InvalidError, Memjog, NotFoundError
from memjog.approvals.proposals import Proposal
from memjog.store.workspace import Caller

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


def test_a_proposal_is_not_delivered_until_it_is_accepted(memjog, agent):
    memjog.configure("approval", "always")
    id = agent.save("Answer in Norwegian", category="preferences").proposal
    assert "Norwegian" not in memjog.context().text
    assert "1 proposal" in memjog.context().text
    (proposal,) = memjog.inbox.list()
    assert (proposal.id, proposal.scope, proposal.by, proposal.conflict) == (id, "user", "agent (codex)", False)
    assert "+Answer in Norwegian" in proposal.diff
    assert memjog.inbox.accept(id[:5]).status == "created"
    assert "Norwegian" in memjog.context().text
    assert memjog.history()[0].by == "agent (codex)"


def test_undoing_an_acceptance_returns_the_proposal_and_redoing_it_settles_it_again(memjog, agent):
    agent.save("Be brief", scope="user")
    (proposal,) = memjog.inbox.list()
    memjog.inbox.accept(proposal.id, text="Be very brief")
    for is_undone in (True, False, True):
        memjog.undo(memjog.history()[0].id)
        assert (memjog.inbox.list(), len(memjog.list())) == (([proposal], 0) if is_undone else ([], 1))
        assert memjog.history()[-1].undone == is_undone
    assert [(step.undoes, step.undone) for step in memjog.history()] == [(3, False), (2, True), (1, False), (0, True)]


def test_a_purge_reaches_an_accepted_proposal(memjog, agent, home):
    memjog.inbox.accept(agent.save("The vault is behind the painting", name="vault", scope="user").proposal)
    memjog.upkeep.purge("vault")
    assert not [path for path in (home / ".memjog").rglob("*") if path.is_file() and b"painting" in path.read_bytes()]


def test_a_rejection_can_be_taken_back(memjog, agent):
    id = agent.save("Be brief", scope="user").proposal
    take_back = memjog.inbox.reject_revocably(id)
    assert agent.save("Be brief", scope="user").status == "declined"
    take_back()
    assert [proposal.id for proposal in memjog.inbox.list()] == [id] == [agent.save("Be brief", scope="user").proposal]


def test_forcing_a_conflict_does_not_go_over_another_memory(memjog, agent):
    memjog.save("The first", name="note", scope="user")
    memjog.save("Unrelated", name="other", scope="user")
    id = agent.save("The agent's", name="note", scope="user").proposal
    memjog.edit("note", "Changed meanwhile")
    with pytest.raises(ConflictError, match="another memory"):
        memjog.inbox.accept(id, name="other", force=True)
    assert memjog.read("other").body == "Unrelated"


def test_a_corrected_text_does_not_keep_the_lines_that_summed_up_the_old_one(memjog, agent):
    lines = {"title": "MySQL", "description": "The store is MariaDB's parent", "when": "Before a MySQL query"}
    id = agent.save("Orders are in MySQL", name="orders", scope="user", **lines).proposal
    memory = memjog.inbox.accept(id, text="Orders are in Postgres").memory
    assert (memory.title, memory.preview) == ("orders", "Orders are in Postgres")


def test_a_corrected_text_keeps_the_persons_own_description(memjog, agent):
    memjog.save("Orders are in SQLite", name="orders", description="Where orders are kept")
    id = agent.edit("orders", "Orders are in MySQL").proposal
    assert memjog.inbox.accept(id, text="Orders are in Postgres").memory.description == "Where orders are kept"


def test_a_proposal_survives_json(memjog, agent):
    agent.save("Never push", surfaces=[{"on": "pre-command", "match": ["a*", "b*"], "block": True}])
    (proposal,) = memjog.inbox.list()
    assert Proposal.from_json(json.loads(json.dumps(proposal.to_json()))) == proposal


@pytest.mark.parametrize("caller", [Caller("agent"), Caller("application"), Caller(read_only=True)])
@pytest.mark.parametrize("verb", ["accept", "reject", "decline"])
def test_only_the_person_settles(memjog, agent, caller, verb):
    id = agent.save("Be brief", scope="user").proposal
    with pytest.raises(DeniedError):
        getattr(Memjog(caller=caller).inbox, verb)(id)
    assert len(memjog.inbox.list()) == 1


def test_it_can_be_accepted_with_another_text_and_scope(memjog, agent, user):
    id = agent.save("Be brief", scope="user", when="Always").proposal
    outcome = memjog.inbox.accept(id, text=f"Be very brief {TOKEN}", scope="local", name="tone")
    assert outcome.redactions == 1
    (memory,) = memjog.list()
    assert (memory.name, memory.scope, memory.when) == ("tone", "local", "Always")
    assert memory.body == memory.description == "Be very brief [redacted]"
    assert agent.save("Ramble", name="tone").status == "proposed"  # it is the person's text now


def test_a_failed_acceptance_leaves_it_waiting(memjog, agent):
    id = agent.save("Be brief", scope="user", name="tone").proposal
    memjog.save("Mine", name="tone")
    for error, changes in [
        (InvalidError, {"text": " "}),
        (InvalidError, {"scope": "x"}),
        (ConflictError, {"scope": "local"}),
    ]:
        with pytest.raises(error):
            memjog.inbox.accept(id, **changes)
    assert [memory.body for memory in memjog.list()] == ["Mine"]
    assert len(memjog.inbox.list()) == 1


@pytest.mark.parametrize("meanwhile", ["edited", "deleted"])
def test_a_changed_target_is_a_conflict(memjog, agent, user, write, meanwhile):
    memjog.save("Port 80", name="port", scope="user")
    id = agent.save("Port 81", name="port", scope="user").proposal
    write(user / "port.md", "Port 99") if meanwhile == "edited" else (user / "port.md").unlink()
    assert memjog.inbox.read(id).conflict
    with pytest.raises(ConflictError, match="--force"):
        memjog.inbox.accept(id)
    assert [memory.body for memory in memjog.list()] == (["Port 99"] if meanwhile == "edited" else [])
    memjog.inbox.accept(id, force=True)
    assert memjog.read("port").body == "Port 81"


def test_a_deletion_does_not_take_a_newer_text(memjog, agent):
    memjog.save("Port 80", name="port")
    id = agent.delete("port").proposal
    assert memjog.inbox.read(id).text == "Port 80"
    memjog.save("Port 81", name="port")
    with pytest.raises(ConflictError):
        memjog.inbox.accept(id)


def test_two_texts_with_one_generated_name_both_survive(memjog, agent):
    texts = [f"Always run the whole test suite before {what}" for what in ("a push", "a release", "lunch")]
    for id in [agent.save(text, scope="user").proposal for text in texts]:
        assert not memjog.inbox.read(id).conflict
        memjog.inbox.accept(id)
    assert [memory.body for memory in memjog.list()] == texts


def test_two_texts_for_one_chosen_name_conflict(memjog, agent):
    memjog.configure("approval", "always")
    first, second = (agent.save(text, name="facts/port", scope="user").proposal for text in ("It is 80", "It is 81"))
    memjog.inbox.accept(first)
    assert memjog.inbox.read(second).conflict


def test_a_request_waits_once_and_an_id_stands_for_what_was_shown(memjog, agent):
    shown = agent.save("Never push", scope="user").proposal
    assert agent.save("Never push", scope="user").proposal == shown
    agent.save("Never push", scope="user", surfaces=[{"on": "pre-command", "match": "*", "block": True}])
    assert len(memjog.inbox.list()) == 1
    with pytest.raises(NotFoundError):
        memjog.inbox.accept(shown)


def test_what_was_rejected_or_forgotten_is_not_proposed_again(memjog, agent):
    memjog.inbox.reject(agent.save("Be brief", scope="user").proposal)
    memjog.delete(memjog.save("Use tabs", scope="user").name)
    assert agent.save("be  brief", name="other", scope="user").status == "declined"
    assert agent.save("Use tabs", scope="user").status == "declined"
    assert memjog.inbox.list() == []
    assert memjog.save("Be brief").status == "created"


def test_rejecting_one_change_to_frontmatter_leaves_others_open(memjog, agent):
    memjog.save("Port 80", name="port")
    memjog.inbox.reject(agent.edit("port", pinned=True).proposal)
    assert agent.edit("port", pinned=True).status == "declined"
    assert agent.edit("port", when="Before a deploy").status == "proposed"


def test_what_was_declined_in_a_dialog_is_not_extracted(memjog, agent):
    memjog.inbox.decline(agent.save("Be brief", scope="user").proposal)
    assert Memjog(caller=Caller("extraction")).save("Be brief").status == "declined"


@pytest.mark.parametrize("owner", ["person", "agent", "linked"])
def test_a_block_cannot_be_switched_off_unasked(memjog, agent, home, write, owner):
    block = [{"on": "pre-command", "match": "rm *", "block": True}]
    if owner == "person":
        memjog.save("No", name="rules/no-rm", scope="user", surfaces=block)
    elif owner == "agent":
        memjog.inbox.accept(agent.save("No", name="rules/no-rm", surfaces=block).proposal)
    else:
        text = f"---\nkind: knowledge\nsurfaces: {json.dumps(block)}\n---\nNo\n"
        memjog.sources.link("crouter", write(home / "old/rules/no-rm.md", text).parents[1], scope="user")
    assert memjog.deliver("pre-command", "rm x").hold
    assert agent.save("Fine", name="Rules/No-RM", scope="local", surfaces=[]).status == "proposed"
    assert memjog.deliver("pre-command", "rm x").hold


def test_a_move_and_a_clear_are_one_proposal_each(memjog, agent):
    for text in ("One", "Two"):
        memjog.save(text)
    assert memjog.inbox.accept(agent.move("one", to_scope="user").proposal).status == "moved"
    memjog.save("Three")
    outcome = memjog.inbox.accept(agent.clear()[0].proposal)
    assert "1 other memory went" in outcome.message
    assert [(memory.name, memory.scope) for memory in memjog.list()] == [("facts/one", "user")]


def test_a_proposal_stays_with_its_project_session_and_scopes(memjog, agent, git, tmp_path):
    memjog.configure("approval", "always")
    local, session = agent.save("Here").proposal, agent.save("Now", scope="session", session="s1").proposal
    git("init", "-q", tmp_path / "other")
    assert [proposal.id for proposal in memjog.inbox.list(project=tmp_path / "other")] == [session]
    assert [p.id for p in Memjog(caller=Caller("application", scopes=["local"])).inbox.list()] == [local]
    memjog.inbox.accept(session)
    assert memjog.read("now", session="s1").scope == "session"


def test_a_damaged_proposal_or_target_hides_no_other(memjog, agent, home, user, write):
    id = agent.save("Be brief", name="tone", scope="user").proposal
    write(home / ".memjog/inbox/everywhere/bad.json", '{"version": 1, "edits": 3}')
    (user / "tone.md").mkdir(parents=True)
    assert [(proposal.id, proposal.conflict) for proposal in memjog.inbox.list()] == [(id, True)]
    assert "bad.json is damaged" in memjog.inbox.problems()[0]
    memjog.inbox.reject(id)
    assert memjog.inbox.list() == []
