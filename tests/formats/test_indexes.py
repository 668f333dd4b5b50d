"""Nothing that a MEMORY.md says is lost, and what it becomes has a name that says something."""

import random

import pytest

TARGETS = ["a.md", "A.md", "MEMORY.md", "sub/MEMORY.md", "sub/b.md", "sub/c.md", ".old/d.md", "gone.md", "../x.md"]
LINES = ["- [Label]({}) — {}", "- **[Label]({})** — {}", "| [Label]({}) | {} |", "- `{}`: {}", "- [Label]({})\n  {}"]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_every_word_of_an_index_is_in_some_memory(imported, claude_store, home, write, topic, seed):
    chance = random.Random(seed)
    for name in ("a", "sub/b", "sub/c", ".old/d"):
        write(claude_store / f"{name}.md", topic(name, f"About {name}", f"The text of {name}."))
    write(claude_store / "sub/MEMORY.md", "- [B](b.md) — nearer\n")
    words = [f"mark{number}x" for number in range(14)]
    lines = [chance.choice(LINES).format(chance.choice(TARGETS), f"{word} is so") for word in words]
    write(claude_store / "MEMORY.md", "\n".join(lines))
    imported("claude")
    kept = "".join(path.read_text("utf-8") for path in (home / ".memjog").rglob("*.md"))
    assert [word for word in words if word not in kept] == []


def test_paragraphs_are_named_by_their_own_words(imported, claude_store, write):
    write(
        claude_store / "MEMORY.md",
        "## 2026-03-14 · REL-7 is in review, claimed done and not verified · run the gate first\n\n"
        "> Invoices are rounded per line.\n\n> Backups start at two. **Why:** it is quiet then.\n\n"
        "## Things that you must never do here\n\n- Mock the database\n- Skip the hooks\n\n"
        "## Ports\n\n- The port of the local test server for billing is 81\n"
        "- The port of the local test server for search is 82\n",
    )
    assert {name.removeprefix("facts/") for name in imported("claude")} == {
        "invoices-are-rounded-per-line",
        "backups-start-at-two",
        "never-mock-the-database",
        "never-skip-the-hooks",
        "the-port-of-the-local-test-server",
        "the-port-of-the-local-test-server-for-search-is",
    }


def test_bullets_under_preferences_are_preferences(imported, claude_store, write):
    write(claude_store / "MEMORY.md", "## User Preferences\n- Terse answers\n\n## Preferences dialog\n- It is modal\n")
    kinds = {name: memory.kind for name, memory in imported("claude").items()}
    assert kinds == {"preferences/terse-answers": "preference", "facts/it-is-modal": "knowledge"}


def test_a_forgotten_text_stays_out_when_its_name_would_differ(memjog, imported, claude_store, write):
    write(claude_store / "MEMORY.md", "- Terse answers\n")
    memjog.delete(*imported("claude"))
    write(claude_store / "MEMORY.md", "## User Preferences\n- Terse answers\n")
    assert imported("claude") == {}


def test_notes_in_the_repository_are_found_as_claude_codes(memjog, project, write, topic):
    write(project / ".claude/memory/otter.md", topic("otter", "The queue", "Drained nightly."))
    for path in (None, project / ".claude/memory"):
        assert [(item.format, item.name) for item in memjog.sources.import_(path=path).items] == [("claude", "otter")]
    assert memjog.sources.import_everywhere("claude")[0].items == ()


@pytest.mark.parametrize("part", ["", "a.md", "sub"])
def test_a_fresh_import_is_never_outdated(memjog, project, write, part):
    notes = project / "notes"
    for name, text in {"a": "See [b](b.md).", "b": "See [c](sub/c.md).", "sub/c": "See [a](../a.md)."}.items():
        write(notes / f"{name}.md", text)
    write(notes / "MEMORY.md", "- It loads. See [a](a.md).\n- [b](b.md) — second\n- [c](sub/c.md) — third\n")
    assert memjog.sources.import_("fulcrum", notes / part, apply=True).counts["create"]
    assert [finding.name for finding in memjog.upkeep.check() if finding.problem == "outdated"] == []
