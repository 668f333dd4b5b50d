"""A host is one folder and one line: a made-up one is added in that way to a copy of the source."""

import json
import shutil
from pathlib import Path

import pytest

import memjog as package
from memjog import hosts
from memjog.hosts.protocol import Host

FOLDER = {
    "__init__.py": """
from memjog.hosts.facts import Facts, Folder, ShellVariables

facts = Facts("Wren", ("wren",), Folder("~/.wren"), ShellVariables(("WREN",)), instructions=("WREN.md",))
""",
    "hook.py": """
from memjog.hosts import claude_dialect, payloads

reply = claude_dialect.reply

def action(tool, arguments):
    return payloads.action_of("shell" if tool == "sh" else None, tool, arguments)

def decode(payload):
    return claude_dialect.decode(claude_dialect.origin("wren", payload, ()), payload, action)

def loads(path, folder):
    return path.endswith("WREN.md")
""",
    "recipe.py": """
from memjog.hosts.recipes import HookEntry, JsonFile, Recipe

def recipe(folder, launch):
    entries = [HookEntry("SessionStart", {"command": launch.hook_line("wren")}), launch.server_entry()]
    return Recipe([JsonFile(f"{folder}/wren.json", "hooks", entries)], probe={"hook_event_name": "SessionStart"})
""",
    "transcripts.py": """
import os

from memjog.conversations.types import Conversation, Turn
from memjog.hosts.folders import settings_folder
from memjog.hosts.transcripts import lines

def paths(folder):
    return lines.under(settings_folder("wren"), "*.talk")

def recognises(path):
    return path.endswith(".talk")

def conversations(path):
    def read(after):
        return (Turn("person", line["said"], mark) for line, mark in lines.records(path, after))

    return [Conversation("wren", path, lines.stem(path), read, lines.header(path)["in"], os.path.getmtime(path))]
""",
}


@pytest.mark.slow
def test_gates_install_doctor_and_transcripts_all_know_it(run, home, project, write, tmp_path, monkeypatch):
    source = shutil.copytree(Path(package.__file__).parent, tmp_path / "source/memjog")
    for name, text in FOLDER.items():
        write(source / "hosts/wren" / name, text)
    names = source / "host_names.py"
    names.write_text(names.read_text("utf-8").replace("\n]", '\n    "wren",\n]'), "utf-8")
    monkeypatch.setenv("PYTHONPATH", str(source.parent))
    own = write(home / ".wren/WREN.md", "Be brief")
    write(home / ".wren/1.talk", json.dumps({"in": str(project), "said": "Feed the starlings"}) + "\n")

    write(home / ".memjog/memory/birds.md", "---\ngate: {host: wren}\n---\nOnly for the birds\n")
    assert "no host" not in run("check").stdout
    assert "birds" in run("context", "--host", "wren").stdout
    assert "WREN.md" not in run("context", "--host", "wren").stdout
    others = run("context", "--host", "claude").stdout
    assert "birds" not in others
    assert str(own) in others

    assert run("install", "wren", "--json").json[0]["changed"]
    [check] = [check for check in run("doctor", "--json").json if check["name"] == "wren"]
    assert check["status"] == "ok"
    assert [found["host"] for found in run("recall", "starlings", "--json").json] == ["wren"]
    assert "Only the person" in run("uninstall", env={"WREN": "1"}, status=1).stderr


def test_every_host_has_all_that_the_protocol_names():
    members = [name for name in vars(Host) if not name.startswith("_")]
    lacking = {(host, name) for host in hosts.HOSTS for name in members if not getattr(hosts.load(host), name)}
    assert lacking == {("cursor", "reader")}
