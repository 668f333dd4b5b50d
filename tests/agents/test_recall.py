"""What was settled in one real agent is found, and carried on, in another."""

import pytest

from tests.agents.model_server import text_of

DECISION = "We cache sessions in Redis, since the workers share no memory."
WORK = [{"shell": "echo ttl >> cache.py"}, {"shell": "echo 'no such table' >&2; exit 3"}, {"say": DECISION}]


def requests(result):
    return [text_of(request) for request in result["requests"] if request["kind"] == "main"]


def test_a_decision_made_in_claude_is_found_and_continued_in_codex(installed):
    installed("claude", WORK, "Choose where sessions are cached.")

    search = {"mcp": "memjog/search_memory", "args": {"query": "session caching", "past": True}}
    first, second = requests(installed("codex", [search, {"say": "Found."}], "What did we decide?"))
    assert "claude worked here" in first
    assert (DECISION in first, DECISION in second) == (False, True)


def test_continue_gives_codex_the_state_of_claudes_conversation(installed):
    installed("claude", WORK, "Choose where sessions are cached.")
    [request] = requests(installed("codex", [{"say": "Carrying on."}], "/memjog continue"))
    for part in ("Choose where sessions are cached.", DECISION, "cache.py", "[FAILED] echo", "no such table"):
        assert part in request


@pytest.mark.parametrize("host", ["codex", "gemini", "pi", "opencode"])
def test_a_hosts_own_transcript_is_read(host, installed, memjog):
    memjog.save("The BRIEFED service owns billing.")
    installed(host, WORK, "Choose where sessions are cached.")
    [found] = memjog.conversations.search("redis", file="cache.py")
    assert (found.host, found.resume.split()[0]) == (host, host)
    assert "[FAILED] echo" in memjog.conversations.handoff().text
    assert memjog.conversations.search("BRIEFED").results == []
