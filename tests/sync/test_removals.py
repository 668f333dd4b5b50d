"""Files that vanish from one machine vanish from the others only if the person meant it."""

import shutil
import time

import pytest

from memjog import DeniedError, Memjog
from memjog.store.caller import Caller


@pytest.fixture(params=["saved", "written by hand"])
def twelve(request, desk, settle, write):
    for number in range(12):
        if request.param == "saved":
            desk.save(f"Fact {number}", name=f"old/n{number}")
        else:
            write(desk.user / f"old/n{number}.md", f"Fact {number}")
    settle()
    return desk.texts()


@pytest.mark.parametrize("then", ["saved", "written by hand"])
def test_a_folder_that_was_lost_and_made_anew_is_filled_again(desk, laptop, settle, twelve, write, then):
    shutil.rmtree(desk.user)
    desk.save("New", name="new") if then == "saved" else write(desk.user / "new.md", "New")
    assert "filled again" in settle()[0].notes[0]
    assert desk.texts() == laptop.texts() == twelve | {"new": "New"}
    (desk.user / "old/n1.md").unlink()
    assert [memory.name for memory in desk.synced().sent] == ["old/n1"]


def test_so_is_a_small_one_in_which_an_old_name_was_saved_again(desk, laptop, settle):
    desk.save("One", name="a")
    desk.save("Two", name="b")
    settle()
    shutil.rmtree(desk.user)
    desk.save("One", name="a")
    settle()
    assert desk.texts() == laptop.texts() == {"a": "One", "b": "Two"}


@pytest.mark.parametrize(("how", "left"), [("a few by hand", 9), ("clear", 0), ("renamed by hand", 12)])
def test_what_the_person_plainly_meant_travels(desk, laptop, settle, twelve, how, left):
    if how == "clear":
        desk.clear(scope="user")
    elif how == "renamed by hand":
        (desk.user / "old").rename(desk.user / "new")
    else:
        for number in range(3):
            (desk.user / f"old/n{number}.md").unlink()
    assert not any(report.unconfirmed for report in settle())
    assert desk.texts() == laptop.texts()
    assert len(laptop.texts()) == left


@pytest.mark.parametrize(("word", "left"), [("send", 5), ("restore", 13)])
def test_a_mass_removal_waits_for_the_persons_word(desk, laptop, settle, twelve, run, word, left):
    for number in range(8):
        (desk.user / f"old/n{number}.md").unlink()
    desk.save("New", name="new")
    assert "--removals restore" in run("sync", env={"MEMJOG_HOME": str(desk.folder)}, status=1).stderr
    assert len(settle()[0].unconfirmed) == 8
    assert laptop.texts() == twelve | {"new": "New"}
    with pytest.raises(DeniedError):
        Memjog(desk.folder, caller=Caller("agent")).sync.run(removals="send")
    desk.sync.run(removals=word)
    assert not any(report.unconfirmed for report in settle())
    assert desk.texts() == laptop.texts()
    assert len(laptop.texts()) == left


def test_an_older_copy_of_the_folder_takes_nothing_away(desk, laptop, settle, tmp_path):
    desk.save("One", name="a")
    settle()
    shutil.copytree(desk.user, tmp_path / "backup")
    desk.save("Two", name="b")
    desk.save("Three", name="c")
    settle()
    shutil.rmtree(desk.user)
    time.sleep(0.05)  # the file system's clock is coarse
    shutil.copytree(tmp_path / "backup", desk.user)
    settle()
    assert desk.texts() == laptop.texts() == {"a": "One", "b": "Two", "c": "Three"}


def test_a_folder_of_one_memory_that_was_made_anew_by_hand_is_filled_again(desk, laptop, settle):
    desk.save("One", name="a")
    settle()
    shutil.rmtree(desk.user)
    desk.user.mkdir()
    desk.save("Two", name="b")
    settle()
    assert desk.texts() == laptop.texts() == {"a": "One", "b": "Two"}


@pytest.mark.parametrize(("word", "whole"), [("send", False), ("restore", True)])
def test_many_files_that_were_emptied_wait_too(desk, laptop, settle, twelve, word, whole):
    for path in desk.user.glob("old/n*.md"):
        path.write_bytes(b"")
    assert len(settle()[0].unconfirmed) == 12
    assert laptop.texts() == twelve
    desk.sync.run(removals=word)
    assert not any(report.unconfirmed for report in settle())
    assert desk.texts() == laptop.texts()
    assert (laptop.texts() == twelve) == whole


def test_a_mass_removal_is_counted_across_scopes(desk):
    for number in range(12):
        desk.save(f"Fact {number}", name=f"n{number}", scope=f"profile:p{number % 4}")
    desk.synced()
    for path in desk.folder.glob("profiles/*/n*.md"):
        path.unlink()
    synced = desk.synced()
    assert (len(synced.unconfirmed), synced.sent) == (12, [])


def test_a_memory_that_icloud_has_swapped_for_a_stub_is_no_removal(desk, laptop, settle):
    for name in ("notes/a", "b"):
        desk.save(f"Text of {name}", name=name)
    settle()
    stub = (desk.user / "notes/a.md").rename(desk.user / "notes/.a.md.icloud")
    assert "iCloud" in settle()[0].notes[0]
    assert ("notes/a" in laptop.texts(), "notes/a" in laptop.listing()) == (True, True)
    stub.rename(desk.user / "notes/a.md")
    assert not any(report.notes or report.sent for report in settle())
