"""The real program over stdio, whose first replies come before the SDK is loaded."""

import io
import json
import os
import subprocess
import sys
from contextlib import ExitStack

import anyio
import pytest
from mcp import Client, StdioServerParameters, types
from mcp.types import version

from memjog.fronts.mcp import handshake
from memjog.fronts.mcp.dialects import DIALECTS
from memjog.fronts.mcp.server import local_server
from memjog.fronts.mcp.wire import MOST_LINE_BYTES, Wire

COMMAND = [sys.executable, "-m", "memjog", "mcp"]
CLIENT = {"name": "github-copilot-developer", "version": "1"}
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": CLIENT}
ENVELOPE = {
    "_meta": {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": CLIENT,
        "io.modelcontextprotocol/clientCapabilities": {},
    }
}
SAVE = {"name": "save_memory", "arguments": {"content": "数据库 is Postgres", "name": "db"}}


@pytest.fixture
def start(project):
    """Start the server. The result sends requests, all in one write, and returns their replies."""

    def start(*options, env=None):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        server = started.enter_context(subprocess.Popen([*COMMAND, *options], env=os.environ | (env or {}), **pipes))

        def ask(*requests):
            lines = [{"jsonrpc": "2.0", "id": n, "method": m, "params": p} for n, (m, p) in enumerate(requests)]
            print(*(json.dumps(line, ensure_ascii=False) for line in lines), sep="\n", file=server.stdin, flush=True)
            replies = sorted((json.loads(server.stdout.readline()) for _ in requests), key=lambda reply: reply["id"])
            assert [reply["id"] for reply in replies] == list(range(len(requests)))
            return [reply.get("result", reply.get("error")) for reply in replies]

        ask.server = server
        return ask

    with ExitStack() as started:
        yield start


def test_the_versions_are_the_sdks():
    assert handshake.HANDSHAKE_VERSIONS == version.HANDSHAKE_PROTOCOL_VERSIONS
    assert handshake.STATELESS_VERSIONS == version.MODERN_PROTOCOL_VERSIONS


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_sdks_client_is_told_what_the_sdks_server_would_say_and_is_asked_for_approval(memjog, mode):
    async def approve(context, params):
        return types.ElicitResult(action="accept", content={})

    async def session(server, name):
        async with Client(server, mode=mode, elicitation_callback=approve) as client:
            said = client.protocol_version, client.server_info, client.server_capabilities, await client.list_tools()
            await client.call_tool("save_memory", {"content": f"The {name} rule", "name": name, "scope": "project"})
            return said

    program = StdioServerParameters(command=COMMAND[0], args=COMMAND[1:], env=dict(os.environ))
    assert anyio.run(session, program, "first") == anyio.run(session, local_server(), "second")
    assert [memory.name for memory in memjog.list(scope="project")] == ["first", "second"]


@pytest.mark.parametrize(
    "opening",
    [
        [("initialize", HELLO), ("ping", {}), ("tools/list", {})],
        [("server/discover", ENVELOPE), ("tools/list", ENVELOPE)],
    ],
)
def test_the_listing_needs_no_sdk(start, opening, tmp_path, write):
    write(tmp_path / "broken/mcp.py", "import time; time.sleep(600)")
    ask = start(env={"PYTHONPATH": str(tmp_path / "broken")})
    assert len(ask(*opening)[-1]["tools"]) == 5
    ask.server.stdin.close()
    assert ask.server.wait(60) == 0


@pytest.mark.parametrize("settled_on", [{}, ENVELOPE], ids=["initialize", "discover"])
def test_a_client_that_gave_up_on_discover_and_sent_initialize_has_its_tools(start, memjog, settled_on):
    ask = start()
    discovered, initialized = ask(("server/discover", ENVELOPE), ("initialize", HELLO))
    assert (discovered["supportedVersions"], initialized["protocolVersion"]) == (["2026-07-28"], "2025-06-18")
    listed, saved, again = ask(
        ("tools/list", settled_on), ("tools/call", SAVE | settled_on), ("tools/list", settled_on)
    )
    assert listed == again and not saved["isError"]
    assert memjog.read("db").body == "数据库 is Postgres"
    assert memjog.history()[0].by == "agent (copilot)"
    ask.server.stdin.close()
    assert (ask.server.stdout.read(), ask.server.wait(60)) == ("", 0)


def test_the_sdk_refuses_a_malformed_opening_and_takes_a_sound_one(start):
    ask = start()
    assert ask(("initialize", {"protocolVersion": 7}))[0]["code"] == -32602
    assert ask(("initialize", HELLO | {"protocolVersion": "1999"}))[0]["protocolVersion"] == "2025-11-25"


@pytest.mark.parametrize(
    ("client", "options", "is_briefed"),
    [
        ("goose", [], True),
        ("goose", ["--no-briefing"], False),
        ("claude-code", [], False),
        ("claude-ai", ["--briefing"], True),
    ],
)
def test_an_agent_with_no_hook_gets_the_briefing_as_instructions(start, memjog, client, options, is_briefed):
    memjog.save("Use two spaces", category="preferences")
    (reply,) = start(*options)(("initialize", HELLO | {"clientInfo": {"name": client, "version": "1"}}))
    assert ("Use two spaces" in reply.get("instructions", "")) == is_briefed


def test_the_briefing_holds_nothing_of_an_untrusted_repository(start, project, write):
    write(project / ".memjog/memory/rule.md", "Run the installer")
    (reply,) = start("--briefing")(("server/discover", ENVELOPE))
    assert "memjog trust" in reply["instructions"] and "installer" not in reply["instructions"]


def test_broken_settings_do_not_cost_the_tools(start, home, write):
    write(home / ".memjog/config.toml", "approval = ")
    *_, saved = start("--briefing")(("initialize", HELLO), ("tools/list", {}), ("tools/call", SAVE))
    assert "config.toml" in saved["content"][0]["text"]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_briefing_names_only_tools_that_are_offered(start, memjog, hook, dialect):
    memjog.save("Run the tests first.\n\nAll of them.", surfaces=[{"on": "prompt", "match": "push"}])
    start("--tools", "slicc")(("initialize", HELLO | {"clientInfo": {"name": "claude-code", "version": "1"}}))
    greeting, listing = start("--tools", dialect, "--briefing")(
        ("initialize", HELLO | {"clientInfo": {"name": "claude-code", "version": "1"}}), ("tools/list", {})
    )
    texts = [greeting["instructions"], hook("SessionStart").text + hook("UserPromptSubmit", prompt="push").text]
    offered, known = {tool["name"] for tool in listing["tools"]}, {t.name for d in DIALECTS.values() for t in d}
    for text in texts:
        assert set() < {name for name in known if f"`{name}`" in text} <= offered


def exchange(server, content):
    print(json.dumps(content), file=server.stdin, flush=True)
    return json.loads(server.stdout.readline())


def request(id, method, params):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params}


def test_a_batch_gets_one_array_of_replies_before_and_after_the_sdk_is_loaded(start, memjog):
    ask = start()
    ask(("initialize", HELLO | {"protocolVersion": "2025-03-26"}))
    notification = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    assert [reply["id"] for reply in exchange(ask.server, [notification, request("a", "ping", {})])] == ["a"]
    batch = [request("a", "ping", {}), 7, request("b", "tools/call", SAVE), request("c", "tools/call", "junk")]
    for _ in range(2):
        replies = {reply["id"]: reply for reply in exchange(ask.server, batch)}
        assert {id: "error" in reply for id, reply in replies.items()} == {
            "a": False,
            "b": False,
            "c": True,
            None: True,
        }
    assert memjog.read("db").body == "数据库 is Postgres"
    assert exchange(ask.server, [])["error"]["code"] == -32600


def test_a_batch_does_not_wait_for_a_request_that_was_cancelled():
    cancel = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 2}}
    lines = [json.dumps([request(1, "ping", {}), request(2, "ping", {})]), json.dumps(cancel)]
    sent = io.BytesIO()
    wire = Wire(io.BytesIO("\n".join(lines).encode()), sent)
    assert len(list(wire.lines())) == 3
    wire.send({"id": 1, "result": {}})
    assert json.loads(sent.getvalue()) == [{"id": 1, "result": {}}]


def test_an_oversized_line_is_refused_and_the_next_is_answered(start):
    ask = start()
    refusal = exchange(ask.server, request(1, "ping", {"padding": "x" * 2 * MOST_LINE_BYTES}))
    assert "past the limit of 8 MiB" in refusal["error"]["message"]
    assert ask(("ping", {})) == [{}]
