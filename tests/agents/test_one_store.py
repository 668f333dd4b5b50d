"""With Claude Code's own memory on, what either it or Codex saves reaches both exactly once."""

import re

import pytest

from tests.agents.test_saving import DONE, first_request, saving

FACTS = ("Quokka deploys are frozen", "Wombat builds take nine minutes", "Numbat tests need Docker")


@pytest.mark.parametrize("option", ["--link", "--take-over"])
def test_a_memory_that_either_saves_reaches_both_once(agent, run, home, project, write, option):
    folder = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project)) / "memory"

    def note(name, fact):
        return (
            f"---\nname: {name}\ndescription: {fact}\ntype: project\n---\nMind that.\n",
            f"- [{name}]({name}.md) — {fact}\n",
        )

    old_note, old_line = note("old", FACTS[0])
    write(folder / "old.md", old_note)
    write(folder / "MEMORY.md", old_line)
    run("import", "--apply")
    run("install", "claude", "codex", option)

    new_note, new_line = note("new", FACTS[1])
    by_itself = [
        {"tool": "Write", "args": {"file_path": str(folder / "new.md"), "content": new_note}},
        {"tool": "Read", "args": {"file_path": str(folder / "MEMORY.md")}},
        {"tool": "Write", "args": {"file_path": str(folder / "MEMORY.md"), "content": old_line + new_line}},
    ]
    agent("claude", [*(by_itself if option == "--link" else [saving(FACTS[1], name="new")]), DONE])
    agent("codex", [saving(FACTS[2], name="docker"), DONE])

    requests = {host: first_request(agent(host, [DONE])) for host in ("claude", "codex")}
    assert {host: [request.count(fact) for fact in FACTS] for host, request in requests.items()} == {
        "claude": [1, 1, 1],
        "codex": [1, 1, 1],
    }
    places_to_save = [str(folder) in requests["claude"], "Use `save_memory` for" in requests["claude"]]
    assert places_to_save == [option == "--link", option == "--take-over"]
