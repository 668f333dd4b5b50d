"""Each format's files, in their usual places, become the memories that they mean."""

import json
from pathlib import Path

import pytest

from memjog import Surface

TURBODEV = """# Project Memory

## preferences
- Likes small commits

## decisions
- Orders are kept in PostgreSQL 16

## facts
- The build needs Node 22
"""
SLICC = """## Style

### Answer first
tag: feedback

Give the result, then the detail.

### Role
tag: user

Runs the platform team.
"""


def bodies(memories):
    return {name: memory.body for name, memory in memories.items()}


def test_turbodev_goes_to_local_by_category(project, write, imported):
    write(project / ".turbodev/memory.md", TURBODEV)
    memories = imported("turbodev", into="local")
    assert bodies(memories) == {
        "preferences/likes-small-commits": "Likes small commits",
        "decisions/orders-are-kept-in-postgresql-16": "Orders are kept in PostgreSQL 16",
        "facts/the-build-needs-node-22": "The build needs Node 22",
    }
    assert memories["preferences/likes-small-commits"].kind == "preference"
    origin = memories["facts/the-build-needs-node-22"].origin
    assert [origin[key] for key in ("tool", "file", "position", "was")] == [
        "turbodev",
        ".turbodev/memory.md",
        2,
        "memory",
    ]


def test_turbodev_keeps_what_its_own_parser_passed_over(project, write, imported):
    text = "Ask Ops first\n\n## Gotchas\n* Cache lies\n  on Mondays\nand Fridays\n  - clear it\n1. Numbered\n\n"
    write(project / ".turbodev/memory.md", text + "## facts\n```\n- unclosed\n### Staging\n- Port is 81\n")
    memories = imported("turbodev")
    assert memories["gotchas/cache-lies"].body == "Cache lies\non Mondays\nand Fridays\n- clear it"
    assert memories["facts/port-is-81"].description == "Staging: Port is 81"
    assert {"facts/ask-ops-first", "gotchas/numbered", "facts/unclosed"} <= set(memories)


VARIANTS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "case": lambda text: text.replace("## pre", "## PRE").replace("## Style", "## STYLE").replace("tag: f", "Tag: F"),
    "stars": lambda text: text.replace("\n- ", "\n* "),
    "dots": lambda text: text.replace("\n- ", "\n• "),
    "numbers": lambda text: text.replace("\n- ", "\n1. "),
    "indented": lambda text: text.replace("\n- ", "\n  - "),
    "no-break spaces": lambda text: text.replace("# ", "#\xa0").replace("- ", "-\xa0"),
    "title": lambda text: "# My notes\n\n" + text,
    "two titles": lambda text: "# Backup\n# My notes\n\n" + text,
    "unmarked title": lambda text: "Team notes for Shop\n\n" + text,
    "bold title": lambda text: "**Memory export, 2026-03-01**\n" + text,
    "underlined title": lambda text: "My notes\n========\n\n" + text,
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
}


@pytest.mark.slow
@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize(("format", "text"), [("turbodev", TURBODEV), ("slicc", SLICC)], ids=["turbodev", "slicc"])
def test_a_file_saved_another_way_reads_the_same(memjog, tmp_path, write, format, text, variant):
    path = write(tmp_path / "notes.md", text)
    clean = memjog.sources.import_(format, path, apply=True)
    write(path, VARIANTS[variant](text))
    again = memjog.sources.import_(format, path)
    assert [(item.name, item.action) for item in again.items] == [(item.name, "unchanged") for item in clean.items]


def test_slicc_has_four_kinds_of_store(home, project, write, imported):
    write(home / ".pi/agent/memory/MEMORY.md", SLICC)
    write(home / ".pi/agent/memory/cone-2/MEMORY.md", "### Cone\nOne")
    write(home / ".pi/agent/agent-memory/team/qa/MEMORY.md", "### Role\nTwo")
    write(project / ".pi/agent-memory/reviewer/MEMORY.md", "### Here\nThree")
    memories = imported("slicc", user=True, into="user")
    assert {name: (m.title, m.type) for name, m in memories.items()} == {
        "style/answer-first": ("Answer first", "feedback"),
        "style/role": ("Role", "user"),
    }
    for scope, body in (("agent:cone-2", "One"), ("agent:team-qa", "Two"), ("agent:reviewer@project", "Three")):
        assert list(bodies(imported("slicc", into=scope)).values()) == [body]


def test_slicc_keeps_head_intro_and_like_titles_apart(tmp_path, write, imported):
    text = "Head text\n## Languages\nIntro text\n### C#\nA\n### C\ntag: other\nB\n### C\n```\n### no\n```\n### 日本語\n"
    memories = imported("slicc", write(tmp_path / "MEMORY.md", text))
    assert sorted(bodies(memories).values()) == sorted(
        ["Head text", "Intro text", "A", "tag: other\nB", "```\n### no\n```", "日本語"]
    )
    assert memories["languages/c-sharp"].title == "C#"


def test_fx_entries_are_preferences_in_their_order(home, write, imported):
    write(home / ".fx/memories.json", json.dumps(["Zebra first", "", "Apple second"]))
    memories = sorted(imported("fx", user=True, into="user").values(), key=lambda memory: memory.origin["position"])
    assert [(m.body, m.kind, m.origin["position"]) for m in memories] == [
        ("Zebra first", "preference", 0),
        ("Apple second", "preference", 2),
    ]


def test_fulcrum_loses_nothing_of_its_index(home, write, imported, topic, memjog):
    store = home / ".fulcrum/memory"
    write(store / "short-replies.md", topic("short replies", "Audit: see PR #88", "No summaries.", "feedback"))
    write(store / "unlisted.md", "# Build notes\n\nUse ninja.")
    write(store / "odd.md", "---\nmetadata: \n  type: decision\ncolour: red\n---\nOdd one")
    lines = [
        "# Index",
        "## How to reply here",
        "- [Terse](short-replies.md) — no preamble",
        "## Rest",
        "- Staging uses 8081",
        "- [Gone](gone.md) — DNS",
    ]
    write(store / "MEMORY.md", "\n".join(lines))
    memories = imported("fulcrum", user=True, into="user")
    replies = memories.pop("short-replies")
    assert (replies.title, replies.description, replies.type) == ("short replies", "Audit: see PR #88", "feedback")
    assert [hit.name for hit in memjog.search("preamble")] == ["short-replies"]
    assert set(bodies(memories).values()) == {
        *("# Build notes\n\nUse ninja.", "Odd one", "Staging uses 8081", "Gone: DNS (see gone.md)")
    }
    odd = (home / ".memjog/memory/odd.md").read_text()
    assert "colour: red" in odd
    assert "source-type: decision" in odd


def crouter(keys, body="Round per country."):
    return f"---\nkind: knowledge\nwhen-and-why-to-read: When changing\n  invoices.\n{keys}\n---\n{body}\n"


def test_crouter_surfaces_and_gates(project, write, imported, hook):
    surfaces = "surfaces:\n  - on: boot\n    at: name\n    gate: {kind: [spec]}\n  - {on: read, match: ./billing/**}"
    write(project / ".crouter/memory/money/rounding.md", crouter(f"{surfaces}\ngate: {{orchestration.depth: 0}}"))
    write(project / ".crouter/memory/SKILL.md", "Not a document")
    (memory,) = imported("crouter", into="project").values()
    assert (memory.name, memory.when, memory.ambient) == ("money/rounding", "When changing invoices.", False)
    assert memory.gate == {"depth": 0}
    assert memory.surfaces == (
        Surface("boot", (), "name", gate={"agent": ["spec"]}),
        Surface("read", ("./billing/**",)),
    )
    assert "rounding" not in hook("SessionStart").text
    read = hook("PostToolUse", tool_name="Read", tool_input={"file_path": str(project / "billing/tax.py")})
    assert "money/rounding" in read.text


def test_crouters_older_schema_with_its_caps(project, write, imported):
    store, keys = project / ".crouter/memory", "system-prompt-visibility: {}\nfile-read-visibility: {}"
    write(store / "a.md", crouter(keys.format("content", "preview") + '\napplies-to: ["*.sql"]', "A"))
    write(store / "b.md", crouter(keys.format("none", "name"), "B"))
    write(store / "dir/INDEX.md", crouter(keys.format("name", "none"), "C"))
    write(store / "dir/d.md", crouter(keys.format("content", "content"), "D"))
    assert {name: memory.surfaces for name, memory in imported("crouter").items()} == {
        "a": (Surface("boot", (), "content"), Surface("read", ("*.sql",))),
        "b": (Surface("read", ("./**",), "name"),),
        "dir/INDEX": (Surface("boot", (), "name"),),
        "dir/d": (Surface("boot", (), "name"),),
    }


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("{kind: developer, mode: base}", {"agent": "developer"}),
        ("{all: [{kind: a}, {mode: base}]}", {"all": [{"agent": "a"}]}),
        ("{any: [{kind: a}, {mode: base}]}", None),
        ("{not: {kind: a, mode: base}, orchestration: {depth: 1}}", {"depth": 1}),
    ],
)
def test_a_gate_field_that_we_lack_is_warned_of_and_hides_nothing(memjog, project, write, theirs, ours):
    write(project / ".crouter/memory/a.md", crouter(f"gate: {theirs}"))
    (item,) = memjog.sources.import_("crouter", apply=True).items
    assert "`mode`" in item.warnings[0]
    assert memjog.read("a").gate == ours
    assert "mode: base" in (project / ".memjog/memory/a.md").read_text()


def test_an_empty_gate_still_delivers_nothing(project, write, imported):
    write(project / ".crouter/memory/a.md", crouter("gate: {}\nsurfaces: [{on: boot}]"))
    assert imported("crouter")["a"].surfaces == ()


BOOT = (Surface("boot", (), "content"),)


def on_read(*globs):
    return (Surface("read", globs, "content"), Surface("write", globs, "content"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("format", "file", "keys", "surfaces", "ambient"),
    [
        ("cursor", ".cursor/rules/go.mdc", "description:\nglobs: *.go,*.mod", on_read("*.go", "*.mod"), True),
        ("cursor", ".cursor/rules/go.mdc", "globs: [*.{a,b}, c/**]", on_read("*.{a,b}", "c/**"), True),
        ("cursor", ".cursor/rules/go.mdc", "globs: a/**\nalwaysApply: true", BOOT, True),
        ("cursor", ".cursor/rules/go.mdc", "description: For Go\nalwaysApply: false", (), True),
        ("cursor", ".cursor/rules/go.mdc", "description:\nglobs:\nalwaysApply: false", (), False),
        ("cursor", ".cursorrules", None, BOOT, True),
        ("claude", ".claude/rules/sub/go.md", "paths:\n  - **/*.go\n  - a/**", on_read("**/*.go", "a/**"), True),
        ("claude", ".claude/rules/go.md", None, BOOT, True),
        ("copilot", ".github/instructions/go.instructions.md", "applyTo: '*.go, *.c'", on_read("*.go", "*.c"), True),
        ("copilot", ".github/instructions/go.instructions.md", "applyTo: '**'", BOOT, True),
        ("copilot", ".github/copilot-instructions.md", None, BOOT, True),
        ("windsurf", ".windsurf/rules/go.md", "trigger: glob\nglobs: *.go", on_read("*.go"), True),
        ("windsurf", ".windsurf/rules/go.md", "trigger: always_on\nDescription: Go", BOOT, True),
        ("windsurf", ".windsurf/rules/go.md", "trigger: manual", (), False),
        ("cline", ".clinerules", None, BOOT, True),
        ("cline", ".clinerules/go.md", 'paths: ["*.go"]', on_read("*.go"), True),
    ],
)
def test_rules_keep_their_triggers(project, write, imported, format, file, keys, surfaces, ambient):
    write(project / file, f"---\n{keys}\n---\nRun gofmt." if keys else "Run gofmt.")
    (memory,) = imported(format, into="project").values()
    assert (memory.body, memory.surfaces, memory.ambient) == ("Run gofmt.", surfaces, ambient)
    assert memory.name.startswith("rules/")
    assert memory.origin["was"] == "instruction"


def test_claudes_stores_go_to_their_scopes(home, project, claude_store, write, imported):
    folders = {
        "local": claude_store,
        "agent:qa@project": project / ".claude/agent-memory/qa",
        "agent:qa@local": project / ".claude/agent-memory-local/qa",
        "agent:qa": home / ".claude/agent-memory/qa",
    }
    for scope, folder in folders.items():
        write(folder / "note.md", f"For {scope}")
    for scope in folders:
        assert bodies(imported("claude", user=True, into=scope)) == {"note": f"For {scope}"}


def test_agents_that_share_a_scope_keep_their_names_apart(project, write, imported):
    for agent in ("qa", "ops"):
        write(project / f".claude/agent-memory/{agent}/profile.md", agent)
    assert bodies(imported("claude", scope="local")) == {"ops/profile": "ops", "qa/profile": "qa"}


def test_only_the_persons_settings_move_claudes_folder(home, project, write, imported):
    write(home / "mine/a.md", "Mine")
    write(home / "private/b.md", "Private")
    write(home / ".claude/settings.json", json.dumps({"autoMemoryDirectory": "~/mine"}))
    write(project / ".claude/settings.json", json.dumps({"autoMemoryDirectory": "~/private"}))
    assert list(imported("claude")) == ["a"]


def test_gemini_gives_its_section_and_its_project_notes(home, project, write, imported):
    write(home / ".gemini/GEMINI.md", "Be kind.\n\n## Gemini Added Memories\n- Uses fish\n\n## Mine\n- Not memory\n")
    write(home / ".gemini/projects.json", json.dumps({"projects": {str(project): "shop-1"}}))
    write(home / ".gemini/tmp/shop-1/memory/MEMORY.md", "- Port is 81")
    write(home / ".gemini/tmp/shop/memory/MEMORY.md", "- Another shop's")
    assert {m.body: m.scope for m in imported("gemini", user=True).values()} == {
        "Port is 81": "local",
        "Uses fish": "user",
    }


def test_codex_and_serena(home, project, write, imported):
    write(home / ".codex/memories/memory_summary.md", "## Profile\n- Writes Rust")
    write(home / ".codex/memories/MEMORY.md", "# Deploys\nUse tags.\n## Task 1\nMore\n# Tests\nUse nextest.")
    write(home / ".codex/memories/raw_memories.md", "A transcript")
    write(project / ".serena/memories/modules/api.md", "The API is REST.")
    assert set(bodies(imported(user=True)).values()) == {
        *("Writes Rust", "Use tags.\n## Task 1\nMore", "Use nextest.", "The API is REST.")
    }


AGENTS = """# This shop is a monorepo

@docs/more.md

## Always Do
- Run `make test` before a commit.
- Prefer short replies.
- We chose SQLite for its size.

## Never Do
- Push to main.

## Layout
Handlers come in pairs:
- one reads
- one writes
"""


def test_instructions_are_split_only_when_asked_for(memjog, project, write, imported):
    write(project / "AGENTS.md", AGENTS)
    write(project / "web/AGENTS.md", "- Components are functions.")
    write(project / "node_modules/x/AGENTS.md", "- Someone else's.")
    assert imported() == imported("fx") == {}
    assert "import instructions" in memjog.sources.import_().items[0].reason
    memories = {memory.body: memory for memory in imported("instructions").values()}
    assert {body: memory.category for body, memory in memories.items()} == {
        "This shop is a monorepo": "patterns",
        "Run `make test` before a commit.": "config",
        "Prefer short replies.": "preferences",
        "We chose SQLite for its size.": "decisions",
        "Never Do: Push to main.": "patterns",
        "Handlers come in pairs:\n- one reads\n- one writes": "patterns",
        "Components are functions.": "patterns",
    }
    assert memories["Components are functions."].surfaces == on_read("web/**")[:1]
    assert {memory.origin["was"] for memory in memories.values()} == {"instruction"}
    assert "@docs/more.md" in str(memjog.sources.import_("instructions").items)


@pytest.mark.parametrize(
    ("format", "file", "text"),
    [
        ("turbodev", "memory.md", TURBODEV),
        ("slicc", "MEMORY.md", SLICC),
        ("fx", "saved.json", '["Likes tea"]'),
        ("json", "saved.json", '[{"name": "a", "body": "b"}]'),
        ("crouter", "a.md", crouter("")),
        ("cursor", "a.mdc", "Rule"),
        ("fulcrum", "a.md", "---\nname: a\n---\nText"),
        ("instructions", "CLAUDE.md", "- Rule"),
    ],
)
@pytest.mark.parametrize("as_folder", [False, True])
def test_the_format_is_told_from_the_path_alone(memjog, tmp_path, write, format, file, text, as_folder):
    path = write(tmp_path / "copy" / file, text)
    plan = memjog.sources.import_(path=path.parent if as_folder else path, scope="user")
    assert {(item.format, item.action) for item in plan.items} == {(format, "create")}


@pytest.mark.parametrize("inner", ["", ".turbodev", ".turbodev/memory.md"])
def test_any_folder_on_the_way_to_a_source_names_it(tmp_path, write, imported, inner):
    write(tmp_path / "other/.turbodev/memory.md", TURBODEV)
    assert len(imported("turbodev", tmp_path / "other" / inner, into="local")) == 3


def test_a_title_above_the_frontmatter_hides_none_of_it(tmp_path, write, imported, topic):
    path = write(tmp_path / "a.md", "# Notes\r\n\r\n" + topic("Terse", "Short replies", "Text", "Feedback"))
    memory = imported("fulcrum", path)["a"]
    assert (memory.title, memory.description, memory.type, memory.body) == (
        "Terse",
        "Short replies",
        "feedback",
        "Text",
    )


@pytest.mark.parametrize("rule", ["Write release notes", "Follow Google conventions", "Never edit the index"])
def test_a_first_line_that_gives_a_rule_is_no_title(imported, project, write, rule):
    write(project / ".turbodev/memory.md", f"{rule}\n\n## facts\n- Uses Postgres\n")
    assert sorted(bodies(imported("turbodev")).values()) == sorted([rule, "Uses Postgres"])


def test_headings_that_carry_a_fact_are_not_lost(imported, project, write):
    text = "## facts\n### Port 8081\n### Staging\n- Uses Postgres\n### Production\n- Uses Postgres\n- Uses Postgres\n"
    write(project / ".turbodev/memory.md", text)
    expected = ["Port 8081", "Production: Uses Postgres", "Staging: Uses Postgres"]
    for _ in range(2):
        assert sorted(memory.description for memory in imported("turbodev").values()) == expected


def test_an_index_line_of_links_alone_or_a_comment_is_no_memory(imported, claude_store, write, topic):
    for name in "ab":
        write(claude_store / f"{name}.md", topic(name, name, f"Text of {name}"))
    write(claude_store / "MEMORY.md", "- [A](a.md) · [B](b.md)\n\n<!-- moved to notes -->\n")
    assert sorted(memory.description for memory in imported("claude").values()) == ["a", "b"]


@pytest.mark.parametrize("heading", ["Gemini\u00a0Added  Memories", "**Gemini Added Memories:**"])
def test_geminis_section_is_known_by_its_words(imported, project, write, heading):
    write(project / "GEMINI.md", f"## {heading}\n- Likes tea\n")
    assert [memory.body for memory in imported("gemini").values()] == ["Likes tea"]


@pytest.mark.parametrize("given", ["", "memory.MD"])
def test_codexs_handbook_in_other_letter_case(imported, tmp_path, write, given):
    write(tmp_path / "notes/memory.MD", "# Billing\n- Round up\n- Keep cents\n# Auth\n- Tokens expire\n")
    assert list(imported("codex", tmp_path / "notes" / given)) == ["facts/auth", "facts/billing"]


def test_a_short_entry_that_changed_and_shifted_is_updated(imported, project, write):
    write(project / ".turbodev/memory.md", "## facts\n- Uses Node 20\n")
    imported("turbodev")
    write(project / ".turbodev/memory.md", "## facts\n- Deploys on Fridays\n- Uses Node 22\n")
    assert [memory.body for memory in imported("turbodev").values()] == ["Deploys on Fridays", "Uses Node 22"]


@pytest.mark.parametrize(
    "line", ["Never edit release notes", "Needs more memory", "Update the index", "Notes: deploy on Tuesdays", "VPN on"]
)
def test_a_first_line_that_may_be_a_fact_is_kept(imported, project, write, line):
    write(project / ".turbodev/memory.md", f"{line}\n\n{TURBODEV}")
    assert line in bodies(imported("turbodev")).values()


@pytest.mark.parametrize("format", ["instructions", "turbodev", "codex"])
def test_a_bullet_under_a_prohibition_never_says_the_opposite(imported, tmp_path, write, format):
    text = "# No-code shop\n- Uses Zapier\n## Never\n- Merge with no review\n- Do not skip tests\n"
    assert set(bodies(imported(format, write(tmp_path / "notes.md", text))).values()) == {
        *("Uses Zapier", "Never: Merge with no review", "Do not skip tests")
    }


def test_a_lead_in_is_described_with_what_it_leads_to(imported, project, write):
    write(project / "AGENTS.md", "Before a release:\n- tag it\n- tell Ops\n")
    assert [memory.description for memory in imported("instructions").values()] == [
        "Before a release: tag it; tell Ops"
    ]


def test_included_markdown_is_followed_within_the_repository_and_the_rest_is_named(memjog, home, project, write):
    write(home / "private.md", "- Outside")
    write(project / ".env", "PIN=1234")
    (project / "out.md").symlink_to(home / "private.md")
    (project / "env.md").symlink_to(project / ".env")
    refused = ["@~/private.md", "@out.md", "@env.md", "@.env", "@missing.md"]
    write(project / "CLAUDE.md", "\n".join(["@AGENTS.md", *refused, "\n- See @docs/git.md. Use @Data, `@code.md`."]))
    write(project / "AGENTS.md", "- Shared")
    write(project / "code.md", "- Only an example")
    write(project / "docs/git.md", "- Rebase\n\n@more.md @../CLAUDE.md")
    write(project / "docs/more.md", "- Sign tags")
    write(project / "web/CLAUDE.md", "@../docs/css.md")
    write(project / "docs/css.md", "- Flexbox")
    plan = memjog.sources.import_("instructions", apply=True)
    assert {memory.title: (memory.scope, memory.surfaces) for memory in memjog.list()} == {
        "Shared": ("project", ()),
        "See @docs/git.md. Use @Data, `@code.md`.": ("project", ()),
        "Rebase": ("local", ()),
        "Sign tags": ("local", ()),
        "Flexbox": ("local", on_read("web/**")[:1]),
    }
    assert [warning.split()[0] for item in plan.items for warning in item.warnings] == refused
    assert memjog.sources.import_("instructions").counts["create"] == 0


def test_what_a_global_file_includes_is_person_wide_too(memjog, home, write, imported):
    write(home / ".claude/CLAUDE.md", "@tools.md")
    write(home / ".claude/tools.md", "- Search with ripgrep")
    assert imported("instructions") == {}
    assert [memory.scope for memory in imported("instructions", user=True).values()] == ["user"]


def test_an_untidy_index_is_joined_to_its_files(imported, claude_store, write):
    for name in ("a", "Bee", "c"):
        write(claude_store / f"{name}.md", f"Text of {name}")
    ports, code = "| Host | Port |\n|---|---|\n| db | 5432 |", "Example:\n```\n---\n- [C](c.md) — no entry\n```"
    entries = "- [A](a.md) — wrapped over\n  two lines\n- [B](bee.md) — other case"
    table = "| File | Notes |\n|---|---|\n| `c.md` | in a table |"
    write(claude_store / "MEMORY.md", f"{ports}\n\n{code}\n\n## Obsolete\n{entries}\n\n{table}\n")
    memories = imported("claude")
    assert "index-section: Obsolete" in Path(memories["a"].path).read_text()
    hints = [memories.pop(name).description for name in ("a", "Bee", "c")]
    assert hints == ["wrapped over two lines", "other case", "in a table"]
    assert set(bodies(memories).values()) == {ports, code}


def test_crouters_rung_none_is_no_surface_and_no_fault(memjog, project, write):
    write(project / ".crouter/memory/a.md", crouter("surfaces: [{on: boot, at: none}, {on: read, at: name}]"))
    (item,) = memjog.sources.import_("crouter").items
    assert (item.surfaces, item.warnings) == ((Surface("read", ("./**",), "name"),), ())
