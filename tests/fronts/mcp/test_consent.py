from types import SimpleNamespace

import pytest

from memjog.fronts.mcp import consent

pytestmark = pytest.mark.parametrize("mode", ["auto", "legacy"])
PREFERENCE = {"content": "Use pnpm, never npm", "name": "preferences/pnpm", "description": "Which package manager"}


def test_an_accepted_change_lands_as_it_was_shown(call, memjog, mode):
    reply = call("save_memory", PREFERENCE, mode=mode, answer="accept")
    (question,) = reply.asked
    for shown in (*PREFERENCE.values(), "scope user", "Type: feedback"):
        assert shown in question
    assert reply.text.startswith("Saved preferences/pnpm in user. The person approved it.")
    assert memjog.read("pnpm").revision in reply.text
    assert memjog.inbox.list() == []


@pytest.mark.parametrize("answer", ["decline", "untick"])
def test_a_declined_change_is_dropped_but_can_be_asked_for_again(call, memjog, mode, answer):
    assert "declined" in call("save_memory", PREFERENCE, mode=mode, answer=answer).text
    assert memjog.list() == memjog.inbox.list() == []
    assert "Saved" in call("save_memory", PREFERENCE, mode=mode, answer="accept").text


@pytest.mark.parametrize("answer", [None, "cancel"])
def test_with_nobody_to_ask_it_waits(call, memjog, mode, answer):
    reply = call("save_memory", PREFERENCE, mode=mode, answer=answer)
    assert reply.text.startswith("On trial in this project")
    assert not reply.failed
    assert memjog.list() == []
    assert [proposal.name for proposal in memjog.inbox.list()] == ["preferences/pnpm"]


def test_a_no_that_codex_gives_at_once_is_not_the_persons(call, memjog, mode, monkeypatch):
    clock = SimpleNamespace(time=lambda: 100)
    monkeypatch.setattr(consent, "time", clock)

    def after_reading():
        clock.time = lambda: 105
        return "decline"

    assert "waits" in call("save_memory", PREFERENCE, mode=mode, answer="decline", client="codex-mcp-client").text
    assert (
        "declined" in call("save_memory", PREFERENCE, mode=mode, answer=after_reading, client="codex-mcp-client").text
    )


def test_a_broken_dialog_loses_nothing(call, memjog, mode):
    if mode == "legacy":
        assert "waits" in call("save_memory", PREFERENCE, mode=mode, answer="fail").text
    else:  # here the host never calls again
        with pytest.raises(ExceptionGroup):
            call("save_memory", PREFERENCE, mode=mode, answer="fail")
    assert len(memjog.inbox.list()) == 1


def test_a_deletion_and_a_block_are_shown_for_what_they_are(call, memjog, mode):
    surfaces = [{"on": "pre-command", "match": "git push*", "block": True}]
    saved = call("save_memory", content="Never push", surfaces=surfaces, mode=mode, answer="accept")
    assert "Surfaces: blocks pre-command git push*" in saved.asked[0]
    deleted = call("delete_memory", name="never-push", mode=mode, answer="accept")
    assert deleted.asked[0].startswith("Forget facts/never-push in the scope local (private, for this project)?")
    assert deleted.text.startswith("Forgot facts/never-push in local.")
    assert memjog.list() == []


def test_an_edit_made_while_the_dialog_is_open_stays(call, memjog, mode):
    memjog.save("Use yarn", name="preferences/pnpm")
    answers = iter(["accept", "cancel"])

    def answer():
        memjog.save("Use bun", name="preferences/pnpm")
        return next(answers)

    assert "Updated" not in call("save_memory", PREFERENCE, mode=mode, answer=answer).text
    assert memjog.read("pnpm").body == "Use bun"


def test_a_named_agent_is_approved_into_its_own_scope(call, memjog, mode, monkeypatch):
    memjog.configure("approval", "always")
    monkeypatch.setenv("MEMJOG_AGENT", "reviewer")
    assert "in agent:reviewer@local. The" in call("save_memory", content="Look", mode=mode, answer="accept").text


@pytest.mark.parametrize(("policy", "asked"), [("shared", [0, 1, 1]), ("always", [1, 1, 1]), ("never", [0, 0, 0])])
def test_the_policy_decides_what_is_asked(call, memjog, mode, policy, asked):
    memjog.configure("approval", policy)
    calls = [
        ("save_memory", {"content": "Port 80"}),
        ("save_memory", PREFERENCE),
        ("delete_memory", {"name": "port-80"}),
    ]
    assert [len(call(*each, mode=mode, answer="accept").asked) for each in calls] == asked
    assert [memory.name for memory in memjog.list()] == ["preferences/pnpm"]
