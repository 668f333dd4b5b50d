import anyio
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


@pytest.fixture(params=["auto", "legacy"])
def call(request, server):
    """Call a tool with the SDK's client, and return whether it failed and its text."""

    async def call(secret, tool, arguments, query):
        async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {secret}"}, trust_env=False) as http:
            transport = streamable_http_client(f"{server.url}/mcp{query}", http_client=http)
            async with Client(transport, mode=request.param) as client:
                assert len((await client.list_tools()).tools) == 5
                result = await client.call_tool(tool, arguments)
        return result.is_error, result.content[0].text

    return lambda secret, tool, query="", **arguments: anyio.run(call, secret, tool, arguments, query)


def test_each_call_is_confined_to_its_own_token(call, token, memjog):
    first, second = token("profile:a"), token("profile:b")
    assert "Saved note in profile:a" in call(first, "save_memory", content="A zebra", name="note")[1]
    assert "zebra" in call(first, "read_memory", name="note")[1]
    assert call(second, "read_memory", name="note")[0]
    assert call(second, "read_memory", "?profile=a", name="note", scope="profile:a")[0]


def test_the_address_names_the_target(call, token, memjog, project, home):
    memjog.save("Of this project", name="note")
    secret = token("local", "user")
    assert "Of this project" in call(secret, "list_memories", f"?project={project}")[1]
    assert "Of this project" not in call(secret, "list_memories")[1]
    assert "not registered" in call(secret, "list_memories", f"?project={home}")[1]
    assert "not `projct`" in call(secret, "save_memory", f"?projct={project}", content="Text")[1]


def test_permissions_hold(call, token, memjog):
    memjog.save("A zebra", name="note", scope="user")
    assert call(token("user", allow=["memory:read"]), "delete_memory", name="note")[0]
    assert "memory:read" in call(token("user", allow=["memory:write"]), "read_memory", name="note")[1]
