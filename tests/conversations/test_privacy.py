import json
import os
import shutil
import stat

import pytest

from memjog import DeniedError, Memjog, NotFoundError
from memjog.conversations.index import index_path
from memjog.store.caller import Caller
from tests.conversations.conftest import ran

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture
def elsewhere(home, git):
    git("init", "-q", home.parent / "other")
    return home.parent / "other"


def test_nothing_is_indexed_until_asked_and_then_only_this_project(memjog, found, talk, stored, elsewhere):
    talk("ours", "The zebra plan.")
    talk("theirs", "The walrus plan.", folder=elsewhere, day=1)
    memjog.save("A note.")
    memjog.context()
    assert not os.path.exists(index_path(memjog.home))
    assert (found("plan"), os.path.exists(index_path(memjog.home)), b"walrus" in stored()) == (["ours"], True, False)
    assert sorted(found("plan", all=True)) == ["ours", "theirs"]


def test_subfolders_and_worktrees_count_even_once_they_are_gone(found, talk, project, git, elsewhere):
    git("remote", "add", "origin", "https://example.com/shop.git")
    git("commit", "--allow-empty", "-m", "Start")
    git("worktree", "add", tree := project.parent / "tree")
    talk("tree", "One.", folder=tree)
    talk("deleted", "Two.", folder=project / "no/more", day=1)
    talk("namesake", "Three.", folder=f"{project}-2", day=2)
    assert found() == ["deleted", "tree"]
    shutil.rmtree(tree)
    assert found() == ["deleted", "tree"]


def test_secrets_are_redacted_before_anything_is_kept(memjog, found, talk, stored):
    memjog.configure("recall_archive", True)
    talk(
        "s1",
        f"Deploy with {TOKEN}",
        f"> Using {TOKEN}",
        ran(f"deploy {TOKEN}", f"{'x ' * 490}{TOKEN} {'y ' * 900}", True),
    )
    assert found("deploy") == ["s1"]
    assert TOKEN[4:14].lower().encode() not in stored()
    kept = [index_path(memjog.home), *(entry.path for entry in os.scandir(f"{memjog.home}/conversations/archive"))]
    assert os.name == "nt" or {stat.S_IMODE(os.stat(path).st_mode) for path in kept} == {0o600}


def test_an_agent_sees_only_its_own_project_and_an_application_nothing(memjog, talk, elsewhere):
    talk("theirs", "The walrus plan.", folder=elsewhere)
    [theirs] = memjog.conversations.search("walrus", all=True)
    assert memjog.conversations.read(theirs.ref).conversation.session == "theirs"
    agent = memjog.for_model().conversations
    assert agent.search("walrus").results == []
    for attempt in (lambda: agent.read(theirs.ref), lambda: agent.handoff("theirs")):
        with pytest.raises(NotFoundError):
            attempt()
    application = Memjog(caller=Caller("application", "bot")).conversations
    for attempt in (lambda: agent.search(all=True), lambda: agent.forget("theirs"), application.search):
        with pytest.raises(DeniedError):
            attempt()


@pytest.mark.parametrize("turned_on", ["before", "after"])
def test_the_archive_outlives_the_transcript_and_the_index(memjog, found, talk, turned_on):
    path = talk("s1", "The zebra plan.", "> Stripes.")
    memjog.configure("recall_archive", turned_on == "before")
    [live] = memjog.conversations.search("zebra")
    memjog.configure("recall_archive", True)
    path.unlink()
    assert found("zebra") == ["s1"]
    shutil.rmtree(f"{memjog.home}/cache")
    [kept] = memjog.conversations.search("zebra")
    assert (kept.ref, kept.at, kept.resume) == (live.ref, live.at, "")
    assert "Stripes." in memjog.conversations.handoff().text
    memjog.configure("recall_archive", False)
    assert found() == []


def test_a_newer_or_damaged_archive_is_reported_and_left_alone(memjog, talk, home):
    memjog.configure("recall_archive", True)
    path = talk("s1", "The zebra plan.")
    memjog.conversations.search()
    path.unlink()
    [file] = (home / ".memjog/conversations/archive").iterdir()
    for content, complaint in [(json.dumps(json.loads(file.read_text()) | {"version": 99}), "newer"), ("{", "damaged")]:
        file.write_text(content)
        assert complaint in memjog.conversations.search().notes[0]
        assert file.read_text() == content


def test_a_forgotten_conversation_and_its_copies_do_not_return(memjog, found, talk, stored):
    memjog.configure("recall_archive", True)
    talk("original", "The zebra plan.", "> Yes.")
    talk("copy", "The zebra plan.", "> Yes.", "More zebra.")
    talk("other", "Another.", day=1)
    assert memjog.conversations.forget("orig") == ["copy", "original"]
    assert b"zebra" not in stored()
    shutil.rmtree(f"{memjog.home}/cache")
    assert (found(), b"zebra" in stored()) == (["other"], False)


@pytest.mark.parametrize("key", ["recall_exclude", "recall"])
def test_excluding_a_project_or_turning_recall_off_empties_the_index_at_once(memjog, found, talk, stored, project, key):
    talk("s1", "The zebra plan.", folder=project / "src")
    assert found() == ["s1"]
    memjog.configure(key, str(project) if key == "recall_exclude" else "false")
    assert b"zebra" not in stored()
    if key == "recall":
        with pytest.raises(DeniedError, match="turned off"):
            found()
    else:
        assert (found(all=True), list(memjog.conversations.streams()), b"zebra" in stored()) == ([], [], False)
    memjog.configure(key, None)
    assert found() == ["s1"]


def test_streams_give_each_conversation_once_with_its_calls(memjog, talk):
    talk("original", "Go.", "> Looking.")
    talk("copy", "Go.", "> Looking.", ran("make", "oops", True), "> It fails.")
    [(session, items)] = [(each.session, list(items)) for each, items in memjog.conversations.streams()]
    assert (session, items[2].failed, items[1].final, items[3].final) == ("copy", True, False, True)


def test_purging_a_memory_takes_its_words_out_of_the_index_and_the_archive_for_good(memjog, found, talk, stored):
    memjog.configure("recall_archive", True)
    archived = talk("archived", "Remember: the vault is behind the ZEBRA painting!", "> Noted.")
    talk("live", "Go.", "> So the vault is behind the zebra painting, and the lamp is left of it.", day=1)
    assert len(found("zebra")) == 2
    archived.unlink()
    memjog.upkeep.purge(memjog.save("The vault is behind the zebra painting. Tell nobody.", name="vault").name)
    assert b"zebra" not in stored()
    assert (found("zebra"), found("lamp"), len(found()), b"zebra" in stored()) == ([], ["live"], 2, False)


def test_naming_a_conversation_reads_no_project_but_its_own(memjog, talk, stored, elsewhere, home):
    talk("theirs", "The walrus plan.", folder=elsewhere)
    talk("diary", "The zebra secret.", folder=home / "diary", day=1)
    for attempt in (memjog.conversations.handoff, memjog.conversations.read, memjog.conversations.forget):
        with pytest.raises(NotFoundError):
            attempt("mistyped")
    assert b"walrus" not in stored()
    assert "The walrus plan." in memjog.conversations.handoff("thei").text
    assert b"zebra" not in stored()
