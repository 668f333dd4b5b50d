"""Print the public surface of the memjog that this Python has, one fact a line.

It runs under any release, so it imports nothing of the tests and knows no module of memjog but those that installed
programs start. It saves and installs things, so it needs a scratch HOME and an empty repository as its working folder.
A fact with ` needs ` says that an argument is required: the only kind that a later release may drop and may not add.
"""

import ast
import dis
import functools
import inspect
import json
import os
import re
import shlex
import subprocess
import sys
import typing
from pathlib import Path

import click
import httpx
from click.testing import CliRunner

import memjog
import memjog.cli

CLI = sys.modules[memjog.cli.main.__module__].cli
PROGRAM = [sys.executable, "-m", "memjog"]
AS_AGENT = "CLAUDECODE=1 "

TOUR = f"""
add preferences Use two spaces
add --name rules/push --on 'pre-command:git push*' --block Run make test before you push
add --name notes/one The script `scripts/gone.sh` builds the docs, see [[nowhere]]
add --name notes/two Always run `npm test` before you edit `src/app.py`. Key: sk_live_{"a1B2" * 6}
add --name notes/three The script `scripts/gone.sh` builds all the docs
add --scope project --name team Squash before merging
edit notes/two --pinned --expires 2999-01-01
move notes/two notes/second
{AS_AGENT}add --scope project --name proposed --on 'read:src/**' Keep it short
{AS_AGENT}add --scope project --name unwanted Keep it long
review
review --reject PROPOSAL
review --accept all
trust
show
list
read rules/push
read rules
search push --explain
search push --grep
scopes
reload
context
instructions
why
why --runs
why rules/push
why --command 'git push'
check
check --fix
check --verified notes/one
suggest --no-model
history
history notes/second
history notes/second --restore 4
undo
forget notes/three --yes
forget notes/one --purge --yes
clear notes --yes
import fulcrum --from fulcrum
import fulcrum --from fulcrum --apply
export json --to exported.json
export fx --to exported-fx.json
link fulcrum --from fulcrum
link
unlink fulcrum
sync ../remote.git
token create app --scope local
token list
token revoke app
config scopes.profile:acme ~/acme-memory
config profiles.acme.folders ~/acme
config agents.reviewer.access read
config scopes.local ~/local-memory
config scopes.local --unset
config approval
config
install claude --dry-run
install claude
uninstall claude
doctor
extract talk.jsonl --print-prompt
config extract_model host
extract talk.jsonl
"""
"""Commands that between them print every kind of JSON. Each runs with --json, after those above it."""


def commands(command, path):
    yield f"command {path}"
    for position, argument in enumerate(p for p in command.params if isinstance(p, click.Argument)):
        yield from parameter(argument, f"command {path}", f"argument {position + 1}")
    for option in (p for p in command.params if isinstance(p, click.Option)):
        for flag in (*option.opts, *option.secondary_opts):
            yield from parameter(option, f"command {path}", flag if option.is_flag else f"{flag} VALUE")
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), f"{path} {name}")


def parameter(param, owner, name):
    yield f"{owner} {name}"
    yield from (f"{owner} {name} = {choice}" for choice in getattr(param.type, "choices", ()))
    if param.required:
        yield f"{owner} needs {name}"


def prepare_tour():
    lesson = {"quote": "we use pnpm in this repo", "text": "Use pnpm.", "title": "pnpm", "category": "decisions"}
    message = {"role": "user", "content": "No, we use pnpm in this repo, never npm."}
    files = {
        "AGENTS.md": "Be brief.\n",
        "src/app.py": "",
        "fulcrum/tabs.md": "---\nname: Tabs\ndescription: Prefers tabs\ntype: user\n---\nPrefers tabs.\n",
        "talk.jsonl": json.dumps({"type": "user", "message": message, "cwd": os.getcwd()}) + "\n",
        "../bin/claude": f"#!/bin/sh\ncat >/dev/null\necho '{json.dumps({'memories': [lesson]})}'\n",
    }
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, "utf-8")
    Path("../bin/claude").chmod(0o755)
    os.environ["PATH"] = os.path.abspath("../bin") + os.pathsep + os.environ["PATH"]
    subprocess.run(["git", "init", "-q", "--bare", "../remote.git"], check=True)


def printed_json():
    prepare_tour()
    library = memjog.Memjog()
    for line in TOUR.strip().splitlines():
        command = line.removeprefix(AS_AGENT)
        if "PROPOSAL" in command:
            command = command.replace("PROPOSAL", next(p.id for p in library.inbox.list() if p.name == "unwanted"))
        if command == "why":
            library.deliver("boot", session="run")
        words = [os.path.expanduser(word) for word in shlex.split(command)]
        result = CliRunner().invoke(CLI, [*words, "--json"], env={"CLAUDECODE": "1" if AS_AGENT in line else None})
        if not result.stdout:
            raise SystemExit(f"`memjog {command} --json` printed nothing: {result.stderr}{result.exception!r}")
        label = " ".join([*words[: 2 if words[0] == "token" else 1], *(w for w in words if w.startswith("--"))])
        yield from keys(json.loads(result.stdout), f"json {label}: ")
    yield from keys(json.loads(Path("exported.json").read_text("utf-8")), "json exported file: ")


def keys(value, path):
    if isinstance(value, dict):
        for key, item in value.items():
            yield from keys(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from keys(item, f"{path}[]")
    yield path.strip()
    if value is not None:
        yield f"{path.strip()} is {'number' if type(value) in (int, float) else type(value).__name__}"


def variables():
    for file in Path(memjog.__file__).parent.rglob("*.py"):
        yield from (f"variable {name}" for name in re.findall(r'"(MEMJOG_[A-Z_]+)"', file.read_text("utf-8")))


def library():
    """A result's fields go by the call that gives it, so a class that is not exported may be renamed."""
    for name in memjog.__all__:
        exported = getattr(memjog, name)
        yield f"python {name}"
        if issubclass(exported, Exception):
            yield from (f"python {name} is a {base.__name__}" for base in exported.__mro__[1:-2])
        elif name in ("Memjog", "Client", "Tools", "Surface"):
            yield from arguments(exported.__init__, f"python {name}")
        if exported in records():
            yield from fields(exported, f"python {name}")
    with memjog.Client("http://127.0.0.1:6365", "unused") as client:
        for instance in (memjog.Memjog(), client, memjog.Tools(memjog.Memjog())):
            yield from methods(instance, f"python {type(instance).__name__}")


def records():
    return (memjog.Hit, memjog.Memory, memjog.Outcome, memjog.Proposal, memjog.Surface, memjog.Synced)


def methods(instance, owner):
    for name in (name for name in dir(instance) if not name.startswith("_") or name == "__enter__"):
        member, path = getattr(instance, name), f"{owner}.{name}"
        yield path
        if inspect.ismethod(member):
            yield from arguments(member.__func__, path)
            returned = hints(member.__func__).get("return")
            yield from result(returned, f"{path}()") if returned is not memjog.Memjog else ()
        elif is_ours(type(member)):
            yield from methods(member, path)


def arguments(function, owner):
    for position, param in enumerate(list(inspect.signature(function).parameters.values())[1:], 1):
        if param.kind is param.VAR_KEYWORD:
            (keywords,) = typing.get_args(hints(function)[param.name])
            yield from (f"{owner} takes {name}" for name in keywords.__annotations__)
            continue
        yield f"{owner} takes {param.name}"
        if param.kind is not param.KEYWORD_ONLY:
            yield f"{owner} takes {param.name} in position {position}"
        if param.default is param.empty:
            yield f"{owner} needs {param.name}"


def result(hint, path):
    if hint in records():
        yield f"{path} gives {hint.__name__}"
    elif is_ours(hint):
        yield from fields(hint, path)
    for part in typing.get_args(hint):
        yield from result(part, path)


def fields(kind, owner):
    code = getattr(kind.__init__, "__code__", None)
    assigned = [i.argval for i in dis.get_instructions(code) if i.opname == "STORE_ATTR"] if code else []
    declared = {name: hint for base in kind.__mro__ if is_ours(base) for name, hint in hints(base).items()}
    for name in {*dir(kind), *declared, *assigned} - set(dir(tuple) if issubclass(kind, tuple) else ()):
        if not name.startswith("_"):
            yield f"{owner}.{name}"
            yield from result(declared.get(name), f"{owner}.{name}") if owner.count(".") < 5 else ()


def is_ours(kind):
    return isinstance(kind, type) and kind.__module__.startswith("memjog")


def hints(annotated):
    annotated = inspect.unwrap(annotated)
    names = namespace(annotated.__module__)
    return inspect.get_annotations(annotated, globals=names, locals={}, eval_str=True)


@functools.cache
def namespace(module):
    """A module's names, with those that it imports for type checkers alone."""
    names = dict(vars(sys.modules[module]))
    for node in ast.parse(inspect.getsource(sys.modules[module])).body:
        if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
            exec(compile(ast.Module(node.body, []), module, "exec"), names)
    return names


def mcp_tools():
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    (option,) = (param for param in CLI.get_command(None, "mcp").params if param.name == "tools")
    for dialect in option.type.choices:
        with start("mcp", "--tools", dialect) as server:
            for message in messages:
                print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
                reply = json.loads(server.stdout.readline()) if "id" in message else None
        for tool in reply["result"]["tools"]:
            yield from schema(tool["inputSchema"], f"mcp {dialect} {tool['name']} ", {}, is_input=True)


def http_routes():
    with start("serve", "--port", "0") as server:
        try:
            url = re.search(r"http://\S+", server.stdout.readline())[0]
            document = httpx.get(f"{url}/openapi.json", trust_env=False, timeout=120).json()
        finally:
            server.terminate()
    named = document["components"]["schemas"]
    yield from (f"http schema {name}" for name in named)
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = f"http {method.upper()} {path}"
            yield from (route, f"{route} is called {operation['operationId']}")
            for param in operation.get("parameters", ()):
                yield f"{route} takes {param['name']}"
                yield from [f"{route} needs {param['name']}"] if param["required"] else ()
            if body := operation.get("requestBody"):
                yield from schema(body["content"]["application/json"]["schema"], f"{route} body ", named, is_input=True)
            if reply := operation["responses"]["200"]["content"].get("application/json"):
                yield from schema(reply["schema"], f"{route} reply ", named)
    yield from schema(named["Failure"], "http failure ", named)


def schema(node, path, named, *, is_input=False):
    node = named[node["$ref"].rpartition("/")[2]] if "$ref" in node else node
    yield path.strip()
    yield from (f"{path.strip()} = {value}" for value in node.get("enum", ()))
    yield from (f"{path.strip()} needs {key}" for key in node.get("required", ()) if is_input)
    parts = [(f"{path}.{key}", part) for key, part in node.get("properties", {}).items()]
    parts += [(path, part) for part in node.get("anyOf", ())]
    parts += [(f"{path}[]", node["items"])] if "items" in node else []
    for its_path, part in parts:
        yield from schema(part, its_path, named, is_input=is_input)


def start(*arguments):
    return subprocess.Popen([*PROGRAM, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")


if __name__ == "__main__":
    facts = {*commands(CLI, "memjog"), *library(), *variables(), *mcp_tools(), *http_routes(), *printed_json()}
    print(*sorted(facts), sep="\n")
