"""Every reader of conversations gets the same answer on what is private."""

import json
import os

import pytest

from memjog import DeniedError, NotFoundError
from memjog.conversations.index import index_path
from tests.conversations.conftest import edited, ran

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
ASKED = ("What does the zebra cost?", "> Forty million.")


def test_streams_need_no_index_and_open_a_file_only_when_its_turn_comes(memjog, talk):
    older = talk("older", "One.")
    talk("middle", "Two.", day=1)
    talk("newer", "Three.", day=2)
    streams = memjog.conversations.streams()
    assert next(streams)[0].session == "newer"
    older.write_text(older.read_text().replace("One.", "Changed."))
    assert [next(items).text for _, items in streams] == ["Two.", "Changed."]
    assert not os.path.exists(index_path(memjog.home))


def test_a_calls_ref_opens_at_that_call(memjog, talk, project):
    talk("s1", "Go.", ran("make"), edited(project / "a.py"), ("mcp__db__drop", {}, "", False), ran(f"deploy {TOKEN}"))
    [(_, items)] = memjog.conversations.streams()
    excerpts = [memjog.conversations.read(item.ref) for item in items]
    assert [each.conversation.snippet for each in excerpts] == ["Go.", "make", "a.py", "db/drop", "deploy [redacted]"]
    with pytest.raises(NotFoundError):
        memjog.conversations.read(excerpts[0].conversation.ref.replace(":0", ":i5"))


def test_purged_text_reaches_no_reader(memjog, talk, everything_told, project):
    text = "The zebra merger is at forty million."
    write = ("Write", {"file_path": str(project / "a.md"), "content": text}, "Done.", False)
    path = talk("s1", f"Remember this. {text}", ran(f"echo '{text}'", text, True), write, f"> Noted: {text}")
    memjog.upkeep.purge(memjog.save(text).name)
    told = everything_told() + next(memjog.extraction.questions(path)).text
    assert ("remember this" in told, "zebra" in told) == (True, False)


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_forgotten_conversation_stays_out_when_it_is_forked(memjog, talk, found, everything_told, stored, host):
    talk("first", *ASKED, host=host)
    talk("same-words", *ASKED, host=host, day=5)
    memjog.conversations.forget("first")
    if host == "claude":
        path = talk("fork", *ASKED, "And a walrus?")
    else:  # it stamps a fork anew, and the one in between may be gone
        path = talk("fork", *ASKED, "And a walrus?", host=host, day=2, forked_from_id="between")
    assert ("walrus" in everything_told(), b"walrus" in stored()) == (False, False)
    assert found() == ["same-words"]
    with pytest.raises(DeniedError, match="forgotten"):
        next(memjog.extraction.questions(path))


@pytest.mark.parametrize("when", ["before", "after", "once archived"])
def test_what_was_done_in_an_excluded_place_is_left_out(memjog, talk, home, everything_told, stored, when):
    steps = [
        "Hello there.",
        "> Hi.",
        *ASKED,
        ran("cat ~/diary/walrus.txt"),
        edited(home / "diary/otter.md"),
        "Goodbye.",
    ]
    path = talk("s1", *steps)
    records = [json.loads(line) for line in path.read_text().splitlines()]
    for record in records[2:4]:
        record["cwd"] = str(home / "diary/2026")
    summary = {"type": "user", "isCompactSummary": True, "message": {"content": "We priced the zebra."}}
    path.write_text("".join(json.dumps(record) + "\n" for record in [*records, summary]))
    memjog.configure("recall_archive", when == "once archived" or None)
    if when != "before":
        assert "zebra" in everything_told()
    if when == "once archived":
        path.unlink()
    memjog.configure("recall_exclude", "~/diary")
    told = everything_told()
    assert [word for word in ("hello", "goodbye", "zebra", "walrus", "otter") if word in told] == ["hello", "goodbye"]
    assert (b"zebra" in stored()) == (when == "once archived")
