"""An index that cannot be written to, or is not finished, is still put to use."""

import os
import sqlite3
import time
from contextlib import closing

from memjog.doctor import examine
from memjog.index import catalog, freshness
from memjog.index.database import index_path
from memjog.store import mounts
from memjog.store.workspace import Workspace
from tests.store.test_disks import pytestmark as needs_mounts
from tests.store.test_disks import run_on

COUNTING = """
import os, pathlib, subprocess, time
from memjog import Memjog
from memjog.store.scope import Scope
memjog, loaded, real = Memjog(), [], Scope.load
Scope.load = lambda scope, files, hints: loaded.extend(files) or real(scope, files, hints)
"""

FULL = """
memjog.reload()
index = pathlib.Path(memjog.home, "cache", "index.db")
before = index.stat()
subprocess.run(f"cat /dev/zero > {index.parent}/ballast", shell=True, capture_output=True)
pathlib.Path(memjog.home, "memory", "new.md").write_text("A heron")
loaded.clear()
assert [hit.name for hit in memjog.search("heron")] == ["new"]
assert set(loaded) == {"new.md"}, loaded
assert (index.stat().st_ino, index.stat().st_size) == (before.st_ino, before.st_size)
os.unlink(index.parent / "ballast")
assert len(memjog.list()) == 31
assert set(loaded) == {"new.md"}
"""


def fill(user, write, count):
    for number in range(count):
        write(user / f"n{number}.md", f"Note {number}")
    time.sleep(0.03)  # so that the stamps are final


def glance(memjog):
    workspace = Workspace(memjog.home)
    return catalog.with_catalog(workspace, workspace.scopes, lambda c: (c.glance().count(), c.backlog), hurried=True)


@needs_mounts
def test_a_full_disk_keeps_the_index_and_new_files_are_still_found(memjog, user, write):
    fill(user, write, 30)
    (user.parent / "cache").mkdir()
    run_on('mount -t tmpfs -o size=4m none "$0"', user.parent / "cache", COUNTING + FULL)


@needs_mounts
def test_a_read_only_home_uses_its_index_and_reads_only_what_is_newer(memjog, user, write):
    fill(user, write, 30)
    memjog.reload()
    write(user / "n7.md", "A heron")
    script = COUNTING + 'print([hit.name for hit in memjog.search("heron")], set(loaded))'
    printed = run_on('mount --bind "$0" "$0" && mount -o remount,bind,ro "$0"', user.parent, script)
    assert printed == "['n7'] {'n7.md'}\n"


def test_tool_calls_finish_an_index_in_stints_and_rest_between_them(memjog, user, write, monkeypatch):
    fill(user, write, 3)
    monkeypatch.setattr(catalog, "_HURRIED_INDEXING_SECONDS", 0)  # time for one file in each stint
    monkeypatch.setattr(freshness, "_REST_PER_STINT", 1e9)
    assert [glance(memjog) for _ in range(3)] == [(1, 2), (2, 1), (2, 1)]
    later = time.time() + 61
    monkeypatch.setattr(time, "time", lambda: later)
    assert [glance(memjog) for _ in range(2)] == [(3, 0), (3, 0)]


def test_a_tool_call_sees_a_new_file_in_any_of_many_folders(memjog, user, write):
    for number in range(230):
        (user / f"d{number}").mkdir(parents=True)
    time.sleep(0.03)
    assert glance(memjog) == (0, 0)
    folders = [entry.path for entry in os.scandir(user)]
    for count, folder in enumerate([folders[0], folders[-1]], 1):
        write(user / folder / "note.md", "Note")
        time.sleep(0.03)
        assert glance(memjog) == (count, 0)


def test_while_another_process_writes_a_tool_call_says_what_it_lacks_and_the_next_catches_up(memjog, user, write):
    fill(user, write, 2)
    memjog.reload()
    with closing(sqlite3.connect(index_path(memjog.home))) as other:
        other.execute("BEGIN IMMEDIATE")
        write(user / "new.md", "Note")
        assert glance(memjog) == (2, 1)
    assert glance(memjog) == (3, 0)


def test_doctor_says_when_the_cache_is_on_a_network_and_how_to_move_it(memjog, home, write, tmp_path, monkeypatch):
    table = f"/dev/sda / ext4 rw 0 0\nserver:/homes {home} nfs4 rw 0 0\nnone {home}/local\\040disk tmpfs rw 0 0\n"
    monkeypatch.setattr(mounts, "_TABLE", write(tmp_path / "mounts", table))

    def cache():
        return next(check for check in examine(memjog.home, None) if check.name == "cache")

    assert (cache().status, "nfs4" in cache().detail, "memjog config cache" in cache().fix) == ("warning", True, True)
    memjog.configure("cache", "~/local disk")
    assert cache().status == "ok"


def test_doctor_finds_no_damage_in_an_index_with_a_row_in_every_table(memjog):
    surfaces = [{"on": "read", "match": "*.go"}]
    memjog.save("The queue has one worker", cues=["why is the queue slow", "src/queue/**"], surfaces=surfaces)
    assert [check.status for check in examine(memjog.home, None) if check.name == "index"] == ["ok"]
