import asyncio
import inspect

import pytest

from memjog import AsyncClient, AsyncTools, Client, InvalidError, MemjogError, NotFoundError, Tools


@pytest.fixture
def awaited(server, token):
    """Run a coroutine function on the `memory` of an async client."""

    async def awaited(work):
        async with AsyncClient(server.url, token("profile:customer-*"), profile="customer-1") as client:
            return await work(client.memory)

    return lambda work: asyncio.run(awaited(work))


def operations(memory):
    members = [*inspect.getmembers(memory, callable), *(("inbox." + n, m) for n, m in inspect.getmembers(memory.inbox))]
    return {name: inspect.signature(m).parameters for name, m in members if not name.split(".")[-1].startswith("_")}


def test_both_clients_have_the_same_operations():
    with Client("http://127.0.0.1:6365", "unused") as client:
        assert operations(client.memory) == operations(AsyncClient("http://127.0.0.1:6365", "unused").memory)
        assert {"save", "inbox.list"} < operations(client.memory).keys()


def test_the_async_client_saves_at_once_pages_and_raises_as_the_other(awaited, monkeypatch):
    monkeypatch.setattr("memjog.fronts.http.connection.MAX_PAGE", 2)

    async def work(memory):
        await asyncio.gather(*(memory.save(f"Zebra {n}", name=f"n{n}") for n in range(5)))
        with pytest.raises(NotFoundError):
            await memory.read("n1", profile="customer-2")
        return [[found.name for found in await memory.list(**page)] for page in ({}, {"offset": 1, "limit": 3})]

    assert awaited(work) == [["n0", "n1", "n2", "n3", "n4"], ["n1", "n2", "n3"]]


def test_the_blocking_client_works_inside_an_event_loop(connect):
    async def work():
        return connect("user").save("A note").status

    assert asyncio.run(work()) == "created"


def test_async_tools_run_a_models_calls(awaited):
    async def work(memory):
        with pytest.raises(InvalidError, match="AsyncTools"):
            Tools(memory)
        calls = [("save_memory", '{"content": "A zebra"}'), ("search_memory", {"query": "zebra"}), ("../undo", {})]
        return [await AsyncTools(memory).call(*call) for call in [*calls, ("list_memories", "[")]]

    saved, found, *refused = awaited(work)
    assert "profile:customer-1" in saved.text and "A zebra" in found.text
    assert [reply.is_error for reply in (saved, found, *refused)] == [False, False, True, True]


@pytest.mark.parametrize("arguments", [{"content": "word " * 4_000}, {"content": "Text", "description": "word " * 400}])
def test_tools_over_http_have_the_limits_that_they_have_in_process(connect, memjog, arguments):
    memory = connect("user")
    refusal = Tools(memory).call("save_memory", arguments)
    assert refusal.is_error and refusal == Tools(memjog).call("save_memory", arguments)
    assert memory.save(**arguments).status == "created", "the application's own saves are not a model's"


def test_tools_over_http_keep_to_their_customer(connect):
    memory = connect("profile:customer-*")
    memory.save("Likes coffee", profile="customer-2")
    assert Tools(memory, profile="customer-1").call("list_memories", {"scope": "profile:customer-2"}).is_error
    assert "coffee" in Tools(memory, profile="customer-2").call("list_memories", {"scope": "profile:customer-2"}).text


def test_a_time_out_is_explained(server):
    async def work():
        async with AsyncClient(server.url, "unused", timeout=0) as client:
            await client.memory.list()

    with pytest.raises(MemjogError, match=r"No answer from .*: \w+"):
        asyncio.run(work())
