"""The plugins in the repository's `plugins/`, made from the recipes that `install` follows.

`python -m memjog.install.plugins`, at the repository's root, writes them.
"""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

from memjog import __version__, hosts
from memjog.hosts import hook_lines
from memjog.hosts.recipes import MARK, NAME, JsonFile, Launch, OwnFile, Plugin, Recipe, TomlFile, WindowsShell
from memjog.install import host_files, plans

_GENERATED = "`python -m memjog.install.plugins` writes this file, from the host's recipe."
_PATH = "$PATH:$HOME/.local/bin:/opt/homebrew/bin:/usr/local/bin"
_ABOUT = {"name": NAME, "description": "One plain-Markdown memory for all your coding agents."}


@dataclass(frozen=True)
class _ThroughLauncher(Launch):
    """A plugin cannot know where memjog is, so it starts a script of its own that looks.

    `hooks_file` is where `install` would put the same hooks.
    """

    hooks_file: str

    def hook_line(self, host: str, on_windows: WindowsShell = "PowerShell") -> str:
        """One line for every system. sh ends at the `exec`, which PowerShell does not know and is told to pass over."""
        by_sh = f"""exec sh -c 'sh "$0" hook{hook_lines.POSIX_GUARD}' "{self.hook[0]}\""""
        return f"set ErrorActionPreference SilentlyContinue; {by_sh}; {self.powershell_line(host)}"

    def posix_line(self, host: str) -> str:
        return f'sh "{self.hook[0]}" hook{hook_lines.POSIX_GUARD}'

    def powershell_line(self, host: str) -> str:
        return hook_lines.powershell(["memjog-hook", host, "--unless", self.hooks_file], {})


def is_enabled(host: str, recipe: Recipe) -> bool:
    """Whether the host has memjog's plugin turned on."""
    if not recipe.plugin:
        return False
    name, pattern = recipe.plugin.enabled
    try:
        return bool(re.search(pattern, plans.read(str(Path(hosts.load(host).facts.settings.path(), name))) or ""))
    except (ValueError, OSError):
        return False


def generated() -> dict[str, str]:
    """The text of each file, by its path from the repository's root."""
    texts: dict[str, str] = {}
    for host in hosts.HOSTS:
        recipe = hosts.load(host).recipe("", Launch([NAME], [NAME], {}))
        if plugin := recipe.plugin:
            hooks_file = next(file.path for file in recipe.files if isinstance(file, JsonFile) and file.hooks)
            texts |= {f"plugins/{host}/{path}": text for path, text in _files_of(host, plugin, hooks_file).items()}
            if plugin.catalogue:
                listed = [{**_ABOUT, "source": f"./plugins/{host}"}]
                texts[plugin.catalogue] = _json({**_ABOUT, "owner": {"name": NAME}, "plugins": listed})
    return texts


def _files_of(host: str, plugin: Plugin, hooks_file: str) -> dict[str, str]:
    launcher = f"{plugin.root}/launch"
    serving = [launcher, "mcp"] if plugin.root_in_servers else ["sh", "-c", f'PATH="{_PATH}" exec memjog mcp']
    recipe = hosts.load(host).recipe("", _ThroughLauncher([launcher], serving, {}, hooks_file))
    settings = [file for file in recipe.files if isinstance(file, JsonFile)]
    [hooks] = [file for file in settings if file.hooks]
    [server] = [
        *(server for file in settings for server in file.servers),
        *(file.server for file in recipe.files if isinstance(file, TomlFile)),
    ]
    documents: dict[str, dict[str, Any]] = {plugin.manifest: {**_ABOUT, "version": __version__}}
    documents.setdefault(plugin.servers, {})["mcpServers"] = {NAME: server.settings}
    blanks = _blanks(host, plugin, hooks_file, recipe.probe["hook_event_name"])
    for_windows = {"launch.cmd": _filled("plugin_launcher.cmd", blanks)} if plugin.root_in_servers else {}
    return {
        **for_windows,
        **{path: _json(document) for path, document in documents.items()},
        **{file.path: file.text.replace(MARK, _GENERATED) for file in recipe.files if isinstance(file, OwnFile)},
        "hooks/hooks.json": host_files.added(JsonFile("", "", hooks.hooks), ""),
        "launch": _filled("plugin_launcher.sh", blanks),
    }


def _blanks(host: str, plugin: Plugin, hooks_file: str, opening: str) -> dict[str, str]:
    facts = hosts.load(host).facts
    folder = facts.settings
    return {
        "MARK": _GENERATED,
        "HOST": host,
        "PATH": _PATH,
        "TITLE": facts.title,
        "SETTINGS": f"${{{folder.variable}:-{folder.usual.replace('~', '$HOME')}}}/{folder.inside}".rstrip("/"),
        "HOOKS_FILE": hooks_file,
        "SOURCE": plugin.source,
        "OPENING": opening,
        "VARIABLE": folder.variable,
        "WINDOWS_BASE": folder.usual.replace("~", "%USERPROFILE%").replace("/", "\\"),
        "WINDOWS_HOOKS_FILE": "\\".join(filter(None, [folder.inside, hooks_file])),
    }


def _filled(name: str, blanks: dict[str, str]) -> str:
    template = resources.files(__package__).joinpath(name).read_text("utf-8")
    return re.sub(r"@([A-Z_]+)@", lambda blank: blanks[blank[1]], template)


def _json(value: object) -> str:
    return json.dumps(value, indent=2) + "\n"


if __name__ == "__main__":
    for name, text in generated().items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, "utf-8", newline="\n")
        if Path(name).name == "launch":
            Path(name).chmod(0o755)
