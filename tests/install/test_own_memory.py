"""`install` ends with one store: a host's own notes are linked, or imported and turned off."""

import json
import re

import pytest

BLOCK = [{"on": "pre-command", "match": "git push*", "block": True}]


@pytest.fixture
def note(home, write):
    """Write one of Claude Code's notes on a folder."""

    def note(folder, name, text):
        return write(home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(folder)) / "memory" / name, text)

    return note


@pytest.mark.slow
def test_link_shares_the_notes_and_a_script_without_it_is_told_how(run, memjog, project, note):
    note(project, "port.md", "The port is 8081")
    assert "memjog install --link" in run("install", "claude", "pi").stdout
    assert run("install", "claude", "--link", "--dry-run", "--json").json[0]["memory"].startswith("would link")
    assert memjog.list() == []
    assert "1 memory here" in run("install", "claude", "pi", "--link").stdout
    assert [(memory.name, memory.source) for memory in memjog.list()] == [("port", "claude")]
    assert "--link" not in run("install", "claude").stdout


@pytest.mark.slow
@pytest.mark.parametrize("settings", [None, '{\n  "autoMemoryEnabled": true\n}\n', '{"autoMemoryEnabled": false}'])
def test_taking_over_imports_every_project_and_uninstall_puts_the_switch_back(
    run, memjog, home, project, tmp_path, note, write, git, settings
):
    path = home / ".claude/settings.json"
    if settings:
        write(path, settings)
    git("init", "-q", other := tmp_path / "my-other.app")
    note(other, "db.md", "Orders are in PostgreSQL")
    note(project, "push.md", "Never push")
    gone = note(tmp_path / "gone", "old.md", "Of a project that was deleted")
    memjog.sources.link("claude")
    memjog.edit("push", surfaces=BLOCK)
    assert str(gone.parent) in run("install", "claude", "--take-over").stdout
    assert json.loads(path.read_text())["autoMemoryEnabled"] is False
    assert [(m.name, m.source) for m in memjog.list() + memjog.list(project=other)] == [("push", ""), ("db", "")]
    assert memjog.deliver("pre-command", "git push").hold
    assert memjog.upkeep.check() == []
    run("uninstall", "claude")
    assert (path.read_text() if path.exists() else None) == settings


def test_a_note_that_cannot_be_imported_leaves_the_hosts_memory_on(run, home, project, note):
    note(project, "bad.md", "---\nname: never closed\n")
    assert "stays on" in run("install", "claude", "--take-over", status=1).stderr
    assert "autoMemoryEnabled" not in (home / ".claude/settings.json").read_text()


def test_codex_is_not_given_the_summary_that_it_loads(memjog, home, write):
    write(home / ".codex/memories/memory_summary.md", "- Likes green tea")
    memjog.sources.link("codex")
    assert "green tea" in memjog.context(host="codex").text
    write(home / ".codex/config.toml", "[features]\nmemories = true\n")
    assert ["green tea" in memjog.context(host=host).text for host in ("codex", "claude")] == [False, True]
