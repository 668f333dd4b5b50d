"""The lines that `install` writes on Windows, run in real PowerShell. On another system, Windows is pretended."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from memjog.api import install
from memjog.doctor import examine
from memjog.hosts import hook_lines
from memjog.hosts.recipes import Launch
from memjog.install import launch, registrations, shells
from tests.conftest import program

ROOT = Path(__file__).parents[2]
PWSH = os.environ.get("PWSH") or shutil.which("pwsh")
AWKWARD = "Zoë O'Neil ’s (x86) $& [1];`"
BREACH = {"command": "git push --force"}
CLAUDES = {"hook_event_name": "PreToolUse", "tool_name": "PowerShell", "tool_input": BREACH}
BREACHES = {
    "claude": CLAUDES,
    "codex": CLAUDES | {"tool_name": "Bash"},
    "gemini": CLAUDES | {"hook_event_name": "BeforeTool", "tool_name": "run_shell_command"},
    "qwen": CLAUDES | {"tool_name": "run_shell_command"},
    "copilot": {"toolName": "powershell", "toolArgs": BREACH},
    "cursor": CLAUDES | {"hook_event_name": "preToolUse", "tool_name": "Shell"},
}
WRAPPERS = {
    "gemini": "LINE; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }",
    "cursor": "$input | & { $input | LINE }",
}


@pytest.fixture
def powershell(project, monkeypatch):
    """Runs a line with a payload, and returns what it printed. Windows has no `exec`, which PowerShell on Unix has."""
    if not PWSH:
        pytest.skip("needs PowerShell: put pwsh on the PATH, or name it in PWSH")
    monkeypatch.setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
    monkeypatch.setenv("POWERSHELL_UPDATECHECK", "Off")

    def run(line, payload):
        command = [PWSH, "-NoProfile", "-NonInteractive", "-Command", f"Remove-Item function:exec -EA Ignore; {line}"]
        payload = json.dumps({"cwd": str(project), **payload})
        done = subprocess.run(command, input=payload, capture_output=True, encoding="utf-8", errors="replace")
        assert done.returncode == 0, done.stderr
        return done

    return run


@pytest.fixture
def hook(memjog, home, monkeypatch):
    """The hook's program, in an awkward place on Windows, with a rule in a memory that is in such a place too."""
    memjog.save("Never force a push", scope="user", rules=[{"on": "pre-command", "match": "git push --force*"}])
    (home / AWKWARD).mkdir()
    shutil.copytree(memjog.home, home / AWKWARD / "memory", ignore=shutil.ignore_patterns("cache"))
    memjog.delete(memjog.list()[0].name)
    path = Path(shutil.copy(shutil.which(program("memjog-hook")), home / AWKWARD))
    launched = Launch([path.as_posix()], [program("memjog"), "mcp"], {"MEMJOG_HOME": str(home / AWKWARD / "memory")})
    monkeypatch.setattr(launch, "launch_of", lambda home: launched)
    monkeypatch.setattr(hook_lines, "is_windows", lambda: True)
    return path


def installed_line(host, hook):
    home = str(hook.parent / "memory")
    assert not install.install(home, host).error
    found = registrations.read(launch.recipe_of(host, home))
    assert not found.missing
    assert found.other_homes(home) == []
    assert not install.install(home, host).changed
    [command] = found.hooks
    return WRAPPERS.get(host, "LINE").replace("LINE", command.run)


@pytest.mark.slow
@pytest.mark.parametrize("host", BREACHES)
def test_the_installed_line_refuses_a_breach(powershell, hook, host):
    reply = powershell(installed_line(host, hook), BREACHES[host]).stdout
    assert '"deny"' in reply
    assert "Never force a push" in reply


@pytest.mark.slow
def test_the_line_stops_nothing_once_memjog_is_gone(powershell, hook):
    line = installed_line("copilot", hook)
    hook.unlink()
    assert powershell(line, BREACHES["copilot"]).stdout == ""


def test_the_line_means_the_same_to_git_bash(hook):
    words = shlex.split(hook_lines.unguarded(installed_line("claude", hook)))
    assert words == [hook.as_posix(), "claude", "--home", (hook.parent / "memory").as_posix()]


@pytest.mark.parametrize("folder", ["cmd", "mingw64/bin"])
def test_git_bash_is_found_from_either_git(hook, home, write, monkeypatch, folder):
    bash = write(home / "Git/bin/bash.exe", "")
    monkeypatch.setattr(shells, "on_path", lambda name: str(home / "Git" / folder / f"{name}.exe"))
    assert shells.command_for("line", "Git Bash if there is one") == [str(bash), "-c", "line"]


def test_droids_line_is_for_cmd():
    line = hook_lines.cmd(["C:/Users/Ann Lee/memjog-hook.exe", "droid"], {"MEMJOG_HOME": "D:/my memory"})
    assert line == r'@"C:\Users\Ann Lee\memjog-hook.exe" droid --home "D:/my memory" 2>nul & exit /b 0'
    assert hook_lines.is_ours(line)
    assert Path(hook_lines.home_in(line)) == Path("D:/my memory")


@pytest.mark.slow
def test_doctor_tries_the_line_in_powershell(powershell, hook, home, monkeypatch):
    def faults():
        return [check.detail for check in examine(str(hook.parent / "memory"), None) if check.status == "fault"]

    monkeypatch.setenv("PATH", os.pathsep.join([os.path.dirname(PWSH), os.defpath]))
    installed_line("copilot", hook)
    assert faults() == []
    path = home / ".copilot/hooks/memjog.json"
    settings = json.loads(path.read_text("utf-8"))
    settings["hooks"]["preToolUse"][0]["powershell"] = launch.launch_of("").posix_line("copilot")
    path.write_text(json.dumps(settings))
    [fault] = faults()
    assert "The hook does not work" in fault


@pytest.mark.slow
@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
def test_a_plugins_line_refuses_a_breach_unless_the_hook_is_installed_too(powershell, memjog, monkeypatch, host):
    memjog.save("Never force a push", rules=[{"on": "pre-command", "match": "git push --force*"}])
    monkeypatch.setenv("PATH", os.pathsep.join([os.path.dirname(program("memjog")), os.environ["PATH"]]))
    hooks = json.loads((ROOT / "plugins" / host / "hooks/hooks.json").read_text())["hooks"]
    handler = hooks[BREACHES[host]["hook_event_name"]][0]["hooks"][0]
    line = handler.get("commandWindows", handler["command"])
    done = powershell(line, BREACHES[host])
    assert ('"deny"' in done.stdout, done.stderr) == (True, "")
    install.install(memjog.home, host)
    assert powershell(line, BREACHES[host]).stdout == ""
