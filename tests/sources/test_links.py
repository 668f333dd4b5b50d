"""A link shows another tool's memory live, through the real hook and CLI."""

import json
import re
import subprocess
import sys

import pytest

from memjog import DeniedError, InvalidError, NotFoundError
from memjog.fronts.hook import respond


def codex(event, project, **fields):
    payload = {"hook_event_name": event, "session_id": "c1", "cwd": str(project), "source": "startup", **fields}
    return respond("codex", json.dumps(payload).encode())


def test_what_claude_notes_codex_knows_by_its_next_prompt(run, project, claude_store, write, topic):
    run("link", "claude")
    assert "frozen" not in codex("SessionStart", project)
    write(claude_store / "freeze.md", topic("freeze", "Deploys are frozen", "Until May."))
    assert "Deploys are frozen" in codex("UserPromptSubmit", project, prompt="hello")
    assert "frozen" not in codex("UserPromptSubmit", project, prompt="hello again")
    write(claude_store / "freeze.md", topic("freeze", "Deploys are open", "Since May."))
    assert "Deploys are open" in codex("UserPromptSubmit", project, prompt="and again")


def test_a_link_covers_later_projects_and_worktrees_but_keeps_them_apart(
    memjog, home, tmp_path, claude_store, write, git
):
    memjog.sources.link("claude")
    git("init", "-q", later := tmp_path / "later")
    git("commit", "--allow-empty", "-m", "Start")
    git("worktree", "add", "-q", tmp_path / "branch")
    write(home / ".claude/projects" / re.sub(r"\W|_", "-", str(later)) / "memory/theirs.md", "Later")
    write(claude_store / "ours.md", "Shop")
    assert [(m.name, m.source) for m in memjog.list(project=later)] == [("theirs", "claude")]
    assert [m.name for m in memjog.list(project=tmp_path / "branch")] == ["ours"]


@pytest.mark.slow
@pytest.mark.parametrize(("padding", "loaded"), [("\n" * 198, True), ("\n" * 200, False), ("#" * 25_000 + "\n", False)])
def test_the_briefing_leaves_out_only_what_claude_loaded(memjog, hook, claude_store, write, topic, padding, loaded):
    write(claude_store / "listed.md", topic("listed", "Kafka retries are off", "Kafka duplicates orders."))
    write(claude_store / "unlisted.md", topic("unlisted", "Missing from the index", "Text"))
    write(claude_store / "MEMORY.md", f"{padding}- [listed](listed.md) — Kafka\n- Staging uses 8081\n")
    memjog.sources.link("claude")
    text = hook("SessionStart").text
    assert "Missing from the index" in text
    assert ("Kafka" in text, "8081" in text) == (not loaded, not loaded)


def test_what_claude_loaded_is_still_jogged_and_is_briefed_if_it_is_switched_off(
    memjog, hook, claude_store, write, topic
):
    write(claude_store / "kafka.md", topic("kafka", "Kafka consumer retries are off", "Retries duplicate orders."))
    write(claude_store / "MEMORY.md", "- [kafka](kafka.md) — Kafka\n")
    memjog.sources.link("claude")
    assert "Kafka" not in hook("SessionStart").text
    assert "Kafka" in hook("UserPromptSubmit", prompt="turn on retries for the kafka consumer").text
    assert "Kafka" in hook("SessionStart", session="s2", env={"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}).text


def test_claudes_rules_reach_only_the_other_hosts(memjog, run, hook, project, write):
    write(project / ".claude/rules/style.md", "Always run gofmt.")
    memjog.sources.link("claude")
    run("trust")
    assert "gofmt" not in hook("SessionStart").text
    assert "gofmt" in codex("SessionStart", project)


@pytest.mark.slow
@pytest.mark.parametrize("how", [[], ["--from", ".turbodev/memory.md"]])
def test_a_repositorys_source_obeys_trust(run, hook, project, write, how):
    write(project / ".turbodev/memory.md", "## facts\n- The port is 8081\n")
    assert "memjog trust" in run("link", "turbodev", *how).stdout
    assert "8081" not in hook("SessionStart").text
    run("trust")
    assert "8081" in hook("SessionStart", session="s2").text


def test_linked_text_is_redacted_and_never_copied(memjog, home, claude_store, write, secret):
    write(claude_store / "ci.md", f"The token is {secret}")
    write(claude_store / "MEMORY.md", f"- [ci](ci.md) — pipeline {secret}\n- Also {secret}\n")
    assert memjog.sources.link("claude").count == 2
    assert memjog.read("ci").body == "The token is [redacted]"
    assert [hit.name for hit in memjog.search("pipeline")] == ["ci"]
    files = [path for path in (home / ".memjog").rglob("*") if path.is_file()]
    assert not any(path.suffix == ".md" or secret.encode() in path.read_bytes() for path in files)


@pytest.mark.slow
def test_changing_a_linked_memory_adopts_it(run, memjog, claude_store, write, topic):
    source = write(claude_store / "freeze.md", text := topic("freeze", "Frozen", "Until May."))
    run("link", "claude")
    with pytest.raises(DeniedError, match="linked from claude"):
        memjog.delete("freeze")
    assert "shadows" in run("add", "--name", "freeze", "Until June.").stdout
    assert [(m.source, m.shadowed) for m in memjog.list()] == [("", False), ("claude", True)]
    assert (memjog.read("freeze").body, source.read_text()) == ("Until June.", text)
    run("unlink", "claude")
    assert [memory.source for memory in memjog.list()] == [""]


def test_a_given_path_is_linked_into_this_project_only(memjog, tmp_path, write, git):
    path = write(tmp_path / "notes.md", "## facts\n- One\n- Two\n- Two\n")
    assert memjog.sources.link(path=path).count == memjog.sources.link("turbodev", path).count == 2
    assert len(memjog.sources.links()) == 1
    git("init", "-q", tmp_path / "other")
    assert memjog.list(project=tmp_path / "other") == []
    write(path, "## facts\n- Two\n")
    assert [memory.name for memory in memjog.list()] == ["facts/two"]
    path.unlink()
    assert "no such file" in memjog.sources.links()[0].sources[0].problems[0]
    memjog.sources.unlink(path=path)
    with pytest.raises(NotFoundError):
        memjog.sources.unlink("turbodev")


def test_a_linked_repository_cannot_reach_outside(memjog, home, project, write):
    write(project / ".serena/memories/own.md", "Own")
    (project / ".serena/memories/stolen.md").symlink_to(write(home / "private.md", "Private"))
    assert "leads outside" in memjog.sources.link("serena").sources[0].problems[0]
    assert [memory.name for memory in memjog.list()] == ["own"]


def test_a_malformed_source_or_an_agent_links_nothing(memjog, run, tmp_path, write):
    with pytest.raises(InvalidError, match="not valid JSON"):
        memjog.sources.link("fx", write(tmp_path / "memories.json", "["))
    assert "Only the person" in run("link", "claude", env={"CLAUDECODE": "1"}, status=1).stderr
    assert memjog.sources.links() == []


def test_links_keep_the_hooks_usual_path_light(memjog, hook, project, claude_store, write):
    write(claude_store / "a.md", "A note")
    for format in ("claude", "turbodev", "slicc", "fx", "crouter", "gemini", "cursor"):
        memjog.sources.link(format)
    hook("SessionStart")
    hook("UserPromptSubmit", prompt="hello")
    payload = {"hook_event_name": "PreToolUse", "session_id": "s1", "cwd": str(project), "tool_name": "Bash"}
    script = (
        "import sys; before = set(sys.modules); from memjog.fronts.hook import respond;"
        f"respond('claude', {json.dumps(payload | {'tool_input': {'command': 'ls'}}).encode()!r});"
        "print(*set(sys.modules) - before)"
    )
    modules = set(subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split())
    assert "memjog.sources.linked" in modules
    assert not modules & {"typing", "dataclasses", "pathlib", "hashlib", "yaml"}


def test_a_bare_import_does_not_copy_what_is_linked(memjog, claude_store, write):
    write(claude_store / "a.md", "A note")
    memjog.sources.link("claude")
    assert memjog.sources.import_().counts == {"skipped": 1}
    assert memjog.sources.import_("claude").counts == {"create": 1}


def test_a_link_keeps_the_reach_that_it_was_made_with(memjog, home, tmp_path, write):
    write(home / ".fx/memories.json", '["Likes tea"]')
    memjog.sources.link("fx", scope="local")
    memjog.sources.link("turbodev", write(tmp_path / "notes.md", "- Everywhere"), project=home)
    assert [(m.preview, m.scope) for m in memjog.list()] == [("Likes tea", "local"), ("Everywhere", "user")]
    assert sum(scope.count for scope in memjog.scopes(project=home) if scope.source) == 1


def test_a_subagent_gets_its_linked_store_once_it_is_trusted(memjog, run, hook, project, write, topic):
    write(project / ".claude/agent-memory/qa/flaky.md", topic("flaky", "The cart test is flaky", "Retry it."))
    memjog.sources.link("claude")
    assert "cart" not in hook("SubagentStart", agent_id="a1", agent_type="qa").text
    run("trust")
    assert "cart" in hook("SubagentStart", agent_id="a2", agent_type="qa").text
    write(project / ".claude/agent-memory/qa/MEMORY.md", "- [flaky](flaky.md) — cart")
    assert "cart" not in hook("SubagentStart", agent_id="a3", agent_type="qa").text


@pytest.mark.slow
def test_an_adopted_copy_is_no_duplicate_and_can_be_purged_once_forgotten(run, home, claude_store, write, topic):
    write(claude_store / "db.md", topic("db", "The database", "Orders are kept in PostgreSQL"))
    run("link", "claude")
    run("edit", "db", "--description", "Kept by quokkas")
    assert json.loads(run("check", "--json").stdout) == []
    run("forget", "db", "--yes")
    run("forget", "db", "--purge", "--yes")
    assert [path for path in home.rglob("*") if path.is_file() and b"quokkas" in path.read_bytes()] == []
    assert "PostgreSQL" in run("read", "db").stdout


def test_an_export_names_the_linked_memories_that_it_leaves_out(run, tmp_path, claude_store, write, topic):
    write(claude_store / "db.md", topic("db", "The database", "Orders are kept in PostgreSQL"))
    run("link", "claude")
    assert "only linked from claude; import it first: db" in run("export", "fx", "--to", tmp_path / "m.json").stdout
