"""A step lands whole or not at all, and what other programs write meanwhile stays."""

import os

import pytest

from memjog import ConflictError, Memjog, MemjogError
from memjog.approvals.policy import writing
from memjog.store import files
from memjog.store.caller import Caller
from memjog.store.home import HomeStorage
from memjog.store.workspace import Workspace


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def before_call(monkeypatch, owner, name, number, act):
    """Do something just ahead of the nth call of a function."""
    function, calls = getattr(owner, name), iter(range(1 << 30))

    def interposed(*arguments, **options):
        if next(calls) == number:
            act()
        return function(*arguments, **options)

    monkeypatch.setattr(owner, name, interposed)


@pytest.mark.slow
@pytest.mark.parametrize("failure", [KeyboardInterrupt, OSError])
@pytest.mark.parametrize("point", [0, 3, 6])
def test_an_interrupted_undo_is_rolled_back_and_can_be_tried_again(memjog, user, monkeypatch, failure, point):
    memjog.save("Unrelated", name="keep")
    for number in range(6):
        memjog.save(f"Text {number}", name=f"n{number}", scope="user")
    full = contents(user)
    memjog.clear(scope="user")
    cleared = contents(user)

    def fail():
        raise failure

    with monkeypatch.context() as patch, pytest.raises(failure):
        before_call(patch, os, "replace", point, fail)
        memjog.undo()
    assert contents(user) == cleared
    assert memjog.undo().action == "clear"
    assert contents(user) == full
    assert memjog.read("keep")


@pytest.mark.parametrize("change", ["create", "replace", "remove"])
@pytest.mark.parametrize("moment", ["sync_files", "sync_folder"])
def test_a_line_added_to_the_listing_during_a_save_stays(memjog, user, monkeypatch, change, moment):
    memjog.save("One", name="a", scope="user")

    def append():
        with (user / "MEMORY.md").open("a") as file:
            file.write("Staging uses port 8081\n")

    before_call(monkeypatch, files, moment, 0, append)
    name = "b" if change == "create" else "a"
    memjog.delete("a") if change == "remove" else memjog.save("Two", name=name, scope="user")
    entries = {"create": {"- [One](a.md) — One", "- [Two](b.md) — Two"}, "replace": {"- [Two](a.md) — Two"}}
    lines = (user / "MEMORY.md").read_text("utf-8").splitlines()
    assert sorted(lines) == sorted({"Staging uses port 8081", *entries.get(change, ())})


@pytest.mark.skipif(os.name != "posix", reason="Windows replaces no open file")
def test_so_does_one_written_to_the_file_that_has_just_been_replaced(memjog, user, monkeypatch):
    memjog.save("One", name="a", scope="user")
    with (user / "MEMORY.md").open("a", buffering=1) as file:
        before_call(monkeypatch, files, "sync_folder", 1, lambda: file.write("Late\n"))
        memjog.save("Two", name="a", scope="user")
    assert (user / "MEMORY.md").read_text("utf-8") == "- [Two](a.md) — Two\nLate\n"


def test_a_hand_edit_during_a_save_wins_and_leaves_no_step(memjog, user, monkeypatch):
    memjog.save("One", name="a", scope="user")
    before_call(monkeypatch, files, "sync_files", 0, lambda: (user / "a.md").write_text("By hand"))
    with pytest.raises(ConflictError):
        memjog.save("Two", name="a", scope="user")
    assert (memjog.read("a").body, len(memjog.history())) == ("By hand", 1)


def test_a_caller_chooses_how_long_to_wait_for_another_writer(memjog):
    with HomeStorage(memjog.home).write_lock(0), pytest.raises(MemjogError, match="Another memjog"):
        Memjog(caller=Caller(patience=0.01)).save("Text")


@pytest.mark.parametrize("killed", [False, True])
def test_a_step_that_lands_in_parts_is_rolled_back_whole(memjog, user, monkeypatch, killed):
    monkeypatch.setattr("memjog.store.writer.MOST_HELD", 2)
    memjog.save("Old", name="n0", scope="user")
    before = contents(user)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt), writing(Workspace(memjog.home)) as batch:
        for number in range(5):
            batch.put(batch.scope("user"), f"n{number}", b"New")
            batch.make_room("import")
        assert len(contents(user)) == 5
        if killed:
            patch.setattr(HomeStorage, "_settle", lambda storage, history: None)
        raise KeyboardInterrupt
    assert (contents(user) != before) == killed
    assert ([memory.body for memory in memjog.list()], len(memjog.history())) == (["Old"], 1)
    assert contents(user) == before
