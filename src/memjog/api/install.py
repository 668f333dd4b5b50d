"""Plugging memjog into the person's coding agents, and out again."""

from __future__ import annotations

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from memjog import hosts
from memjog.errors import MemjogError
from memjog.hosts.folders import settings_folder
from memjog.install import codex_approvals, plans, registrations
from memjog.install.launch import Launch
from memjog.install.parts import JsonPart, OwnFile, Part
from memjog.install.plans import Change, Found
from memjog.install.recipes import RECIPES, parts_of
from memjog.store import files


@dataclass(frozen=True)
class Wiring:
    """What was done to one host. With an `error` it was refused. `todo` is left for the person."""

    host: str
    changes: Sequence[Change] = ()
    todo: Sequence[str] = field(default_factory=list)
    error: str = ""

    @property
    def title(self) -> str:
        return RECIPES[self.host].title

    @property
    def changed(self) -> bool:
        return any(change.action != "unchanged" for change in self.changes)

    def to_json(self) -> dict[str, Any]:
        changes = [change.to_json() for change in self.changes]
        return {"host": self.host, "changed": self.changed, "changes": changes, "todo": self.todo, "error": self.error}


def present_hosts() -> list[str]:
    """Those whose program is on the PATH or that have a folder of settings."""
    return [
        host
        for host in hosts.HOSTS
        if os.path.isdir(settings_folder(host)) or any(map(shutil.which, RECIPES[host].programs))
    ]


def install(home: str, host: str, *, dry_run: bool = False) -> Wiring:
    """Wire a host to the memory in `home`. If one of its files cannot be changed, none is."""
    launch, found = Launch.of(home), _found(home)
    parts, before = parts_of(host, launch), dict(found)
    try:
        changes = plans.adding(parts, found)
        if not dry_run:
            if found != before:
                files.write_record(_record_path(home), {"found": found})
            plans.apply(changes, found)
    except MemjogError as error:
        return Wiring(host, error=str(error))
    return Wiring(host, changes, _todo(host, launch, parts, changes))


def uninstall(home: str, host: str, *, dry_run: bool = False) -> Wiring:
    """Take out what `install` put in. Memories stay."""
    found = _found(home)
    try:
        changes = plans.removing(parts_of(host, Launch.of(home)), found)
        if not dry_run:
            plans.apply(changes, found)
    except MemjogError as error:
        return Wiring(host, error=str(error))
    return Wiring(host, changes)


def _todo(host: str, launch: Launch, parts: Sequence[Part], changes: Sequence[Change]) -> list[str]:
    recipe, hooks = RECIPES[host], parts[0]
    todo = [
        f"{part.path} is not memjog's, so it was left alone. To get {part.purpose}, move it away and run this again."
        for part, change in zip(parts, changes, strict=True)
        if isinstance(part, OwnFile) and not part.is_in(change.new or "")
    ]
    switches = registrations.read(host, parts).switched_off
    todo += [f"`{setting}` in {path} keeps memjog from running. Take that setting out." for path, setting in switches]
    if any(change.action != "unchanged" for change in changes):
        todo.append(f"Restart {recipe.title} if it is running.")
    if host == "codex" and isinstance(hooks, JsonPart):
        todo += [codex_approvals.STEP] * bool(changes[0].action != "unchanged" or codex_approvals.unapproved(hooks))
    if not recipe.tried:
        todo.append(f"This follows {recipe.title}'s documentation and has not been tried on it: check `memjog why`.")
    if launch.is_temporary:
        todo.append("memjog is running from a cache that will be cleaned out. Install it for good and run this again.")
    return todo


def _record_path(home: str) -> str:
    return os.path.join(home, "installs.json")


def _found(home: str) -> Found:
    found: Found = files.read_record(_record_path(home)).get("found", {})
    return found
