import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memjog import DeniedError, Memjog, Tools
from memjog.fronts.hook import respond
from memjog.store.caller import Caller
from memjog.suggestions.stages import rules
from tests.conversations.conftest import ran

NO_NPM = [{"on": "pre-command", "match": "npm install*"}]
TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


class Run:
    """An agent's run, in which the person types and the agent reads on."""

    def __init__(self, project, session):
        self.payload = {"hook_event_name": "UserPromptSubmit", "session_id": session, "cwd": str(project)}
        self.memory = Memjog(caller=Caller("agent", "claude"), session=session)

    def type(self, prompt):
        reply = json.loads(respond("claude", json.dumps(self.payload | {"prompt": prompt}).encode()) or "{}")
        self.notice = reply.get("systemMessage", "")
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    def page(self):
        return Tools(self.memory).call("read_memory", {"name": "memjog-suggest"}).text

    def pages(self, words=""):
        pages = [self.type(f"/memjog suggest {words}")]
        assert len(pages[0].encode()) <= 9_000
        while "no more to do" not in pages[-1]:
            pages.append(self.page())
            assert "is cut at" not in pages[-1]
            assert len(pages) < 40
        return pages

    def everything(self, words=""):
        return "\n".join(self.pages(words))


@pytest.fixture
def one(project):
    return Run(project, "one")


@pytest.fixture
def two(project):
    return Run(project, "two")


def test_the_stages_come_in_order(one, memjog, project, write, talk):
    write(project / "AGENTS.md", "Never use npm.\n")
    talk("past", "Stop adding co-author lines")
    memjog.save("The port is 80")
    memjog.save("The port is 81")
    assert re.findall(r"The stage `(\w+)` begins", one.everything()) == ["rules", "history", "tidy", "cues"]
    assert "There is no stage `rule`" in one.type("/memjog suggest rule")


def test_rules_has_each_file_whole_and_what_two_share_once(one, memjog, project, home, write, git):
    long = "".join(f"- Item {number} {'word ' * 30}\n" for number in range(200))
    write(project / "AGENTS.md", f"# Ours\n\n- Never use npm.\n{long}\n```\nmake\n\nmake test\n```\nKey: {TOKEN}\n")
    write(project / "CLAUDE.md", "\ufeff## Claude\r\n* Never  use npm.\r\n* Be terse.\r\n")
    write(project / "web/AGENTS.md", "Use tabs.")
    write(project / ".gitignore", "vendor\n")
    write(project / "vendor/AGENTS.md", "Someone else's.")
    (project / "GEMINI.md").symlink_to(write(home / "private.txt", "Outside the repository."))
    write(home / ".claude/CLAUDE.md", "Call me Sam.")
    write(project / ".memjog/memory/theirs.md", "Never trust this.")
    memjog.save("Always sign commits")
    memjog.save("The port is 80")
    memjog.save("Never use yarn", rules=NO_NPM)
    pages = one.pages("rules")
    text = "\n".join(pages)
    assert len(pages) > 3
    for once in (
        *long.splitlines(),
        "use npm.",
        "make\n\nmake test",
        "Be terse.",
        "Use tabs.",
        "Call me Sam.",
        "Always sign",
    ):
        assert text.count(once) == 1, once
    for never in (TOKEN, "Someone else's", "Outside the", "Never trust", "port is 80", "yarn"):
        assert never not in text


@given(st.lists(st.sampled_from(["# H\n", "- a\n", "  b\n", "\n", "```\n", "text\n", "x" * 4_000 + "\n", "1. c"])))
def test_a_files_blocks_are_all_of_its_words_and_each_fits_a_page(lines):
    blocks = list(rules._blocks("".join(lines)))
    assert "".join("".join(blocks).split()) == "".join("".join(lines).split())
    assert all(len(block) <= 1_501 for block in blocks)


@pytest.mark.slow
def test_a_later_run_gets_only_what_none_has_had_and_show_marks_nothing(one, two, project, write, run, talk):
    write(project / "AGENTS.md", "- Never use npm.\n")
    talk("past", "Stop adding co-author lines")
    for _ in range(2):
        assert "Never use npm." in run("suggest", "--show", "rules").stdout
        assert "Stop adding co-author" in run("suggest", "--show", "history").stdout
    assert "Never use npm" in one.type("/memjog suggest")
    resumed = two.everything()
    assert ("Never use npm" in resumed, "co-author" in resumed) == (False, True)
    assert "nothing to give" in run("suggest", "--show", "history").stdout

    write(project / "AGENTS.md", "- Never use npm.\n- Never use yarn.\n")
    talk("past", "Stop adding co-author lines", "> Sorry", "And sign them")
    later = one.everything()
    assert [words in later for words in ("npm.", "yarn.", "co-author", "sign them")] == [False, True, False, True]
    assert "Never use npm" in one.everything("rules again")
    assert "co-author" not in one.everything("history")


def test_history_has_what_the_person_typed_here_and_says_whose(one, tmp_path, talk):
    talk(
        "old", f"Use the key {TOKEN}", "> AGENT-WORDS", ran("ls", "TOOL-OUTPUT"), "Look: " + "log " * 900 + "so fix it"
    )
    talk("new", "Never amend", day=1, host="codex")
    talk("elsewhere", "OTHER-PROJECT", folder=tmp_path)
    text = one.everything("history")
    assert "1 conversation with Codex and 1 conversation with Claude Code" in one.notice
    assert re.search(r"(?s)2026-03-02, to codex.*Never amend.*2026-03-01, to claude.*characters cut\].*so fix it", text)
    assert not re.search(f"AGENT-WORDS|TOOL-OUTPUT|OTHER-PROJECT|{TOKEN}|(log ){{200}}", text)


@pytest.mark.slow
def test_history_stops_at_300_kb_and_the_next_run_reads_on(one, two, talk):
    for day in range(7):
        talk(f"s{day}", *(f"Day {day} message {n} " + "word " * 100 for n in range(100)), day=day)
    pages = one.pages("history")
    first, second = "\n".join(pages), two.everything("history")
    assert 280_000 < len(first.encode()) < 300_000
    assert ("Day 6" in first, "Day 0" in first, "were left out" in pages[-1]) == (True, False, True)
    assert len(re.findall(r"Day \d message", first + second)) == 700


def test_history_comes_only_by_the_persons_command_and_only_to_that_run(one, two, memjog, run, talk):
    talk("past", *(f"PRIVATE {n} " + "word " * 100 for n in range(60)))
    assert "PRIVATE" not in one.page()
    assert "PRIVATE" in one.type("/memjog suggest history")
    assert "PRIVATE" not in two.page()
    one.type("Never mind, fix the build")
    assert "PRIVATE" not in one.page()
    assert "Only the person" in run("suggest", "--show", "history", env={"CLAUDECODE": "1"}, status=1).stderr
    memjog.configure("recall", False)
    assert "turned off" in two.type("/memjog suggest history")
    with pytest.raises(DeniedError):
        memjog.upkeep.suggest_stage("history")


def test_what_it_leads_to_waits_and_is_not_on_trial_until_the_person_speaks_again(one, two, memjog, project, write):
    write(project / "AGENTS.md", "- Never use npm.\n")
    memjog.save("The port is 80", name="port")
    one.pages()
    rule = one.memory.save("Never use npm.", restates="AGENTS.md", rules=NO_NPM)
    note = one.memory.save("They like short answers", said=4)
    assert [(each.status, each.on_trial) for each in (rule, note)] == [("proposed", False)] * 2
    assert [(each.suggested, each.said) for each in memjog.inbox.list()] == [(True, 0), (True, 4)]
    assert one.memory.edit("port", cues=["where does it listen"]).status == "updated"
    assert not one.memory.deliver("pre-command", "npm install").text
    assert two.memory.save("Another run is not held up").status == "created"
    one.type("Thanks. And never use yarn")
    assert one.memory.save("Never use yarn", rules=NO_NPM).on_trial


def test_tidy_has_each_memory_once_beside_its_nearest_and_later_only_the_new(one, memjog):
    texts = ["PRs are squash-merged", "Tea is served at five", "Deploys need a ticket", "Never squash PRs"]
    for text in [*texts, "Each deploy has its ticket"]:
        memjog.save(text)
    groups = [set(re.findall(r"\d\): (.*)", group)) for group in one.everything("tidy").split("=====")]
    assert sorted(map(len, filter(None, groups))) == [1, 2, 2]
    assert {"PRs are squash-merged", "Never squash PRs"} in groups
    memjog.save("Tea is served at six")
    assert sorted(re.findall(r"\d\): (.*)", one.everything("tidy"))) == [
        "Tea is served at five",
        "Tea is served at six",
    ]


@pytest.mark.slow
def test_cues_takes_an_agent_through_every_memory_that_has_none(one, two, memjog, user, write):
    for number in range(45):
        write(user / f"note-{number}.md", f"Note {number} " + "word " * 300)
    memjog.save("It has some", cues=["already"])
    names = re.findall(r'^\{"name": "(.*?)"', one.everything("cues"), re.MULTILINE)
    assert (len(names), len(set(names))) == (45, 45)
    for name in names[1:]:
        assert one.memory.edit(name, cues=["a cue"]).status == "updated"
    assert re.findall(r'^\{"name": "(.*?)"', two.everything("cues"), re.MULTILINE) == names[:1]


def test_a_run_whose_tools_know_no_session_ends_with_the_persons_next_message(one):
    agent = Memjog(caller=Caller("agent", "claude"), session="")
    agent.read("memjog-suggest")
    assert agent.save("The port is 80").status == "proposed"
    one.type("Thanks. And stop using npm.")
    assert agent.save("Never use npm", rules=NO_NPM).on_trial


def test_a_narrower_rule_for_a_memory_takes_the_place_of_the_one_suggested_before(one, memjog):
    memjog.save("Never install with npm", name="npm")
    one.type("/memjog suggest rules")
    one.memory.edit("npm", rules=[{"on": "pre-command", "match": "npm*"}])
    one.memory.edit("npm", rules=NO_NPM)
    assert [list(proposal.rules) for proposal in memjog.inbox.list()] == [NO_NPM]


def test_a_passage_keeps_its_heading_when_the_one_above_it_is_not_given(one, two, project, write):
    write(project / "AGENTS.md", "## Never do\n- Force push\n")
    write(project / "CLAUDE.md", "## Banned\n- Force push\n- Skip hooks\n")
    assert "## Banned\n- Skip hooks" in one.everything("rules")
    write(project / "AGENTS.md", "## Never do\n- Force push\n- Edit the lock file\n")
    assert "## Never do\n- Edit the lock file" in two.everything("rules")


def test_a_run_with_nothing_new_says_how_to_start_over(one, two, project, write):
    write(project / "AGENTS.md", "Never use npm.\n")
    assert "suggest again" not in one.everything()
    assert "`/memjog suggest again`" in two.everything()


def test_rules_leaves_it_to_the_model_whether_a_memory_in_another_language_gives_an_order(one, memjog):
    orders = ["不要直接推送到主分支", "Pakete niemals mit npm installieren, sondern immer mit pnpm"]
    for text in [*orders, "The staging database is called orders"]:
        memjog.save(text)
    page = one.type("/memjog suggest rules")
    assert all(text in page for text in orders)
    assert "staging" not in page
