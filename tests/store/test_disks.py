"""A full disk and a read-only one, as real mounts in a namespace of the test's own."""

import os
import shutil
import subprocess
import sys

import pytest

UNSHARE = ["unshare", "--mount", "--map-root-user"]

pytestmark = pytest.mark.skipif(
    not shutil.which("unshare") or subprocess.run([*UNSHARE, "true"], capture_output=True).returncode != 0,
    reason="needs Linux mount namespaces",
)

FILLING = """
import itertools, os, pathlib
from memjog import Memjog, MemjogError
memjog, saved, failures = Memjog(), {}, 0
ballast = pathlib.Path(memjog.home, "ballast")
ballast.write_bytes(b"x" * 400_000)
for number in itertools.count():
    text = f"Version {number} " + "filler " * (number * 997 % 3000) + "end"
    try:
        saved[memjog.save(text, name=f"n{number % 40}").name] = text
    except (MemjogError, OSError):
        if (failures := failures + 1) == 15:
            break
        assert {memory.name: memory.body for memory in memjog.list()} == saved
ballast.unlink()
assert len(saved) > 3
saved["last"] = memjog.save("Room again", name="last").memory.body
assert {memory.name: memory.body for memory in memjog.list()} == saved
assert len(pathlib.Path(memjog.home, "memory", "MEMORY.md").read_text().splitlines()) == len(saved)
"""

READING = """
import json, os
from memjog import Memjog, MemjogError
from memjog.fronts.hook import respond
event = {"session_id": "run", "cwd": os.getcwd(), "tool_name": "Bash", "tool_input": {"command": "git push"}}
assert "Test first" in respond("claude", json.dumps(event | {"hook_event_name": "SessionStart"}).encode())
assert "deny" not in respond("claude", json.dumps(event | {"hook_event_name": "PreToolUse"}).encode())
assert Memjog().search("test")
try:
    Memjog().save("More")
except (MemjogError, OSError) as error:
    print(error)
"""


def run_on(mount, folder, script):
    shell = f'{mount} && exec "$1" -c "$2"'
    done = subprocess.run([*UNSHARE, "sh", "-c", shell, folder, sys.executable, script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.slow
def test_on_a_full_disk_a_save_either_lands_and_says_so_or_changes_nothing(home):
    os.mkdir(home / ".memjog")
    run_on('mount -t tmpfs -o size=1200k none "$0"', home / ".memjog", FILLING)


def test_a_read_only_home_is_still_read(memjog, home):
    memjog.save("Test first", surfaces=[{"on": "pre-command", "match": "git push"}])
    printed = run_on('mount --bind "$0" "$0" && mount -o remount,bind,ro "$0"', home / ".memjog", READING)
    assert ".memjog" in printed
