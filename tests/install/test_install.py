import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from memjog.api import install as setup
from memjog.hosts import HOSTS, hook_lines
from memjog.hosts.recipes import Launch
from memjog.install.jsonc import JsonText
from memjog.install.launch import launch_of
from tests.conftest import program

posix = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell and permissions")
THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint --strict"}]}
THEIRS = f"""{{
\t// Mine. Keep it so.
\t"permissions": {{"allow": ["Bash(ls:*)", "Read(~/src/memjog/**)"], "deny": []}},
\t"version": 1,
\t"hooks": {{
\t\t"PreToolUse": [{json.dumps(THEIR_HOOK)}], /* the linter */
\t\t"Stop": []
\t}},
\t"mcpServers": {{}},
\t"name": "Zoë \\u00e9",
}}"""
STARTS = {
    "missing": None,
    "empty": "",
    "bare": "{}\n",
    "version": '{"version": 1, "hooks": {}}',
    "comment": "// later\n",
    "full": THEIRS,
    "windows": "\ufeff" + THEIRS.replace("\n", "\r\n"),
}
SETTINGS = {
    "claude": [".claude/settings.json", ".claude.json"],
    "codex": [".codex/hooks.json"],
    "gemini": [".gemini/settings.json"],
    "pi": [".pi/agent/mcp.json"],
    "opencode": [".config/opencode/opencode.jsonc"],
    "cursor": [".cursor/hooks.json", ".cursor/mcp.json"],
    "copilot": [".copilot/mcp-config.json"],
    "qwen": [".qwen/settings.json"],
    "kilo": [".config/kilo/kilo.jsonc"],
    "droid": [".factory/settings.json", ".factory/hooks.json", ".factory/mcp.json"],
}


@pytest.fixture
def install(home):
    def install(host, action=setup.install):
        result = action(str(home / ".memjog"), host)
        assert not result.error
        return result

    return install


@pytest.fixture
def uninstall(install):
    return lambda host: install(host, setup.uninstall)


def tree(home):
    paths = (path for path in home.rglob("*") if ".memjog" not in path.parts)
    return {path: path.is_file() and path.read_bytes() for path in paths}


def parsed(path):
    return JsonText(path.read_text("utf-8")).value


@pytest.mark.slow
@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("start", STARTS)
def test_twice_in_and_once_out_leaves_the_home_as_it_was(install, uninstall, home, write, host, start):
    for name in SETTINGS[host] if start != "missing" else ():
        write(home / name, STARTS[start])
    before = tree(home)
    assert install(host).changed
    once = tree(home)
    assert not install(host).changed
    assert tree(home) == once
    assert uninstall(host).changed
    assert tree(home) == before
    assert not uninstall(host).changed


def test_ours_goes_in_once_after_theirs_and_nothing_else_changes(install, home, write):
    path = write(home / ".claude/settings.json", THEIRS)
    install("claude")
    install("claude")
    settings, before = parsed(path), JsonText(THEIRS).value
    theirs, ours = settings["hooks"]["PreToolUse"]
    assert theirs == THEIR_HOOK
    assert hook_lines.is_ours(ours["hooks"][0]["command"])
    assert settings["permissions"] == {"allow": [*before["permissions"]["allow"], "mcp__memjog"], "deny": []}
    assert settings.keys() == before.keys()  # so the host's own memory is left on
    assert parsed(home / ".claude.json")["mcpServers"]["memjog"]["alwaysLoad"] is True


def test_the_time_out_is_in_each_hosts_own_unit(install, home):
    for host in ("claude", "gemini"):
        install(host)
    assert parsed(home / ".claude/settings.json")["hooks"]["Stop"][0]["hooks"][0]["timeout"] == 20
    assert parsed(home / ".gemini/settings.json")["hooks"]["AfterAgent"][0]["hooks"][0]["timeout"] == 20_000


@pytest.mark.slow
@pytest.mark.parametrize("text", ['{"hooks": ', "[]", "null", '{"hooks": []}', b'{"a": "\xe9"}', "[" * 5_000], ids=len)
def test_settings_that_cannot_be_changed_get_a_refusal_with_the_snippet(run, home, write, text):
    path = write(home / ".claude/settings.json", text)
    before = tree(home)
    refusal = run("install", "claude", status=1).stderr
    assert str(path) in refusal
    assert "SessionStart" in json.loads(refusal[refusal.index("\n{") :])["hooks"]
    assert tree(home) == before


@pytest.mark.parametrize("text", ["model = ", "mcp_servers = { other = { command = 'x' } }\n"])
def test_one_refusal_does_not_stop_the_other_hosts(run, home, write, text):
    write(home / ".codex/config.toml", text)
    codex, pi = run("install", "codex", "pi", "--json", status=1).json
    assert "[mcp_servers.memjog]" in codex["error"]
    assert not (home / ".codex/hooks.json").exists()
    assert pi["changed"]


@posix
def test_links_and_permissions_are_kept_and_a_read_only_file_is_refused(install, uninstall, home, write):
    real, link = write(home / "dotfiles/claude.json", THEIRS), home / ".claude/settings.json"
    link.parent.mkdir()
    link.symlink_to(real)
    real.chmod(0o440)
    assert "read-only" in setup.install(str(home / ".memjog"), "claude").error
    real.chmod(0o640)
    for step in (install, uninstall):
        step("claude")
        assert link.is_symlink()
        assert real.stat().st_mode & 0o777 == 0o640
    assert real.read_text("utf-8") == THEIRS


def test_a_dry_run_shows_the_change_but_no_one_elses_key_and_writes_nothing(run, home, write):
    key = "sk-ant-api03-" + "aB3" * 15
    write(home / ".claude.json", json.dumps({"primaryApiKey": key}))
    before = tree(home)
    shown = run("install", "claude", "--dry-run").stdout
    assert "would update" in shown
    assert '+    "SessionStart"' in shown
    assert key not in shown
    assert tree(home) == before
    assert not (home / ".memjog").exists()


@pytest.mark.slow
def test_a_bare_install_finds_the_hosts_and_says_what_is_left_to_do(run, home, write):
    nowhere = {"PATH": str(home / "bin")}
    assert "No coding agent" in run("install", env=nowhere, status=1).stderr
    (home / ".codex").mkdir()
    write(home / "bin/pi", "").chmod(0o755)
    said = run("install", env=nowhere).stdout
    assert "approve memjog's hooks" in said
    assert "memjog config extract_model host" in said
    assert [result["host"] for result in run("uninstall", "--json").json] == ["codex", "pi"]
    assert (home / ".codex").is_dir()
    run("install", "vim", status=2)


@posix
def test_on_a_terminal_the_extras_are_offered(memjog):
    import pty

    ours, theirs = pty.openpty()
    os.write(ours, b"y\n" * 3)
    subprocess.run([program("memjog"), "install", "claude"], stdin=theirs, stdout=theirs, check=True, timeout=120)
    os.close(theirs)
    os.close(ours)
    assert memjog.settings("extract_model") == {"extract_model": "host"}
    assert "claude" in repr(memjog.sources.links())


def test_a_moved_memjog_replaces_its_old_entries_and_keeps_the_persons_changes(install, home, write):
    old = {"type": "command", "command": "'/old place/memjog-hook' claude 2>/dev/null || true", "timeout": 5}
    write(home / ".claude/settings.json", json.dumps({"hooks": {"Stop": [{"hooks": [old]}, THEIR_HOOK]}}))
    server = {"command": "/old/memjog", "args": ["mcp", "--tools", "fx"], "env": {"A": "b", "MEMJOG_HOME": "/old"}}
    write(home / ".claude.json", json.dumps({"mcpServers": {"memjog": server}}))
    install("claude")
    line = launch_of(str(home / ".memjog")).hook_line("claude")
    assert parsed(home / ".claude/settings.json")["hooks"]["Stop"] == [{"hooks": [old | {"command": line}]}, THEIR_HOOK]
    server = parsed(home / ".claude.json")["mcpServers"]["memjog"]
    assert Path(server["command"]) == Path(program("memjog"))
    assert (server["args"], server["env"]) == (["mcp", "--tools", "fx"], {"A": "b"})


@pytest.mark.parametrize(
    ("host", "name", "key", "server"),
    [
        ("opencode", ".config/opencode/opencode.json", "mcp", {"command": ["/old/memjog", "mcp", "--tools", "fx"]}),
        ("cursor", ".cursor/mcp.json", "mcpServers", {"command": "uvx", "args": ["memjog", "mcp", "--tools", "fx"]}),
    ],
)
def test_the_servers_options_are_kept_however_it_was_started(install, home, write, host, name, key, server):
    path = write(home / name, json.dumps({key: {"memjog": server}}))
    install(host)
    new = parsed(path)[key]["memjog"]
    words = [new["command"], *new["args"]] if "args" in new else new["command"]
    project = ["--project", "${workspaceFolder}"] if host == "cursor" else []
    assert words == [*launch_of(str(home)).server, *project, "--tools", "fx"]
    assert not install(host).changed


def test_hooks_that_codex_approved_by_position_keep_it(install, uninstall, home):
    install("codex")
    path = home / ".codex/hooks.json"
    settings = parsed(path)
    settings["hooks"]["Stop"].append(THEIR_HOOK)
    path.write_text(json.dumps(settings))
    uninstall("codex")
    assert parsed(path) == {"hooks": {"Stop": [{"hooks": []}, THEIR_HOOK]}}
    install("codex")
    assert parsed(path) == settings


@pytest.mark.parametrize("step", [setup.install, setup.uninstall])
def test_the_wait_that_an_earlier_release_gave_codex_goes_and_the_persons_own_stays(install, home, write, step):
    server = '\n[mcp_servers.memjog]\ncommand = "/old/memjog"\nargs = ["mcp"]\n'
    for line, grace in (("10000  # added by `memjog install`", None), ("10000", 10_000)):
        path = write(home / ".codex/config.toml", f"mcp_optional_startup_grace_ms = {line}\n{server}")
        install("codex", step)
        assert tomllib.loads(path.read_text() if path.exists() else "").get("mcp_optional_startup_grace_ms") == grace


def test_the_persons_own_command_of_that_name_is_left_alone(install, uninstall, home, write):
    path = write(home / ".claude/commands/memjog.md", "My own memjog prompt")
    assert "is not memjog's" in install("claude").todo[0]
    uninstall("claude")
    assert path.read_text() == "My own memjog prompt"


def test_a_hosts_own_variable_moves_its_settings(install, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "c"))
    monkeypatch.setenv("CODEX_HOME", str(home / "x"))
    install("claude")
    install("codex")
    assert "memjog" in parsed(home / "c/.claude.json")["mcpServers"]
    assert "memjog" in tomllib.loads((home / "x/config.toml").read_text())["mcp_servers"]


@posix
def test_the_hook_line_works_from_an_awkward_place_and_is_harmless_once_that_is_gone(home):
    place = home / "it's a $place" / "memjog-hook"
    place.parent.mkdir()
    place.symlink_to(program("memjog-hook"))
    line = Launch([str(place)], [], {"MEMJOG_HOME": str(home / "my memory")}).hook_line("claude")
    assert hook_lines.is_ours(line)

    def fire():
        payload = b'{"hook_event_name": "SessionStart", "session_id": "s"}'
        return subprocess.run(["/bin/sh", "-c", line], input=payload, capture_output=True, env={"HOME": home})

    assert b"<memjog>" in fire().stdout
    assert (home / "my memory").is_dir()
    place.unlink()
    gone = fire()
    assert (gone.returncode, gone.stdout, gone.stderr) == (0, b"", b"")


def test_with_no_script_the_module_is_run_and_the_repository_cannot_shadow_it(home, write, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    launch = launch_of(str(home / ".memjog"))
    write(home / "json.py", "raise SystemExit('shadowed')")
    done = subprocess.run([*launch.hook, "pi"], input=b'{"event": "start"}', capture_output=True)
    assert Path(launch.hook[0]) == Path(sys.executable)
    assert hook_lines.is_ours(launch.hook_line("pi"))
    assert b"<memjog>" in done.stdout


@pytest.mark.parametrize(
    ("host", "name", "text", "setting"),
    [
        ("claude", ".claude/settings.json", '{"disableAllHooks": true}', "disableAllHooks"),
        ("codex", ".codex/config.toml", "[features]\nhooks = false\n", "features.hooks"),
        ("gemini", ".gemini/settings.json", '{"hooksConfig": {"disabled": ["a", "memjog"]}}', "hooksConfig.disabled"),
        ("gemini", ".gemini/settings.json", '{"mcp": {"excluded": ["memjog"]}}', "mcp.excluded"),
    ],
)
def test_a_setting_that_switches_the_hooks_off_is_named(install, home, write, host, name, text, setting):
    write(home / name, text)
    assert any(f"`{setting}`" in step for step in install(host).todo)


def test_an_inline_table_of_servers_is_refused_with_the_way_to_mend_it(home, write):
    write(home / ".codex/config.toml", 'mcp_servers = { theirs = { command = "x" } }\n')
    before = tree(home)
    assert (
        "must first be written as a `[mcp_servers.NAME]` table" in setup.install(str(home / ".memjog"), "codex").error
    )
    assert tree(home) == before


def test_any_other_agent_gets_an_entry_that_brings_the_briefing(run, memjog, home):
    memjog.save("The shop runs on Postgres")
    before = tree(home)
    server = json.loads(run("install", "other").stdout)["mcpServers"]["memjog"]
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "claude-ai", "version": "1"}}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})
    done = subprocess.run([server["command"], *server["args"]], input=request, capture_output=True, text=True)
    assert "Postgres" in json.loads(done.stdout)["result"]["instructions"]
    assert tree(home) == before
    run("install", "other", "claude", status=2)


@pytest.mark.slow
def test_an_agent_can_neither_take_memjog_out_nor_move_it_to_an_empty_memory(run, install, home):
    install("claude")
    before, agent = tree(home), {"CLAUDECODE": "1"}
    assert "Only the person" in run("uninstall", env=agent, status=1).stderr
    assert "Only the person" in run("install", "claude", env=agent | {"MEMJOG_HOME": str(home / "x")}, status=1).stderr
    run("install", "claude", env=agent)
    assert tree(home) == before


def test_a_handler_leaves_a_shared_group_whose_matcher_is_too_narrow(install, home, write):
    ours = {"type": "command", "command": "/old/memjog-hook claude 2>/dev/null || true"}
    shared = THEIR_HOOK | {"hooks": [ours, *THEIR_HOOK["hooks"]]}
    path = write(home / ".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [shared]}}))
    install("claude")
    theirs, moved = parsed(path)["hooks"]["PreToolUse"]
    assert (theirs, moved["matcher"], len(moved["hooks"])) == (THEIR_HOOK, "*", 1)


def test_a_hook_of_droid_goes_where_it_is_seen_and_hides_none(install, uninstall, home, write):
    install("droid")
    overrides = write(home / ".factory/hooks.json", json.dumps({"PreToolUse": [THEIR_HOOK]}))
    install("droid")
    assert [group["matcher"] for group in parsed(overrides)["PreToolUse"]] == ["Bash", "*"]
    assert parsed(overrides).keys() == {"PreToolUse"}
    assert "PreToolUse" not in parsed(home / ".factory/settings.json")["hooks"]
    uninstall("droid")
    assert [path.name for path in (home / ".factory").iterdir()] == ["hooks.json"]
    assert parsed(overrides) == {"PreToolUse": [THEIR_HOOK]}


@pytest.mark.parametrize("step", [setup.install, setup.uninstall])
@pytest.mark.parametrize(
    ("host", "name"), [("claude", ".claude/commands/memjog.md"), ("pi", ".pi/agent/extensions/memjog.js")]
)
def test_lines_that_the_person_added_to_a_file_of_ours_are_kept_in_a_copy(install, home, host, name, step):
    install(host)
    edited = (home / name).read_text() + "MY OWN LINE\n"
    (home / name).write_text(edited)
    copy = install(host, step).changes[0]
    assert "which you had edited" in copy.purpose
    assert Path(copy.path).read_text() == edited


def test_a_file_of_ours_that_only_an_upgrade_changes_needs_no_copy(install, home, monkeypatch):
    install("claude")
    monkeypatch.setattr("memjog.hosts.commands.HINT", "another hint")
    assert install("claude").changed
    assert not (home / ".memjog/edited").exists()


def test_settings_that_are_too_large_are_refused_by_name(home, write):
    os.truncate(write(home / ".claude/settings.json", ""), 60_000_000)
    assert (
        "settings.json cannot be changed: it is larger than 50 MB"
        in setup.install(str(home / ".memjog"), "claude").error
    )


@pytest.mark.slow
def test_an_unattended_install_is_not_for_an_agent_and_can_be_repeated(run, home, project, write):
    theirs = '# Mine\n[hooks.state."x:stop:0:0"]\ntrusted_hash = "sha256:0"\n'
    config = write(home / ".codex/config.toml", theirs)
    run("install", "--unattended", "codex", env={"CLAUDECODE": "1"}, status=1)
    assert config.read_text() == theirs
    assert "Hooks need review" not in run("install", "--unattended", "codex").stdout
    assert config.read_text().startswith(theirs)
    assert not run("install", "--unattended", "codex", "--json").json[0]["changed"]
