import os
from pathlib import Path

import pytest

from tests.agents.run_host import run_host

ARGUMENTS = {"codex": ["--dangerously-bypass-hook-trust"]}
"""Approving hooks in Codex is left to the person."""


@pytest.fixture
def agent(home, project):
    """`agent(host, script, prompt, **options)` runs a real agent once in the scratch home and project."""
    if not os.environ.get("AGENT_HOSTS"):
        pytest.skip("needs the real agents: run .ci/install-agents FOLDER and set AGENT_HOSTS to that folder")
    installed = Path(os.environ["AGENT_HOSTS"])

    def run(host, script, prompt="Do the task.", *, args=None, path=(), **options):
        args = ARGUMENTS.get(host, []) if args is None else args
        path = [*path, installed / "node/bin"]
        return run_host(host, installed / host, home, project, script, prompt, args=args, path=path, **options)

    return run


@pytest.fixture
def installed(agent, run, home):
    """Like `agent`, for one that `memjog install` has set up. The hook must log no fault."""

    def run_installed(host, *arguments, **options):
        run("install", host)
        result = agent(host, *arguments, **options)
        log = home / ".memjog/errors.log"
        assert not log.exists(), log.read_text()
        return result

    return run_installed
