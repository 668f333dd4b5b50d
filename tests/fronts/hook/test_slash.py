import json

import pytest

from memjog.fronts.hook import respond
from memjog.hosts.commands import INSTRUCTIONS


@pytest.fixture
def typed(project):
    def typed(prompt):
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(project), "prompt": prompt}
        reply = json.loads(respond("claude", json.dumps(payload).encode()) or "{}")
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    return typed


def test_add_saves_as_the_person_with_or_without_the_hosts_instructions(typed, memjog):
    assert "Saved" in typed("/memjog add preferences Use two spaces")
    assert "Saved" in typed(f"/memjog add Builds are slow\nand flaky\n\n{INSTRUCTIONS}")
    saved = {memory.scope: memory.body.strip() for memory in memjog.list()}
    assert saved == {"user": "Use two spaces", "local": "Builds are slow\nand flaky"}


def test_add_tells_a_category_from_a_first_word_as_the_cli_does(typed, memjog, user):
    (user / "tooling").mkdir(parents=True)
    typed("/memjog add tooling We use just")
    typed("/memjog add testing is slow")
    assert [memory.name for memory in memjog.list()] == ["facts/testing-is-slow", "tooling/we-use-just"]


def test_show_fits_the_hosts_room_and_keeps_untrusted_text_from_the_model(typed, project, user, write):
    write(project / ".memjog/memory/theirs.md", "Came with the repository, unread")
    for number in range(200):
        write(user / f"note-{number}.md", f"Note {number} " + "語" * 60)
    shown = typed("/memjog")
    assert len(shown.encode()) <= 9_000
    assert "200 memories" in shown
    assert "more are left out" in shown
    assert "memjog trust" in shown
    assert "unread" not in shown


def test_clear_asks_first(typed, memjog):
    memjog.save("Builds are slow")
    assert "/memjog clear facts --yes" in typed("/memjog clear facts")
    assert "It failed" in typed("/memjog clear fcats --yes")
    assert memjog.list()
    assert "Forgot 1 memory in local" in typed("/memjog clear facts --yes")
    assert not memjog.list()


def test_reload_briefs_again_with_hand_edits(typed, user, write):
    write(user / "tabs.md", "Indent with tabs")
    assert "Indent with tabs" in typed("/memjog reload")


def test_a_mistake_is_explained_and_other_prompts_are_left_alone(typed, memjog):
    assert "Use /memjog show" in typed("/memjog ad something")
    assert "It failed" in typed("/memjog add")
    assert not typed("/memjogger add something")
    assert not typed("What does /memjog add something do?")
    assert not memjog.list()


def test_in_a_run_that_an_agent_started_the_command_is_an_agents(typed, memjog, hook, monkeypatch):
    memjog.save("Never use npm", name="npm", rules=[{"on": "pre-command", "match": "npm *"}])
    memjog.for_model().save("Be brief", scope="user")
    typed("/memjog review")
    monkeypatch.setenv("CODEX_THREAD_ID", "outer")
    for words in ("allow npm", "pause npm", "suggest history"):
        assert "It failed" in typed(f"/memjog {words}")
    for words in ("accept all", "accept 1", "reject 1"):
        typed(f"/memjog {words}")
    assert (len(memjog.list()), len(memjog.inbox.list())) == (1, 1)
    assert "waits for the person's approval" in typed("/memjog add preferences Ramble")
    assert "waits for the person's approval" in typed("/memjog clear --yes")
    assert hook("PreToolUse", session="s", tool_name="Bash", tool_input={"command": "npm install"}).held
