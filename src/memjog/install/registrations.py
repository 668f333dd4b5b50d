"""What a host's files say now, which may be the work of another installation of memjog, or of the person."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from memjog.errors import InvalidError
from memjog.hosts import hook_lines, payloads
from memjog.hosts.payloads import table
from memjog.hosts.recipes import NAME, HostFile, JsonFile, OwnFile, Recipe, RegisteredHook, ServerEntry, TomlFile
from memjog.install import entries, host_files, plans, toml_editing

_EVERY_TOOL = ("", "*", ".*")


@dataclass(frozen=True)
class RegisteredCommand:
    """A line for a shell, or a program and its arguments."""

    run: str | tuple[str, ...]
    env: tuple[tuple[str, str], ...] = ()

    @property
    def home(self) -> str:
        """The MEMJOG_HOME that it names, if any."""
        if isinstance(self.run, str):
            return hook_lines.home_in(self.run)
        return dict(self.env).get("MEMJOG_HOME", "")


@dataclass
class Registration:
    handlers: list[RegisteredHook] = field(default_factory=list)
    hooks: set[RegisteredCommand] = field(default_factory=set)
    servers: set[RegisteredCommand] = field(default_factory=set)
    missing: list[HostFile] = field(default_factory=list)
    outdated: set[str] = field(default_factory=set)
    """The files whose hooks are shown less than the recipe's would be, or may be."""
    switched_off: list[tuple[str, str]] = field(default_factory=list)
    """Each a file, and the setting in it."""
    unapproved: list[str] = field(default_factory=list)
    """The events whose hook the host would skip."""

    def other_homes(self, home: str) -> list[str]:
        """The homes but this one whose memory the hook or the server uses."""
        usual = os.path.abspath(os.path.expanduser("~/.memjog"))
        return sorted({command.home or usual for command in self.hooks | self.servers} - {home})


def read(recipe: Recipe) -> Registration:
    found = Registration()
    for file in recipe.files:
        with _text_of(file.path) as text:
            if isinstance(file, OwnFile):
                _read_own_file(file, text, found)
            else:
                _read_settings(recipe, file, text, found)
    if approval := recipe.approval:
        with _text_of(approval.file) as text:
            settings = toml_editing.parse(text)
        found.unapproved = [hook.event for hook in found.handlers if not approval.is_given(hook, settings)]
    return found


@contextmanager
def _text_of(path: str) -> Iterator[str]:
    try:
        yield plans.read(path) or ""
    except (ValueError, RecursionError, OSError) as error:
        raise InvalidError(f"{path} cannot be read: {plans.cause(error)}.") from None


def _read_own_file(file: OwnFile, text: str, found: Registration) -> None:
    if not text.strip():
        found.missing.append(file)
    line = re.search(r"^const MEMJOG = (.*);$", text, re.MULTILINE)
    if line and host_files.is_in(file, text):
        settings = table(line[1])
        found.hooks.add(_command(settings.get("hook"), settings.get("env")))
        if text[line.end() + 1 :] != file.text.partition(";\n")[2]:
            found.outdated.add(file.path)


def _read_settings(recipe: Recipe, file: JsonFile | TomlFile, text: str, found: Registration) -> None:
    if not host_files.is_in(file, text):
        found.missing.append(file)
    if isinstance(file, JsonFile):
        document = host_files.parsed(text)
        values, servers = document.value, file.servers
        for hook in file.hooks:
            for place in entries.places(hook, document):
                handler, group = document.get(place), document.get(entries.group_of(hook, place))
                found.handlers.append(RegisteredHook(file.path, hook.event, place, handler, group))
                found.hooks.add(RegisteredCommand(entries.line_of(handler)))
                if payloads.text(group, "matcher") not in _EVERY_TOOL:
                    found.outdated.add(file.path)
    else:
        values, servers = toml_editing.parse(text), [file.server]
    found.servers.update(filter(None, (_server(server, values) for server in servers)))
    for switch in recipe.switches:
        value = _at(values, switch.path)
        if value is switch.value or switch.value in _words(value):
            found.switched_off.append((file.path, ".".join(switch.path)))


def _server(server: ServerEntry, values: object) -> RegisteredCommand | None:
    entry = table(_at(values, (server.key, NAME)))
    if not entry:
        return None
    return _command([*_words(entry.get("command")), *_words(entry.get("args"))], entry.get(server.env_key))


def _at(values: object, path: Sequence[str]) -> object:
    for key in path:
        values = table(values).get(key)
    return values


def _words(value: Any) -> list[str]:
    return [str(word) for word in value] if isinstance(value, list) else [value] if isinstance(value, str) else []


def _command(words: object, env: object) -> RegisteredCommand:
    variables = tuple((name, str(value)) for name, value in table(env).items())
    return RegisteredCommand(tuple(_words(words)) or ("",), variables)
