"""What a host's files say now, which may be the work of another installation of memjog, or of the person."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from memjog.errors import InvalidError
from memjog.hosts.payloads import table
from memjog.install import jsonc, plans, toml_editing
from memjog.install.entries import NAME, Server
from memjog.install.parts import JsonPart, OwnFile, Part, TomlPart

_SWITCHES: dict[str, list[tuple[tuple[str, ...], bool | str]]] = {
    "claude": [(("disableAllHooks",), True)],
    "codex": [(("features", "hooks"), False), (("mcp_servers", NAME, "enabled"), False)],
    "gemini": [(("hooksConfig", "enabled"), False), (("hooksConfig", "disabled"), NAME), (("mcp", "excluded"), NAME)],
    "pi": [(("mcpServers", NAME, "enabled"), False)],
    "opencode": [(("mcp", NAME, "enabled"), False)],
}
"""For each host, the settings that turn the hooks or the server off, and the value or list item that does it."""


@dataclass(frozen=True)
class Command:
    """A line for a shell, or a program and its arguments."""

    run: str | tuple[str, ...]
    env: tuple[tuple[str, str], ...] = ()

    @property
    def home(self) -> str:
        """The MEMJOG_HOME that it names, if any."""
        if isinstance(self.run, str) and self.run.startswith("MEMJOG_HOME="):
            lexer = shlex.shlex(self.run, posix=True)
            lexer.whitespace_split, lexer.commenters = True, ""
            return next(lexer).partition("=")[2]
        return dict(self.env).get("MEMJOG_HOME", "")


@dataclass
class Registration:
    hooks: set[Command] = field(default_factory=set)
    servers: set[Command] = field(default_factory=set)
    missing: list[Part] = field(default_factory=list)
    outdated: list[Part] = field(default_factory=list)
    switched_off: list[tuple[str, str]] = field(default_factory=list)
    """Each a file, and the setting in it."""


def read(host: str, parts: Sequence[Part]) -> Registration:
    registration = Registration()
    for part in parts:
        try:
            _read_part(host, part, plans.read(part.path) or "", registration)
        except (ValueError, RecursionError, OSError) as error:
            raise InvalidError(f"{part.path} cannot be read: {plans.cause(error)}.") from None
    return registration


def _read_part(host: str, part: Part, text: str, registration: Registration) -> None:
    if not part.is_in(text) and not (isinstance(part, OwnFile) and text.strip()):
        registration.missing.append(part)
    if isinstance(part, OwnFile):
        if part.is_in(text) and (line := re.search(r"^const MEMJOG = (.*);$", text, re.MULTILINE)):
            settings = table(line[1])
            registration.hooks.add(_command(settings.get("hook"), settings.get("env")))
            if text[line.end() + 1 :] != part.text.partition(";\n")[2]:
                registration.outdated.append(part)
        return
    if isinstance(part, JsonPart):
        document = jsonc.Document("{}" if jsonc.is_blank(text) else text)
        registration.hooks.update(Command(line) for hook in part.hooks for line in hook.lines(document))
        values, servers = document.value, [entry for entry in part.entries if isinstance(entry, Server)]
    else:
        assert isinstance(part, TomlPart)
        values, servers = toml_editing.parse(text), [part.server]
    for server in servers:
        if entry := table(_at(values, (server.key, NAME))):
            words = [*_words(entry.get("command")), *_words(entry.get("args"))]
            registration.servers.add(_command(words, entry.get(server.env_key)))
    for key, off in _SWITCHES.get(host, []):
        if (value := _at(values, key)) is off or off in _words(value):
            registration.switched_off.append((part.path, ".".join(key)))


def _at(values: object, path: Sequence[str]) -> object:
    for key in path:
        values = table(values).get(key)
    return values


def _words(value: Any) -> list[str]:
    return [str(word) for word in value] if isinstance(value, list) else [value] if isinstance(value, str) else []


def _command(words: object, env: object) -> Command:
    return Command(tuple(_words(words)) or ("",), tuple((name, str(value)) for name, value in table(env).items()))
