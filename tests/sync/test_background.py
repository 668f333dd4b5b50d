import time

import pytest

from memjog.doctor import examine
from memjog.sync import background, requests


@pytest.fixture
def mine(memjog, remote):
    memjog.sync.run(remote)
    memjog.configure("auto_sync", True)
    return memjog


def wait_until(condition):
    for _ in range(600):
        if condition():
            return
        time.sleep(0.1)
    pytest.fail("the worker did not get there")


def doctor(memjog):
    return next(check for check in examine(memjog.home, None) if check.name == "sync")


def test_a_run_fetches_at_its_start_and_sends_at_its_end(mine, desk, hook):
    desk.save("From the desk", name="there")
    desk.synced()
    hook("SessionStart", source="startup")
    wait_until(mine.list)
    mine.save("From this run", name="here", scope="user")
    hook("Stop")
    wait_until(lambda: desk.synced().received)
    assert desk.texts() == {"there": "From the desk", "here": "From this run"}


def test_nothing_is_synced_unless_the_person_opted_in(mine, hook, home):
    mine.configure("auto_sync", None)
    before = sorted((home / ".memjog/sync").iterdir())
    hook("SessionStart", source="startup")
    assert sorted((home / ".memjog/sync").iterdir()) == before


def test_doctor_names_what_is_unsynced(mine):
    mine.save("Old", name="old", scope="user")
    mine.sync.run()
    assert doctor(mine).status == "ok"
    mine.delete("old")
    mine.save("New", name="new")
    assert (doctor(mine).status, doctor(mine).detail) == ("warning", "2 memories not synced yet: new, old.")


def test_a_failure_in_the_background_reaches_the_person(mine, remote, hook):
    away = remote.rename(remote.with_name("away"))
    assert not hook("SessionStart", source="startup").notice
    wait_until(lambda: requests.last_ending(mine.home)[1])
    assert doctor(mine).status == "fault"
    assert "no repository there" in doctor(mine).detail
    away.rename(remote)
    assert "The last sync did not finish" in hook("SessionStart", source="startup", session="s2").notice
    wait_until(lambda: not requests.last_ending(mine.home)[1])


def test_a_damaged_copy_is_mended_when_a_turn_ends(mine, desk, home):
    mine.save("Mine", name="here", scope="user")
    (home / ".memjog/sync/repository.git/HEAD").write_bytes(b"")
    assert doctor(mine).fix == "Run `memjog sync`."
    (home / ".memjog/sync" / requests.SEND).touch()
    background.work(mine.home)
    assert [memory.name for memory in desk.synced().received] == ["here"]
