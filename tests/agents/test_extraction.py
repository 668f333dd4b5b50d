"""A real agent is corrected, the worker asks that same agent's program, and the lesson reaches its next run."""

import os
import sys
from pathlib import Path

import pytest

from tests.agents.model_server import text_of
from tests.agents.programs import PROGRAMS
from tests.extraction.scripted import CORRECTION, PNPM, found

ASKED = "long-term memory of a coding agent"
AWAIT_WORKER = """
import os, time, memjog
memory = memjog.Memjog()
while os.path.exists(memory.home + "/extraction/starting") or memory.extraction.status().worker_running:
    time.sleep(0.2)
"""


@pytest.fixture
def corrected(agent, home, project, tmp_path, monkeypatch):
    """Run the agent with itself on the PATH, and keep its scripted model up until the worker has ended."""

    def run(host):
        program = PROGRAMS[host](Path(os.environ["AGENT_HOSTS"], host), home, project, None, True)
        (tmp_path / "bin").mkdir()
        (tmp_path / "bin" / host).symlink_to(program.program)
        argv, then_wait = type(program).argv, ["sh", "-c", 'code=$1; shift; "$@"; "$0" -c "$code"']
        script = [*[{"say": "Understood."}] * 3, {"say": found(PNPM), "lane": ASKED}]
        with monkeypatch.context() as patch:
            patch.setattr(type(program), "argv", lambda *a: [*then_wait, sys.executable, AWAIT_WORKER, *argv(*a)])
            return agent(host, script, CORRECTION, path=[tmp_path / "bin"], toolless=True, timeout=240)

    return run


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "pi", "opencode"])
def test_a_correction_is_proposed_and_once_accepted_reaches_the_next_run(host, agent, corrected, memjog, run):
    run("install", host)
    memjog.save("The BRIEFED service owns billing.")
    memjog.configure("extract_model", "host")
    memjog.configure("idle_minutes", 0.01)

    first = corrected(host)

    assert memjog.extraction.status().problem == ""
    [asked] = [text_of(request) for request in first["requests"] if request["kind"] == ASKED]
    assert "AGENT: Understood." in asked
    assert "BRIEFED" in "".join(map(text_of, first["requests"]))
    assert "BRIEFED" not in asked
    assert "save_memory" not in asked or host == "opencode"
    [proposal] = memjog.inbox.list()
    assert (proposal.text, proposal.quote.strip('"')) == (PNPM["text"], CORRECTION)
    assert [(mined.host, mined.calls) for mined in memjog.extraction.run(past=True)] == [(host, 0)]

    memjog.inbox.accept(proposal.id)
    memjog.configure("extract", False)
    second = agent(host, [{"say": "Done."}], "Add a dependency.")
    assert PNPM["text"] in "".join(map(text_of, second["requests"]))
