"""The tools in the shapes of the models' own SDKs."""

import json

import pytest
from pydantic import TypeAdapter

from memjog import InvalidError, Tools

anthropic = pytest.importorskip("anthropic")
ToolError = pytest.importorskip("anthropic.tools").ToolError


@pytest.fixture
def files(memjog):
    memjog.configure("approval", "never")
    tool = Tools(memjog).anthropic_memory_tool()
    return lambda command, path=None, **arguments: tool.call({"command": command, "path": path, **arguments})


def test_the_definitions_have_the_shapes_that_openai_declares(memjog):
    chat, responses = pytest.importorskip("openai.types.chat"), pytest.importorskip("openai.types.responses")
    tools = Tools(memjog)
    for api, shape in (
        ("openai", chat.ChatCompletionFunctionToolParam),
        ("openai-responses", responses.FunctionToolParam),
    ):
        assert TypeAdapter(list[shape]).validate_python(tools.definitions_for(api)) == tools.definitions_for(api)
    assert tools.definitions_for("openai")[0]["function"]["parameters"] == tools.definitions[0]["input_schema"]
    with pytest.raises(InvalidError, match="openai-responses"):
        tools.definitions_for("gpt")


def test_the_sdks_runner_saves_and_hears_of_a_failure(memjog):
    import httpx2

    commands = [{"command": "create", "path": "/memories/drinks.md", "file_text": "Likes tea\n"}, {"command": "view"}]
    calls = [{"type": "tool_use", "id": f"c{n}", "name": "memory", "input": each} for n, each in enumerate(commands)]
    turns, requests = [("tool_use", calls), ("end_turn", [{"type": "text", "text": "Noted."}])], []

    def model(request):
        requests.append(json.loads(request.content))
        stop, content = turns.pop(0)
        usage = {"input_tokens": 1, "output_tokens": 1}
        return httpx2.Response(200, json={"role": "assistant", "content": content, "stop_reason": stop, "usage": usage})

    with anthropic.Anthropic(api_key="dummy", http_client=httpx2.Client(transport=httpx2.MockTransport(model))) as sdk:
        messages, tools = [{"role": "user", "content": "I like tea"}], [Tools(memjog).anthropic_memory_tool()]
        sdk.beta.messages.tool_runner(model="scripted", max_tokens=99, messages=messages, tools=tools).until_done()
    assert requests[0]["tools"] == [{"type": "memory_20250818", "name": "memory"}]
    saved, failed = requests[1]["messages"][-1]["content"]
    assert "Saved drinks" in saved["content"] and failed["is_error"] and "needs `path`" in failed["content"]
    assert memjog.read("drinks").body == "Likes tea"


def test_a_file_is_viewed_and_edited_and_keeps_its_surfaces(files, memjog):
    memjog.save("one\ntwo\nthree", name="notes/list", scope="local", surfaces=[{"on": "read", "match": "a"}])
    files("str_replace", "/memories/notes/list.md", old_str="three\n", new_str="")
    files("insert", "/memories/notes/list.md", insert_line=0, insert_text="zero\n")
    assert "     2\tone\n     3\ttwo\n</memjog>" in files("view", "/memories/notes/list.md", view_range=[2, -1])
    assert memjog.read("list").body == "zero\none\ntwo" and memjog.read("list").surfaces


def test_folders_are_listed_renamed_and_deleted(files, memjog):
    assert files("view", "/memories") == "/memories is empty."
    for path in ("tasks/a.txt", "tasks/old/b.md", "other.md"):
        files("create", f"/memories/{path}", file_text=f"Text of {path}")
    files("rename", old_path="/memories/tasks", new_path="/memories/work")
    files("rename", old_path="/memories/other.md", new_path="/memories/kept.md")
    listed = files("view", "/memories/work/")
    assert "/memories/work/a.txt\t" in listed and "/memories/work/old/b.md\t" in listed and "kept" not in listed
    files("delete", "/memories/work")
    assert [memory.name for memory in memjog.list()] == ["kept"]


@pytest.mark.parametrize(
    ("command", "arguments", "sentence"),
    [
        ("view", {"path": "/etc/passwd"}, "starts with /memories"),
        ("create", {"path": "/memories/../x.md", "file_text": "x"}, "no `..`"),
        ("create", {"path": "/memories", "file_text": "x"}, "is a folder"),
        ("create", {"path": "/memories/big.md", "file_text": "word " * 4_000}, "16 KB"),
        ("delete", {"path": "/memories/"}, "cannot be deleted"),
        ("delete", {"path": "/memories/a.md"}, "no file"),
        ("view", {"path": "/memories/notes/a.md", "view_range": [9, 1]}, "from 1 to 1"),
        ("insert", {"path": "/memories/notes/a.md", "insert_line": 5, "insert_text": "x"}, "from 0 to 1"),
        ("str_replace", {"path": "/memories/notes/a.md", "old_str": "tea"}, "2 times"),
        ("rename", {"old_path": "/memories/notes/a.md", "new_path": "/memories/notes/b.md"}, "exists already"),
        ("chmod", {}, "view, create"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(files, memjog, command, arguments, sentence):
    memjog.save("tea and tea", name="notes/a")
    memjog.save("coffee", name="notes/b")
    with pytest.raises(ToolError, match=sentence):
        files(command, **arguments)
    assert len(memjog.history()) == 2


def test_a_change_to_shared_memory_waits_for_the_person(files, memjog):
    memjog.configure("approval", "shared")
    assert "waits for the person" in files("create", "/memories/preferences/tabs.md", file_text="Use tabs")
    assert memjog.list() == []
