import json
import os
import sys

import pytest

from memjog.extraction.queue import is_worker_running
from tests.extraction.scripted import CORRECTION, Service, append, replied, said, until, write_program


@pytest.fixture
def model(memjog):
    """A scripted OpenAI-compatible server, opted into."""
    pytest.importorskip("openai")
    service = Service()
    memjog.configure("extract_model", "openai/scripted")
    memjog.configure("extract_base_url", service.url)
    yield service
    service.close()


@pytest.fixture
def program(memjog, tmp_path, monkeypatch):
    """`program(code)` puts a scripted `claude` first on the PATH and opts into it. It returns a reader of its calls."""
    if sys.platform == "win32":
        pytest.skip("needs scripts that run by their first line")
    folder = tmp_path / "bin"
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    memjog.configure("extract_model", "host")

    def install(code):
        write_program(folder / "claude", code)
        (folder / "calls").touch()
        return lambda: [json.loads(line) for line in (folder / "calls").read_text().splitlines()]

    yield install
    memjog.configure("extract", False)
    until(lambda: not os.path.exists(f"{memjog.home}/extraction/starting") and not is_worker_running(memjog.home))


@pytest.fixture
def transcript(home, project):
    """A conversation in the project, where Claude Code keeps it, with one correction."""
    path = home / ".claude/projects/shop/s1.jsonl"
    opening = said("Add date-fns.", cwd=str(project))
    return append(path, opening, replied("I ran npm install."), said(CORRECTION), replied("Redone."))


@pytest.fixture
def proposals(home):
    """The text of each proposal's file."""
    return lambda: [path.read_text(encoding="utf-8") for path in (home / ".memjog/inbox").glob("*/*.json")]
