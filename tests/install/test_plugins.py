import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from memjog.install import plugins

ROOT = Path(__file__).parents[2]


def test_the_committed_plugins_are_what_the_recipes_give():
    folders = ("plugins", ".claude-plugin", ".agents")
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*") if path.is_file()]
    committed = {path.relative_to(ROOT).as_posix(): path.read_text("utf-8") for path in paths}
    assert committed == plugins.generated(), "Run `python -m memjog.install.plugins`."


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
def test_without_memjog_or_its_source_the_advice_names_no_package_and_no_tool_call_is_stopped(home):
    launcher = shutil.copy(ROOT / "plugins/claude/launch", home)

    def launch(verb, event=""):
        payload, env = json.dumps({"hook_event_name": event}), {"HOME": str(home), "PATH": "/usr/bin:/bin"}
        return subprocess.run(["sh", launcher, verb], input=payload, env=env, capture_output=True, text=True)

    assert "`pipx install .` in a clone" in json.loads(launch("hook", "SessionStart").stdout)["systemMessage"]
    call, server = launch("hook", "PreToolUse"), launch("mcp")
    assert (call.returncode, call.stdout) == (0, "")
    assert (server.returncode, server.stdout) == (1, "")
    assert "memjog is not installed" in server.stderr
