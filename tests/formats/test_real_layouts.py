"""What real repositories showed: packages with rules of their own, sections, comments, links and more places."""

import json

import pytest


def rule(globs, text="Annotate every function."):
    return f"---\nglobs: {globs}\nalwaysApply: false\n---\n{text}\n"


def warnings_of(plan):
    return " ".join(warning for item in plan.items for warning in item.warnings)


def test_a_path_rule_comes_before_a_matching_file_is_created(memjog, project, write, imported):
    write(project / ".cursor/rules/py.mdc", rule("lib/**/*.py"))
    imported("cursor")
    assert "Annotate" in memjog.deliver("write", "lib/new.py").text


@pytest.mark.slow
@pytest.mark.parametrize("path", [None, "svc/.cursor/rules", "svc"])
@pytest.mark.parametrize(
    ("text", "match"),
    [
        (rule("src/**/*.ex"), ("svc/src/**/*.ex",)),
        (rule("*.ts,!*.d.ts"), ("svc/**/*.ts", "!svc/**/*.d.ts")),
        (rule("svc/src/**"), ("svc/src/**",)),
        ("---\nalwaysApply: true\n---\nText", ("svc/**",)),
    ],
)
def test_a_packages_rules_hold_in_its_folder_only(project, write, imported, path, text, match):
    write(project / "svc/.cursor/rules/a.mdc", text)
    write(project / "node_modules/x/.cursor/rules/b.mdc", text)
    memories = imported(None, path)
    assert {name: memory.surfaces[0].match for name, memory in memories.items()} == {"rules/svc/a": match}


@pytest.mark.parametrize(
    "section",
    [
        "**Branch**: `perf/pool`\n\n**Result**: slower.\n\n**Decision**: do not retry.",
        "- Branch: `perf/pool`\n- Result: it was a good deal slower",
        "1. Stop the workers.\n2. Run the migration.",
        "The pool was tried in May.\n\nIt made the build slower.",
    ],
)
def test_a_section_that_belongs_together_is_one_memory(project, write, imported, section):
    text = "---\napplyTo: '**'\n---\n## Terminal\n- Never pipe a build\n- Keep one shell open\n"
    text += f"\n## Pool\n{section}\n\n---\n"
    write(project / ".github/instructions/memory.instructions.md", text)
    memories = imported("copilot")
    assert sorted(m.body for m in memories.values()) == sorted([section, "Keep one shell open", "Never pipe a build"])
    assert {memory.surfaces[0].on for memory in memories.values()} == {"boot"}
    assert memories["facts/pool"].body == section


@pytest.mark.parametrize("comment", ["<!-- put findings below -->", "<!--\nput findings below\n\n- like this\n-->"])
@pytest.mark.parametrize("file", ["MEMORY.md", "findings.md"])
def test_a_comment_is_no_memory_and_is_reported(memjog, claude_store, write, comment, file):
    write(claude_store / file, f"{comment}\n")
    plan = memjog.sources.import_()
    assert (plan.counts, "comment" in warnings_of(plan)) == ({"skipped": 1}, True)


def test_a_heading_that_goes_into_no_memory_is_reported(memjog, project, write):
    write(project / "AGENTS.md", "# Team notes\n## Known issues\n# Billing service\n## Style\n- Use tabs\n")
    said = warnings_of(memjog.sources.import_("instructions"))
    assert [words in said for words in ("Team notes", "Known issues")] == [False, True]


def test_links_that_worked_in_the_source_still_work(memjog, project, write, imported):
    write(project / "docs/db guide.md", "Guide")
    write(project / ".cursor/rules/sub/b.mdc", rule("*.py", "Other"))
    links = "[a](../../docs/db%20guide.md#top) [b](sub/b.mdc) [c](mdc:docs/db%20guide.md) `[d](sub/b.mdc)`"
    write(project / ".cursor/rules/a.mdc", rule("*.md", links))
    wanted = "[a](docs/db%20guide.md#top) [b](sub/b.md) [c](docs/db%20guide.md) `[d](sub/b.mdc)`"
    assert imported("cursor")["rules/a"].body == wanted
    assert [finding for finding in memjog.upkeep.check() if finding.problem == "broken-link"] == []
    assert memjog.sources.import_("cursor").counts == {"unchanged": 2}


def test_a_link_to_a_file_beside_the_source_leads_to_that_file(memjog, project, write, imported):
    write(project / ".github/skills/deploy/SKILL.md", "How to deploy")
    write(project / ".github/instructions/api.instructions.md", "Version the API")
    links = "[a](skills/deploy/SKILL.md) [b](./instructions/api.instructions.md)"
    write(project / ".github/copilot-instructions.md", links)
    wanted = "[a](.github/skills/deploy/SKILL.md) [b](.github/instructions/api.instructions.md)"
    assert imported("copilot")["rules/copilot-instructions"].body == wanted
    assert [finding for finding in memjog.upkeep.check() if finding.problem == "broken-link"] == []


def test_a_note_in_an_index_keeps_its_link_to_a_topic(claude_store, write, imported):
    write(claude_store / "kafka.md", "Retries are off")
    write(
        claude_store / "MEMORY.md",
        "- [Kafka](kafka.md) — retries\n\nAsk Ops first, then read [this](kafka.md) again.\n",
    )
    assert "[this](../kafka.md)" in " ".join(memory.body for memory in imported("claude").values())


def test_the_newer_places_are_found(home, project, write, imported):
    write(project / ".devin/rules/a.md", "Devin")
    write(home / ".copilot/instructions/b.instructions.md", "Copilot")
    write(home / ".cline/rules/c.md", "Cline")
    assert {m.body: m.scope for m in imported(user=True).values()} == {
        "Devin": "project",
        "Copilot": "user",
        "Cline": "user",
    }


@pytest.mark.parametrize("index_version", [2, 4])
def test_local_settings_move_claudes_folder_unless_they_came_with_the_repository(
    memjog, home, project, write, git, index_version
):
    write(home / "mine/a.md", "Mine")
    write(project / ".claude/settings.json", "{}")
    write(project / ".claude/settings.local.json", json.dumps({"autoMemoryDirectory": "~/mine"}))
    git("add", ".claude/settings.json")
    git("update-index", "--index-version", index_version)
    assert memjog.sources.import_().counts == {"create": 1}
    git("add", "-f", ".claude")
    assert memjog.sources.import_().counts == {}
    memjog.trust()
    assert memjog.sources.import_().counts == {"create": 1}


def test_accents_are_imported_in_an_ascii_locale(run, project, write):
    write(project / ".turbodev/memory.md", "## decisions\n- Zoë owns billing\n")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run("import", "--apply", env=ascii_only)
    assert run("read", "zoë-owns-billing", "--json", env=ascii_only).json["body"] == "Zoë owns billing"
