"""Running what a host has registered, as the host would. Each probe returns what went wrong, or nothing."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO, Any

from memjog.hosts import hook_lines
from memjog.hosts.payloads import table
from memjog.hosts.recipes import Recipe
from memjog.install import shells
from memjog.memory.text import shorten
from memjog.runs.frame import OPEN

_SECONDS = 60
_CLIENT = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "doctor", "version": "1"}}


def try_hook(recipe: Recipe, command: str | Sequence[str], env: Mapping[str, str]) -> str:
    """A line that fails is run again without its guard, so that it can say what is wrong."""
    if not isinstance(command, str):
        return _ask_for_briefing(recipe.probe, command, env)
    if not command:
        return "it has no command for this system"
    failure = _ask_for_briefing(recipe.probe, shells.command_for(command, recipe.windows_shell), env)
    unguarded = shells.command_for(hook_lines.unguarded(command), recipe.windows_shell)
    return failure and (_ask_for_briefing(recipe.probe, unguarded, env) or failure)


def _ask_for_briefing(probe: Mapping[str, Any], command: str | Sequence[str], env: Mapping[str, str]) -> str:
    """With no session, which leaves no receipts, and outside any project, which uses up no news."""
    with tempfile.TemporaryDirectory() as folder:
        payload = json.dumps({**probe, "cwd": folder}).encode()
        try:
            done = subprocess.run(
                command, input=payload, capture_output=True, cwd=folder, env=_environment(env), timeout=_SECONDS
            )
        except subprocess.TimeoutExpired:
            return f"it did not answer within {_SECONDS} seconds"
        except (OSError, ValueError) as error:
            return str(error)
    return "" if OPEN.encode() in done.stdout else _last_line(done.stderr) or "it gave no briefing"


def try_server(command: Sequence[str], env: Mapping[str, str]) -> str:
    """Start the MCP server and have it list its tools."""
    with tempfile.TemporaryFile() as errors:
        try:
            server = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, env=_environment(env)
            )
        except (OSError, ValueError) as error:
            return str(error)
        assert server.stdin and server.stdout
        watchdog, tools = threading.Timer(_SECONDS, server.kill), None
        watchdog.start()
        with suppress(OSError), server:
            try:
                tools = _list_tools(server.stdin, server.stdout)
            finally:
                watchdog.cancel()
                server.kill()
        errors.seek(0)
        return "" if tools else _last_line(errors.read()) or "it listed no tools"


def _list_tools(requests: IO[bytes], replies: IO[bytes]) -> object:
    def send(**message: object) -> None:
        requests.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        requests.flush()

    send(id=1, method="initialize", params=_CLIENT)
    replies.readline()
    send(method="notifications/initialized")
    send(id=2, method="tools/list")
    return table(table(replies.readline().decode("utf-8", "replace")).get("result")).get("tools")


def _environment(extra: Mapping[str, str]) -> dict[str, str]:
    """This shell's, less what says where the agent that may be running it is."""
    own = {name: value for name, value in os.environ.items() if not name.endswith("_PROJECT_DIR")}
    return own | {"NO_COLOR": "1"} | dict(extra)


def _last_line(output: bytes) -> str:
    return shorten(output.decode("utf-8", "replace").strip().rpartition("\n")[2], 300)
