"""Hooks as release 0.1.0 installed them."""

import json

import pytest

from memjog.api import doctor, install
from memjog.fronts.hook import respond
from memjog.hosts import HOSTS, upgrades

LINE = "/old/memjog-hook claude 2>/dev/null || true"
NARROW = {"matcher": "^(Bash|Edit|Write|mcp__memjog__.*)$", "hooks": [{"type": "command", "command": LINE}]}


def notice_at_start(session):
    reply = respond("claude", json.dumps({"hook_event_name": "SessionStart", "session_id": session}).encode())
    return json.loads(reply).get("systemMessage", "")


def test_the_person_is_told_once_a_rule_needs_what_the_hooks_miss(memjog, home, project, write):
    write(home / ".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [NARROW]}}))
    memjog.save("No eval", rules=[{"on": "write", "content": "eval"}])
    assert notice_at_start("1") == ""

    memjog.save("Review first", rules=[{"on": "pre-command", "match": "git push*", "unless": {"called": "ci/*"}}])
    assert "do not see calls of other tools. Run `memjog install claude`" in notice_at_start("2")
    [check] = [check for check in doctor.examine(memjog.home, str(project)) if "other tools" in check.detail]
    assert (check.name, check.status) == ("claude", "fault")

    install.install(memjog.home, "claude")
    assert notice_at_start("3") == ""


@pytest.mark.parametrize("host", HOSTS)
def test_hooks_that_are_new_or_absent_miss_nothing(memjog, host):
    assert upgrades.unseen(host) == ()
    install.install(memjog.home, host)
    assert upgrades.unseen(host) == ()
