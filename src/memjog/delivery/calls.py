"""What a tool call touches, including the files that its shell command names."""

from __future__ import annotations

import os
import re
from functools import cached_property

from memjog.store.files import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from memjog.delivery.events import Event
    from memjog.shell import Command

_QUOTED = r"""(?s)<<.*|'[^']*'|"[^"]*\""""
_MOST_EXPANDED = 200


class Call:
    """The command is parsed only when something asks, since that can cost as much as the rest of the hook."""

    def __init__(self, event: Event, root: str | None) -> None:
        self.event, self._root = event, root

    @cached_property
    def commands(self) -> list[Command]:
        if not self.event.command:
            return []
        from memjog.shell import commands

        return commands(self.event.command)

    @cached_property
    def reads(self) -> list[str]:
        named = [path for command in self.commands for path in command.reads]
        return self._located([*self.event.reads, *named, *self._expanded(named)])

    @cached_property
    def writes(self) -> list[str]:
        named = [path for command in self.commands for path in command.writes]
        return self._located([*self.event.writes, *named, *self._expanded(named)])

    @cached_property
    def _wildcards(self) -> list[str]:
        """The words in whose place the shell will put names that the line does not spell out."""
        bare = re.sub(_QUOTED, "", self.event.command) if "*" in self.event.command else ""
        return [word for word in re.split(r"[\s;&|<>()]+", bare) if "*" in word] if "*" in bare else []

    def _expanded(self, paths: Iterable[str]) -> list[str]:
        if not self._wildcards:
            return []
        from glob import iglob
        from itertools import islice

        patterns = (os.path.expanduser(path.replace("\0", "")) for path in islice(paths, _MOST_EXPANDED) if "*" in path)
        found = (path for pattern in patterns for path in iglob(pattern, root_dir=self.event.folder or None))
        return list(islice(found, _MOST_EXPANDED))

    def absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.event.folder, os.path.expanduser(path.replace("\0", ""))))

    def _located(self, paths: Iterable[str]) -> list[str]:
        """Relative to the project, else absolute. A link counts both as itself and as what it leads to."""
        found = []
        for given in paths:
            real = os.path.realpath(path := self.absolute(given))
            if not self._root and not os.path.isabs(given) and not given.startswith(("~", "..")):
                found.append(os.path.normpath(given))  # an application's own paths, such as orders/1042
            inside = [p for p in (path, real) if self._root and is_inside(p, self._root)]
            found += [os.path.relpath(p, self._root) for p in inside] or [path]
        return list(dict.fromkeys(path.replace(os.sep, "/") for path in found))

    def path_text(self, paths: Iterable[str]) -> str:
        """Text that holds every part of every path that the call could mean, at no cost in parsing."""
        named = [os.path.realpath(self.absolute(path)) for path in paths]
        if self._wildcards:
            folders = ["", *re.findall(r"\bcd +([^\s;&|]+)", self.command_text)]
            named += self._expanded(os.path.join(folder, word) for folder in folders for word in self._wildcards)
        home = os.path.expanduser("~") if "~" in self.event.command else ""
        return "\n".join([*paths, *named, self.event.folder, home, self.command_text])

    @cached_property
    def command_text(self) -> str:
        """The command with its quoting gone."""
        return self.event.command.replace("\\\n", "").translate(dict.fromkeys(map(ord, "\"'\\")))
