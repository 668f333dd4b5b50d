"""A day's use, in a folder and with paths as people have them on Windows and on a Mac."""

import json
import os
import shutil
import subprocess
import unicodedata
from pathlib import Path

import pytest

from memjog import Memjog
from memjog.api import install
from memjog.doctor import examine
from memjog.memory.actions import RunCommand
from memjog.rules.calls import Call
from memjog.rules.files import Files
from memjog.store import disk
from memjog.store.files import STAGED
from memjog.upkeep import links
from tests.rules.conftest import Agent

LINT = {"on": "pre-command", "match": "git commit*", "after": {"wrote": "src/**"}, "unless": {"passed": "make lint"}}


def for_git_bash(path):
    return f"/{path.drive[0].lower()}{path.as_posix()[2:]}"


def in_lower_case(path):
    """If the disk takes that for the same path."""
    top = Path.cwd().parent
    other = top.with_name(top.name.lower())
    if not other.exists():
        return str(path)
    return os.path.normcase(other / str(path.relative_to(top)).lower())


def through_a_link(path):
    """As /tmp leads to /private/tmp on a Mac."""
    top = Path.cwd().parent
    link = top.with_name("link")
    if not link.exists():
        link.symlink_to(top, target_is_directory=True)
    return str(link / path.relative_to(top))


SPELLINGS = [
    pytest.param(str, id="native"),
    pytest.param(for_git_bash, id="git-bash", marks=pytest.mark.windows),
    pytest.param(in_lower_case, id="lower-case"),
    pytest.param(through_a_link, id="link"),
]


@pytest.fixture
def project(home, monkeypatch, git, write):
    folder = home.parent / "Zoë Lee" / "My Shop"
    write(folder / "src/a.ts", "const a = 1\r\n")
    write(folder / "README.md", "Shop\r\n")
    monkeypatch.chdir(folder)
    git("init", "-q", "--template=")
    git("config", "core.autocrlf", "true")  # as Git for Windows has it
    git("add", "-A")
    git("commit", "-qm", "Start")
    return folder


@pytest.fixture
def agent(project):
    return Agent(project)


def test_a_rule_saved_at_the_command_line_is_kept_by_the_hook(project, run, hook):
    rule = r"{on: write, match: src/**, content: ':\s*any\b', breaks: [{write: src/web/a.ts, text: 'let a: any'}]}"
    run("add", "--rule", rule, "Zoë says → no `any`")
    for tool, line in {
        "PowerShell": r"Add-Content .\src\a.ts 'let b: any'",
        "Bash": f"echo 'let b: any' >> '{project / 'src' / 'a.ts'}'",
    }.items():
        reply = hook("PreToolUse", tool_name=tool, tool_input={"command": line})
        assert reply.held
        assert "Zoë says → no `any`" in reply.text


def test_the_home_folder_is_known_by_windows_s_name_for_it(memjog, agent):
    memjog.save("Private", rules=[{"on": "pre-read", "match": "~/.ssh/**"}])
    assert agent.run('cat "$USERPROFILE/.ssh/id"').refused
    assert agent.run("cmd //c type %UserProfile%/.ssh/id").refused
    assert not agent.run('cat "$USERPROFILE/notes"').refused


def test_a_runaway_pattern_is_stopped_and_the_person_is_told(memjog, project, hook):
    memjog.save("Slow", rules=[{"on": "write", "content": "(a+)+b"}])
    reply = hook("PreToolUse", tool_name="Write", tool_input={"file_path": str(project / "a"), "content": "a" * 80})
    assert "too long" in reply.notice + reply.text


@pytest.mark.parametrize("spelt", SPELLINGS)
def test_rules_follow_a_command_into_a_worktree_and_another_project(memjog, agent, project, git, spelt):
    side, other = project.with_name("My Shop 2"), project.with_name("Other Work")
    git("worktree", "add", "-qb", "side", side)
    git("init", "-q", "--template=", other)
    memjog.save("Use pnpm", rules=[{"on": "pre-command", "match": "npm *"}, {"on": "write", "match": "gen/**"}])
    Memjog(project=other).save("No make", rules=[{"on": "pre-command", "match": "make"}])
    for tool in ("Bash", "PowerShell"):
        lines = {
            f'cd "{spelt(side)}"; npm ci': True,
            f'rm "{spelt(side / "gen" / "a")}"': True,
            f'cd "{spelt(other)}"; npm ci': False,
            f'cd "{spelt(other)}"; make': True,
        }
        assert {line: agent.call(tool, command=line).refused for line in lines} == lines


@pytest.mark.parametrize("spelt", SPELLINGS)
def test_the_project_is_found_however_the_host_spells_it(memjog, agent, project, spelt):
    memjog.save("Generated", rules=[{"on": "write", "match": "gen/**"}])
    assert agent.run("rm gen/a", cwd=spelt(project)).refused
    if spelt is not for_git_bash:  # which respells what it passes to a Windows program
        assert Memjog(project=spelt(project)).list() == memjog.list()
    assert agent.call("Write", file_path=spelt(project / "gen" / "a"), content="a", cwd=str(project.parent)).refused


@pytest.mark.parametrize("spelt", SPELLINGS)
def test_a_commit_waits_only_for_writes_that_it_holds(memjog, agent, project, write, spelt):
    memjog.save("Lint first", rules=[LINT])
    source = project / "src" / "a.ts"
    agent.write("../notes/src/a.ts")
    assert not agent.run("git commit -am x").refused
    agent.call("Write", lambda: write(source, "const b = 2\r\n"), file_path=spelt(source), content="const b = 2\r\n")
    agent.write("README.md")
    assert agent.run(f"git add README.md '{spelt(source)}' && git commit -m x").refused
    assert agent.call("PowerShell", command=r"git add README.md src\a.ts; git.exe commit -m x").refused
    assert not agent.run("git add README.md && git commit -m x").refused
    agent.really_run("git restore src")
    assert not agent.run("git commit -am x").refused


def test_a_copy_that_keeps_its_old_date_is_the_agents_write(memjog, agent, project, write):
    memjog.save("No `any`", rules=[{"on": "write", "match": "src/**", "content": r":\s*any\b"}])
    template = write(project.parent / "template.ts", "let a: any\r\n")
    os.utime(template, (1e9, 1e9))
    agent.prompt()

    def scaffold():
        subprocess.run(["sh", "-c", "sleep 0.05"], check=True)
        shutil.copy2(template, project / "src" / "b.ts")
        subprocess.run(["sh", "-c", "sleep 0.05"], check=True)

    agent.call("PowerShell", scaffold, command=r".\scaffold.ps1")
    assert "`src/b.ts` with `let a: any`" in agent.stop().text


def test_a_cited_file_is_followed_when_it_is_renamed(memjog, project):
    memjog.save("See src/a.ts", name="note")
    (project / "src/a.ts").rename(project / "src/b.ts")
    memjog.upkeep.fix()
    assert memjog.read("note").body == "See src/b.ts"


def test_a_memory_keeps_its_name_and_its_one_line_however_it_is_called(memjog, user):
    other = unicodedata.normalize("NFD", "notes/CAFÉ")
    memjog.save("One", name="Notes/Café", scope="user")
    memjog.save("Two", name=other, scope="user")
    assert memjog.edit(other, "Three").memory.name == memjog.read(other).name == "Notes/Café"
    assert (user / "MEMORY.md").read_text("utf-8").count(".md") == 1
    memjog.delete(other)
    assert (memjog.list(), (user / "MEMORY.md").read_text("utf-8").count(".md")) == ([], 0)


def names_in(folder):
    return [path.relative_to(folder).as_posix() for path in folder.glob("*/*.md")]


def test_a_move_to_another_letter_case_loses_nothing_and_can_be_undone(memjog, user):
    memjog.save("One", name="Notes/Café", scope="user")
    assert memjog.move("Notes/Café", "notes/café").memory.name == "Notes/café"
    assert (names_in(user), memjog.read("Notes/café").body) == (["Notes/café.md"], "One")
    assert "(Notes/café.md)" in (user / "MEMORY.md").read_text("utf-8")
    memjog.undo()
    assert (names_in(user), memjog.read("Notes/Café").body) == (["Notes/Café.md"], "One")


def test_such_a_move_reaches_another_machine(home, git):
    git("init", "-q", "--bare", "--template=", home / "remote.git")
    desk, laptop = (Memjog(home / name, project="") for name in ("desk", "laptop"))
    desk.save("One", name="notes/Tea")
    for machine in (desk, laptop):
        machine.sync.run(home / "remote.git")
    desk.move("notes/Tea", "notes/tea")
    for machine in (desk, laptop):
        machine.sync.run()
    assert names_in(home / "laptop/memory") == ["notes/tea.md"]


@pytest.mark.parametrize("stage", ["_remove_all", "_replace_listing"])
def test_nor_does_such_a_move_that_is_interrupted(memjog, user, monkeypatch, stage):
    def interrupt(*arguments, **options):
        monkeypatch.setattr(disk, stage, real)
        raise KeyboardInterrupt

    memjog.save("One", name="notes/Tea", scope="user")
    real = getattr(disk, stage)
    monkeypatch.setattr(disk, stage, interrupt)
    with pytest.raises(KeyboardInterrupt):
        memjog.move("notes/Tea", "notes/tea")
    assert (names_in(user), memjog.read("notes/Tea").body) == (["notes/Tea.md"], "One")


def test_nor_does_one_that_stops_while_the_file_has_neither_name(memjog, user, monkeypatch):
    def stop_half_way(*arguments):
        monkeypatch.setattr(disk, "_remove_all", real)
        (user / "notes/Tea.md").rename(user / "notes" / f"{STAGED}0")
        raise KeyboardInterrupt

    memjog.save("One", name="notes/Tea", scope="user")
    real = disk._remove_all
    monkeypatch.setattr(disk, "_remove_all", stop_half_way)
    with pytest.raises(KeyboardInterrupt):
        memjog.move("notes/Tea", "notes/tea")
    assert (names_in(user), memjog.read("notes/Tea").body) == (["notes/Tea.md"], "One")


@pytest.mark.windows
def test_a_word_of_a_command_is_not_looked_for_on_the_network():
    call = Call(RunCommand("cat //app/web/all src/a.ts"), Files(r"C:\shop"))
    assert call.places == ["src/a.ts"]


@pytest.mark.windows
def test_a_moved_memory_s_link_can_lead_to_another_drive():
    assert links.relative(r"D:\shop\docs\a.md", r"C:\Users\Ann\.memjog\memory") == "D:/shop/docs/a.md"


@pytest.mark.windows
def test_a_repositorys_own_git_exe_is_not_run(memjog, project, write):
    """Windows looks for a program in the working folder first."""
    shutil.copy(shutil.which("hostname"), project / "git.exe")
    memjog.save("No `any`", rules=[{"on": "write", "content": "any"}])
    write(project / "src/b.ts", "any")
    assert [finding.problem for finding in memjog.rules.check_diff("HEAD")] == ["breach"]


@pytest.mark.windows
def test_the_line_that_is_installed_for_cmd_refuses_a_breach(memjog, project, home):
    memjog.save("Never force a push", rules=[{"on": "pre-command", "match": "git push --force*"}])
    assert not install.install(memjog.home, "droid").error
    settings = next(path for path in home.glob(".factory/*.json") if "PreToolUse" in path.read_text("utf-8"))
    events = json.loads(settings.read_bytes())
    line = events.get("hooks", events)["PreToolUse"][0]["hooks"][0]["command"]
    call = {"hook_event_name": "PreToolUse", "tool_name": "Execute", "tool_input": {"command": "git push --force"}}
    payload = json.dumps(call | {"session_id": "run", "cwd": str(project)}).encode()
    assert b'"deny"' in subprocess.run(line, shell=True, input=payload, capture_output=True, timeout=120).stdout
    assert [check.detail for check in examine(memjog.home, None) if check.status == "fault"] == []
