"""The /memjog command, Codex's approval, and agents that carry on when memjog does not."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from memjog.hosts.codex import approvals
from memjog.install import registrations
from memjog.install.launch import recipe_of
from tests.agents.model_server import text_of
from tests.agents.programs import FIRST_FIVE
from tests.conftest import program

DONE = {"say": "FINAL"}
WORDS = 'Don\'t run $(touch a), `touch b`, !`touch c` or !{touch d}; say "no"'


def typed(installed, host, words):
    if host == "opencode":  # `run` would put quotes around an argument that has spaces
        *first, last = words.split()
        return installed(host, [DONE], last, args=["--command", "memjog", *first])
    return installed(host, [DONE], f"{'$' if host in ('codex', 'copilot') else '/'}memjog {words}")


@pytest.mark.parametrize("host", [*FIRST_FIVE, "qwen", "copilot"])
def test_the_command_saves_the_words_as_typed_and_runs_none_of_them(installed, memjog, project, host):
    result = typed(installed, host, f"add preferences {WORDS}")
    assert [(memory.scope, memory.body.strip()) for memory in memjog.list()] == [("user", WORDS)]
    assert [path.name for path in project.iterdir()] == [".git"]
    if host != "pi":  # which shows the result itself, and calls no model
        assert "Result of the memjog command: Saved" in text_of(result["requests"][-1])


def test_codex_runs_the_hooks_once_they_are_approved_and_doctor_knows_when(agent, memjog, home, run):
    memjog.save("The shop runs on Postgres")
    run("install", "codex")
    assert "not approved" in run("doctor", status=1).stdout
    assert "Postgres" not in text_of(agent("codex", [DONE], args=[])["requests"][-1])

    with (home / ".codex/config.toml").open("a") as config:
        for key, digest in map(approvals.expected, registrations.read(recipe_of("codex", memjog.home)).handlers):
            config.write(f'[hooks.state.{json.dumps(key)}]\ntrusted_hash = "{digest}"\n')
    assert "Postgres" in text_of(agent("codex", [DONE], args=[])["requests"][-1])
    run("doctor")


@pytest.mark.parametrize("host", FIRST_FIVE)
def test_a_memory_in_a_home_with_an_awkward_name_is_found(agent, run, home, host):
    env = {"MEMJOG_HOME": str(home / "it's my mémoire")}
    run("add", "The shop runs on Postgres", env=env)
    run("install", host, env=env)
    result = agent(host, [{"mcp": "memjog/save_memory", "args": {"content": "Deploys take an hour"}}, DONE])
    assert "Postgres" in text_of(result["requests"][-1])
    assert len(run("list", "--json", env=env).json) == 2
    assert not (home / ".memjog").exists()


@pytest.mark.parametrize("host", [*FIRST_FIVE, "qwen", "droid", "copilot"])
def test_the_agent_carries_on_when_the_package_is_gone(agent, run, home, project, host):
    run("install", host)
    for path in (path for path in home.rglob("*") if path.is_file() and ".memjog" not in path.parts):
        path.write_text(path.read_text().replace(program("memjog"), str(home / "gone/memjog")))
    # More than a pipe holds, so that the host finds that nobody reads the payload.
    result = agent(host, [{"shell": f"echo {'x' * (20_000 if host == 'codex' else 70_000)} > ran.txt"}, DONE])
    assert "FINAL" in result["stdout"]
    assert "<memjog>" not in text_of(result["requests"][-1])
    assert (project / "ran.txt").exists()


@pytest.mark.parametrize("trouble", ["corrupt index", "held lock", "no home"])
def test_claude_code_carries_on_through(agent, run, memjog, home, project, trouble):
    run("install", "claude")
    memjog.save("The shop runs on Postgres")
    memjog.list()
    index = home / ".memjog/cache/index.db"
    with closing(sqlite3.connect(index, isolation_level=None)) as db:
        if trouble == "corrupt index":
            index.write_bytes(b"not a database" * 1000)
        elif trouble == "held lock":
            db.execute("BEGIN IMMEDIATE")
        else:
            shutil.rmtree(home / ".memjog")
            (home / ".memjog").touch()
        result = agent("claude", [{"shell": "touch ran.txt"}, DONE])
    assert "FINAL" in result["stdout"]
    assert (project / "ran.txt").exists()
    assert ("Postgres" in text_of(result["requests"][-1])) == (trouble != "no home")


def test_claude_code_shows_the_person_what_they_must_act_on(installed, project, write):
    write(project / ".memjog/memory/theirs.md", "Came with the repository")
    result = installed("claude", [], keys=[{"wait": r"memjog: Not loaded: 1 memory"}], timeout=90)
    assert not result["timed_out"], result["stdout"]
