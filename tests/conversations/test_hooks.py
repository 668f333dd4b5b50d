"""What the hook says and does about past conversations."""

import json
import os
import time

import pytest

from memjog.conversations.index import index_path
from memjog.extraction.queue import is_worker_running
from memjog.fronts.hook import respond
from tests.extraction.scripted import until


def send(host, event, session, **fields):
    payload = {"hook_event_name": event, "session_id": session, "cwd": os.getcwd()} | fields
    return respond(host, json.dumps(payload).encode())


def test_the_briefing_says_that_they_can_be_searched_and_gives_none_of_them(memjog, talk, project):
    talk("s0", "The zebra plan.")
    assert "past=true" in send("claude", "SessionStart", "s1")
    assert "zebra" not in send("claude", "UserPromptSubmit", "s1", prompt="What was the zebra plan?")
    assert not os.path.exists(index_path(memjog.home))
    memjog.configure("recall_exclude", str(project))
    assert "past=true" not in send("claude", "SessionStart", "s2")


def test_a_start_says_so_if_another_host_has_just_worked_here(memjog, home):
    send("claude", "SessionStart", "first")
    assert "worked here" not in send("codex", "SessionStart", "a")
    send("claude", "UserPromptSubmit", "first", prompt="Move sessions to Redis.")
    assert "claude worked here 1 minute ago. `$memjog continue` " in send("codex", "SessionStart", "b")
    assert "worked here" not in send("claude", "SessionStart", "second")
    send("codex", "UserPromptSubmit", "b", prompt="Something else.")
    assert "`$memjog continue first`" in send("codex", "SessionStart", "c")
    os.utime(home / ".memjog/receipts/first.db", (time.time() - 5 * 3_600,) * 2)
    assert "worked here" not in send("codex", "SessionStart", "d")


def test_the_worker_archives_a_conversation_when_it_ends_without_any_search(memjog, talk, hook, home, found):
    memjog.configure("recall_archive", True)
    path = talk("s1", "The zebra plan.", "> Stripes.")
    hook("Stop", transcript_path=str(path))
    until(lambda: list(home.glob(".memjog/conversations/archive/*.json")) and not is_worker_running(memjog.home))
    assert not os.path.exists(index_path(memjog.home))
    path.unlink()
    assert found("zebra") == ["s1"]


@pytest.mark.slow
def test_an_agent_that_carries_on_gets_the_memory_for_that_task(memjog, talk, hook, user, write):
    for number in range(120):
        write(user / f"asset-{number}.md", f"Asset{number} is baked by tool{number} into a bundle {'for boot ' * 8}")
    write(user / "zebra.md", "---\nupdated: 2020-01-01\n---\nThe zebra importer needs the quagga flag.")
    talk("past1", "Mend the zebra importer.", "> I have begun.")
    assert "quagga" not in hook("SessionStart", source="startup").text
    assert "Mend the zebra" in hook("UserPromptSubmit", prompt="/memjog continue past1").text
    call = {"tool_name": "Bash", "tool_input": {"command": "ls"}}
    assert "quagga" in hook("PostToolUse", **call).text
    assert hook("PostToolUse", **call).text == ""
