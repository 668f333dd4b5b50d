import os
import subprocess

import pytest
from hypothesis import HealthCheck, settings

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
    *("AI_AGENT", "ANTHROPIC", "CLAUDE", "CODEX", "COPILOT", "CRTR", "CURSOR", "EDITOR", "GEMINI"),
    *("GIT_", "MEMJOG", "OPENAI", "OPENCODE", "PI_", "VISUAL", "XDG_"),
)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A scratch HOME, which is also the working folder, in an environment with no agent's variables."""
    for name in [name for name in os.environ if name.startswith(FOREIGN_VARIABLES)]:
        monkeypatch.delenv(name)
    folder = tmp_path.resolve() / "home"
    folder.mkdir()
    (folder / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
    )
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
