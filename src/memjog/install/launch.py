"""How a host starts this installation of memjog. The commands are absolute: a host's PATH is seldom the person's."""

from __future__ import annotations

import os
import re
import shutil
import sys
import sysconfig

from memjog import hosts
from memjog.hosts.recipes import GUARD, Launch, Recipe

_HOOK_LINE = re.compile(rf"(?:.*[ /])?(?:memjog-hook(?:\.exe)?'?|-m memjog\.hook) [a-z]+(?:{re.escape(GUARD)})?", re.I)
_MODULES = {"memjog": "memjog", "memjog-hook": "memjog.hook"}


def launch_of(home: str) -> Launch:
    """For this very installation of memjog, with its memory in `home`."""
    is_usual = home == os.path.abspath(os.path.expanduser("~/.memjog"))
    return Launch(_program("memjog-hook"), [*_program("memjog"), "mcp"], {} if is_usual else {"MEMJOG_HOME": home})


def recipe_of(host: str, home: str) -> Recipe:
    """What plugs the host, wherever its settings are, into this installation and the memory in `home`."""
    loaded = hosts.load(host)
    return loaded.recipe(loaded.facts.settings.path(), launch_of(home))


def is_temporary() -> bool:
    """Whether memjog runs from the cache of `uvx` or `pipx run`, which is cleaned out in time."""
    return bool(re.search(r"/(?:archive-v\d+|\.cache/pipx|pipx/\.cache|Caches/pipx)/", _program("memjog-hook")[0]))


def is_hook_line(command: str) -> bool:
    """Whether a command is memjog's hook, of whichever installation."""
    return bool(_HOOK_LINE.fullmatch(command))


def _program(name: str) -> list[str]:
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    for folder in (sysconfig.get_path("scripts", scheme) for scheme in schemes):
        if found := shutil.which(name, path=folder):
            return [os.path.abspath(found).replace(os.sep, "/")]
    # -P keeps the person's repository, where the host starts it, off sys.path.
    return [sys.executable.replace(os.sep, "/"), "-P", "-m", _MODULES[name]]
