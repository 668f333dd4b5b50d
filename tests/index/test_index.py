import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest


@pytest.fixture
def index(home):
    return home / ".memjog" / "cache" / "index.db"


def test_hand_edits_are_followed_even_with_the_same_size_and_time(memjog, user, write):
    path = write(user / "note.md", "apple")
    assert memjog.read("note").body == "apple"
    before = path.stat()
    path.write_text("melon", "utf-8")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert ([hit.name for hit in memjog.search("melon")], memjog.search("apple")) == (["note"], [])
    path.rename(user / "other.md")
    assert [memory.name for memory in memjog.list()] == ["other"]


def test_a_changed_line_in_the_listing_is_followed(memjog, user, write):
    write(user / "sub" / "note.md", "Text")
    for hint in ("first", "second"):
        write(user / "sub" / "MEMORY.md", f"- [N](note.md) — {hint}")
        assert memjog.read("note").preview == hint


def test_an_unreadable_file_is_reported_and_hides_no_other(run, user, write):
    write(user / "good.md", "Fine")
    write(user / "binary.md", b"\x89PNG\0\0\1")
    write(user / "huge.md", "x" * (2 << 20))
    write(user / "SHOUT.MD", "Text")
    listed = run("list", "--json")
    assert [memory["name"] for memory in listed.json] == ["good"]
    assert "binary.md: it is not a text file" in listed.stderr
    assert "SHOUT.MD" in listed.stderr
    assert "1 MiB" in run("read", "huge", status=1).stderr


@pytest.mark.slow
@pytest.mark.parametrize("damage", ["deleted", "garbage", "cut", "scribbled"])
def test_sixteen_searches_at_once_survive_a_lost_index(run, memjog, user, index, write, damage):
    for number in range(40):
        write(user / f"note-{number}.md", f"Note {number} on " + ("turbines" if number == 7 else "boats"))
    memjog.reload()
    data = index.read_bytes()
    index.unlink()
    if damage != "deleted":
        index.write_bytes(
            {"garbage": b"no" * 999, "cut": data[:9000], "scribbled": data[:8192].ljust(len(data), b"x")}[damage]
        )
    with ThreadPoolExecutor(16) as pool:
        results = list(pool.map(lambda _: run("search", "turbines", "--json").json, range(16)))
    assert [[hit["name"] for hit in hits] for hits in results] == [["note-7"]] * 16


def test_an_index_of_another_release_is_replaced(memjog, index):
    memjog.save("Text", name="note")
    with closing(sqlite3.connect(index)) as db:
        db.executescript("DROP TABLE records; PRAGMA user_version = 5")
    assert memjog.read("note").body == "Text"


@pytest.mark.parametrize("way", ["setting", "variable"])
def test_the_cache_can_be_placed_elsewhere(memjog, home, monkeypatch, way):
    if way == "setting":
        memjog.configure("cache", "~/fast")
    else:
        monkeypatch.setenv("MEMJOG_CACHE", str(home / "fast"))
    memjog.save("The staging database is called marmot.")
    assert len(memjog.search("marmot")) == 1
    assert [path.parent.parent for path in home.rglob("index.db")] == [home / "fast"]
