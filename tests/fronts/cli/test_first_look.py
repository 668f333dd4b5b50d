"""A newcomer is told what is here, and the one thing to do next."""

import json
import re

import pytest

from memjog import Memjog
from memjog.store.caller import Caller


@pytest.fixture
def claude_folder(home, project):
    return home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project))


@pytest.mark.parametrize("command", [(), ("install", "claude")])
def test_all_that_is_here_is_named(project, claude_folder, write, run, command):
    turn = {"type": "user", "sessionId": "a", "cwd": str(project), "message": {"role": "user", "content": "Fix it"}}
    write(claude_folder / "a.jsonl", json.dumps(turn) + "\n")
    write(claude_folder / "memory/MEMORY.md", "- Use pnpm\n- The port is 81\n")
    write(project / ".claude/memory/otter.md", "The otter queue is drained nightly.")
    write(project / "AGENTS.md", "- Use tabs")
    said = run(*command).stdout
    assert said[said.index("Found here") :].splitlines()[1:-1] == [
        "  1 past conversation (Claude Code)",
        "  1 instruction file (AGENTS.md)",
        "  2 notes that Claude Code keeps (`memjog link claude`)",
        "  1 note in .claude/memory (`memjog link claude`)",
    ]
    first = "" if command else "run `memjog install`, and then "
    assert said.splitlines()[-1].startswith(f"Next: {first}type `/memjog suggest`")


def test_with_only_notes_the_step_is_to_bring_them_in_and_with_nothing_to_add(project, write, run):
    assert "memjog add" in run().stdout
    write(project / ".turbodev/memory.md", "## facts\n- The port is 81\n")
    assert run().stdout.splitlines()[-1] == "Next: run `memjog import turbodev --user`."


def test_the_help_leads_with_a_few_commands(run):
    first = run("--help").stdout.partition("Start here:\n")[2].partition("\n\n")[0]
    assert [line.split()[0] for line in first.splitlines()] == ["install", "add", "show", "search", "review", "undo"]


def test_an_instruction_file_is_not_named_again_as_a_note(project, write, run):
    write(project / ".github/copilot-instructions.md", "Use tabs.")
    assert run().stdout.splitlines()[2:-1] == ["  1 instruction file (.github/copilot-instructions.md)"]


def test_an_instruction_file_is_named_from_the_project_s_root(project, write, run, monkeypatch):
    """On Windows there may be no way to it from the working folder, if that is on a mapped drive."""
    write(project / "AGENTS.md", "- Use tabs")
    monkeypatch.chdir(write(project / "web/a.txt", "a").parent)
    assert "1 instruction file (AGENTS.md)" in run().stdout


def test_once_proposals_wait_the_step_is_to_review_them(project, write, run):
    write(project / "AGENTS.md", "- Use tabs")
    Memjog(caller=Caller("agent", "claude")).save("Be brief", scope="user")
    assert run().stdout.splitlines()[-1].startswith("Next: run `memjog review`")
