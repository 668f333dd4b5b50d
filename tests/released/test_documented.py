"""A program that follows the manual of any release keeps working: no name in `documented.toml` has gone."""

import inspect
import json
import subprocess
import tomllib
import typing
from operator import attrgetter
from pathlib import Path

import click
import httpx
import pytest

import memjog
from memjog.fronts.cli import cli
from memjog.store.settings import DEFAULTS
from tests.conftest import program
from tests.released.conftest import serving

DOCUMENTED = tomllib.loads(Path(__file__).with_name("documented.toml").read_text("utf-8"))


def gone(documented, names_of):
    """`documented` has a text of names for each thing, and `names_of(thing)` gives those that it has now."""
    return [f"{thing} {name}" for thing, names in documented.items() for name in set(names.split()) - names_of(thing)]


def arguments(function):
    names = set()
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is parameter.VAR_KEYWORD:
            unpacked = eval(parameter.annotation, function.__globals__)
            names |= typing.get_args(unpacked)[0].__annotations__.keys()
        else:
            names.add(parameter.name)
    return names


def test_the_commands_keep_their_options():
    def options(path):
        command = cli
        for word in path.split():
            command = command.get_command(click.Context(command), word)
        return {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}

    assert gone(DOCUMENTED["commands"], options) == []


def test_the_settings_and_variables_are_still_read():
    source = "".join(file.read_text("utf-8") for file in Path(memjog.__file__).parent.rglob("*.py"))
    assert [name for name in DOCUMENTED["variables"].split() if f'"{name}"' not in source] == []
    assert set(DOCUMENTED["settings"].split()) <= DEFAULTS.keys()


def test_the_commands_print_their_keys(stored_home, run, write):
    stored_home("9f0623e")
    write(Path(".memjog/memory/damaged.md"), "---\nname: never closed\n")

    def keys(command):
        printed = run(*command.split(), "--json", status=None).json
        return set(printed[0] if isinstance(printed, list) else printed)

    assert gone(DOCUMENTED["json"], keys) == []


@pytest.mark.parametrize("dialect", DOCUMENTED["mcp"])
def test_the_mcp_tools_keep_their_arguments(dialect):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    command = [program("memjog"), "mcp", "--tools", dialect]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as server:
        print(*(json.dumps({"jsonrpc": "2.0", **message}) for message in messages), sep="\n", file=server.stdin)
        server.stdin.flush()
        server.stdout.readline()
        listed = json.loads(server.stdout.readline())["result"]["tools"]
    tools = {tool["name"]: set(tool["inputSchema"].get("properties", ())) for tool in listed}
    assert gone(DOCUMENTED["mcp"][dialect], tools.__getitem__) == []


def test_the_http_routes_are_served():
    with serving() as url:
        paths = httpx.get(f"{url}/openapi.json", trust_env=False, timeout=120).json()["paths"]
    assert gone(DOCUMENTED["http"], lambda route: set(paths[route])) == []


def test_the_library_keeps_its_operations():
    documented = DOCUMENTED["operations"] | DOCUMENTED["library"]
    assert gone(documented, lambda name: arguments(attrgetter(name)(memjog.Memjog()))) == []


def test_the_client_keeps_its_operations():
    with memjog.Client("http://127.0.0.1:6365", "never sent") as client:
        assert gone(DOCUMENTED["operations"], lambda name: arguments(attrgetter(name)(client.memory))) == []


def test_the_exported_names_keep_their_attributes():
    def attributes(name):
        exported = getattr(memjog, name)
        return {*dir(exported), *getattr(exported, "__dataclass_fields__", ())}

    assert gone(DOCUMENTED["exports"], attributes) == []
