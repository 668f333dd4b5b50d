import functools

import pytest

from memjog.fronts.cli.mcp import mcp_command
from memjog.fronts.mcp.dialects import DIALECTS


@pytest.fixture(autouse=True)
def unasked(memjog):
    memjog.configure("approval", "never")


def test_the_command_offers_every_dialect():
    assert list(mcp_command.params[0].type.choices) == list(DIALECTS)


def test_fulcrum_replaces_by_name_or_title(call, memjog):
    fulcrum = functools.partial(call, dialect="fulcrum")
    fulcrum("SaveMemory", name="Use pytest: always", description="Tests", type="feedback", content="Not unittest")
    fulcrum("SaveMemory", name="use pytest: always", body="Not nose")
    fulcrum("SaveMemory", name="user_role", description="Role", type="user", content="A data engineer")
    assert [(m.title, m.body) for m in memjog.list(scope="local")] == [("Use pytest: always", "Not nose")]
    assert "A data engineer" in fulcrum("ReadMemory", name="user_role.md").text
    assert fulcrum("DeleteMemory", name="Use pytest: always").text.startswith("Forgot")
    assert fulcrum("ListMemories").text.count("\n- ") == 1


def test_turbodev_saves_to_a_category(call, memjog):
    call("save_memory", content="The API is REST", category="architecture", dialect="turbodev")
    assert [memory.name for memory in memjog.list()] == ["architecture/the-api-is-rest"]


def test_slicc_names_an_entry_by_section_and_title(call, memjog):
    write = functools.partial(call, "memory_write", dialect="slicc", section="Code Style")
    write(title="Tabs!", body="One", tag="feedback")
    write(title="Tabs?", body="Two")
    write(title="TABS!", body="Three")
    write(title="Tabs!", body="Four", scope="global")
    assert {(m.scope, m.category, m.body) for m in memjog.list()} == {
        ("local", "code-style", "Two"),
        ("local", "code-style", "Three"),
        ("user", "code-style", "Four"),
    }
    assert not write(title="tabs?", remove=True).failed
    assert "Nothing was removed" in write(title="tabs?", remove=True).text
    assert len(memjog.list()) == 2


def test_fx_clears_only_preferences_and_only_with_approval(call, memjog):
    fx = functools.partial(call, "memory", dialect="fx")
    memjog.save("Works in Oslo", scope="user")
    for fact in ("Short answers", "No emoji", "No emoji"):
        fx(action="save", fact=fact)
    assert fx(action="list").text.count("\n- ") == 2
    assert fx(action="wipe").failed
    memjog.configure("approval", "shared")
    assert "waits" in fx(action="clear").text
    assert "Also: preferences/short-answers" in fx(action="clear", answer="accept").asked[0]
    assert [memory.body for memory in memjog.list()] == ["Works in Oslo"]
    assert "no preferences" in fx(action="clear").text


def test_fx_lists_each_text_whole(call):
    fact = "Answer briefly.\n" + "Give the result first. " * 20 + "Then stop."
    call("memory", action="save", fact=fact, dialect="fx")
    assert " ".join(fact.split()) in call("memory", action="list", dialect="fx").text


def test_letter_case_makes_no_other_category_or_type(call, memjog):
    call("save_memory", content="We use REST", category="Decisions", dialect="turbodev")
    call("SaveMemory", name="role", type="User", content="A data engineer", dialect="fulcrum")
    assert [(m.name, m.title, m.type) for m in memjog.list()] == [
        ("decisions/we-use-rest", "We use REST", "project"),
        ("role", "role", "user"),
    ]
