"""The plugins of this repository, installed from a copy of it by each agent's own commands."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from memjog.fronts.mcp.dialects import DIALECTS
from tests.agents.model_server import text_of
from tests.agents.programs import merge_json
from tests.conftest import program

ROOT = Path(__file__).parents[2]
DONE, BRIEFED = {"say": "FINAL"}, "Answer in Esperanto"
SAVING = DIALECTS["memjog"][0].description


@pytest.fixture
def clone(tmp_path):
    folder = tmp_path / "a clone"
    for name in ("plugins", ".claude-plugin", ".agents"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "pyproject.toml", folder)
    return folder


def add_plugin(agent, home, host, clone):
    if host == "gemini":
        merge_json(home / ".gemini/trustedFolders.json", {str(clone): "TRUST_FOLDER"})
        commands = [["extensions", "install", str(clone / "plugins/gemini"), "--consent"]]
    else:
        verb = "install" if host == "claude" else "add"
        commands = [["plugin", "marketplace", "add", str(clone)], ["plugin", verb, "memjog@memjog"]]
    for command in commands:
        done = agent(host, [], command=command)
        assert done["returncode"] == 0, done["stdout"] + done["stderr"]


def advice_without_memjog(home, clone, host):
    """Claude Code runs a local plugin from where it is, and the others from their copy."""
    [launcher] = [clone / "plugins/claude/launch"] if host == "claude" else home.glob(f".{host}/**/launch")
    payload = json.dumps({"hook_event_name": "BeforeAgent" if host == "gemini" else "SessionStart"})
    env = {"HOME": str(home), "PATH": "/usr/bin:/bin"}
    done = subprocess.run(["sh", launcher, "hook"], input=payload, env=env, capture_output=True, text=True, check=True)
    return json.loads(done.stdout)["systemMessage"]


@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
def test_a_plugin_does_what_install_does_and_with_both_nothing_comes_twice(agent, run, memjog, home, clone, host):
    memjog.save(BRIEFED, category="preferences")
    memjog.save("Ship nothing", ambient=False, rules=[{"on": "pre-command", "match": "touch shipped"}])
    add_plugin(agent, home, host, clone)
    [check] = [check for check in run("doctor", "--json", status=None).json if check["name"] == host]
    assert "plugin" in check["detail"]
    assert f"pipx install '{clone}'" in advice_without_memjog(home, clone, host)

    (home / ".local/bin").mkdir(parents=True, exist_ok=True)  # where pipx puts them
    for name in ("memjog", "memjog-hook"):
        (home / ".local/bin" / name).symlink_to(program(name))
    server = "plugin_memjog_memjog" if host == "claude" else "memjog"
    save = {"mcp": f"{server}/save_memory", "args": {"content": "Step two is half done", "scope": "session"}}
    options = {"args": ["--allowedTools", f"mcp__{server}"]} if host == "claude" else {}
    command = {"claude": "/memjog:memjog", "codex": "$memjog:memjog", "gemini": "/memjog"}[host]

    alone = agent(host, [{"shell": "touch shipped"}, save, DONE], f"{command} add Deploys take an hour", **options)

    last = text_of(alone["requests"][-1])
    assert (last.count(BRIEFED), last.count("Ship nothing")) == (1, 1), alone["stdout"] + alone["stderr"]
    assert "Deploys take an hour" in [memory.description for memory in memjog.list()]
    assert len(memjog.list(scope="session", session=memjog.why.runs()[0].session)) == 1

    run("install", host)
    both = text_of(agent(host, [{"shell": "touch shipped"}, DONE])["requests"][-1])
    assert (both.count(BRIEFED), both.count("Ship nothing")) == (1, 1)
    assert both.count(SAVING) == last.count(SAVING) == 1
