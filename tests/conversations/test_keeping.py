"""What becomes of a conversation when its transcript goes. Those that `talk` writes are months old."""

import os
import shutil

import pytest


@pytest.fixture
def old(talk, found):
    path = talk("s1", "The zebra plan.", "> Stripes.")
    assert found("zebra") == ["s1"]
    return path


def test_one_that_was_read_stays_when_its_host_sweeps_it_even_with_no_cache(memjog, old, talk, found):
    talk("later", "Another.", day=1)
    shutil.rmtree(f"{memjog.home}/cache")
    old.unlink()
    assert (found("zebra"), found("zebra")) == (["s1"], ["s1"])
    assert "Stripes." in memjog.conversations.handoff("s1").text


@pytest.mark.parametrize("sign", ["early", "older left", "own retention", "project's retention", "turned off"])
def test_it_goes_if_the_person_seems_to_have_wanted_that(memjog, old, talk, found, stored, write, home, project, sign):
    if sign == "early":
        os.utime(old)
        found()
    elif sign == "older left":
        talk("older", "Another.", day=-1, folder=home)
    elif sign == "turned off":
        memjog.configure("recall_archive", False)
    else:
        write((home if sign == "own retention" else project) / ".claude/settings.json", '{"cleanupPeriodDays": 7}')
    old.unlink()
    assert (found("zebra"), b"zebra" in stored()) == ([], False)


def test_one_goes_with_its_transcript_if_its_host_never_sweeps(talk, found, stored):
    path = talk("s1", "The zebra plan.", host="codex")
    assert found("zebra") == ["s1"]
    path.unlink()
    assert (found("zebra"), b"zebra" in stored()) == ([], False)


@pytest.mark.parametrize("noticed", [True, False])
@pytest.mark.parametrize("setting", [None, True])
def test_a_new_transcript_under_an_old_id_replaces_nothing(memjog, talk, found, stored, setting, noticed):
    memjog.configure("recall_archive", setting)
    path = talk("s1", "The zebra plan.", "> Stripes.")
    found()
    path.unlink()
    if noticed:
        found()
    talk("s1", "The walrus plan.", "> Tusks.", "And more.", day=1)
    assert (found("stripes"), found("tusks"), found()) == (["s1"], ["s1"], ["s1", "s1"])
    memjog.conversations.forget("s1")
    assert (found(), b"zebra" in stored(), b"walrus" in stored()) == ([], False, False)


@pytest.mark.parametrize("setting", ["recall_archive", "recall"])
def test_turning_it_off_deletes_nothing_archived_and_forgetting_still_does(memjog, old, found, stored, setting):
    old.unlink()
    found()
    memjog.configure(setting, False)
    assert b"zebra" in stored()
    assert (memjog.conversations.forget("s1"), b"zebra" in stored()) == (["s1"], False)


def test_one_that_went_early_is_not_kept_for_being_missed_late(old, found, stored):
    a_day_later = old.stat().st_mtime + 86_400
    old.unlink()
    os.utime(old.parent, (a_day_later, a_day_later))
    assert (found("zebra"), b"zebra" in stored()) == ([], False)
