import json

import pytest

from memjog.doctor import examine
from memjog.hosts import HOSTS
from memjog.store import faults
from tests.conftest import program

pytestmark = pytest.mark.slow


@pytest.fixture
def doctor(run):
    """The checks that are not ok, apart from those on which agents this machine happens to have."""

    def doctor(status):
        checks = run("doctor", "--json", status=status, env={"PATH": "/usr/bin:/bin"}).json
        return [c for c in checks if c["status"] != "ok" and c["name"] != "hosts" and "is here, but" not in c["detail"]]

    return doctor


def test_a_sound_set_up_passes_and_leaves_no_receipts(run, doctor, memjog, home):
    memjog.save("The shop runs on Postgres")
    run("install", *(host for host in HOSTS if host != "codex"))
    assert doctor(0) == []
    assert not list(home.glob(".memjog/receipts/*"))


@pytest.mark.parametrize("host", ["claude", "opencode"])
def test_commands_that_no_longer_run_are_faults_that_their_fix_mends(run, doctor, home, host):
    for change in run("install", host, "--json").json[0]["changes"]:
        path = home / change["path"]
        path.write_text(path.read_text().replace(program("memjog"), str(home / "gone/memjog")))
    hook, server = doctor(1)
    assert "The hook does not work" in hook["detail"]
    assert "gone/memjog" in hook["detail"]
    assert "The MCP server does not work" in server["detail"]
    assert hook["fix"] == f"Run `memjog install {host}`."
    run("install", host)
    assert doctor(0) == []


def test_missing_switched_off_and_unreadable_hooks_are_faults(run, doctor, home):
    run("install", "claude", "gemini")
    path = home / ".claude/settings.json"
    settings = json.loads(path.read_text()) | {"disableAllHooks": True}
    del settings["hooks"]["PreToolUse"]
    path.write_text(json.dumps(settings))
    (home / ".gemini/settings.json").write_text("{")
    missing, off, unreadable = (check["detail"] for check in doctor(1))
    assert "lacks" in missing
    assert "disableAllHooks" in off
    assert "does not parse" in unreadable


def test_bad_settings_are_a_fault_and_the_rest_is_still_checked(doctor, home, write):
    write(home / ".memjog/config.toml", "approval = ")
    faults.log(str(home / ".memjog"), "hook claude", ValueError("it broke"))
    found = {check["name"]: check for check in doctor(1)}
    assert "config.toml" in found["settings"]["fix"]
    assert "it broke" in found["log"]["detail"]


def test_a_damaged_index_a_broken_memory_and_a_misspelt_setting_are_named(doctor, home, user, write):
    write(home / ".memjog/cache/index.db", b"not a database" * 500)
    write(home / ".memjog/config.toml", "aproval = 'never'")
    write(user / "broken.md", b"\0\1\2" * 50)
    found = {check["name"]: check["detail"] for check in doctor(0)}
    assert "rebuilt" in found["index"]
    assert "aproval" in found["settings"]
    assert "broken.md" in found["memories"]


def test_a_host_that_uses_another_memory_is_pointed_out(run, doctor, home):
    run("install", "claude", env={"MEMJOG_HOME": str(home / "else where")})
    [warning] = doctor(0)
    assert str(home / "else where") in warning["detail"]


@pytest.mark.parametrize("host, file", [("claude", ".claude/settings.json"), ("codex", ".codex/hooks.json")])
def test_a_hook_that_is_shown_only_some_tools_is_a_fault_once_there_is_a_rule(run, memjog, home, host, file):
    def statuses():
        return [check.status for check in examine(memjog.home, None) if "may miss what the agent" in check.detail]

    run("install", host)
    settings = json.loads((home / file).read_text())
    settings["hooks"]["PreToolUse"][0]["matcher"] = "Bash|Edit"
    (home / file).write_text(json.dumps(settings))
    assert statuses() == ["warning"]
    memjog.save("No eval", scope="user", rules=[{"on": "write", "content": "eval"}])
    assert statuses() == ["fault"]
    run("install", host)
    assert statuses() == []


def test_the_hook_is_tried_with_no_shell_on_the_path(run, home):
    run("install", "claude")
    checks = run("doctor", "--json", env={"PATH": str(home)}).json
    assert [check["status"] for check in checks if check["name"] == "claude"] == ["ok"]
