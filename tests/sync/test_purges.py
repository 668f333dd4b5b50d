"""A purged memory comes back by no way, and one that is saved again travels as any other."""

import shutil
import subprocess

import pytest

TEXT = "The walrus contract pays ninety thousand a year."


@pytest.fixture(autouse=True)
def shared(desk, settle):
    desk.save(TEXT, name="w")
    desk.save("Keep this fact.", name="k")
    settle()


def holders(machine):
    return [path for path in machine.folder.rglob("*") if path.is_file() and b"walrus" in path.read_bytes().lower()]


@pytest.mark.parametrize("first", ["desk", "laptop"])
def test_it_does_not_return_under_another_name(desk, laptop, settle, first):
    laptop.move("w", "w2")
    desk.upkeep.purge("w")
    {"desk": desk, "laptop": laptop}[first].synced()
    assert not any(report.conflicts for report in settle())
    assert (desk.texts(), laptop.texts(), holders(desk)) == ({"k": "Keep this fact."}, {"k": "Keep this fact."}, [])
    assert "walrus" not in laptop.listing()


def test_it_does_not_reach_a_remote_that_is_made_anew(desk, laptop, settle, remote, git):
    desk.upkeep.purge("w")
    desk.synced()
    shutil.rmtree(remote)
    shutil.rmtree(desk.folder / "sync/repository.git")
    git("init", "-q", "--bare", remote)
    settle()
    assert (list(desk.texts()), list(laptop.texts()), holders(desk)) == (["k"], ["k"], [])
    assert not subprocess.check_output(["git", "-C", remote, "log", "--all", "-Swalrus"])


@pytest.mark.parametrize("first", ["desk", "laptop"])
@pytest.mark.parametrize("edited", [f"{TEXT} It ends in May.", TEXT.replace("ninety", "eighty")])
def test_an_edit_made_before_the_purge_was_heard_of_goes_too(desk, laptop, settle, remote, first, edited):
    desk.upkeep.purge("w")
    laptop.edit("w", edited)
    {"desk": desk, "laptop": laptop}[first].synced()
    reports = settle()
    assert not reports[-1].notes
    assert not any(report.conflicts for report in reports)
    assert (list(desk.texts()), list(laptop.texts()), holders(desk)) == (["k"], ["k"], [])
    assert subprocess.run(["git", "-C", remote, "grep", "-qi", "walrus", "main"]).returncode == 1
    laptop.undo()
    assert laptop.texts()["w"] == edited


@pytest.mark.parametrize("first", ["desk", "laptop"])
def test_a_wholly_new_text_under_its_name_waits_for_the_person(desk, laptop, settle, first):
    desk.upkeep.purge("w")
    laptop.edit("w", "Ask finance about pay.")
    {"desk": desk, "laptop": laptop}[first].synced()
    assert any(report.conflicts for report in settle())
    assert laptop.texts()["w"] == "Ask finance about pay."


def test_another_memory_that_quotes_it_stays_where_it_is_and_is_named(desk, laptop, settle):
    laptop.save(f"{TEXT} It ends in May.", name="other")
    laptop.synced()
    desk.upkeep.purge("w")
    assert "purged here" in settle()[-1].notes[0]
    assert (holders(desk), "May" in laptop.texts()["other"]) == ([], True)


@pytest.mark.parametrize("saver", ["desk", "laptop"])
def test_the_person_can_save_it_again_and_purge_it_again(desk, laptop, settle, saver):
    desk.upkeep.purge("w")
    settle()
    {"desk": desk, "laptop": laptop}[saver].save(TEXT, name="again")
    settle()
    assert desk.texts()["again"] == laptop.texts()["again"] == TEXT
    desk.move("again", "moved")
    laptop.upkeep.purge("again")
    settle()
    settle()
    assert list(desk.texts()) == list(laptop.texts()) == ["k"]


def test_another_memory_with_the_same_text_is_left_alone(desk, laptop, settle, write):
    write(desk.user / "twin.md", TEXT)
    settle()
    desk.upkeep.purge("w")
    laptop.move("twin", "renamed")
    settle()
    assert sorted(desk.texts()) == sorted(laptop.texts()) == ["k", "renamed"]


def test_versions_from_before_a_move_on_another_machine_go_too(desk, laptop, settle):
    desk.edit("w", "It is a harmless text now.")
    settle()
    laptop.move("w", "w2")
    settle()
    desk.upkeep.purge("w2")
    assert holders(desk) == []
