from pathlib import Path

import pytest

from memjog import Memjog, NotFoundError
from memjog.store.workspace import Caller


def test_a_move_keeps_every_kind_of_pointer_in_one_step(memjog, home):
    memjog.save("Other", name="facts/other")
    memjog.save("See [o](other.md)", name="facts/db", title="The database")
    memjog.save(
        "[[facts/db]] [[DB|it]] [[The database]] `[[db]]` [x](facts/db.md#top)\n\n[y]: facts/db.md", name="links"
    )
    memjog.save("Old", name="old", scope="user", superseded_by="facts/db")
    memjog.save("Next", name="next", surfaces=[{"on": "memory-read", "match": ["facts/db", "links"]}])
    memjog.save("Wide", name="wide", surfaces=[{"on": "memory-read", "match": "facts/*"}])
    before = {path: path.read_bytes() for path in home.rglob("*.md")}
    assert "in 4 memories" in memjog.move("facts/db", "data/my store").message
    assert memjog.read("links").body == (
        "[[data/my store]] [[data/my store|it]] [[The database]] `[[db]]` [x](data/my%20store.md#top)"
        "\n\n[y]: data/my%20store.md"
    )
    assert memjog.read("my store").body == "See [o](../facts/other.md)"
    assert memjog.read("old").superseded_by == "data/my store"
    assert memjog.read("next").surfaces[0].match == ("data/my store", "links")
    assert memjog.read("wide").surfaces[0].match == ("facts/*", "data/my store")
    assert memjog.upkeep.check() == []
    memjog.undo()
    assert {path: path.read_bytes() for path in home.rglob("*.md")} == before


def test_a_link_that_means_another_memory_is_left(memjog):
    memjog.save("Mine", name="db", scope="user")
    memjog.save("Local", name="db")
    memjog.save("See [[db]]", name="links")
    memjog.move("db", "store", scope="user")
    assert memjog.read("links").body == "See [[db]]"


def test_a_link_by_last_segment_still_leads_there(memjog):
    memjog.save("One", name="a/db")
    memjog.save("See [[db]]", name="links")
    memjog.move("a/db", "b/")
    assert memjog.read(memjog.read("links").body.removeprefix("See ")).name == "b/db"


def test_the_links_in_another_agent_s_scope_follow_too(memjog):
    memjog.save("Shared", name="db")
    memjog.save("See [[db]]", name="links", agent="reviewer")
    memjog.move("db", "store")
    assert memjog.read("links", agent="reviewer").body == "See [[store]]"


def test_links_that_the_caller_may_not_change_are_named(memjog):
    memjog.save("Mine", name="db", agent="reviewer")
    memjog.save("See [[db]]", name="links")
    assert "in links must be updated by hand" in memjog.move("db", "store", agent="reviewer").message


@pytest.mark.slow
def test_history_follows_a_move_and_restores_any_version(memjog, run):
    first = memjog.save("Version one", name="a")
    memjog.save("Version two", name="a")
    memjog.move("a", "b", to_scope="user")
    memjog.save("A stranger", name="a")
    steps = memjog.history("b")
    assert [step.action for step in steps] == ["move", "save", "save"]
    printed = run("history", "b").stdout
    assert all(part in printed for part in ("person", "a in local to b in user", "-Version one", "+Version two"))
    assert "Restored b in user" in run("history", "b", "--restore", steps[-1].id).stdout
    assert (memjog.read("b").revision, memjog.read("a").body) == (first.revision, "A stranger")
    memjog.delete("b")
    assert memjog.upkeep.restore("b", steps[1].changes[0].after[:8]).status == "created"
    assert memjog.read("b").body == "Version two"
    with pytest.raises(NotFoundError, match="no version 99"):
        memjog.upkeep.restore("b", 99)


def test_a_confined_caller_undoes_and_restores_only_in_its_scopes(memjog):
    memjog.save("Theirs", name="theirs")
    mine = memjog.save("Mine", name="mine", scope="user")
    confined = Memjog(caller=Caller("application", scopes=["local"]))
    with pytest.raises(NotFoundError):
        confined.undo(2)
    with pytest.raises(NotFoundError):
        confined.upkeep.restore("mine", 2)
    assert confined.undo().id == 1
    assert Path(mine.path).exists()


def test_a_full_name_stays_full_so_that_it_cannot_become_ambiguous(memjog):
    memjog.save("One", name="db")
    memjog.save("Two", name="a/db")
    memjog.save("See [[db]]", name="links")
    memjog.move("db", "b/")
    assert memjog.read("links").body == "See [[b/db]]"


def test_no_path_into_the_home_folder_is_written_to_the_repository(memjog):
    memjog.save("See [the store](db.md#top)", name="links", scope="project")
    memjog.save("Back to [links](links.md)", name="db", scope="project")
    memjog.move("db", to_scope="local")
    assert memjog.read("links").body == "See [[db#top|the store]]"
    assert memjog.read("db").body == "Back to [[links|links]]"
    assert memjog.upkeep.check() == []
