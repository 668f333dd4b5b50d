"""A damaged record, a bad setting or a missing folder switches off as little as it can, and is reported."""

import shutil
import subprocess

import pytest

from memjog import InvalidError, Memjog, MemjogError
from memjog.store.history import History
from memjog.store.settings import usable_settings
from memjog.store.workspace import Workspace


def block(memjog, command, scope):
    memjog.save(f"Never {command}", scope=scope, surfaces=[{"on": "pre-command", "match": command, "block": True}])


def denies(hook, command):
    return hook("PreToolUse", tool_name="Bash", tool_input={"command": command}).held


def faults(memjog, folder):
    return Workspace(memjog.home, str(folder), settings=usable_settings(memjog.home)).faults()


@pytest.mark.slow
@pytest.mark.parametrize("damage", [b"", b'{"version": 1, "links": 5, "revisions": 5, "root": 5', b'{"version": 99}'])
@pytest.mark.parametrize("record", ["../../shop/.git/memjog.json", "checkouts/*", "trust/*[!n].json", "links.json"])
def test_a_damaged_record_leaves_the_private_blocks_in_force(memjog, project, home, write, record, damage):
    block(memjog, "dropdb", "user")
    block(memjog, "deploy", "local")
    memjog.trust()
    assert faults(memjog, project) == []
    path = write(next((home / ".memjog").glob(record), home / ".memjog" / record).resolve(), damage)
    assert [str(path) in fault for fault in faults(memjog, project)] == [True]
    assert all(memjog.deliver("pre-command", command).hold for command in ("dropdb", "deploy"))


@pytest.mark.slow
def test_the_hook_and_doctor_tell_of_it_and_trust_mends_it(memjog, project, hook, run, write):
    block(memjog, "deploy", "local")
    write(project / ".memjog/memory/a.md", "From the team")
    memjog.trust()
    mark = write(project / ".git/memjog.json", "")
    assert denies(hook, "deploy")
    assert f"{mark} is damaged" in hook("SessionStart", source="startup", session="other").notice
    assert f"{mark} is damaged" in run("doctor", status=1).stdout
    memjog.trust()
    assert faults(memjog, project) == []
    assert [(memory.name, memory.trusted) for memory in memjog.list()] == [("facts/never-deploy", True), ("a", True)]


@pytest.mark.parametrize("mark", ['{"version": 1}', '{"version": 1, "project": 7}'])
def test_a_mark_that_names_no_project_is_damaged(memjog, project, write, mark):
    block(memjog, "deploy", "local")
    write(project / ".git/memjog.json", mark)
    assert memjog.deliver("pre-command", "deploy").hold
    assert ["is damaged" in fault for fault in faults(memjog, project)] == [True]


@pytest.mark.parametrize("is_same", [True, False])
def test_a_mark_that_is_gone_is_reported_until_the_person_says_which_project_this_is(memjog, project, write, is_same):
    block(memjog, "deploy", "local")
    (project / ".git/memjog.json").unlink()
    (fault,) = faults(memjog, project)
    if is_same:
        write(project / ".git/memjog.json", fault[fault.index("{") : fault.index("}") + 1])
    else:
        memjog.trust()
    assert faults(memjog, project) == []
    assert bool(memjog.deliver("pre-command", "deploy").hold) == is_same


def test_a_project_whose_identity_is_lost_is_not_given_a_new_one(memjog, project, home, write):
    memjog.save("Mine")
    shutil.rmtree(home / ".memjog/checkouts")
    write(project / ".git/memjog.json", "")
    with pytest.raises(MemjogError, match="with the name of its folder"):
        memjog.save("More")
    (name,) = (folder.name for folder in (home / ".memjog/projects").iterdir())
    write(project / ".git/memjog.json", f'{{"version": 1, "project": "{name}"}}')
    assert memjog.save("More").status == "created"
    assert len(memjog.list()) == 2


@pytest.mark.parametrize(
    "slip",
    [
        *('keep_days = "45"', "keep_days = 45 days", 'approval = "maybe', "agents = 5", "jogs = false", "[agents"),
        *('recall_exclude = ["a",', 'cache = """', r'cache = "a\u0000"', r'profiles.work.folders = ["\u0000"]'),
    ],
)
def test_one_bad_setting_keeps_the_others(memjog, home, write, slip):
    write(home / ".memjog/config.toml", f'jogs = false\n{slip}\n[scopes]\nuser = "~/drive"\nlocal = "x"\n')
    for settings in (usable_settings(memjog.home), usable_settings(memjog.home)):  # parsed, then cached
        assert (settings.jogs, settings.scopes, settings.keep_days) == (False, {"user": "~/drive"}, 30)
        assert len(settings.faults) == 2
    with pytest.raises(InvalidError, match=r"config\.toml"):
        memjog.save("Text")


@pytest.mark.parametrize("made", ["by a setting", "by a save", "by hand"])
def test_a_missing_folder_is_reported_and_one_never_used_is_not(memjog, project, home, user, write, made):
    if made == "by a setting":
        memjog.configure("scopes.user", str(user := home / "drive"))
    elif made == "by a save":
        memjog.save("Text", scope="user")
    else:
        write(user / "a.md", "Text")
    assert faults(memjog, project) == []
    user.rename(home / "away")
    assert [f"{user}, is missing" in fault for fault in faults(memjog, project)] == [True]


def test_a_save_says_that_it_made_a_lost_folder_anew(memjog, user):
    memjog.save("One", scope="user")
    shutil.rmtree(user)
    assert "was missing" in memjog.save("Two", scope="user").message
    assert "was missing" not in memjog.save("Three", scope="user").message


def test_settling_a_killed_save_does_not_hide_that_its_folder_was_lost(memjog, user, monkeypatch):
    memjog.save("One", name="a", scope="user")
    with monkeypatch.context() as killed:
        killed.setattr(History, "finish", lambda history, step: None)
        memjog.save("Two", name="a", scope="user")
    shutil.rmtree(user)
    assert "was missing" in memjog.save("Three", scope="user").message


def test_the_branch_of_a_reftable_repository(project, git, write, monkeypatch, tmp_path):
    shutil.rmtree(project / ".git")
    try:
        git("init", "--ref-format=reftable", "--initial-branch=feature/é")
    except subprocess.CalledProcessError:  # a git before 2.45, so a script answers as a later one does
        write(project / ".git/HEAD", "ref: refs/heads/.invalid\n")
        write(tmp_path / "bin/git", "#!/bin/sh\necho refs/heads/feature/é\n").chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    Memjog().save("On a feature", gate={"branch": "feature/é"})
    assert "On a feature" in Memjog().context().text
    monkeypatch.setenv("PATH", str(tmp_path / "no git here"))
    assert "On a feature" not in Memjog().context().text


@pytest.mark.parametrize(
    ("file", "command"), [("config.toml", "list"), ("config.toml", "config jogs false"), ("tokens.json", "token list")]
)
def test_an_oversized_file_is_refused_by_name(memjog, home, run, write, file, command):
    with write(home / ".memjog" / file, "").open("r+b") as opened:
        opened.truncate(300 << 20)
    assert f"{file} is larger than the limit" in run(*command.split(), status=1).stderr
