"""The commands by which a host starts memjog. They are absolute, since a host's PATH is seldom the person's."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
import sysconfig
from dataclasses import dataclass

# A missing program exits with 127 and a broken one with 1 or 2, and hosts take those for a refusal of the call.
GUARD = " 2>/dev/null || true"
_HOOK_LINE = re.compile(rf"(?:.*[ /])?(?:memjog-hook(?:\.exe)?'?|-m memjog\.hook) [a-z]+(?:{re.escape(GUARD)})?", re.I)
_MODULES = {"memjog": "memjog", "memjog-hook": "memjog.hook"}


@dataclass(frozen=True)
class Launch:
    hook: list[str]
    server: list[str]
    env: dict[str, str]

    @classmethod
    def of(cls, home: str) -> Launch:
        """For this very installation of memjog, with its memory in `home`."""
        is_usual = home == os.path.abspath(os.path.expanduser("~/.memjog"))
        return cls(_program("memjog-hook"), [*_program("memjog"), "mcp"], {} if is_usual else {"MEMJOG_HOME": home})

    def hook_line(self, host: str) -> str:
        """For a shell. Codex's approval covers this text, so it must not change from one release to the next."""
        variables = "".join(f"{name}={shlex.quote(value)} " for name, value in self.env.items())
        return variables + shlex.join([*self.hook, host]) + GUARD

    @property
    def is_temporary(self) -> bool:
        """Whether memjog runs from the cache of `uvx` or `pipx run`, which is cleaned out in time."""
        return bool(re.search(r"/(?:archive-v\d+|\.cache/pipx|pipx/\.cache|Caches/pipx)/", self.hook[0]))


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
