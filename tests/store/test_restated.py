"""A memory that restates a passage of an instruction file holds while the passage stands there."""

import json

import pytest

from memjog import InvalidError, Tools

PNPM = "Always install packages with pnpm."
RULES = [{"on": "pre-command", "match": "npm install*"}]


@pytest.fixture
def agents_md(project, write):
    return write(project / "AGENTS.md", f"# Shop\n\n- Use tabs.\n- {PNPM} The lock file is its.\n")


def test_its_rules_go_off_with_the_passage_and_that_is_said(memjog, agents_md, write):
    memjog.save(PNPM, name="pnpm", restates="AGENTS.md", rules=RULES)
    assert memjog.deliver("pre-command", "npm install").hold
    write(agents_md, "- Always install packages with npm.\n")
    delivery = memjog.deliver("pre-command", "npm install", session="s")
    assert not delivery.hold
    assert "pnpm, because its text is no longer in AGENTS.md" in str(vars(delivery))
    assert "packages" not in memjog.context().text
    write(agents_md, "1. Always install\n   packages with pnpm.\n")
    assert memjog.deliver("pre-command", "npm install").hold


def test_it_is_briefed_only_to_an_agent_that_does_not_load_the_file(memjog, project, write):
    write(project / "GEMINI.md", PNPM)
    memjog.save(PNPM, restates="GEMINI.md", surfaces=[{"on": "command", "match": "npm *"}])
    assert "packages" in memjog.context(host="codex").text
    assert "packages" not in memjog.context(host="gemini").text


def test_a_file_that_the_agent_loads_by_a_link_counts_as_loaded(memjog, project, agents_md):
    (project / "CLAUDE.md").symlink_to("AGENTS.md")
    memjog.save(PNPM, restates="AGENTS.md")
    assert "packages" not in memjog.context(host="claude").text


def test_the_file_is_named_from_the_root_and_a_preference_stays_in_the_project(project, run, write, monkeypatch):
    write(project / "api/AGENTS.md", PNPM)
    monkeypatch.chdir(project / "api")
    run("add", "preferences", PNPM, "--name", "pnpm", "--restates", "AGENTS.md")
    memory = json.loads(run("read", "pnpm", "--json").stdout)
    assert (memory["restates"], memory["scope"]) == ("api/AGENTS.md", "local")


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        ("install packages with pnpm.", {}, "not a passage of AGENTS.md"),
        (PNPM, {"scope": "user"}, "`local` or `project`"),
        (PNPM, {"restates": "README.md"}, "not one of this project's instruction files"),
        (PNPM, {"restates": "../AGENTS.md"}, "not one of this project's instruction files"),
    ],
)
def test_a_save_refuses_what_is_no_passage_of_an_instruction_file(
    memjog, project, agents_md, write, text, options, said
):
    write(project / "README.md", PNPM)
    write(project.parent / "AGENTS.md", PNPM)
    with pytest.raises(InvalidError, match=said):
        memjog.save(text, **{"restates": "AGENTS.md"} | options)
    assert memjog.list() == []


def test_a_new_text_must_be_a_passage_too_unless_it_stops_restating(memjog, agents_md):
    memjog.save(PNPM, name="pnpm", restates="AGENTS.md")
    with pytest.raises(InvalidError, match="not a passage"):
        memjog.edit("pnpm", "Use yarn.")
    assert memjog.edit("pnpm", "Use tabs.").memory.restates == "AGENTS.md"
    assert memjog.edit("pnpm", "Use yarn.", restates="").memory.restates == ""


def test_an_export_does_not_keep_the_passage_in_the_file(memjog, agents_md):
    memjog.init()
    memjog.save(PNPM, scope="project", restates="AGENTS.md", rules=RULES)
    memjog.sources.export("agents")
    assert agents_md.read_text().count(PNPM) == 1


@pytest.mark.parametrize("format", ["json", "fulcrum"])
def test_it_still_restates_after_an_export_and_an_import(memjog, agents_md, tmp_path, format):
    memjog.save(PNPM, name="pnpm", restates="AGENTS.md")
    memjog.sources.export(format, tmp_path / "out")
    memjog.clear()
    memjog.sources.import_(format, tmp_path / "out", apply=True)
    assert memjog.read("pnpm").restates == "AGENTS.md"


def test_it_cannot_be_moved_out_of_its_project(memjog, agents_md):
    memjog.save(PNPM, name="pnpm", restates="AGENTS.md")
    with pytest.raises(InvalidError, match="stays in"):
        memjog.move("pnpm", to_scope="user")


def test_an_agent_proposes_one_with_save_memory(memjog, agents_md):
    Tools(memjog).call("save_memory", {"content": PNPM, "name": "pnpm", "restates": "AGENTS.md", "rules": RULES})
    (proposal,) = memjog.inbox.list()
    assert memjog.inbox.accept(proposal.id).memory.restates == "AGENTS.md"


def test_whoever_finds_a_passage_that_has_left_its_file_is_told(memjog, project, write, run):
    write(project / "AGENTS.md", "- Use pnpm.\n")
    memjog.save("Use pnpm.", name="pnpm", restates="AGENTS.md")
    write(project / "AGENTS.md", "- Use npm.\n")
    calls = {"search_memory": {"query": "pnpm"}, "read_memory": {"name": "pnpm"}, "list_memories": {}}
    for text in [run("list").stdout, *(Tools(memjog).call(*call).text for call in calls.items())]:
        assert "not in force: no longer in AGENTS.md" in text
    write(project / "AGENTS.md", "- Use pnpm.\n")
    assert not memjog.read("pnpm").passage_gone


def test_a_link_in_a_passage_starts_at_its_file(memjog, project, write):
    write(project / "web/AGENTS.md", "- Read [the style](STYLE.md) first.\n")
    write(project / "web/STYLE.md", "Tabs.\n")
    memjog.save("Read [the style](STYLE.md) first.", restates="web/AGENTS.md")
    assert memjog.upkeep.check() == []
