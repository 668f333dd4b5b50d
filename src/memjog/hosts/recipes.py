"""What a host's install recipe is made of. It is plain data, which `install/` splices into the host's files."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from memjog.hosts import hook_lines

NAME = "memjog"
MARK = "`memjog install` wrote this file, and `memjog uninstall` removes it."
MOST_SETTINGS_BYTES = 50_000_000
SECONDS = 20
"""How long a host waits for the hook, which needs that only on a machine that is far overloaded."""

WindowsShell = Literal["PowerShell", "Git Bash if there is one", "cmd"]


@dataclass(frozen=True)
class Launch:
    """The commands by which a host starts memjog, and the variables that they need."""

    hook: list[str]
    server: list[str]
    env: dict[str, str]

    def hook_line(self, host: str, on_windows: WindowsShell = "PowerShell") -> str:
        """For a host that takes one line, and runs it in a shell of this system."""
        if not hook_lines.is_windows():
            return self.posix_line(host)
        return hook_lines.cmd([*self.hook, host], self.env) if on_windows == "cmd" else self.powershell_line(host)

    def posix_line(self, host: str) -> str:
        return hook_lines.posix([*self.hook, host], self.env)

    def powershell_line(self, host: str) -> str:
        return hook_lines.powershell([*self.hook, host], self.env)

    def server_entry(self, key: str = "mcpServers", **settings: object) -> ServerEntry:
        """In the shape that most hosts share."""
        return ServerEntry(key, {"command": self.server[0], "args": self.server[1:], **settings}, self.env)


@dataclass(frozen=True)
class HookEntry:
    """One event's handler, after everyone else's. With a `group`, it sits in one that has those keys."""

    event: str
    handler: Mapping[str, Any]
    group: Mapping[str, Any] | None = None
    keeps_places: bool = False
    """Codex approves hooks by position, so a group that others follow is emptied rather than removed."""
    inside: tuple[str, ...] = ("hooks",)

    @property
    def path(self) -> tuple[str, ...]:
        return (*self.inside, self.event)


@dataclass(frozen=True)
class ServerEntry:
    """The MCP server, in the table of servers at `key`. What the person has added to its entry stays."""

    key: str
    settings: Mapping[str, Any]
    env: Mapping[str, str] = field(default_factory=dict)
    env_key: str = "env"

    @property
    def path(self) -> tuple[str, ...]:
        return (self.key,)


@dataclass(frozen=True)
class ListEntry:
    """A word in a list, such as a permission."""

    path: tuple[str, ...]
    word: str


@dataclass(frozen=True)
class VersionEntry:
    """The format's version, which a file must state. It goes only if nothing else is left."""

    number: int
    path: tuple[str, ...] = ()


JsonEntry = HookEntry | ServerEntry | ListEntry | VersionEntry
"""Each has the `path` of the object or list that it goes into."""


@dataclass(frozen=True)
class JsonFile:
    """Entries in a file of settings that is the person's. The `retired` ones are taken out if they are there."""

    path: str
    purpose: str
    entries: Sequence[JsonEntry]
    retired: Sequence[JsonEntry] = ()

    @property
    def hooks(self) -> list[HookEntry]:
        return [entry for entry in self.entries if isinstance(entry, HookEntry)]

    @property
    def servers(self) -> list[ServerEntry]:
        return [entry for entry in self.entries if isinstance(entry, ServerEntry)]


@dataclass(frozen=True)
class TomlFile:
    """The MCP server in a file that is the person's. `retired` is a line that an earlier release put there."""

    path: str
    purpose: str
    server: ServerEntry
    retired: str = ""


@dataclass(frozen=True)
class OwnFile:
    """A file that is memjog's alone, known by the `MARK` in it. Someone else's file of that name is left as it is."""

    path: str
    purpose: str
    text: str


HostFile = JsonFile | TomlFile | OwnFile


@dataclass(frozen=True)
class OffSwitch:
    """A setting that turns the hooks or the server off when it has this value, or is a list that holds it."""

    path: tuple[str, ...]
    value: bool | str


@dataclass(frozen=True)
class RegisteredHook:
    """One of memjog's handlers, as it stands in a file. `place` is the keys and indexes that lead to it."""

    file: str
    event: str
    place: Sequence[str | int]
    handler: Mapping[str, Any]
    group: Mapping[str, Any]


@dataclass(frozen=True)
class HookApproval:
    """For a host that skips a hook until the person has approved it, by taking the `step`.

    `is_given` tells whether they have, from the hook and the settings that are in `file`. `given` is that file's
    text with some hooks approved.
    """

    step: str
    file: str
    is_given: Callable[[RegisteredHook, Mapping[str, Any]], bool]
    given: Callable[[Sequence[RegisteredHook], str], str]


@dataclass(frozen=True)
class OwnMemory:
    """The notes that a host keeps by itself, which memjog reads as `format`.

    If they can be turned off, that is done by setting `switch` to false in the JSON `file`.
    """

    format: str
    file: str = ""
    switch: tuple[str, ...] = ()


@dataclass(frozen=True)
class Plugin:
    """How the same hooks, server and command are packed for a host that installs plugins itself.

    root        the plugin's folder, as the host's files spell it
    manifest    the file in it that names the plugin
    servers     the file in it that lists the MCP server
    catalogue   the file at the repository's root by which the host finds the plugin, if it needs one
    source      shell words for the folder that the plugin was installed from, given `$here` and `$settings`
    enabled     a file among the host's settings, and a pattern that is found in it while the plugin is on

    Without `root_in_servers`, the host fills in the `root` for hooks alone.
    """

    root: str
    manifest: str
    servers: str
    catalogue: str
    source: str
    enabled: tuple[str, str]
    root_in_servers: bool = True


@dataclass(frozen=True)
class Recipe:
    """`probe` is a payload that the hook answers with a briefing, by which `doctor` tries it.

    On Windows, the host runs its hook's line in `windows_shell`.
    """

    files: Sequence[HostFile]
    probe: Mapping[str, Any]
    switches: Sequence[OffSwitch] = ()
    approval: HookApproval | None = None
    own_memory: OwnMemory | None = None
    plugin: Plugin | None = None
    windows_shell: WindowsShell = "PowerShell"
