import os
import re
import select
import subprocess
import sys
from contextlib import suppress

import pytest

from memjog import Memjog
from memjog.store.workspace import Caller
from tests.conversations.conftest import ran, talk  # noqa: F401

AGENTS_SHELL = {"CLAUDECODE": "1"}


def on_a_terminal(keys, **env):
    """What `memjog review` shows for these keys, without its colours."""
    keyboard, terminal = pytest.importorskip("pty").openpty()
    os.write(keyboard, keys)
    command, shown = [sys.executable, "-m", "memjog", "review"], b""
    with subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=terminal, env=os.environ | env) as review:
        os.close(terminal)
        with suppress(OSError):  # which is how Linux says that the other end has closed
            while select.select([keyboard], [], [], 60)[0] and (more := os.read(keyboard, 4_096)):
                shown += more
        os.close(keyboard)
        assert review.wait(60) == 0, shown
    return re.sub(r"\x1b\[\d+m", "", shown.decode())


@pytest.fixture
def propose(memjog):
    return lambda text, **fields: Memjog(caller=Caller("agent", "pi")).save(text, scope="user", **fields).proposal


@pytest.mark.parametrize(
    ("policy", "statuses"),
    [
        ("shared", ["created", "proposed", "proposed", "proposed", "proposed"]),
        ("always", ["proposed"] * 5),
        ("never", ["created", "created", "created", "updated", "deleted"]),
    ],
)
def test_the_policy_holds_in_an_agents_shell(memjog, run, policy, statuses):
    memjog.configure("approval", policy)
    memjog.save("The person's own", name="mine")
    commands = [
        ("add", "Port 80"),
        ("add", "preferences", "Be brief"),
        ("add", "Never push", "--on", "pre-command:git push*"),
        ("add", "Changed", "--name", "mine"),
        ("forget", "mine", "--yes"),
    ]
    assert [run(*command, "--json", env=AGENTS_SHELL).json["status"] for command in commands] == statuses
    assert len(run("review", "--json").json) == statuses.count("proposed")
    assert run("add", "preferences", "By the person", "--json").json["status"] == "created"


def test_an_agents_shell_cannot_accept(run, propose, memjog):
    propose("Be brief")
    assert "Only the person" in run("review", "--accept", "all", env=AGENTS_SHELL, status=1).stderr
    assert memjog.list() == []


def test_without_a_terminal_it_shows_them_and_changes_nothing(run, propose, memjog):
    id = propose("Be brief \x1b[2J")
    shown = run("review", input="a\n").stdout
    assert f"{id}: save facts/be-brief-2j in user" in shown
    assert "\x1b" not in shown
    assert len(memjog.inbox.list()) == 1


def test_flags_settle_several_at_once_and_a_conflict_stops_no_other(run, propose, memjog):
    ids = [propose("One"), propose("Two"), propose("Theirs", name="taken"), propose("Four")]
    memjog.save("Mine", name="taken", scope="user")
    run("review", "--accept", ids[0], "--scope", "local", "--text", "-", input="Uno")
    assert "Conflict" in run("review", "--accept", "all", "--reject", ids[1], status=1).stderr
    assert {(m.scope, m.body) for m in memjog.list()} == {("local", "Uno"), ("user", "Four"), ("user", "Mine")}
    assert [proposal["id"] for proposal in run("review", "--json").json] == [ids[2]]
    run("review", "--text", "x", status=2)


def test_a_place_in_the_list_is_not_taken_for_the_start_of_another_proposals_id(run, propose, memjog):
    ids = [propose("First")]
    while not ids[-1][0].isdigit():
        ids.append(propose(f"Note {len(ids)}"))
    ids.append(propose("Last"))
    assert run("review").stdout.startswith(f"{ids[0]}  First")
    assert "place in a list" in run("review", "--accept", ids[-2][0], status=2).stderr
    assert memjog.list() == []


def test_on_a_terminal_it_steps_through(propose, memjog, tmp_path, write):
    for text in ("One", "Two", "Three", "Four", "Five"):
        propose(text)
    editor = write(tmp_path / "editor.py", "import sys; open(sys.argv[1], 'w').write('Edited')")
    on_a_terminal(b"a\ne\nc\nnowhere\na\nc\nlocal\na\nr\n\nq\n", EDITOR=f"{sys.executable} {editor}")
    assert {(m.scope, m.body) for m in memjog.list()} == {("user", "One"), ("local", "Edited")}
    assert [proposal.text for proposal in memjog.inbox.list()] == ["Four", "Five"]


def test_a_rule_comes_with_what_it_would_have_done_though_nothing_was_indexed(run, memjog, talk):  # noqa: F811
    for day in range(4):
        talk(f"s{day}", "Add zod", ran(f"npm install zod{day}"), ran("npm test"), day=day)
    reply = run("add", "Use pnpm", "--rule", '{on: pre-command, match: "npm install*"}', env=AGENTS_SHELL).stdout
    for shown in (reply, run("review").stdout):
        assert "It would have refused 4 of 4 commands, in 4 conversations." in shown
        assert ("likely too broad" in shown, "zod3" in shown, "zod0" in shown) == (True, True, False)
    run("review", "--accept", "all", "--remind")
    assert memjog.read("use-pnpm").rules[0]["do"] == "remind"


def test_a_rule_that_nothing_came_near_says_so(run, talk):  # noqa: F811
    talk("past", "Test it", ran("make test"))
    run("add", "Use pnpm", "--rule", '{on: pre-command, match: "npm install*"}', env=AGENTS_SHELL)
    assert "It would have refused no command in 1 conversation: none that it is about came up." in run("review").stdout


def test_after_suggest_it_opens_with_a_line_each_and_takes_all_or_opens_one(memjog, talk):  # noqa: F811
    talk("past", "Add zod", ran("npm install zod"))
    memjog.save("Mine", name="mine")
    agent = Memjog(caller=Caller("agent", "pi"))
    agent.read("memjog-suggest")
    agent.save("Use pnpm", rules=[{"on": "pre-command", "match": "npm install*"}], said=3)
    agent.save("Be brief")
    agent.save("Never amend", rules=[{"on": "pre-command", "match": "git commit --amend*"}])
    agent.delete("mine")
    screen = on_a_terminal(b"2\nr\n3\nm\na\nq\n")
    assert re.search(r"1 +Use pnpm +said 3x, broken 1x +Refuse `npm install`\.", screen)
    assert [(m.body, [rule.get("do") for rule in m.rules]) for m in memjog.list()] == [
        ("Never amend", ["remind"]),
        ("Use pnpm", [None]),
        ("Mine", []),
    ]
    assert [proposal.removes for proposal in memjog.inbox.list()] == [True]
