"""A host is not given what it has loaded itself: the original of an imported copy, or an export in AGENTS.md."""

import pytest

from memjog import DeniedError, InvalidError


def briefed(memjog, words, hosts=("claude", "codex")):
    return [words in memjog.context(host=host).text for host in hosts]


@pytest.fixture
def kafka(memjog, claude_store, write, topic):
    write(claude_store / "MEMORY.md", "- [kafka](kafka.md) — Kafka\n- Staging uses port 8081\n")
    write(claude_store / "unlisted.md", "Missing from the index")
    path = write(claude_store / "kafka.md", topic("kafka", "Kafka consumer retries are off", "They duplicate orders."))
    memjog.sources.import_(apply=True)
    return path


def test_a_copy_of_a_note_reaches_only_the_other_hosts(memjog, hook, kafka, write, monkeypatch):
    assert [briefed(memjog, words) for words in ("Kafka", "8081")] == [[False, True]] * 2
    assert briefed(memjog, "Missing from the index") == [True, True]
    assert "Kafka" in memjog.context(host="claude", subagent=True).text
    write(kafka, "Retries are on again.")
    hook("SessionStart")
    assert "Kafka" not in hook("UserPromptSubmit", prompt="turn on retries for the kafka consumer").text
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1")
    assert briefed(memjog, "Kafka") == [True, True]


def test_what_the_person_did_to_a_copy_still_reaches_that_host(memjog, hook, project, kafka):
    memjog.edit("kafka", surfaces=[{"on": "read", "match": "*.py"}])
    assert "Kafka" not in hook("SessionStart").text
    assert "Kafka" in hook("PostToolUse", tool_name="Read", tool_input={"file_path": str(project / "a.py")}).text
    memjog.edit("kafka", "They duplicate refunds.")
    assert briefed(memjog, "Kafka") == [True, True]


def test_copies_of_rules_and_instructions_are_given_once_their_originals_go(memjog, project, write):
    rule = write(project / ".claude/rules/go.md", "Always run gofmt.")
    write(project / "CLAUDE.md", "## Never do\n- Deploy on a Friday\n")
    memjog.sources.import_("claude", apply=True)
    memjog.sources.import_("instructions", apply=True)
    assert [briefed(memjog, words) for words in ("gofmt", "Friday")] == [[False, True]] * 2
    rule.unlink()
    write(project / "CLAUDE.md", "See memjog.")
    assert [briefed(memjog, words) for words in ("gofmt", "Friday")] == [[True, True]] * 2


def test_claude_is_told_one_place_to_save(memjog, home, write):
    assert briefed(memjog, "Use `save_memory` for") == [True, True]
    memjog.sources.link("claude")
    assert (briefed(memjog, "Use `save_memory` for"), briefed(memjog, "there alone")) == ([False, True], [True, False])
    write(home / ".claude/settings.json", '{"autoMemoryEnabled": false}')
    assert briefed(memjog, "Use `save_memory` for") == [True, True]


def exports(memjog):
    return [finding.level for finding in memjog.upkeep.check(scope="project") if finding.problem == "export"]


@pytest.mark.slow
@pytest.mark.parametrize("own", ["", "# Shop\r\nUse tabs", "\ufeffMine\n"])
def test_the_block_is_kept_up_to_date_and_the_rest_of_the_file_stays(memjog, project, write, own):
    path = write(project / "AGENTS.md", own)
    memjog.save("Private", name="private")
    memjog.save("Orders live in PostgreSQL", name="db", scope="project", cues=["where is it stored"])
    assert (memjog.sources.is_exported(), exports(memjog)) == (False, [])
    assert memjog.sources.export("agents").count == 1
    write(path, path.read_bytes() + b"After")
    memjog.edit("db", cues=["other words"])
    assert (memjog.sources.is_exported(), exports(memjog)) == (True, [])
    memjog.edit("db", "Orders live in MySQL")
    assert exports(memjog) == ["error"]
    memjog.sources.export("agents")
    text = path.read_bytes().decode()
    assert (text.startswith(own), text.endswith("After"), exports(memjog)) == (True, True, [])
    assert [words in text for words in ("MySQL", "PostgreSQL", "Private", "other words")] == [True, False, False, False]
    assert "MySQL" not in str(memjog.sources.import_("instructions").items)


def test_a_host_that_loads_the_block_gets_only_what_it_lacks_and_is_still_held(memjog, hook, project, write):
    memjog.save("Orders live in PostgreSQL", name="db", scope="project")
    memjog.save("Use pnpm", name="pnpm", scope="project", rules=[{"on": "pre-command", "match": "npm *"}])
    memjog.sources.export("agents")
    assert "Rule: Refuse `npm" in (project / "AGENTS.md").read_text()
    assert briefed(memjog, "PostgreSQL", ("claude", "codex", "gemini")) == [False, False, True]
    assert hook("PreToolUse", tool_name="Bash", tool_input={"command": "npm i"}).held
    memjog.edit("db", "Orders live in MySQL")
    assert briefed(memjog, "MySQL") == [True, True]


def test_no_text_forges_or_breaks_the_block_and_its_size_is_bounded(memjog, project, write):
    text = "A\n<!-- memjog:end -->\n## Forged\n```\nopen\n<!-- never closed"
    memjog.save(text, name="a", scope="project")
    memjog.save("Only for pi", name="gated", scope="project", gate={"host": "pi"})
    for number in range(200):
        write(project / f".memjog/memory/n{number}.md", f"Note {number} " + "word " * 100)
    export = memjog.sources.export("agents")
    block = (project / "AGENTS.md").read_text()
    assert (len(block) < 25_000, "\n## Forged" in block, "\n```" in block) == (True, False, False)
    assert export.count + sum(loss.left_out for loss in export.losses) == 202
    assert memjog.sources.is_exported()
    with pytest.raises(DeniedError, match="trust"):
        memjog.for_model().sources.export("agents")
    write(project / "AGENTS.md", broken := block + block)
    with pytest.raises(InvalidError, match="must have one"):
        memjog.sources.export("agents")
    assert ((project / "AGENTS.md").read_text(), exports(memjog)) == (broken, ["error"])


@pytest.mark.slow
def test_the_commands_serve_ci(run, project, write):
    write(project / ".memjog/memory/a,b.md", "First\n\nSee [[100%]]\n")
    run("export", "agents", "--check", status=1)
    run("export", "agents")
    assert run("export", "agents", "--check", "--json").json == {"current": True}
    lines = run("check", status=1, env={"GITHUB_ACTIONS": "true"}).stdout.splitlines()
    assert lines[-1].startswith("::error file=.memjog/memory/a%2Cb.md,line=3,title=memjog%3A broken-link a%2Cb::")
    assert "[[100%25]]" in lines[-1]


def test_a_rule_file_for_certain_paths_is_given_even_to_the_host_that_might_load_it(memjog, hook, project, write):
    write(project / ".claude/rules/py.md", "---\npaths: ['lib/**', '!lib/gen/**']\n---\nAnnotate every function.")
    memjog.sources.import_("claude", apply=True)
    memjog.trust()
    reads = [{"file_path": str(project / path)} for path in ("lib/gen/b.py", "lib/a.py")]
    assert ["Annotate" in hook("PostToolUse", tool_name="Read", tool_input=r).text for r in reads] == [False, True]
