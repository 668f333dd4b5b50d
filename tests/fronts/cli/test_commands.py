import shlex
import subprocess
import sys

import pytest

from memjog.fronts.cli import COMMANDS

pytestmark = pytest.mark.usefixtures("project")


def names(run, *arguments):
    return [memory["name"] for memory in run("list", *arguments, "--json").json]


def test_add_takes_a_category_only_if_it_is_one(run):
    assert run("add", "Preferences", "Use", "two", "spaces").stdout == "Saved preferences/use-two-spaces in user.\n"
    run("add", "runbooks", "are", "in", "the", "wiki")
    run("add", "--category", "runbooks", "Restart")
    run("add", "runbooks", "-", input="From\nstdin\n")
    assert names(run, "--scope", "local") == ["facts/runbooks-are-in-the-wiki", "runbooks/from", "runbooks/restart"]
    assert "runbooks/restart" in run("read", "runbooks").stdout


def test_the_json_keys(run):
    run("add", "--title", "T", "--on", "pre-command:git push*", "--on", "read:a:b", "--block", "Text")
    keys = {"name", "title", "scope", "description", "type", "kind", "path", "revision"}
    read = run("read", "t", "--json").json
    assert read.keys() >= keys | {"body"}
    assert read["surfaces"] == [
        {"on": "pre-command", "match": "git push*", "at": "preview", "block": True},
        {"on": "read", "match": "a:b", "at": "preview"},
    ]
    assert all(run(*command, "--json").json[0].keys() >= keys for command in (["list"], ["search", "text"], []))
    assert run("context", "--json").json.keys() >= {"text", "tokens", "left_out"}
    assert [scope["name"] for scope in run("scopes", "--json").json] == ["local", "project", "user", "builtin"]


def test_forget_and_clear_ask_first(run):
    run("add", "decisions", "One")
    run("add", "preferences", "Two")
    for command in (["forget", "one"], ["clear"]):
        assert "--yes" in run(*command, status=1).stderr
        run(*command, input="n\n", status=1)
    assert "no category `decisoins`" in run("clear", "decisoins", "--yes", status=1).stderr
    assert len(names(run)) == 2
    assert "local" in run("clear", input="y\n").stdout
    assert names(run) == ["preferences/two"]
    run("undo")
    assert len(names(run)) == 2


def test_move_to_a_name_a_category_or_a_scope(run):
    run("add", "One")
    run("move", "one", "decisions")
    assert run("move", "one", "--scope", "user").stdout == "Moved to decisions/one in user.\n"
    run("add", "--name", "taken", "--scope", "user", "Two")
    run("move", "one", "TAKEN", status=1)
    assert names(run) == ["decisions/one", "taken"]


def editor(code):
    script = f"import sys, pathlib; path = pathlib.Path(sys.argv[1]); {code}"
    return {"EDITOR": shlex.join([sys.executable, "-c", script])}


def test_edit_in_an_editor_goes_through_the_writer(run, home):
    run("add", "--name", "note", "Old")
    run("edit", "note", env=editor("path.write_text(path.read_text() + 'postgres://u:hunter2@db')"))
    assert run("read", "note", "--json").json["body"] == "Old\npostgres://u:[redacted]@db"
    refused = run("edit", "note", env=editor("path.write_text('---\\nname: x\\nMy new text')"), status=1)
    assert "unsaved-edit.md" in refused.stderr
    assert "My new text" in (home / ".memjog/unsaved-edit.md").read_text("utf-8")


def test_an_agents_shell_cannot_trust_or_loosen(run):
    agent = {"CLAUDECODE": "1"}
    for command in (["trust"], ["config", "approval", "never"], ["config", "scopes.user", "elsewhere"]):
        assert "Only the person" in run(*command, env=agent, status=1).stderr
    run("config", "approval", "always", env=agent)
    assert run("config", "--json").json["approval"] == "always"


def test_a_memorys_text_does_not_drive_the_terminal(run, user, write):
    write(user / "note.md", "Text \x1b]0;title\x07 \x1b[2J")
    for command in (["show"], ["list"], ["read", "note"], ["search", "text"], ["context"]):
        printed = run(*command).stdout
        assert "Text" in printed
        assert "\x1b" not in printed


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["add"], 2),
        (["add", "preferences"], 2),
        (["add", "--block", "Text"], 2),
        (["nonsense"], 2),
        (["add", "--on", "reed:x", "Text"], 1),
        (["read", "missing"], 1),
        (["show", "nowhere"], 1),
        (["undo"], 1),
    ],
)
def test_exit_statuses(run, arguments, status):
    assert run(*arguments, status=status).stderr


def test_help_is_grouped_and_completion_knows_names(run):
    help = run("--help").stdout
    assert all(f"{heading}:" in help for heading in COMMANDS)
    assert "..." not in help.partition("\n")[2], "a command's summary is cut short"
    run("add", "--name", "deploy", "Text")
    assert "_MEMJOG_COMPLETE" in run("completion", "zsh").stdout
    asking = {"_MEMJOG_COMPLETE": "bash_complete", "COMP_WORDS": "memjog read dep", "COMP_CWORD": "2"}
    assert run(env=asking).stdout == "plain,deploy\n"


def test_the_demo_tells_its_story_and_leaves_the_real_home_alone(run, home):
    printed = run("demo", env={"CLAUDECODE": "1"}).stdout
    story = ["It would have refused 1 of", "Saved use-pnpm", "refused by use-pnpm (“Install", "runs `pnpm add zod`"]
    story += ["Saved no-amend", "- no-amend: Never amend", "refused by no-amend"]
    places = [printed.index(shown) for shown in story]
    assert places == sorted(places)
    assert not (home / ".memjog").exists()


def test_text_may_start_with_a_dash(run):
    for words in (["- one\n- two"], ["--force is banned"], ["Keep", "it", "at", "-5"], ["---\nA rule"]):
        saved = run("add", *words, "--description=Two words", "--when", "-- at night", "--json").json
        assert (saved["body"], saved["description"], saved["when"]) == (" ".join(words), "Two words", "-- at night")
    assert "in quotes" in run("add", "Text", "--scoep", "user", status=2).stderr


@pytest.mark.parametrize(("key", "value"), [("scopes.user", " "), ("approval", "often"), ("keep_days", "soon")])
def test_a_bad_setting_is_refused_without_blaming_the_file(run, key, value):
    assert "that line" not in run("config", key, value, status=1).stderr
    assert run("config", key, "--json").json[key] in (None, "shared", 30)


@pytest.mark.parametrize("access", ["read", "READ", "read-only"])
def test_a_misspelt_access_does_not_allow_writes(run, access):
    assert "read-only" in run("add", "Text", env={"MEMJOG_ACCESS": access}, status=1).stderr


def test_a_folder_is_a_category_even_while_it_is_empty(run, user):
    (user / "runbooks").mkdir(parents=True)
    assert run("add", "runbooks", "Restart", "--scope", "user", "--json").json["name"] == "runbooks/restart"


def test_why_tries_a_files_text_and_a_final_answer(run, memjog):
    memjog.save("No eval", name="eval", rules=[{"on": "write", "match": "*.py", "content": "eval"}])
    memjog.save("Promise nothing", name="modest", rules=[{"on": "stop", "content": "guaranteed"}])
    assert "Give --content" in run("why", "--file", "a.py").stdout
    assert "blocked  eval" in run("why", "--file", "a.py", "--content", "eval(x)").stdout
    assert "sent back  modest" in run("why", "--answer", "It is guaranteed").stdout
    assert "goes with --file" in run("why", "--content", "x", status=2).stderr


def test_a_newcomers_slips_are_pointed_out(run, home):
    assert "Did you mean 'recall'?" in run("recal", status=2).stderr
    assert "the category `preferences`" in run("add", "prefrences", "Be", "brief").stderr
    assert "space after the colon" in run("add", "No yarn", "--rule", "{on:pre-command}", status=1).stderr
    assert "all of your projects" in run("add", "No yarn", "--rule", "{on: pre-command}", cwd=home).stdout


def test_quoted_text_is_saved_as_typed_on_windows(memjog, monkeypatch):
    text = "The password is in $DB_PASS or %DB_PASS%, under ~"
    monkeypatch.setenv("DB_PASS", "plum-otter-lantern")
    as_windows = "import click.core, os, types; click.core.os = types.SimpleNamespace(**vars(os) | {'name': 'nt'})"
    code = f"{as_windows}; from memjog.cli import main; main()"
    subprocess.run([sys.executable, "-c", code, "add", "--name", "db", text], check=True, capture_output=True)
    assert memjog.read("db").body == text
