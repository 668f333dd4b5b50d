import os
import random
import shutil
import sys
from pathlib import Path

import pytest

from memjog import Memjog
from memjog.index import resident
from memjog.store import mounts
from memjog.store.scope import Scope

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux is watched")


@pytest.fixture
def scans(monkeypatch, user):
    """The scans made of the `user` scope."""
    made, real = [], Scope.scan
    monkeypatch.setattr(Scope, "scan", lambda scope: made.extend({scope.folder} & {str(user)}) or real(scope))
    return made


@pytest.fixture
def warm(memjog, user, write):
    for number in range(60):
        write(user / "notes" / f"n{number}.md", f"Note {number}")
    with resident.kept_warm():
        assert resident.watcher()
        yield settled(memjog)


def settled(memjog):
    memjog.list(limit=1)
    memjog.list(limit=1)
    return memjog


def bodies(memjog):
    return {memory.name: memory.body for memory in memjog.list(scope="user")}


def on_disk(user):
    return {path.relative_to(user).as_posix()[:-3]: path.read_text() for path in user.rglob("*.md")}


def test_a_hand_edit_is_seen_by_the_very_next_call_without_a_scan(warm, user, scans):
    for number in range(50):
        (user / "notes" / "n1.md").write_text(f"Edit {number}")
        assert warm.read("n1").body == f"Edit {number}"
    (user / "notes" / "n2.md").rename(user / "moved.md")
    (user / "notes" / "n3.md").unlink()
    warm.save("Saved", name="notes/new", scope="user")
    assert {"moved", "notes/new"} == bodies(warm).keys() & {"moved", "notes/new", "notes/n2", "notes/n3"}
    assert scans == []


@pytest.mark.slow
def test_any_mix_of_changes_to_files_and_folders_is_seen(warm, user, write):
    chance = random.Random(3)
    for step in range(120):
        folder, other = (user.joinpath(*chance.choices("ab", k=chance.randrange(1, 3))) for _ in range(2))
        match chance.randrange(8):
            case 0:
                shutil.rmtree(folder, ignore_errors=True)
            case 1 if folder.exists() and other.parent.exists() and not other.exists() and folder != other.parent:
                folder.rename(other)
            case 2:
                (folder / "x.md").unlink(missing_ok=True)
            case _:
                write(folder / chance.choice(["x.md", "y.md"]), f"Step {step}")
        if chance.random() < 0.8:
            assert bodies(warm) == on_disk(user), step


def test_an_overflowing_queue_hides_no_edit(warm, user):
    limit = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    hidden = [user / ".a", user / ".b"]
    for path in hidden:
        path.touch()
    for number in range(limit + 10):
        os.utime(hidden[number % 2])
    (user / "notes" / "n1.md").write_text("After the flood")
    assert warm.read("n1").body == "After the flood"


def test_a_home_that_is_swapped_for_another_is_seen(warm, user, write):
    user.parent.rename(user.parent.with_name("old"))
    write(user / "other.md", "Other")
    assert bodies(warm) == {"other": "Other"}


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_file_that_changes_by_way_of_a_link_is_seen(warm, user, write, link):
    link(write(user / ".hidden" / "real.md", "Before"), user / "linked.md")
    settled(warm)
    (user / ".hidden" / "real.md").write_text("After")
    assert warm.read("linked").body == "After"


def test_an_index_that_another_process_deleted_or_moved_on_is_caught_up(warm, user, run):
    shutil.rmtree(user.parent / "cache")
    assert bodies(warm) == on_disk(user)
    run("add", "--scope", "user", "--name", "notes/outside", "From outside")
    run("list")
    assert warm.read("outside").body == "From outside"


def test_a_network_file_system_is_scanned_on_every_call(memjog, user, write, scans, monkeypatch, tmp_path):
    monkeypatch.setattr(mounts, "_TABLE", write(tmp_path / "mounts", "server:/ / nfs4 rw 0 0\n"))
    for number in range(60):
        write(user / f"n{number}.md", "Note")
    with resident.kept_warm():
        settled(settled(memjog))
    assert len(scans) == 4


def test_with_no_watcher_to_be_had_answers_are_still_fresh(memjog, user, write, monkeypatch):
    monkeypatch.setitem(sys.modules, "memjog.index.watching", None)
    with resident.kept_warm():
        assert not resident.watcher()
        for text in ("One", "Two"):
            write(user / "note.md", text)
            assert memjog.read("note").body == text


def test_only_so_many_scopes_are_watched_and_the_others_stay_fresh(home, write, monkeypatch):
    monkeypatch.setattr("memjog.index.watching._MOST_SCOPES", 2)
    monkeypatch.setattr("memjog.index.watching._FEWEST_FILES", 1)
    with resident.kept_warm():
        for turn in range(3):
            for tenant in "abcde":
                write(home / ".memjog" / "profiles" / tenant / "note.md", f"{tenant} {turn}")
                assert settled(Memjog(profile=tenant)).read("note").body == f"{tenant} {turn}"
        descriptor = resident.watcher()._inotify.fileno()
        assert Path(f"/proc/self/fdinfo/{descriptor}").read_text().count("inotify wd") == 2
