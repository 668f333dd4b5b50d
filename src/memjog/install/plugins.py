"""The plugins in the repository's `plugins/`, made from the recipes that `install` follows.

`python -m memjog.install.plugins`, at the repository's root, writes them.
"""

from __future__ import annotations

import json
import re
from importlib import resources
from pathlib import Path
from typing import Any

from memjog import __version__, hosts
from memjog.hosts.recipes import GUARD, MARK, NAME, JsonFile, Launch, OwnFile, Plugin, Recipe, TomlFile
from memjog.install import host_files

_GENERATED = "`python -m memjog.install.plugins` writes this file, from the host's recipe."
_PATH = "$PATH:$HOME/.local/bin:/opt/homebrew/bin:/usr/local/bin"
_ABOUT = {"name": NAME, "description": "One plain-Markdown memory for all your coding agents."}


class _ThroughLauncher(Launch):
    """A plugin cannot know where memjog is, so it starts a script of its own that looks."""

    def hook_line(self, host: str) -> str:
        return f'sh "{self.hook[0]}" hook{GUARD}'


def is_enabled(host: str, recipe: Recipe) -> bool:
    """Whether the host has memjog's plugin turned on."""
    if not recipe.plugin:
        return False
    name, pattern = recipe.plugin.enabled
    path = Path(hosts.load(host).facts.settings.path(), name)
    return path.is_file() and bool(re.search(pattern, path.read_text("utf-8", "replace")))


def generated() -> dict[str, str]:
    """The text of each file, by its path from the repository's root."""
    texts: dict[str, str] = {}
    for host in hosts.HOSTS:
        if plugin := hosts.load(host).recipe("", Launch([NAME], [NAME], {})).plugin:
            texts |= {f"plugins/{host}/{path}": text for path, text in _files_of(host, plugin).items()}
            if plugin.catalogue:
                listed = [{**_ABOUT, "source": f"./plugins/{host}"}]
                texts[plugin.catalogue] = _json({**_ABOUT, "owner": {"name": NAME}, "plugins": listed})
    return texts


def _files_of(host: str, plugin: Plugin) -> dict[str, str]:
    launcher = f"{plugin.root}/launch"
    serving = ["sh", launcher, "mcp"] if plugin.root_in_servers else ["sh", "-c", f'PATH="{_PATH}" exec memjog mcp']
    recipe = hosts.load(host).recipe("", _ThroughLauncher([launcher], serving, {}))
    settings = [file for file in recipe.files if isinstance(file, JsonFile)]
    [hooks] = [file for file in settings if file.hooks]
    [server] = [
        *(server for file in settings for server in file.servers),
        *(file.server for file in recipe.files if isinstance(file, TomlFile)),
    ]
    documents: dict[str, dict[str, Any]] = {plugin.manifest: {**_ABOUT, "version": __version__}}
    documents.setdefault(plugin.servers, {})["mcpServers"] = {NAME: server.settings}
    return {
        **{path: _json(document) for path, document in documents.items()},
        **{file.path: file.text.replace(MARK, _GENERATED) for file in recipe.files if isinstance(file, OwnFile)},
        "hooks/hooks.json": host_files.added(JsonFile("", "", hooks.hooks), ""),
        "launch": _launcher(host, plugin, hooks.path, recipe.probe["hook_event_name"]),
    }


def _launcher(host: str, plugin: Plugin, hooks_file: str, opening: str) -> str:
    facts = hosts.load(host).facts
    folder = facts.settings
    blanks = {
        "MARK": _GENERATED,
        "HOST": host,
        "PATH": _PATH,
        "TITLE": facts.title,
        "SETTINGS": f"${{{folder.variable}:-{folder.usual.replace('~', '$HOME')}}}/{folder.inside}".rstrip("/"),
        "HOOKS_FILE": hooks_file,
        "SOURCE": plugin.source,
        "OPENING": opening,
    }
    template = resources.files(__package__).joinpath("plugin_launcher.sh").read_text("utf-8")
    return re.sub(r"@([A-Z_]+)@", lambda blank: blanks[blank[1]], template)


def _json(value: object) -> str:
    return json.dumps(value, indent=2) + "\n"


if __name__ == "__main__":
    for name, text in generated().items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, "utf-8", newline="\n")
