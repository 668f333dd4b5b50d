"""Overlays that 9f0623e stored on the lines of instruction files keep their effect, as memories that restate those."""

import pytest

from memjog import NotFoundError

NO_MOCKS = f"No mocks in tests, {'since they hide faults, ' * 14}so use the real thing."
PUSH = "dot-claude/CLAUDE/never-do-push-to-main"
PUSH_OVERLAY = """\
---
name: "Never do: Push to main"
description: "Never do: Push to main"
type: project
surfaces:
  - {"on": pre-command, match: "git push*", at: preview, block: true}
origin: {tool: instructions, file: CLAUDE.md}
created: "2026-12-31T04:00:26Z"
---
Never do: Push to main
"""
SUDO_OVERLAY = """\
---
name: Do not use sudo
description: Do not use sudo
type: project
rules:
  - "on": pre-command
    match: "sudo *"
origin: {tool: instructions, file: AGENTS.md}
created: "2026-12-31T04:00:26Z"
---
Do not use sudo
"""
MOCKS_OVERLAY = f"""\
---
name: No mocks in tests, since they hide faults, since they hide…
description: {NO_MOCKS[:196]}…
type: project
cues:
  - stub it
surfaces:
  - {{"on": command, match: "pytest*", at: preview}}
origin: {{tool: instructions, file: AGENTS.md}}
created: "2026-12-31T04:00:26Z"
---
{NO_MOCKS[:300]}
"""


@pytest.fixture(autouse=True)
def stored(memjog, home, project, user, write):
    write(project / ".claude/CLAUDE.md", "## Never do\n\n- Push to main\n")
    write(project / "api/AGENTS.md", f"- {NO_MOCKS}\n")
    write(home / ".codex/AGENTS.md", "- Do not use sudo\n")
    team = project / ".memjog/memory/.overlays/instructions"
    write(team / f"{PUSH}.md", PUSH_OVERLAY)
    write(team / "api/AGENTS/no-mocks.md", MOCKS_OVERLAY)
    write(user / ".overlays/instructions/dot-codex/AGENTS/do-not-use-sudo.md", SUDO_OVERLAY)
    memjog.trust()


def is_blocked(memjog, command):
    return memjog.deliver("pre-command", command).hold


def test_they_hold_and_no_file_changes(memjog, project):
    files = {path: path.read_bytes() for path in project.parent.rglob("*.md")}
    assert is_blocked(memjog, "git push") and is_blocked(memjog, "sudo ls")
    assert "No mocks" in memjog.deliver("command", "pytest").text
    assert memjog.read(memjog.search("stub it")[0].name).body == NO_MOCKS
    assert {memory.restates for memory in memjog.list()} == {".claude/CLAUDE.md", "api/AGENTS.md", "~/.codex/AGENTS.md"}
    assert "sudo" not in memjog.context().text
    assert memjog.upkeep.check() == []
    assert {path: path.read_bytes() for path in project.parent.rglob("*.md")} == files


def test_they_follow_no_rewording(memjog, home, write, hook):
    write(home / ".codex/AGENTS.md", "- Do use sudo\n")
    assert not is_blocked(memjog, "sudo ls")
    assert "no longer in ~/.codex/AGENTS.md" in hook("SessionStart", source="startup").notice
    assert [(finding.problem, finding.level) for finding in memjog.upkeep.check()] == [("restates", "error")]
    write(home / ".codex/AGENTS.md", "- Never use sudo\n")
    memjog.edit("do-not-use-sudo", "Never use sudo")
    assert is_blocked(memjog, "sudo ls")


def test_one_that_is_edited_becomes_an_ordinary_memory_in_one_step(memjog, project):
    memory = memjog.edit(PUSH, cues=["ship it"]).memory
    assert (memory.source, memory.restates, memory.preview) == ("", ".claude/CLAUDE.md", "Never do: Push to main")
    assert list(project.rglob("never-do-push-to-main.md")) == [project / f".memjog/memory/{PUSH}.md"]
    assert is_blocked(memjog, "git push")
    memjog.undo()
    assert (memjog.read(PUSH).cues, is_blocked(memjog, "git push")) == ((), True)


def test_only_the_person_forgets_one(memjog):
    assert memjog.for_model().delete("do-not-use-sudo").status == "proposed"
    assert is_blocked(memjog, "sudo ls")
    memjog.delete("do-not-use-sudo")
    assert not is_blocked(memjog, "sudo ls")


def test_no_new_one_is_made(memjog, project, write):
    write(project / "AGENTS.md", "- Use tabs\n")
    with pytest.raises(NotFoundError):
        memjog.edit("AGENTS/use-tabs", cues=["indent"])
