import os
import subprocess
import sys

import pytest

from memjog import Memjog
from memjog.store.workspace import Caller

AGENTS_SHELL = {"CLAUDECODE": "1"}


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


def test_on_a_terminal_it_steps_through(propose, memjog, tmp_path, write):
    pty = pytest.importorskip("pty")
    for text in ("One", "Two", "Three", "Four", "Five"):
        propose(text)
    editor = write(tmp_path / "editor.py", "import sys; open(sys.argv[1], 'w').write('Edited')")
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"a\ne\nc\nnowhere\na\nc\nlocal\na\nr\n\nq\n")
    with os.fdopen(keyboard, "rb"), os.fdopen(terminal, "wb") as screen:
        env = os.environ | {"EDITOR": f"{sys.executable} {editor}"}
        command = [sys.executable, "-m", "memjog", "review"]
        subprocess.run(command, stdin=screen, stdout=screen, stderr=screen, env=env, timeout=60, check=True)
    assert {(m.scope, m.body) for m in memjog.list()} == {("user", "One"), ("local", "Edited")}
    assert [proposal.text for proposal in memjog.inbox.list()] == ["Four", "Five"]
