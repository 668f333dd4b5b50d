import json
import os
import shutil
import subprocess
import sysconfig
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from memjog import Memjog

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")

FOREIGN_VARIABLES = (
    *("AI_AGENT", "ANTHROPIC", "CLAUDE", "CODEX", "COPILOT", "CRTR", "CURSOR", "EDITOR", "FACTORY", "GEMINI", "KILO"),
    *("GITHUB_", "GIT_", "MEMJOG", "OPENAI", "OPENCODE", "PI_", "PYTHONDONTWRITEBYTECODE", "QWEN", "VISUAL", "XDG_"),
)


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail where a test would skip, as CI does")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: with all its cases it takes over half a second, so `make quick` skips it")
    config.addinivalue_line("markers", "windows: runs only there, which in CI is under Wine")


def pytest_collection_modifyitems(config, items):
    if os.name != "nt":
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("windows")])
        items[:] = [item for item in items if not item.get_closest_marker("windows")]


def _failed_if_skipped(report, config):
    if report.skipped and config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"Skipped, which --no-skips forbids: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _failed_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _failed_if_skipped((yield), collector.config)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A scratch HOME, which is also the working folder, in an environment with no agent's variables."""
    for name in [name for name in os.environ if name.startswith(FOREIGN_VARIABLES)]:
        monkeypatch.delenv(name)
    folder = tmp_path.resolve() / "home"
    folder.mkdir()
    (folder / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def project(home, monkeypatch):
    """An empty git repository, made the working folder."""
    folder = home.parent / "shop"
    subprocess.run(["git", "init", "-q", folder], check=True)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def memjog(project):
    """The library, in an empty project."""
    return Memjog()


@pytest.fixture
def user(home):
    """The folder of the `user` scope."""
    return home / ".memjog" / "memory"


@pytest.fixture
def write():
    """Write a file by hand, with its folders."""

    def write(path, content):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def git():
    def git(*arguments, cwd=None):
        done = subprocess.run(["git", *map(str, arguments)], cwd=cwd, check=True, capture_output=True, text=True)
        return done.stdout.strip()

    return git


def program(name):
    """One of memjog's commands, as installed beside this Python."""
    return shutil.which(name, path=sysconfig.get_path("scripts"))


@pytest.fixture
def run():
    """The real CLI, which must exit with `status` (None: any). With --json the result has the parsed `json`."""

    def run(*arguments, status=0, input="", env=None, cwd=None):
        done = subprocess.run(
            [program("memjog"), *map(str, arguments)],
            input=input,
            env=os.environ | (env or {}),
            cwd=cwd,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert status in (None, done.returncode), done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        assert "This is a bug" not in done.stderr
        done.json = json.loads(done.stdout) if "--json" in arguments and done.stdout else None
        return done

    return run


@pytest.fixture
def hook(home):
    """Send one Claude Code event to the real hook. The result has the `text` for the model, `held` and `notice`."""

    def hook(event, *, session="s1", env=None, **fields):
        payload = {"hook_event_name": event, "session_id": session, "cwd": os.getcwd()} | fields
        done = subprocess.run(
            [program("memjog-hook"), "claude"],
            input=json.dumps(payload, ensure_ascii=False).encode(),
            env=os.environ | (env or {}),
            capture_output=True,
            check=True,
            timeout=120,
        )
        log = home / ".memjog" / "errors.log"
        assert not log.exists(), log.read_text()
        reply = json.loads(done.stdout or "{}")
        output = reply.get("hookSpecificOutput", {})
        return SimpleNamespace(
            text=output.get("additionalContext") or output.get("permissionDecisionReason", ""),
            held=output.get("permissionDecision") == "deny",
            notice=reply.get("systemMessage", ""),
        )

    return hook
