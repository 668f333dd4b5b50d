"""How a host starts this installation of memjog. The commands are absolute: a host's PATH is seldom the person's."""

from __future__ import annotations

import os
import re
import shutil
import sys
import sysconfig

from memjog import hosts
from memjog.hosts.recipes import Launch, Recipe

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
    return bool(
        re.search(r"/(?:archive-v\d+|\.cache/pipx|pipx/\.cache|Caches/pipx|pipx/Cache)/", _program("memjog-hook")[0])
    )


def _program(name: str) -> list[str]:
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    for folder in (sysconfig.get_path("scripts", scheme) for scheme in schemes):
        # By its whole path, or Windows would look in the working folder first.
        if found := shutil.which(os.path.join(folder, name + (sysconfig.get_config_var("EXE") or ""))):
            return [os.path.abspath(found).replace(os.sep, "/")]
    # -P keeps the person's repository, where the host starts it, off sys.path.
    return [sys.executable.replace(os.sep, "/"), "-P", "-m", _MODULES[name]]
