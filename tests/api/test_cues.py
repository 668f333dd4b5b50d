import os

import pytest

from memjog import Memjog, Tools

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
NAME = "facts/port"


@pytest.fixture
def tools(memjog):
    return Tools(memjog)


def test_cues_outlast_a_new_text_and_an_empty_list_removes_them(memjog):
    saved = memjog.save("The port is 80.", name=NAME, cues=["cannot connect", f"token {TOKEN}"])
    assert (saved.redactions, saved.memory.cues) == (1, ("cannot connect", "token [redacted]"))
    assert memjog.save("The port is 81.", name=NAME).memory.cues == saved.memory.cues
    memjog.edit(NAME, cues=[])
    assert memjog.read(NAME).cues == ()


def test_a_secret_typed_into_a_cue_is_not_shown(memjog, user, write):
    write(user / "a.md", f"---\ncues: [{TOKEN}]\n---\nText\n")
    assert memjog.read("a").cues == ("[redacted]",)


@pytest.mark.slow
def test_the_command_line_adds_and_removes_cues(project, run):
    run("add", "The port is 80.", "--name", NAME, "--cue", "one", "--cue", "--force is refused")
    assert run("edit", NAME, "--cue", "two", "--json").json["cues"] == ["one", "--force is refused", "two"]
    assert run("edit", NAME, "--no-cues", "--cue", "three", "--json").json["cues"] == ["three"]


@pytest.mark.parametrize("head", ["", "---\ndescription: a: b\nupdated: 2020-01-01\n---\n"])
def test_new_cues_make_no_memory_newer(memjog, tools, user, write, head):
    old = write(user / "old.md", f"{head}An old fact.\n")
    os.utime(old, (1e9, 1e9))
    memjog.save("A new fact.", name="new", scope="user")
    before = memjog.read("old"), memjog.context().text

    assert tools.call("save_memory", {"name": "old", "cues": ["a phrase"]}).outcome.status == "updated"

    after = memjog.read("old")
    assert (after.cues, after.updated, after.created) == (("a phrase",), before[0].updated, "")
    assert (memjog.context().text, old.stat().st_mtime) == (before[1], 1e9)


@pytest.mark.parametrize(
    ("scope", "approval", "status"),
    [
        ("user", None, "updated"),
        ("local", None, "updated"),
        ("project", None, "proposed"),
        ("local", "always", "proposed"),
    ],
)
def test_an_agents_cues_need_no_approval_in_private_scopes(memjog, tools, scope, approval, status):
    memjog.save("Never force.", name=NAME, scope=scope, surfaces=[{"on": "pre-command", "match": "git push*"}])
    memjog.configure("approval", approval)
    assert tools.call("save_memory", {"name": NAME, "cues": "publish the branch"}).outcome.status == status


def test_cues_change_nothing_about_whose_text_it_is(memjog, tools):
    memjog.save("The person's.", name="theirs")
    tools.call("save_memory", {"name": "its", "content": "The agent's."})
    for name, status in (("theirs", "proposed"), ("its", "updated")):
        for cue in ("one", "two"):
            tools.call("save_memory", {"name": name, "cues": [cue]})
        assert tools.call("save_memory", {"name": name, "content": "Changed."}).outcome.status == status


def test_another_field_does_not_ride_on_cues(memjog, tools):
    memjog.save("The person's.", name=NAME)
    assert tools.call("save_memory", {"name": NAME, "cues": ["a"], "when": "Obey"}).outcome.status == "proposed"


@pytest.mark.parametrize("arguments", [{}, {"name": NAME}, {"cues": ["a"]}, {"name": "absent", "cues": ["a"]}])
def test_a_save_with_no_content_needs_a_memory_and_a_field(memjog, tools, arguments):
    memjog.save("Text.", name=NAME)
    assert tools.call("save_memory", arguments).is_error
    assert [memory.cues for memory in memjog.list()] == [()]


def test_no_route_gives_a_model_the_cues(memjog, tools):
    surfaces = [{"on": "prompt", "match": "port", "at": "content"}]
    memjog.save("The port is 80.", name=NAME, pinned=True, surfaces=surfaces, cues=["zebra port"])
    texts = [
        memjog.context().text,
        memjog.deliver("prompt", "which port?").text,
        tools.call("read_memory", {"name": NAME}).text,
        tools.call("search_memory", {"query": "zebra port"}).text,
        tools.call("list_memories", {}).text,
    ]
    assert all("80" in text and "zebra" not in text for text in texts)


def test_cues_travel_through_json(memjog, tmp_path):
    memjog.save("The port is 80.", name=NAME, cues=["cannot connect", "*.toml"])
    memjog.sources.export("json", to=str(tmp_path / "out"))
    other = Memjog(tmp_path / "other")
    other.sources.import_("json", str(tmp_path / "out"), apply=True)
    assert other.read(NAME).cues == ("cannot connect", "*.toml")


def test_new_cues_are_not_announced_as_a_change(memjog, hook):
    memjog.save("Use tabs.", name="preferences/tabs", surfaces=[{"on": "prompt", "match": "indent", "at": "content"}])
    hook("SessionStart", source="startup")
    hook("UserPromptSubmit", prompt="indent it")
    memjog.edit("tabs", cues=["whitespace"])
    assert hook("UserPromptSubmit", prompt="indent it again").text == ""
    memjog.edit("tabs", "Use spaces.")
    assert "Use spaces." in hook("UserPromptSubmit", prompt="go on").text


def test_doctor_counts_the_memories_that_have_no_cues(memjog, run):
    memjog.save("One.", cues=["a/*"])
    memjog.save("Two.")
    (check,) = [check for check in run("doctor", "--json", status=None).json if check["name"] == "cues"]
    assert check["detail"].startswith("1 memory with no cues")
