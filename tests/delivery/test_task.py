"""A briefing whose lines do not all fit: its start, and the part that is chosen for the task."""

import json
import os
import re

import pytest

from memjog import Memjog
from memjog.fronts import hook as hook_front
from memjog.index import catalog
from memjog.responding import respond
from memjog.runs.events import Origin, Prompt, Start
from memjog.store.caller import Caller
from memjog.store.workspace import Workspace

OLD = "---\nupdated: 2020-01-01\n{}---\n{}"
REFUNDS = "Refunds go through the ledger first."


def lines(text):
    return re.findall(r"(?m)^- (\S+):", text)


@pytest.fixture
def crowd(memjog, user, write):
    """Too many memories for a briefing, all newer than the one that the tests look for."""
    for number in range(120):
        text = f"Asset{number} is baked by tool{number} into a bundle, which the loader reads at boot after the splash"
        write(user / f"asset-{number:03}.md", f"---\nupdated: 2024-01-01\n---\n{text}")
    write(user / "terse.md", "---\ntype: feedback\n---\nAnswer tersely.\n\nNo recap.")
    write(user / "refunds.md", OLD.format("cues: [db/ledger/**]\n", REFUNDS))
    assert "refunds" not in lines(memjog.context().text)
    return memjog


@pytest.mark.slow
def test_the_start_is_the_same_for_every_task_and_the_first_prompt_brings_the_rest(crowd, hook, git, run):
    start = hook("SessionStart", source="startup").text
    assert lines(start) == ["terse"]
    assert "No recap" not in start
    assert "121 more" in start
    rest = hook("UserPromptSubmit", prompt="why are refunds slow?").text
    assert lines(rest)[0] == "refunds"
    assert "terse" not in rest
    assert f"Left out for room: {121 - len(lines(rest))} more" in rest
    assert 7_000 < len(start + rest) <= 8_000
    assert lines(start + rest) == lines(crowd.context(host="claude", prompt="why are refunds slow?").text)
    assert hook("UserPromptSubmit", prompt="why are refunds slow?").text == ""
    assert re.search("the start: 1 given.*\n.*for the task: ", run("why").stdout)
    git("switch", "-c", "refunds")
    assert hook("SessionStart", source="startup", session="s2").text == start


def test_while_every_line_fits_all_come_at_the_start(memjog, hook):
    memjog.save(REFUNDS, name="refunds")
    assert lines(hook("SessionStart", source="startup").text) == ["refunds"]
    assert hook("UserPromptSubmit", prompt="why do refunds go through the ledger?").text == ""


def test_every_memory_has_its_line_before_a_preference_has_its_text(memjog, user, write):
    for number in range(60):
        write(user / f"p{number}.md", f"---\ntype: feedback\ndescription: Habit {number}\n---\n{'Reason. ' * 45}")
    rungs = [entry.rung for entry in memjog.context().entries]
    assert (len(rungs), set(rungs)) == (60, {"preview", "content"})


def test_the_branch_chooses(crowd, git):
    git("switch", "-c", "ada/fix-refunds")
    assert "refunds" in lines(crowd.context().text)


def test_changed_files_choose_until_they_are_on_the_trunk(crowd, git, project, write):
    git("commit", "--allow-empty", "-m", "Begin")
    git("switch", "-c", "work")
    write(project / "db/ledger/0042.sql", "")
    assert "refunds" in lines(crowd.context().text)
    git("add", ".")
    git("commit", "-m", "Add")
    assert "refunds" in lines(crowd.context().text)
    git("branch", "-f", "main")
    assert "refunds" not in lines(crowd.context().text)


@pytest.mark.slow
def test_after_compaction_all_comes_at_once_chosen_by_the_earlier_prompts(crowd, hook):
    hook("SessionStart", source="startup")
    for prompt in ("why are refunds slow?", "go on"):
        hook("UserPromptSubmit", prompt=prompt)
    assert lines(hook("SessionStart", source="compact").text)[:2] == ["terse", "refunds"]
    assert hook("UserPromptSubmit", prompt="and refunds?").text == ""


@pytest.mark.slow
def test_a_subagent_is_briefed_for_the_task_that_it_was_given(crowd, hook):
    hook("SessionStart", source="startup")
    hook("UserPromptSubmit", prompt="bake asset7")
    task = {"prompt": "Find out why refunds are slow", "subagent_type": "general-purpose", "description": "Look"}
    hook("PreToolUse", tool_name="Agent", tool_input=task, tool_use_id="t1")
    text = hook("SubagentStart", agent_id="a1", agent_type="general-purpose").text
    assert lines(text)[:2] == ["terse", "refunds"]
    assert len(text) <= 4_000


@pytest.mark.parametrize("prompt", ["", "bake a bundle for the loader"])
def test_of_equals_none_is_cut_by_the_alphabet(crowd, prompt):
    numbers = [int(name[-3:]) for name in lines(crowd.context(prompt=prompt).text) if name.startswith("asset-1")]
    given = lines(crowd.context(prompt=prompt).text)
    assert 0 < len(numbers) < 20
    assert 5 < sum("asset-010" <= name < "asset-055" for name in given) < 40


def test_a_large_category_does_not_crowd_out_a_small_one(crowd, user, write):
    write(user / "topics" / "netcode.md", OLD.format("", "The server is the authority."))
    assert "topics/netcode" in lines(crowd.context().text)


@pytest.mark.slow
@pytest.mark.parametrize("how", ["read in a hook", "read by an agent", "said again"])
def test_where_nothing_else_decides_what_has_been_of_use_comes_first(crowd, hook, how):
    if how == "read in a hook":
        hook("PostToolUse", tool_name="mcp__memjog__read_memory", tool_input={"name": "refunds"}, tool_response={})
    elif how == "read by an agent":
        Memjog(caller=Caller("agent", "claude")).read("refunds")
    else:
        assert crowd.save(REFUNDS, scope="user").name == "refunds"
    assert lines(crowd.context().text)[:2] == ["terse", "refunds"]


def test_of_too_many_preferences_the_task_picks(crowd, user, write, hook):
    for number in range(200):
        write(user / f"habit-{number}.md", f"---\ntype: feedback\n---\nAlways do habit{number} before anything else")
    write(user / "tabs.md", OLD.format("type: feedback\n", "Indent a Makefile with tabs"))
    start = hook("SessionStart", source="startup").text
    assert 10 < len(lines(start)) < 50
    assert "tabs" not in lines(start)
    assert "tabs" in lines(hook("UserPromptSubmit", prompt="fix the indents").text)


def test_a_larger_budget_reaches_the_first_prompt_too(crowd):
    crowd.configure("briefing_characters", 12_000)
    assert len(crowd.context().text) > 11_000


def test_why_shows_both_parts_for_a_prompt_and_leaves_no_trace(crowd, run):
    printed = run("why", "--prompt", "why are refunds slow?").stdout
    assert re.search(r"the start: 1 given.*\n.*for the task: .*\n.*refunds \(preview\).*it shares refunds", printed)
    entries = run("context", "--prompt", "see db/ledger/1.sql", "--json").json["entries"]
    assert [(entry["name"], entry["part"]) for entry in entries[:2]] == [("terse", "start"), ("refunds", "task")]
    assert "a file matches its cue `db/ledger/**`" in entries[1]["reason"]
    assert not crowd.why.runs()


def test_a_briefing_comes_where_git_is_missing(crowd, hook):
    assert lines(hook("SessionStart", source="compact", env={"PATH": os.devnull}).text)


def test_the_name_of_a_trunk_says_nothing_of_the_task(crowd, git, user, write):
    git("switch", "-C", "main")
    write(user / "loop.md", OLD.format("", "The main loop must not block."))
    assert "loop" not in lines(crowd.context().text)


def test_word_of_another_agent_leaves_the_start_as_it_was(crowd, hook):
    start = hook("SessionStart", source="startup").text
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "other", "cwd": os.getcwd(), "prompt": "bake"}
    hook_front.respond("codex", json.dumps(payload).encode())
    later = hook("SessionStart", source="startup", session="s2")
    assert later.text == start
    assert "codex worked here" in later.notice
    rest = hook("UserPromptSubmit", prompt="bake asset7", session="s2").text
    assert "codex worked here" in rest
    assert len(start + rest) <= 8_000


def test_chance_matches_in_a_large_scope_do_not_crowd_out_a_small_one(crowd):
    crowd.save("The server is the authority.", name="netcode", scope="local")
    given = lines(crowd.context(prompt="why does the loader read asset7 after the splash?").text)
    assert given[:3] == ["terse", "asset-007", "netcode"]


def test_a_file_in_a_prompt_counts_with_its_line_number_or_amid_chinese(crowd):
    for prompt in ("看看db/ledger/1.sql的问题", r"see db\ledger\1.sql:42"):
        assert "a file matches its cue" in crowd.context(prompt=prompt).entries[1].reason


def test_a_start_that_could_not_index_everything_leaves_room_for_the_task(memjog, user, write, monkeypatch):
    for number in range(5):
        write(user / f"note-{number}.md", f"Fact {number}")
    origin = Origin("claude", session="s1", folder=os.getcwd())

    def send(event, seconds):
        monkeypatch.setattr(catalog, "_HURRIED_INDEXING_SECONDS", seconds)
        workspace = Workspace(memjog.home, os.getcwd(), session="s1", caller=Caller("agent", "claude"))
        return respond(workspace, lambda at: at.scopes, event, hurried=True).text

    start = send(Start(origin, prompt_follows=True), -1)
    assert "Not indexed yet" in start
    assert sorted(lines(start + send(Prompt(origin, "hello"), 60))) == [f"note-{number}" for number in range(5)]
