import sqlite3
from contextlib import closing

import pytest

from memjog import AmbiguousError, DeniedError, Memjog, NotFoundError
from memjog.store.workspace import Caller
from memjog.upkeep.purging import Purged

FIRST = "Zanzibarq holds the quokkafund ledger in `vaultkeeper_x`"
SECOND = "Xylophonq moved the quokkafund\n\nto a wombatsafe " + "and more " * 2_000
WORDS = (b"zanzibarq", b"quokkafund", b"vaultkeep", b"xylophonq", b"wombatsaf")


def holders(home):
    paths = (path for path in home.rglob("*") if path.is_file())
    return sorted(p.name for p in paths if any(word in p.read_bytes().lower() + bytes(p).lower() for word in WORDS))


@pytest.fixture
def agent(project):
    return Memjog(caller=Caller("agent", "claude"))


@pytest.mark.slow
@pytest.mark.parametrize("forgotten", [False, True])
def test_no_file_keeps_a_trace(memjog, agent, home, user, write, run, hook, forgotten):
    memjog.save("An innocent bystander", name="bystander", scope="user")
    name = memjog.save(FIRST, scope="user").name
    hook("SessionStart", source="startup")
    hook("UserPromptSubmit", prompt="Where is the quokkafund ledger of Zanzibarq?", session="s2")
    write(user / "by-hand.md", "Unlisted")
    memjog.upkeep.fix()
    assert agent.edit(name, FIRST + " too").status == "proposed"
    assert agent.save(FIRST, name="copy", scope="project").status == "proposed"
    agent.save("An innocent proposal", scope="user")
    memjog.move(name, "secret", to_scope="local")
    memjog.save(SECOND, name="secret")
    memjog.undo()
    memjog.save(SECOND, name="secret")
    hook("SessionStart", source="compact")
    write(home / ".memjog/unsaved-edit.md", f"---\nbroken\n{FIRST}")
    with closing(sqlite3.connect(home / ".memjog/cache/index.db")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM records").fetchone()
        memjog.save("Written while it is open", name="later")
        if forgotten:
            memjog.delete("secret")
        assert {"history.db", "s1.db", "unsaved-edit.md"} <= set(holders(home))
        purged = run("forget", "secret", "--purge", "--yes", "--json").json
        assert holders(home) == []
    assert (purged["status"], purged["remains"]) == ("purged", [])
    assert Purged.from_json(purged).to_json() == purged
    assert {memory.name for memory in memjog.list()} == {"bystander", "by-hand", "later"}
    assert memjog.history("secret") == []
    assert len(memjog.history("bystander")) == len(list((home / ".memjog/inbox").rglob("*.json"))) == 1
    assert "bystander" in hook("SessionStart", source="startup").text
    assert memjog.upkeep.check() == []
    assert holders(home) == []


def test_a_forgotten_memory_is_purged_by_an_earlier_name(memjog, home):
    memjog.save(FIRST, name="a/first")
    memjog.move("first", "second")
    with pytest.raises(NotFoundError, match="moved to second"):
        memjog.upkeep.purge("first")
    memjog.delete("second")
    assert memjog.upkeep.purge("first").name == "second"
    assert holders(home) == []


def test_another_memory_under_its_old_name_is_spared(memjog, home):
    memjog.save(FIRST, name="a")
    memjog.move("a", "b")
    memjog.save("A stranger", name="a")
    memjog.upkeep.purge("b")
    assert (holders(home), memjog.read("a").body, len(memjog.history("a"))) == ([], "A stranger", 1)
    assert memjog.upkeep.check() == []


def test_a_file_that_was_renamed_by_hand_loses_its_old_history_too(memjog, user, home):
    memjog.save(FIRST, name="a", scope="user")
    (user / "a.md").rename(user / "b.md")
    memjog.upkeep.purge("b")
    assert holders(home) == []


def test_a_memory_that_was_only_proposed(memjog, agent, home):
    agent.save(FIRST, name="asked", scope="user")
    memjog.upkeep.purge("asked")
    assert holders(home) == []


def test_a_copy_in_another_memory_is_named_and_kept(memjog):
    memjog.save(FIRST, name="a")
    copy = memjog.save(f"Also: {FIRST}", name="copy")
    assert copy.path in memjog.upkeep.purge("a").message
    assert FIRST in memjog.read("copy").body


def test_the_project_s_git_history_is_named_if_it_holds_it(memjog, commit, project):
    memjog.save(FIRST, name="committed", scope="project")
    commit()
    memjog.move("committed", to_scope="local")
    commit()
    memjog.save("Never committed", name="fresh", scope="project")
    assert f"git history of {project}" in memjog.upkeep.purge("committed").message
    assert memjog.upkeep.purge("fresh").remains == ()


@pytest.mark.slow
def test_only_the_person_purges_and_only_when_sure(memjog, agent, run):
    memjog.save(FIRST, name="a")
    with pytest.raises(DeniedError):
        agent.upkeep.purge("a")
    assert "Only the person" in run("forget", "a", "--purge", "-y", status=1, env={"CLAUDECODE": "1"}).stderr
    assert "no undoing" in run("forget", "a", "--purge", input="n\n", status=1).stderr
    with pytest.raises(NotFoundError):
        memjog.upkeep.purge("nobody")
    with pytest.raises(DeniedError):
        memjog.upkeep.purge("memjog-guide")
    assert memjog.read("a").body == FIRST


def test_a_name_that_was_in_two_scopes_needs_its_scope(memjog):
    for scope in ("user", "local"):
        memjog.save(f"Text of {scope}", name="a", scope=scope)
        memjog.delete("a")
    with pytest.raises(AmbiguousError):
        memjog.upkeep.purge("a")
    memjog.upkeep.purge("a", scope="user")
    assert {change.scope for step in memjog.history("a") for change in step.changes} == {"local"}


def test_many_purges_travel_by_sync_without_a_question(memjog, home, git):
    git("init", "--bare", remote := home.parent / "remote.git")
    names = [memjog.save(f"Account {number} is overdrawn", scope="user").name for number in range(5)]
    memjog.sync.run(str(remote))
    for name in names:
        memjog.upkeep.purge(name)
    assert (list(memjog.sync.run().unconfirmed), memjog.list()) == ([], [])


def test_sync_s_history_is_named_and_the_next_sync_does_not_bring_it_back(memjog, home, git, run):
    git("init", "--bare", remote := home.parent / "remote.git")
    name = memjog.save(FIRST, scope="user").name
    run("sync", remote)
    assert "`memjog sync` keeps" in memjog.upkeep.purge(name).message
    run("sync")
    assert (memjog.list(), holders(home)) == ([], [])


def test_versions_from_before_a_move_by_hand_go_too(memjog, home, user):
    memjog.save(FIRST, name="old", scope="user")
    memjog.edit("old", "It is a harmless text now.")
    (user / "old.md").rename(user / "new.md")
    memjog.upkeep.purge("new")
    assert holders(home) == []


def test_another_rules_receipt_does_not_keep_the_start_of_it(memjog, home, hook):
    memjog.save("Do not echo.", name="quiet", rules=[{"on": "pre-command", "match": "echo*"}])
    memjog.save(SECOND, name="secret")
    hook("PreToolUse", tool_name="Bash", tool_input={"command": f"echo '{SECOND[:900]}'"})
    assert "s1.db" in holders(home)
    memjog.upkeep.purge("secret")
    assert holders(home) == []
